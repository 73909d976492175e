"""`ddi_pair_builder`: every pair of mentions that share a sentence."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_ddi.pipeline.annotations import (
    MENTIONS,
    PAIRS,
    Candidates,
    get_mentions,
    mark_as_set,
    set_candidates,
)
from spacy_ddi.pipeline.mention_finder import bundled_finder
from spacy_ddi.pipeline.sentencizer import split_sentences

MAX_MENTIONS = 500
MAX_TOKENS = 6000


class SentenceTooLong(ValueError):
    pass


def _trim(sent: Span) -> Span:
    start, end = sent.start, sent.end
    while end - start > 1 and sent.doc[end - 1].is_space:
        end -= 1
    while end - start > 1 and sent.doc[start].is_space:
        start += 1
    return sent.doc[start:end]


def find_candidates(doc: Doc, mentions: Iterable[Span]) -> Iterator[Candidates]:
    """The sentences with two or more mentions. One that a mention runs out of is stretched."""
    distinct = {(span.start, span.end): span for span in mentions if len(span)}
    if len(distinct) < 2:
        return
    starts = np.flatnonzero(split_sentences(doc).to_array(SENT_START)[1:] == 1) + 1
    edges = [0, *starts.tolist(), len(doc)]
    ordered = [distinct[bounds] for bounds in sorted(distinct)]
    for number, group in groupby(ordered, lambda span: starts.searchsorted(span.start, "right")):
        members = list(group)
        if len(members) < 2:
            continue
        sent = _trim(doc[edges[number] : edges[number + 1]])
        sent = doc[min(sent.start, members[0].start) : max(sent.end, *(m.end for m in members))]
        if len(members) > MAX_MENTIONS or len(sent) > MAX_TOKENS:
            raise SentenceTooLong(
                f"the sentence at character {sent.start_char} has {len(members)} drug mentions in "
                f"{len(sent)} tokens, and the limits are {MAX_MENTIONS} and {MAX_TOKENS}"
            )
        yield Candidates(sent, members)


class PairBuilder:
    def __init__(self, *, spans_key: str, ent_labels: list[str] | None) -> None:
        self.spans_key = spans_key
        self.ent_labels = ent_labels

    def _mentions(self, doc: Doc) -> Iterable[Span]:
        if self.ent_labels is not None:
            return [ent for ent in doc.ents if ent.label_ in self.ent_labels]
        if self.spans_key == MENTIONS:
            bundled_finder().annotate([doc])
        elif self.spans_key not in doc.spans:
            raise ValueError(
                f"ddi_pair_builder takes mentions from doc.spans[{self.spans_key!r}], "
                "which no earlier component has set."
            )
        return get_mentions(doc, self.spans_key)

    def __call__(self, doc: Doc) -> Doc:
        set_candidates(doc, find_candidates(doc, self._mentions(doc)))
        mark_as_set(doc, PAIRS)
        return doc


@Language.factory(
    "ddi_pair_builder",
    default_config={"spans_key": MENTIONS, "ent_labels": None},
    assigns=["doc._.ddi_pairs"],
)
def make_pair_builder(
    nlp: Language, name: str, spans_key: str, ent_labels: list[str] | None
) -> PairBuilder:
    return PairBuilder(spans_key=spans_key, ent_labels=ent_labels)
