"""Documents through a pipeline, to result rows."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from spacy.language import Language
from spacy.tokens import Doc, DocBin

from spacy_ddi.mining.records import Deletion, Document, Failure, Note, Record
from spacy_ddi.mining.results import Result, Row
from spacy_ddi.pipeline.annotations import get_relations
from spacy_ddi.pipeline.linker import get_drug_id, get_drug_name
from spacy_ddi.pipeline.pair_builder import SentenceTooLong

# Sections are read as one Doc, so that an abbreviation defined in one is known in the next.
_BETWEEN_SECTIONS = "\n\n"


def _text(document: Document) -> str:
    return _BETWEEN_SECTIONS.join(section.text for section in document.sections)


def make_rows(document: Document, doc: Doc) -> Iterator[Row]:
    text = _text(document)
    lengths = (len(section.text) + len(_BETWEEN_SECTIONS) for section in document.sections)
    origins = [0, *accumulate(lengths)]
    for relation in get_relations(doc):
        start = relation["sent_start"]
        section = bisect_right(origins, start) - 1
        row: Row = {
            "source": document.source,
            "doc_id": document.id,
            "section": document.sections[section].name,
            "sentence": text[start : relation["sent_end"]],
            "sentence_start": start - origins[section],
            "label": relation.label,
            "score": relation.score,
        }
        for key, span in (("drug1", relation.drug1), ("drug2", relation.drug2)):
            row[key] = relation[key]
            row[f"{key}_start"] = relation[f"{key}_start"] - start
            row[f"{key}_end"] = relation[f"{key}_end"] - start
            row[f"{key}_type"] = relation[f"{key}_type"]
            row[f"{key}_id"] = get_drug_id(span)
            row[f"{key}_name"] = get_drug_name(span)
        yield row


def _annotate(nlp: Language, documents: list[Document]) -> list[Doc | Failure]:
    try:
        return list(nlp.pipe(map(_text, documents)))
    except SentenceTooLong as error:
        if len(documents) == 1:
            return [Failure(f"{documents[0].source}, document {documents[0].id}", str(error))]
        return [doc for document in documents for doc in _annotate(nlp, [document])]


def mine(nlp: Language, records: list[Record], *, keep_docs: bool = False) -> Result:
    result = Result()
    docs = iter(_annotate(nlp, [r for r in records if isinstance(r, Document) and r.sections]))
    kept = DocBin(store_user_data=True)
    for record in records:
        if isinstance(record, Deletion):
            result.revisions.append((record.source, record.id, True))
            continue
        if isinstance(record, Document) and record.revisable:
            result.revisions.append((record.source, record.id, False))
        outcome = next(docs) if isinstance(record, Document) and record.sections else record
        if isinstance(outcome, Failure):
            result.messages.append(outcome)
            result.tally.failed += not isinstance(outcome, Note)
        elif isinstance(outcome, Doc) and isinstance(record, Document):
            result.tally.read += 1
            result.rows += make_rows(record, outcome)
            if keep_docs:
                outcome.user_data |= {"source": record.source, "doc_id": record.id}
                kept.add(outcome)
        else:
            result.tally.empty += 1
    result.tally.relations = len(result.rows)
    result.docs = kept.to_bytes() if keep_docs else b""
    return result
