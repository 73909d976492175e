"""Files in, result rows out."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain

from spacy_ddi.mining.inputs import find_files, in_batches, read_files
from spacy_ddi.mining.readers.formats import READERS
from spacy_ddi.mining.records import Failure, ReadOptions
from spacy_ddi.mining.results import Result, Row, Tally
from spacy_ddi.mining.runners import Runner, local_runner
from spacy_ddi.mining.storage import File
from spacy_ddi.mining.worker import Settings, process

logger = logging.getLogger("spacy_ddi")

_BATCH = 150_000  # characters


def stream_results(
    files: list[File],
    missing: list[Failure],
    options: ReadOptions,
    settings: Settings,
    runner: Runner,
    advance: Callable[[int], object] = int,
) -> Iterator[Result]:
    records = chain(missing, read_files(files, options, advance))
    return runner(partial(process, settings), in_batches(records, _BATCH))


class Extraction(Iterator[Row]):
    """The rows, made as they are asked for. What could not be read is logged and listed."""

    def __init__(self, results: Iterable[Result]) -> None:
        self.tally = Tally()
        self.messages: list[Failure] = []
        self._rows = chain.from_iterable(map(self._note, results))

    def _note(self, result: Result) -> list[Row]:
        self.tally.add(result.tally)
        self.messages += result.messages
        for message in result.messages:
            logger.warning("%s", message)
        return result.rows

    def __next__(self) -> Row:
        return next(self._rows)


def extract(
    *inputs: str | os.PathLike[str],
    format: str | None = None,
    text_columns: Iterable[str] = (),
    id_column: str | None = None,
    model: str | os.PathLike[str] | None = None,
    threshold: float | None = None,
    vocabulary: str | os.PathLike[str] | None = None,
    workers: int = 1,
) -> Extraction:
    """What `spacy-ddi extract` does, as an iterator of dicts."""
    if format is not None and format not in READERS:
        raise ValueError(f"The format is one of {', '.join(READERS)}, not {format!r}.")
    columns = (text_columns,) if isinstance(text_columns, str) else tuple(text_columns)
    paths = (None if path is None else os.fspath(path) for path in (model, vocabulary))
    settings = Settings(next(paths), threshold, next(paths))
    files, missing = find_files(os.fspath(path) for path in inputs)
    options = ReadOptions(format, columns, id_column)
    return Extraction(stream_results(files, missing, options, settings, local_runner(workers)))
