"""`spacy-ddi extract`"""

import os
import sys
from argparse import Namespace
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from tqdm import tqdm

from spacy_ddi.cli.common import add_command, add_model_options, positive, refuse_overwriting, say
from spacy_ddi.mining.dispatch import run_extraction
from spacy_ddi.mining.inputs import find_files
from spacy_ddi.mining.readers.formats import READERS
from spacy_ddi.mining.records import Failure, InputError, ReadOptions
from spacy_ddi.mining.results import Result, Tally
from spacy_ddi.mining.storage import STDIN, File, is_remote, replacing
from spacy_ddi.mining.worker import Settings
from spacy_ddi.mining.writers import WRITERS, extension_of, show_rows, write_jsonl


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "extract", extract)
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help="files, folders, or - for stdin")
    parser.add_argument(
        "-o", "--output", help=f"a file ({', '.join(WRITERS)}), or a folder for a resumable job"
    )
    parser.add_argument("--format", choices=READERS, help="(default: told from the content)")
    parser.add_argument("--text-column", action="append", default=[], help="may be repeated")
    parser.add_argument("--id-column")
    parser.add_argument("--vocabulary", help="a CSV of drug ids and names, such as DrugBank's")
    add_model_options(parser)
    parser.add_argument("--workers", type=positive, help="processes (default: 1, or all of Ray's)")
    parser.add_argument("--ray", metavar="ADDRESS", help="run on a Ray cluster, such as 'auto'")


class _NothingRead(Exception):
    """Keeps an earlier output from being replaced by the result of a run that wholly failed."""


def _reported(results: Iterable[Result], tally: Tally) -> Iterator[Result]:
    for result in results:
        tally.add(result.tally)
        for message in result.messages:
            say(str(message))
        yield result
    if tally.failed and not tally.read:
        raise _NothingRead


def _is_folder(output: str | None) -> bool:
    if output is None:
        return False
    return (
        is_remote(output)
        or output.endswith("/")
        or Path(output).is_dir()
        or not Path(output).suffix
    )


def _find_inputs(options: Namespace) -> tuple[list[File], list[Failure]]:
    if not options.inputs and sys.stdin.isatty():
        raise InputError("name a file or folder to read, or pipe text in")
    refuse_overwriting(options.output, options.inputs)
    inputs = options.inputs or [STDIN]
    if options.ray:  # its workers have working directories of their own
        inputs = [_anywhere(path) for path in inputs]
    files, missing = find_files(inputs)
    if options.output:
        output = Path(options.output).resolve()
        inside = {file for file in files if Path(file.path).resolve().is_relative_to(output)}
        if not _is_folder(options.output):
            refuse_overwriting(output, (file.path for file in inside))
        files = [file for file in files if file not in inside]
    return files, missing


def _anywhere(path: str) -> str:
    return path if path == STDIN or is_remote(path) else str(Path(path).resolve())


def _write(results: Iterable[Result], output: str | None) -> None:
    if output:
        writer = WRITERS[extension_of(output, WRITERS)]
        with replacing(output) as file:
            writer(results, file)
    elif sys.stdout.isatty():
        for result in results:
            with tqdm.external_write_mode():
                show_rows([result])
    else:
        write_jsonl(results, sys.stdout.buffer)


def extract(options: Namespace) -> int:
    """Find the interactions in files, folders or standard input."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # more cores are for more workers
    options.output = None if options.output == "-" else options.output
    files, missing = _find_inputs(options)
    reading = ReadOptions(options.format, tuple(options.text_column), options.id_column)
    model, vocabulary = (
        _anywhere(path) if path and Path(path).exists() else path
        for path in (options.model, options.vocabulary)
    )
    keep_docs = (options.output or "").lower().endswith(".spacy")
    settings = Settings(model, options.threshold, vocabulary, options.gpu_id, keep_docs)
    folder = _anywhere(options.output) if _is_folder(options.output) else None
    where = {"folder": folder, "workers": options.workers, "ray": options.ray}
    tally = Tally()
    total = sum(file.size for file in files) or None
    bar = tqdm(total=total, unit="B", unit_scale=True, disable=None, leave=False)
    with suppress(_NothingRead), bar:
        results = run_extraction(files, missing, reading, settings, **where, advance=bar.update)
        if folder:
            deque(_reported(results, tally), maxlen=0)
        else:
            _write(_reported(results, tally), options.output)
    say(str(tally))
    return int(tally.failed > 0)
