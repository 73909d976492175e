"""The formats by name, and how each is told from a file's content."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import PurePath

from spacy_ddi.mining.readers import (
    bioc,
    citations,
    jats,
    json_records,
    plain_text,
    pubmed_text,
    pubmed_xml,
    pubtator,
    spl,
    tables,
)
from spacy_ddi.mining.readers.source import Source
from spacy_ddi.mining.records import Failure, InputError, ReadOptions, Record

READERS: dict[str, Callable[[Source, ReadOptions], Iterator[Record]]] = {
    "pubmed-xml": pubmed_xml.read,
    "medline": citations.read_medline,
    "pubmed-text": pubmed_text.read,
    "ris": citations.read_ris,
    "jats": jats.read,
    "spl": spl.read,
    "openfda": json_records.read_value,
    "bioc-xml": bioc.read,
    "bioc-json": json_records.read_value,
    "pubtator": pubtator.read,
    "csv": tables.read,
    "json": json_records.read_value,
    "jsonl": json_records.read_lines,
    "text": plain_text.read,
}

_XML_ROOTS = {
    "PubmedArticleSet": "pubmed-xml",
    "PubmedArticle": "pubmed-xml",
    "article": "jats",
    "pmc-articleset": "jats",
    "OAI-PMH": "jats",
    "collection": "bioc-xml",
}
_XML = re.compile(r"<(?:[?!]|[A-Za-z][\w:.-]*[\s>/])")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_XML_ROOT = re.compile(r"<(?:\w+:)?([A-Za-z][\w.-]*)")
_JSON = re.compile(r"""\{\s*["'}]|\[\s*[{\]]""")
_JSON_LINE = re.compile(r'^\{".*\}\s*$', re.MULTILINE)
_MEDLINE = re.compile(r"^(?:PMID- ?\d|PMC - PMC\d)", re.MULTILINE)
_RIS = re.compile(r"^TY {1,2}- ", re.MULTILINE)


def _xml_format(start: str) -> str:
    match = _XML_ROOT.search(_COMMENT.sub("", start))
    root = match[1] if match else ""
    if root == "document" and "urn:hl7-org:v3" in start:
        return "spl"
    if root not in _XML_ROOTS:
        raise InputError(f"<{root}> is not PubMed, JATS, SPL or BioC XML")
    return _XML_ROOTS[root]


def detect(source: Source, options: ReadOptions) -> str:
    start = source.start.lstrip()
    if _XML.match(start):
        return _xml_format(start)
    if _JSON.match(start):
        is_spread = not start.partition("\n")[0].rstrip().endswith("}") and "\n" in start.strip()
        is_value = json_records.records_path(start) or (is_spread and not _JSON_LINE.search(start))
        return "json" if is_value else "jsonl"
    if _MEDLINE.search(start[:2000]):
        return "medline"
    if _RIS.search(start[:2000]):
        return "ris"
    if pubtator.TEXT_LINE.match(start):
        return "pubtator"
    if pubmed_text.CITATION.match(start) and pubmed_text.PMID.search(start):
        return "pubmed-text"
    if len(_JSON_LINE.findall(start)) > start.count("\n") // 3:
        return "jsonl"  # whose first line is something else
    with suppress(InputError):
        if tables.find_header(source.start, options).regular:
            return "csv"
    # Content alone cannot tell a table with one column, or with unknown ones, from prose.
    is_table = {".csv", ".tsv"} & set(PurePath(source.name.lower()).suffixes)
    return "csv" if start and (is_table or options.text_columns) else "text"


def read_source(source: Source, options: ReadOptions) -> Iterator[Record]:
    if source.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError("it is UTF-16 text: save it as UTF-8")
    if (
        source.head.startswith((b"%PDF", b"{\\rtf"))
        or source.head.count(0) > 1 + len(source.head) // 1000
    ):
        raise InputError("it is not a text file: export its text as UTF-8")
    name = options.format or detect(source, options)
    found = False
    for record in READERS[name](source, options):
        found = True
        yield record
    if not found and options.format and source.head.strip():
        yield Failure(source.name, f"it has no {name} records")
