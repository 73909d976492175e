"""The folder of a resumable job: job.json, and Parquet parts that each appear whole.

Input files are grouped into units. A part is named for its unit and its batch of that unit, and
its metadata holds everything about the batch but the rows.
"""

import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, NamedTuple

from pyarrow import parquet

from spacy_ddi.mining.records import Failure, InputError, Note
from spacy_ddi.mining.results import Result, Tally
from spacy_ddi.mining.storage import join, list_files, open_file, shown_name, write_whole
from spacy_ddi.mining.writers import arrow_table

FORMAT = 1
MANIFEST = "job.json"

_PART = re.compile(r"part-(\d+)-(\d+)(-last)?\.parquet$")
_METADATA = b"spacy_ddi"


class Part(NamedTuple):
    unit: int
    batch: int
    last: bool

    @property
    def name(self) -> str:
        return f"part-{self.unit:06d}-{self.batch:06d}{'-last' * self.last}.parquet"


def file_names(folder: str) -> list[str]:
    try:
        return [shown_name(file.path) for file in list_files(folder)]
    except FileNotFoundError:
        return []


def read_manifest(folder: str) -> dict[str, Any]:
    try:
        with open_file(join(folder, MANIFEST)) as file:
            manifest: dict[str, Any] = json.load(file)
    except (FileNotFoundError, ValueError) as error:
        raise InputError(f"{shown_name(folder)}: it is not the folder of an extract job") from error
    if manifest.get("format") != FORMAT:
        raise InputError(f"{shown_name(folder)}: another version of spacy-ddi wrote this job")
    return manifest


def list_parts(folder: str) -> list[Part]:
    matches = filter(None, map(_PART.search, file_names(folder)))
    return sorted(Part(int(match[1]), int(match[2]), bool(match[3])) for match in matches)


def finished_units(parts: list[Part]) -> set[int]:
    counts = Counter(part.unit for part in parts)
    return {part.unit for part in parts if part.last and counts[part.unit] == part.batch + 1}


def write_part(folder: str, part: Part, result: Result) -> None:
    notes = {
        "tally": asdict(result.tally),
        "messages": [[*message, isinstance(message, Note)] for message in result.messages],
        "revisions": result.revisions,
    }
    table = arrow_table(result.rows)
    with io.BytesIO() as buffer:
        with parquet.ParquetWriter(buffer, table.schema) as writer:
            writer.write_table(table)
            writer.add_key_value_metadata({_METADATA: json.dumps(notes)})
        write_whole(join(folder, part.name), buffer.getvalue())


def read_part(folder: str, part: Part) -> tuple[Any, Result]:
    """Its rows as an Arrow table, and the rest."""
    with open_file(join(folder, part.name)) as file:
        content = parquet.ParquetFile(file)
        table, notes = content.read(), json.loads(content.metadata.metadata[_METADATA])
    messages = [(Note if note else Failure)(*words) for *words, note in notes["messages"]]
    return table, Result([], Tally(**notes["tally"]), messages, notes["revisions"])


def read_finished(folder: str) -> Iterator[tuple[Any, Result]]:
    units, parts = read_manifest(folder)["units"], list_parts(folder)
    if len(finished_units(parts)) < units:
        raise InputError(f"{shown_name(folder)}: the job is unfinished; run its command again")
    return (read_part(folder, part) for part in parts)
