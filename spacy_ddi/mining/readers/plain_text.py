"""Plain text: the whole file is one document."""

from collections.abc import Iterator

from spacy_ddi.mining.readers.source import Source
from spacy_ddi.mining.records import MAX_CHARACTERS, ReadOptions, Record, make_document


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    text = source.text().read(MAX_CHARACTERS + 1)
    sections = [("", text if len(text) <= MAX_CHARACTERS else text + ".")]  # blank or not, too long
    yield make_document(source.name, source.default_id(), sections)
