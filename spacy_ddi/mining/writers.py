"""Results to JSON Lines, CSV, Parquet, DocBin or a terminal."""

import csv
import gzip
import io
import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, BinaryIO

from spacy_ddi.mining.records import InputError
from spacy_ddi.mining.results import COLUMNS, Result, Row

Writer = Callable[[Iterable[Result], BinaryIO], None]

# A spreadsheet runs a cell that starts like a formula. An apostrophe in front makes it text, and
# one is added to text that starts with apostrophes and such a sign too, so that it can be undone.
FORMULA = r"'*\s*[=+\-@\t\r]"

_FORMULA = re.compile(FORMULA)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_encode = json.JSONEncoder(ensure_ascii=False).encode
# Some readers of JSON Lines take these for line ends.
_LINE_ENDS = re.compile("[\x85\u2028\u2029]")


def printable(text: str) -> str:
    """On one line, with nothing that a terminal would obey."""
    return _CONTROL.sub("\ufffd", " ".join(text.split()))


def write_jsonl(results: Iterable[Result], file: BinaryIO) -> None:
    for result in results:
        lines = "".join(f"{_encode(row)}\n" for row in result.rows)
        file.write(_LINE_ENDS.sub(lambda match: f"\\u{ord(match[0]):04x}", lines).encode())
        file.flush()


def _write_gzipped(results: Iterable[Result], file: BinaryIO) -> None:
    with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
        write_jsonl(results, packed)  # type: ignore[arg-type]


def _as_text(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _write_csv(results: Iterable[Result], file: BinaryIO) -> None:
    text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")  # Excel needs the BOM
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(COLUMNS)
    for result in results:
        writer.writerows(map(_as_text, row.values()) for row in result.rows)
    text.detach()


def arrow_table(rows: list[Row]) -> Any:
    import pyarrow

    kinds = {str: pyarrow.string(), int: pyarrow.int64(), float: pyarrow.float64()}
    schema = pyarrow.schema({name: kinds[kind] for name, kind in COLUMNS.items()})
    return pyarrow.Table.from_pylist(rows, schema)


def _write_parquet(results: Iterable[Result], file: BinaryIO) -> None:
    from pyarrow.parquet import ParquetWriter

    rows: list[Row] = []
    with ParquetWriter(file, arrow_table([]).schema) as writer:
        for result in results:
            rows += result.rows
            if len(rows) >= 20_000:
                writer.write_table(arrow_table(rows))
                rows = []
        writer.write_table(arrow_table(rows))


def _write_docbin(results: Iterable[Result], file: BinaryIO) -> None:
    from spacy.tokens import DocBin

    docs = DocBin(store_user_data=True)
    for result in results:
        docs.merge(DocBin(store_user_data=True).from_bytes(result.docs))
    file.write(docs.to_bytes())


def print_table(headings: list[str], lines: Iterable[list[str]]) -> None:
    """The last column takes the room that is left."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, expand=True, show_edge=False, pad_edge=False)
    for heading in headings[:-1]:
        table.add_column(heading, max_width=20, overflow="fold")
    table.add_column(headings[-1], ratio=1, overflow="fold")
    for line in lines:
        table.add_row(*(Text(printable(cell)) for cell in line))
    if table.row_count:
        Console().print(table)


def show_rows(results: Iterable[Result]) -> None:
    for result in results:
        lines = (
            [row["drug1"], row["drug2"], row["label"], f"{row['score']:.2f}", row["sentence"]]
            for row in result.rows
        )
        print_table(["drug1", "drug2", "label", "score", "sentence"], lines)


WRITERS: dict[str, Writer] = {
    ".jsonl": write_jsonl,
    ".jsonl.gz": _write_gzipped,
    ".csv": _write_csv,
    ".parquet": _write_parquet,
    ".spacy": _write_docbin,
}


def extension_of(path: str | Path, known: Iterable[str]) -> str:
    known = list(known)
    for extension in known:
        if str(path).lower().endswith(extension):
            return extension
    raise InputError(f"{path}: the name must end in one of {', '.join(known)}")
