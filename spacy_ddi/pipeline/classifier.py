"""`ddi_classifier`: which candidate pairs the text says interact, and how."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry
from spacy.vocab import Vocab
from thinc.api import Model, to_numpy
from thinc.types import Floats2d

from spacy_ddi.bridge.relation_model import Inputs, RelationModel, replace_output_layer
from spacy_ddi.bridge.rows import make_row
from spacy_ddi.pipeline.annotations import (
    MENTIONS,
    PAIRS,
    RELATIONS,
    Candidates,
    Pair,
    Relation,
    get_candidates,
    get_mentions,
    get_relations,
    is_set,
    pair_maker,
    register_relations,
    set_candidates,
    set_relations,
)
from spacy_ddi.pipeline.bundled_pipe import BundledPipe
from spacy_ddi.pipeline.linker import without_self_pairs
from spacy_ddi.pipeline.mention_finder import bundled_finder
from spacy_ddi.pipeline.pair_builder import find_candidates
from spacy_ddi.pipeline.parser import get_parses
from spacy_ddi.pipeline.scoring import require_gold

DEFAULT_MODEL = {
    "@architectures": "spacy_ddi.ReadOnceDDINN.v1",
    "name": "sentence-transformers/all-MiniLM-L6-v2",
    "pair_depth": 3,
    "dropout": 0.1,
    "graph": {
        "@misc": "spacy_ddi.Graph.v1",
        "width": 96,
        "depth": 2,
        "label_width": 4,
        "attention_heads": 2,
        "dropout": 0.1,
    },
}


class Predictions(NamedTuple):
    sentences: list[Candidates]
    probabilities: np.ndarray  # (pairs of all sentences, 1 + labels), "no interaction" first


@cache
def _bundled_architecture() -> object:
    return registry.resolve({"model": DEFAULT_MODEL})["model"].attrs["architecture"]


def prepare(docs: list[Doc], *, distinct_drugs: bool = False) -> tuple[list[Candidates], Inputs]:
    """The sentences to classify. The bundled steps supply whatever the Docs lack."""
    unpaired = [doc for doc in docs if not is_set(doc, PAIRS)]
    bundled_finder().annotate(unpaired)
    for doc in unpaired:
        set_candidates(doc, find_candidates(doc, get_mentions(doc)))
    found = [(number, item) for number, doc in enumerate(docs) for item in get_candidates(doc)]
    if distinct_drugs:
        found = [(number, without_self_pairs(item)) for number, item in found]
        found = [(number, item) for number, item in found if item.chosen != []]
    parses = get_parses([item.sent for _, item in found])
    rows = [
        make_row(number, item.sent, item.mentions, item.pairs, parse)
        for (number, item), parse in zip(found, parses, strict=True)
    ]
    return [item for _, item in found], Inputs(docs, rows)


class DDIClassifier(BundledPipe):
    folder = "classifier"
    bundled_labels = ("advice", "effect", "int", "mechanism")

    def __init__(
        self,
        vocab: Vocab,
        model: RelationModel,
        name: str = "ddi_classifier",
        *,
        threshold: float | None = None,
        extension: str = RELATIONS,
        distinct_drugs: bool = True,
        int8: bool = True,
        scorer: Callable[..., dict[str, Any]] | None = None,
    ) -> None:
        if threshold is not None and not 0 <= threshold <= 1:
            raise ValueError(f"The threshold is a probability, from 0 to 1, not {threshold}.")
        fits = model.attrs.get("architecture") == _bundled_architecture()
        super().__init__(vocab, model, name, fits_bundle=fits)
        self._configured_threshold = threshold
        self.threshold = 0.5 if threshold is None else threshold
        self.extension = extension
        self.distinct_drugs = distinct_drugs
        self.scorer = scorer
        self.shim.int8 = int8

    def predict(self, docs: Iterable[Doc]) -> Predictions:
        self.require_weights()
        sentences, inputs = prepare(list(docs), distinct_drugs=self.distinct_drugs)
        if not sentences:
            return Predictions([], np.zeros((0, 1 + len(self.labels))))
        return Predictions(sentences, to_numpy(self.model.ops.softmax(self.model.predict(inputs))))

    def set_annotations(self, docs: Iterable[Doc], scores: Predictions) -> None:
        register_relations(self.extension)
        labels = self.labels
        chances = (1 - scores.probabilities[:, 0].astype(np.float64)).round(4)
        best = scores.probabilities[:, 1:].argmax(1)
        relations: dict[Doc, list[Relation]] = {doc: [] for doc in docs}
        done = 0
        for sentence in scores.sentences:
            pairs, make = sentence.pairs, pair_maker(sentence, Relation)
            for i in done + np.flatnonzero(chances[done : done + len(pairs)] >= self.threshold):
                relation = make(*pairs[i - done], label=labels[best[i]], score=float(chances[i]))
                relations[sentence.sent.doc].append(relation)
            done += len(pairs)
        for doc, found in relations.items():
            set_relations(doc, found, self.extension)

    def get_inputs_and_targets(self, examples: list[Example]) -> tuple[Inputs, Floats2d]:
        """A gold relation's score is its label's probability, so teachers can give soft labels."""
        docs = [example.reference for example in examples]
        require_gold(docs)
        if not all(MENTIONS in doc.spans or is_set(doc, PAIRS) for doc in docs):
            raise ValueError(f"A reference Doc has no gold mentions in doc.spans[{MENTIONS!r}].")
        sentences, inputs = prepare(docs)
        slots: dict[Any, int] = {}
        total = 0
        for sentence in sentences:
            make = pair_maker(sentence, Pair)
            for pair in sentence.pairs.tolist():
                slots[sentence.sent.doc, make(*pair).offsets] = total
                total += 1
        labels = self.labels
        targets: Any = np.zeros((total, 1 + len(labels)), dtype=np.float32)
        for doc in docs:
            for relation in get_relations(doc):
                if relation.label not in labels:
                    raise ValueError(
                        f"{self.name!r} has no label {relation.label!r}: initialize it with "
                        "examples of all labels."
                    )
                if (slot := slots.get((doc, relation.offsets))) is not None:
                    targets[slot, 1 + labels.index(relation.label)] = relation.score
        targets[:, 0] = (1 - targets.sum(1)).clip(min=0)
        return inputs, targets

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
        from_bundle: bool = True,
    ) -> None:
        """Keeps trained weights. Other labels get a new output layer.

        With `from_bundle=False`, or an architecture that is not the bundled one, training starts
        afresh.
        """
        docs = [example.reference for example in get_examples()]
        labels = labels or sorted({item.label for doc in docs for item in get_relations(doc)})
        if from_bundle and (self.fits_bundle or self.shim.is_built):
            self.require_weights()
            if not set(labels) <= set(self.labels):
                self.cfg["labels"] = labels
                replace_output_layer(self.model, 1 + len(labels))
            return
        if not labels:
            require_gold([])
        self.cfg["labels"] = labels
        self.model.initialize(X=Inputs(docs[:10], []), Y=self.model.ops.alloc2f(0, 1 + len(labels)))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return self.scorer(examples, extension=self.extension) if self.scorer else {}

    def dump_settings(self) -> dict[str, Any]:
        thresholds = {"threshold": self.threshold, "configured": self._configured_threshold}
        return super().dump_settings() | thresholds

    def load_settings(self, settings: dict[str, Any]) -> None:
        """A threshold chosen for this component outranks the saved one."""
        super().load_settings(settings)
        configured = self._configured_threshold
        untouched = self.threshold == (0.5 if configured is None else configured)
        if untouched and configured in (None, settings["configured"]):
            self.threshold = settings["threshold"]


@Language.factory(
    "ddi_classifier",
    default_config={
        "model": DEFAULT_MODEL,
        "threshold": None,
        "extension": RELATIONS,
        "distinct_drugs": True,
        "int8": True,
        "scorer": {"@scorers": "spacy_ddi.RelationScorer.v1"},
    },
    assigns=["doc._.ddi_relations"],
    default_score_weights={
        "ddi_p": 0.0,
        "ddi_r": 0.0,
        "ddi_f": 1.0,
        "ddi_detection_f": 0.0,
        "ddi_per_type": None,
    },
)
def make_classifier(
    nlp: Language,
    name: str,
    model: Model,
    threshold: float | None,
    extension: str,
    distinct_drugs: bool,
    int8: bool,
    scorer: Callable | None,
) -> DDIClassifier:
    register_relations(extension)
    return DDIClassifier(
        nlp.vocab,
        model,
        name,
        threshold=threshold,
        extension=extension,
        distinct_drugs=distinct_drugs,
        int8=int8,
        scorer=scorer,
    )
