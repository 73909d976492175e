"""`ddi_sentencizer`: sentence boundaries for a Doc that has none."""

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDX, IS_SPACE, IS_TITLE, SENT_START
from spacy.language import Language
from spacy.tokens import Doc

from spacy_ddi.pipeline.annotations import get_mentions
from spacy_ddi.pipeline.sentence_rules import sentence_starts

# Anything longer is a flattened table or text that lost its punctuation. Pairs grow with the
# square of a sentence's length, so it is read as several.
LONGEST_SENTENCE = 1000  # tokens


def _cut_run_ons(starts: NDArray[np.bool_], rank: NDArray[np.int64]) -> None:
    """Add starts, at the best-ranked and then latest token, until no sentence is too long."""
    edges = np.append(np.flatnonzero(starts), len(starts))
    for number in np.flatnonzero(np.diff(edges) > LONGEST_SENTENCE):
        start, end = edges[number : number + 2]
        while end - start > LONGEST_SENTENCE:
            last = start + LONGEST_SENTENCE
            start = last - rank[last : last - LONGEST_SENTENCE // 2 : -1].argmax()
            starts[start] = True


def split_sentences(doc: Doc) -> Doc:
    if len(doc) < 2 or doc.has_annotation("SENT_START"):
        return doc
    offsets, is_space, is_title = doc.to_array([IDX, IS_SPACE, IS_TITLE]).astype(np.int64).T
    allowed = is_space == 0
    for mention in get_mentions(doc):
        allowed[mention.start + 1 : mention.end] = False
    words = np.flatnonzero(is_space == 0)
    found = np.searchsorted(offsets[words], sentence_starts(doc.text))
    starts = np.zeros(len(doc), dtype=bool)
    starts[words[found[(found > 0) & (found < len(words))]]] = True
    starts &= allowed
    starts[0] = True
    _cut_run_ons(starts, allowed * (1 + is_title + 2 * np.roll(is_space, 1)))
    values = np.where(starts, 1, -1).astype(np.uint64)
    return doc.from_array([SENT_START], values)  # type: ignore[arg-type]


@Language.factory("ddi_sentencizer", assigns=["token.is_sent_start", "doc.sents"])
def make_sentencizer(nlp: Language, name: str) -> object:
    return split_sentences
