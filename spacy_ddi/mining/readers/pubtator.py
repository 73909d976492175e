"""PubTator. Its annotation lines are passed over."""

import re
from collections.abc import Iterator
from itertools import groupby

from spacy_ddi.mining.readers.source import Source, check_line
from spacy_ddi.mining.records import ReadOptions, Record, attempt, make_document

TEXT_LINE = re.compile(r"([^|\s]+)\|([ta])\|(.*)")

_SECTIONS = {"t": "title", "a": "abstract"}


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    matches = filter(None, (TEXT_LINE.match(check_line(line)) for line in source.lines()))
    for id, group in groupby(matches, lambda match: match[1]):
        sections = [(_SECTIONS[match[2]], match[3]) for match in group]
        yield attempt(f"{source.name}, article {id}", make_document, source.name, id, sections)
