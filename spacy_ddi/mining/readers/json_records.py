"""JSON and JSON Lines. Each object is an openFDA label, a BioC document, or named fields."""

import codecs
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import ijson

from spacy_ddi.mining.readers import bioc
from spacy_ddi.mining.readers.fields import find_fields, from_fields
from spacy_ddi.mining.readers.source import Source, check_line
from spacy_ddi.mining.readers.spl import NOT_PROSE
from spacy_ddi.mining.records import (
    Document,
    InputError,
    ReadOptions,
    Record,
    attempt,
    make_document,
)

_LISTS = ("results", "documents", "PubTator3", "item.documents")


def records_path(start: str) -> str | None:
    """Where the records are inside one JSON value, in ijson's notation, if they are in a list."""
    with suppress(ijson.JSONError):  # the start of a file ends mid-value
        for path, event, _ in ijson.parse(start.encode(errors="replace")):
            if event == "start_array" and path in _LISTS:
                return f"{path}.item"
            if path in ("text", "abstract") or (path, event) == ("item", "end_map"):
                break
    return "item" if start.lstrip().startswith("[") else None


def _label(source: Source, label: dict[str, Any]) -> Document:
    sections = (
        (name, text)
        for name, texts in label.items()
        if isinstance(texts, list) and not NOT_PROSE.fullmatch(name)
        for text in texts
        if isinstance(text, str)
    )
    return make_document(source.name, str(label["set_id"]), sections)


def _from_object(source: Source, number: int, value: Any, options: ReadOptions) -> Document:
    if not isinstance(value, dict):
        raise InputError("it is not a JSON object")
    if "passages" in value:
        return bioc.from_object(source, number, value)
    if "set_id" in value and "text" not in value and not options.text_columns:
        return _label(source, value)
    return from_fields(source, number, value, find_fields(tuple(value), options))


def _from_line(source: Source, number: int, line: str, options: ReadOptions) -> Document:
    try:
        value = json.loads(check_line(line).lstrip("\ufeff"), strict=False)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"broken JSON: {getattr(error, 'msg', 'nested too deeply')}") from error
    return _from_object(source, number, value, options)


def read_lines(source: Source, options: ReadOptions) -> Iterator[Record]:
    for number, line in enumerate(source.lines(), 1):
        if line.strip():
            yield attempt(
                f"{source.name}, line {number}", _from_line, source, number, line, options
            )


def read_value(source: Source, options: ReadOptions) -> Iterator[Record]:
    path = records_path(source.start) or ""
    source.stream.read(len(codecs.BOM_UTF8) * source.head.startswith(codecs.BOM_UTF8))
    values = ijson.items(source.stream, path, multiple_values=True, use_float=True)
    try:
        for number, value in enumerate(values, 1):
            place = f"{source.name}, record {number}"
            yield attempt(place, _from_object, source, number, value, options)
    except (ijson.JSONError, UnicodeDecodeError) as error:
        raise InputError(f"broken JSON: {str(error).splitlines()[0][:100]}") from error
