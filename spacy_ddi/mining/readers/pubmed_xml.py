"""PubMed XML: search exports, E-utilities, and the baseline and update files."""

from collections.abc import Iterator

from spacy_ddi.mining.readers.markup import Element, name_of, stream_elements, text_of
from spacy_ddi.mining.readers.source import Source
from spacy_ddi.mining.records import Deletion, Document, ReadOptions, Record, attempt, make_document


def _document(source: Source, pmid: str, article: Element) -> Document:
    body = article.find("MedlineCitation/Article")
    body = article.find("BookDocument") if body is None else body
    sections = []
    if body is not None:
        title = text_of(body.find("ArticleTitle")) or text_of(body.find("Book/BookTitle"))
        paragraphs = body.iterfind("Abstract/AbstractText")
        sections = [("title", title), *(("abstract", text_of(part)) for part in paragraphs)]
    return make_document(source.name, pmid, sections, revisable=True)


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    elements = stream_elements(source, "PubmedArticle", "PubmedBookArticle", "DeleteCitation")
    for number, element in enumerate(elements, 1):
        if name_of(element) == "DeleteCitation":
            yield from (Deletion(source.name, text_of(pmid)) for pmid in element)
        else:
            pmid = element.findtext("*/PMID", "").strip() or source.default_id(number)
            yield attempt(f"{source.name}, article {pmid}", _document, source, pmid, element)
