"""PubMed Central's JATS: one article, or a set of them."""

from collections.abc import Iterator

from spacy_ddi.mining.readers.markup import Element, name_of, stream_elements, text_of
from spacy_ddi.mining.readers.source import Source
from spacy_ddi.mining.records import Document, ReadOptions, Record, attempt, make_document


def _id(article: Element) -> str | None:
    ids = {
        element.get("pub-id-type"): (element.text or "").strip()
        for element in article.iterfind("{*}front/{*}article-meta/{*}article-id")
    }
    pmcid = ids.get("pmcid") or ids.get("pmc")
    return f"PMC{pmcid.removeprefix('PMC')}" if pmcid else ids.get("pmid") or ids.get("doi")


def _sections(article: Element) -> Iterator[tuple[str, str]]:
    meta = "{*}front/{*}article-meta/"
    yield "title", text_of(article.find(meta + "{*}title-group/{*}article-title"))
    for abstract in article.iterfind(meta + "{*}abstract"):
        yield "abstract", text_of(abstract)
    for part in article.iterfind("{*}body/*"):
        heading = text_of(part.find("{*}title")) if name_of(part) == "sec" else ""
        yield heading or "body", text_of(part)
    for appendix in article.iterfind("{*}back/{*}app-group"):
        yield "appendix", text_of(appendix)
    yield "figures and tables", text_of(article.find("{*}floats-group"))


def _document(source: Source, id: str, article: Element) -> Document:
    return make_document(source.name, id, _sections(article))


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    for number, article in enumerate(stream_elements(source, "article"), 1):
        id = _id(article) or source.default_id(number)
        yield attempt(f"{source.name}, article {id}", _document, source, id, article)
