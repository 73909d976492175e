"""Finds the text, id and section among the named fields of a table row or a JSON object."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from spacy_ddi.mining.readers.source import Source
from spacy_ddi.mining.records import Document, InputError, ReadOptions, make_document

# In order of preference, in the form that `plain_name` gives.
_TITLES = ("title", "articletitle", "documenttitle", "primarytitle", "ti")
_ABSTRACTS = ("abstract", "abstracttext", "abstractnote", "ab")
_TEXTS = ("text", "fulltext", "body", "content", "sentence")
_IDS = (
    *("pmid", "pubmedid", "medlinepmid", "pmcid", "setid", "docid", "documentid", "id"),
    *("doi", "centralid", "embaseaccessionid", "recordid"),
)
_FORMATTED_NUMBER = re.compile(r"(\d+|\d{1,3}(?:[,.\s]\d{3}){2})(?:\.0)?")
# Some databases leave the publisher's markup in their titles and abstracts.
_INLINE_TAG = re.compile(r"</?(?:jats:)?(?:i|b|u|em|strong|italic|bold|sub|sup|sc)>")
_BLOCK_TAG = re.compile(r"</?(?:jats:)?(?:p|br|h\d|sec|title) ?/?>")


class Fields(NamedTuple):
    texts: list[tuple[str, str]]  # section and field
    ids: list[str]
    section: str | None

    @property
    def titles_only(self) -> bool:
        return [section for section, _ in self.texts] == ["title"]


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


@lru_cache(maxsize=64)
def find_fields(names: tuple[str, ...], options: ReadOptions) -> Fields:
    known = {plain_name(name): name for name in reversed(names)}

    def present(choices: Iterable[str]) -> list[str]:
        return [known[name] for name in map(plain_name, choices) if name in known]

    shown = ", ".join(filter(None, names))[:200] or "none"
    for wanted in filter(None, (*options.text_columns, options.id_column)):
        if not present([wanted]):
            raise InputError(f"no field {wanted!r}; its fields are: {shown}")
    usual = {"title": _TITLES, "abstract": _ABSTRACTS, "": _TEXTS}
    texts = [(name, name) for name in present(options.text_columns)] or [
        (section, name) for section, choices in usual.items() for name in present(choices)[:1]
    ]
    if not texts:
        raise InputError(
            f"no text, abstract or title among its fields ({shown}): use --text-column"
        )
    ids = present([options.id_column] if options.id_column else _IDS)
    return Fields(texts, ids, known.get("section"))


def _text(section: str, name: str, value: Any) -> str:
    parts = value if isinstance(value, list) else ["" if value is None else value]
    if not all(isinstance(part, str) for part in parts):
        raise InputError(f"its field {name!r} is not text")
    text = "\n\n".join(parts)
    if section in ("title", "abstract"):
        return _BLOCK_TAG.sub("\n\n", _INLINE_TAG.sub("", text)).strip()
    return text


def _label(value: Any) -> str:
    """A spreadsheet may have saved a PMID as 12345678.0 or 12,345,678."""
    text = "" if value is None else str(value).strip()
    number = _FORMATTED_NUMBER.fullmatch(text)
    return re.sub(r"\D", "", number[1]) if number else text


def from_fields(source: Source, number: int, values: Mapping[str, Any], fields: Fields) -> Document:
    ids = filter(None, (_label(values.get(name)) for name in fields.ids))
    named = _label(values.get(fields.section or ""))
    sections = [
        (section or named, _text(section, name, values.get(name))) for section, name in fields.texts
    ]
    return make_document(source.name, next(ids, source.default_id(number)), sections)
