"""BioC, as XML or as parsed JSON."""

from collections.abc import Iterator
from typing import Any

from spacy_ddi.mining.readers.markup import Element, stream_elements, text_of
from spacy_ddi.mining.readers.source import Source
from spacy_ddi.mining.records import (
    Document,
    InputError,
    ReadOptions,
    Record,
    attempt,
    make_document,
)

_NOT_MINED = ("ref", "ack_fund", "auth_cont", "comp_int")


def from_object(source: Source, number: int, document: dict[str, Any]) -> Document:
    sections = []
    id = str(document.get("id") or source.default_id(number))
    try:
        for passage in document["passages"]:
            infons = passage.get("infons") or {}
            name = (infons.get("section_type") or infons.get("type") or "").lower()
            if name not in _NOT_MINED:
                sentences = (
                    sentence.get("text") or "" for sentence in passage.get("sentences") or ()
                )
                sections.append((name, passage.get("text") or " ".join(sentences)))
            if (pmcid := infons.get("article-id_pmc")) and id == pmcid.removeprefix("PMC"):
                id = f"PMC{id}"  # bare, it would pass for a PMID
        return make_document(source.name, id, sections)
    except (AttributeError, TypeError) as error:
        raise InputError("its passages are not BioC passages") from error


def _from_element(source: Source, number: int, document: Element) -> Document:
    passages = [
        {
            "infons": {infon.get("key"): infon.text for infon in passage.iterfind("infon")},
            "text": text_of(passage.find("text")),
            "sentences": [{"text": text_of(text)} for text in passage.iterfind("sentence/text")],
        }
        for passage in document.iterfind("passage")
    ]
    id = document.findtext("id", "").strip()
    return from_object(source, number, {"id": id, "passages": passages})


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    for number, document in enumerate(stream_elements(source, "document"), 1):
        yield attempt(f"{source.name}, document {number}", _from_element, source, number, document)
