"""CSV and TSV, whose header may have a title above it."""

import csv
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from spacy_ddi.mining.readers.fields import Fields, find_fields, from_fields
from spacy_ddi.mining.readers.source import Source, check_line
from spacy_ddi.mining.records import (
    MAX_RECORD,
    Failure,
    InputError,
    Note,
    ReadOptions,
    Record,
    attempt,
)

_DELIMITERS = ",\t;|"
_LINES_ABOVE_HEADER = 30


class Header(NamedTuple):
    line: int
    delimiter: str
    names: tuple[str, ...]
    fields: Fields
    regular: bool  # it has several columns, and the next row has as many


def find_header(start: str, options: ReadOptions) -> Header:
    """The first line that names a text column. One of several columns outranks a lone name."""
    lines = start.replace("\0", "").split("\n")
    found, errors = [], []
    for number, line in enumerate(lines[:_LINES_ABOVE_HEADER]):
        delimiter = max(_DELIMITERS, key=line.count)
        rest = (f"{text}\n" for text in lines[number:])
        rows = csv.reader(rest, delimiter=delimiter, skipinitialspace=True)
        names = tuple(name.strip() for name in next(rows))
        try:
            fields = find_fields(names, options)
        except InputError as error:
            errors.append((len(names), error))
            continue
        below = next((row for row in rows if any(row) and row[0][:1] != "#"), names)
        regular = 1 < len(names) == len(below) and all(len(name.split()) < 8 for name in names)
        found.append(Header(number, delimiter, names, fields, regular))
    if not found:
        raise max(errors[:5], key=lambda item: item[0])[1]
    return next((header for header in found if header.regular), found[0])


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    header = find_header(source.start, options)
    if header.fields.titles_only and not options.text_columns:
        yield Note(source.name, "it has titles but no abstracts, so only titles are mined")
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    lines = map(check_line, islice(source.lines(), header.line + 1, None))
    rows = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    while True:
        line = header.line + 2 + rows.line_num
        place = f"{source.name}, line {line}"
        try:
            row = next(rows, None)
        except csv.Error as error:
            yield Failure(place, f"broken quoting: {error}")
            continue
        if row is None:
            return
        if len(header.names) == 1:
            row = [header.delimiter.join(row)] if row else row
        if any(cell.strip() for cell in row[len(header.names) :]):
            yield Failure(place, f"it has {len(row)} fields and the header has {len(header.names)}")
        elif any(cell.strip() for cell in row) and tuple(row) != header.names:
            values = dict(reversed(list(zip(header.names, row, strict=False))))
            yield attempt(place, from_fields, source, line, values, header.fields)
