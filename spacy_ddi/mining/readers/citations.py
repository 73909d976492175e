"""MEDLINE (.nbib) and RIS: tagged lines, in which a line without a tag continues the last."""

import re
from collections.abc import Callable, Iterator

from spacy_ddi.mining.readers.source import Source, check_line
from spacy_ddi.mining.records import ReadOptions, Record, attempt, make_document

MEDLINE_LINE = re.compile(r"([A-Z][A-Z ]{3})-(?: |$)")
RIS_LINE = re.compile(r"([A-Z][A-Z0-9]) {1,2}-(?: |$)")

Entry = dict[str, list[str]]

_PMID = re.compile(r"(?:pubmed(?:\.ncbi\.nlm\.nih\.gov)?/|PUBMED |PMID:? ?)(\d+)")


def _entries(
    source: Source, tagged: re.Pattern[str], is_first: Callable[[str, Entry], bool]
) -> Iterator[tuple[int, Entry]]:
    """Each entry, with the line that it starts on."""
    entry: Entry = {}
    first = 0
    parts: list[str] = []
    pieces: list[tuple[str, list[str]]] = []

    def finish() -> tuple[int, Entry]:
        for tag, lines in pieces:
            entry[tag].append(" ".join(filter(None, lines)))
        return first, entry

    for number, line in enumerate(map(check_line, source.lines()), 1):
        if match := tagged.match(line := line.lstrip("\ufeff")):
            tag, parts = match[1].strip(), []
            if entry and is_first(tag, entry):
                yield finish()
                entry, pieces = {}, []
            first = first if entry else number
            entry.setdefault(tag, [])
            pieces.append((tag, parts))
        parts.append(line[match.end() if match else 0 :].strip())
    if entry:
        yield finish()


def _first(entry: Entry, *tags: str) -> str:
    return next((value for tag in tags for value in entry.get(tag, ()) if value), "")


def _record(source: Source, line: int, id: str, title: str, abstracts: list[str]) -> Record:
    sections = [("title", title), *(("abstract", text) for text in abstracts)]
    id = id or source.default_id(line)
    return attempt(f"{source.name}, line {line}", make_document, source.name, id, sections)


def _starts_medline(tag: str, entry: Entry) -> bool:
    """PubMed's records open with PMID, and PMC's with PMC."""
    return tag == next(iter(entry)) or (tag == "PMID" and tag in entry)


def read_medline(source: Source, options: ReadOptions) -> Iterator[Record]:
    for line, entry in _entries(source, MEDLINE_LINE, _starts_medline):
        id, title = _first(entry, "PMID", "PMC"), _first(entry, "TI", "BTI")
        yield _record(source, line, id, title, entry.get("AB", []))


def _ris_id(entry: Entry) -> str:
    """A PMID wherever the exporter has put it, or else the DOI or an accession number."""
    for tag in ("UR", "L2", "C3", "AN"):
        if match := _PMID.search(" ".join(entry.get(tag, ()))):
            return match[1]
    database = " ".join(entry.get("DB", []) + entry.get("DP", [])).lower()
    number = _first(entry, "C5" if "embase" in database else "AN")
    if number.isdigit() and re.search("embase|pubmed|medline|nlm", database):
        return number
    return _first(entry, "DO", "AN", "ID")


def read_ris(source: Source, options: ReadOptions) -> Iterator[Record]:
    for line, entry in _entries(source, RIS_LINE, lambda tag, _: tag == "TY"):
        abstracts = entry.get("AB", []) if _first(entry, "AB") else entry.get("N2", [])
        yield _record(source, line, _ris_id(entry), _first(entry, "TI", "T1"), abstracts)
