"""PubMed's "Abstract (text)" export: wrapped paragraphs in a fixed order, with no tags."""

import re
from collections.abc import Iterator
from itertools import groupby

from spacy_ddi.mining.readers.source import Source, check_line
from spacy_ddi.mining.records import Failure, ReadOptions, Record, attempt, make_document

CITATION = re.compile(r"(?:\d+\. )?[^\n]{2,150}?\. (?:19|20)\d\d\b")
PMID = re.compile(r"(?:^|\n)PMID: (\d+)")

_NUMBERED = re.compile(r"\d+\. ")
_NOT_ABSTRACT = re.compile(
    r"Author information:|Collaborators?:|\[Article in |\[No authors listed|Publisher: |©|Copyright"
    r"|\(c\) |(?:Comment|Erratum|Update|Retraction|Republished|Expression of concern|Dataset"
    r"|Corrected and republished) (?:described |use reported )?(?:in|on|of|for|from)\b"
)


def _paragraphs(source: Source) -> Iterator[str]:
    lines = (check_line(line).strip() for line in source.lines())
    return ("\n".join(group) for filled, group in groupby(lines, bool) if filled)


def _sections(paragraphs: list[str]) -> Iterator[tuple[str, str]]:
    """After the citation come the title, the authors and then the abstract, among notices."""
    title, *rest = [paragraph.replace("\n", " ") for paragraph in paragraphs[1:]] or [""]
    has_authors = not any(paragraph.startswith("[No authors") for paragraph in rest)
    yield "title", title
    for paragraph in [text for text in rest if not _NOT_ABSTRACT.match(text)][has_authors:]:
        yield "abstract", paragraph


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    entry: list[str] = []
    ended = False  # statements of interest follow the PMID, up to the next numbered citation
    for paragraph in _paragraphs(source):
        if match := PMID.search(paragraph):
            place = f"{source.name}, article {match[1]}"
            yield attempt(place, make_document, source.name, match[1], _sections(entry))
            entry, ended = [], True
        elif not ended or _NUMBERED.match(paragraph) or _opens_entry(paragraph):
            entry.append(paragraph)
            ended = False
    if entry:
        yield Failure(source.name, "its last article has no PMID line, so the file is cut short")


def _opens_entry(paragraph: str) -> bool:
    return bool(CITATION.match(paragraph)) and not paragraph.startswith("Conflict of interest")
