"""`ddi_mention_finder`: drug mentions, for a Doc that has no `doc.spans["drugs"]`."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import filter_spans, registry
from spacy.vocab import Vocab
from thinc.api import Model, to_numpy
from thinc.types import Floats2d

from spacy_ddi.bridge.mention_features import Tokens, read_tokens
from spacy_ddi.bridge.mention_model import Lexicon, MentionModel, start_tagger
from spacy_ddi.pipeline.abbreviations import follow_abbreviations
from spacy_ddi.pipeline.annotations import MENTIONS
from spacy_ddi.pipeline.bundled_pipe import BundledPipe
from spacy_ddi.pipeline.mention_edges import tidy_mention
from spacy_ddi.pipeline.scoring import score_mentions
from spacy_ddi.pipeline.sentencizer import split_sentences

_SIZES = {"width": 96, "depth": 4, "hash_rows": 16000, "vector_rows": 40000, "vector_width": 56}
DEFAULT_MODEL = {"@architectures": "spacy_ddi.MentionTagger.v1", **_SIZES, "dropout": 0.25}


class Found(NamedTuple):
    doc: Doc
    start: int
    end: int
    label: str


def _decode(probabilities: np.ndarray, is_token: np.ndarray) -> Iterable[tuple[int, int, int]]:
    """First token, last token and label of each mention.

    The classes are "outside", then "begins" for each label, then "continues" for each.
    """
    begins, continues = np.split(probabilities[:, 1:], 2, axis=1)
    inside = (probabilities[:, 0] < 0.5) & is_token
    joined = inside & np.roll(inside, 1) & (continues.sum(1) > begins.sum(1))
    firsts = np.flatnonzero(inside & ~joined)
    lasts = np.flatnonzero(inside & ~np.roll(joined, -1))
    votes = np.add.reduceat((begins + continues) * inside[:, None], firsts)
    return zip(firsts.tolist(), lasts.tolist(), votes.argmax(1).tolist(), strict=True)


class MentionFinder(BundledPipe):
    folder = "mention_finder"
    bundled_labels = ("brand", "drug", "drug_n", "group")

    def __init__(self, vocab: Vocab, model: MentionModel, name: str = "ddi_mention_finder") -> None:
        fits = _SIZES.items() <= model.attrs["settings"].items()
        super().__init__(vocab, model, name, fits_bundle=fits)
        self.scorer = score_mentions

    def predict(self, docs: Iterable[Doc]) -> list[Found]:
        wanted = [split_sentences(doc) for doc in docs if MENTIONS not in doc.spans]
        if not wanted or not len((tokens := read_tokens(wanted)).sequence):
            return []
        self.require_weights()
        probabilities = to_numpy(self.model.ops.softmax(self.model.predict(tokens)))
        labels, places = self.labels, tokens.places
        return [
            Found(wanted[tokens.docs[first]], places[first], places[last] + 1, labels[label])
            for first, last, label in _decode(probabilities, tokens.sequence > 0)
        ]

    def set_annotations(self, docs: Iterable[Doc], scores: list[Found]) -> None:
        found: dict[Doc, list[Span]] = {doc: [] for doc in docs if MENTIONS not in doc.spans}
        for doc, start, end, label in scores:
            if span := tidy_mention(doc, start, end, label):
                found[doc].append(span)
        for doc, spans in found.items():
            doc.spans[MENTIONS] = follow_abbreviations(doc, spans)

    def annotate(self, docs: list[Doc]) -> None:
        self.set_annotations(docs, self.predict(docs))

    def get_inputs_and_targets(self, examples: list[Example]) -> tuple[Tokens, Floats2d]:
        docs = [example.reference for example in examples]
        labels = self.labels
        classes = [np.zeros(len(doc), dtype=np.int64) for doc in docs]
        for doc, row in zip(docs, classes, strict=True):
            for span in filter_spans(doc.spans[MENTIONS]):
                row[span.start : span.end] = 1 + labels.index(span.label_) + len(labels)
                row[span.start] -= len(labels)
        tokens = read_tokens(docs)
        origins = np.cumsum([0, *map(len, docs)])
        gold = np.concatenate(classes)[origins[tokens.docs] + tokens.places] * (tokens.sequence > 0)
        return tokens, np.eye(1 + 2 * len(labels), dtype=np.float32)[gold]

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        lexicon: Lexicon | None = None,
    ) -> None:
        """Keeps trained weights, unless a `lexicon` is given to start afresh with."""
        if lexicon is None and (self.fits_bundle or self.shim.is_built):
            return
        spans = (span for eg in get_examples() for span in eg.reference.spans.get(MENTIONS, ()))
        self.cfg["labels"] = sorted({span.label_ for span in spans})
        start_tagger(self.model, 1 + 2 * len(self.cfg["labels"]), self.vocab, lexicon or {})


@cache
def bundled_finder() -> MentionFinder:
    """The one that other components fall back on."""
    return MentionFinder(Vocab(), registry.resolve({"model": DEFAULT_MODEL})["model"])


_SCORE_WEIGHTS: dict[str, Any] = {"drugs_p": 0.0, "drugs_r": 0.0, "drugs_f": 1.0}


@Language.factory(
    "ddi_mention_finder",
    default_config={"model": DEFAULT_MODEL},
    assigns=["doc.spans"],
    default_score_weights=_SCORE_WEIGHTS | {"drugs_per_type": None},
)
def make_mention_finder(nlp: Language, name: str, model: Model) -> MentionFinder:
    return MentionFinder(nlp.vocab, model, name)
