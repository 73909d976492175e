"""The average of several teachers' predictions, as soft labels."""

from collections.abc import Iterable

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.util import minibatch

from spacy_ddi.pipeline.annotations import (
    Relation,
    get_candidates,
    pair_maker,
    set_candidates,
    set_relations,
)
from spacy_ddi.pipeline.classifier import DDIClassifier, prepare

# Most pairs plainly do not interact. Below this chance, a pair is not put to further teachers.
_SETTLED = 0.01
_LEAST_KEPT = 0.002


def ask(
    teacher: Language, docs: list[Doc], wanted: np.ndarray
) -> tuple[tuple[str, ...], np.ndarray]:
    """A pipeline's labels, and its probabilities for the wanted ones of the Docs' pairs."""
    name, pipe = next(item for item in teacher.pipeline if isinstance(item[1], DDIClassifier))
    assert isinstance(pipe, DDIClassifier)
    pipe.distinct_drugs = False
    copies = list(DocBin(docs=docs, store_user_data=True).get_docs(teacher.vocab))
    flags = iter(wanted.tolist())
    for doc in copies:
        sentences = [
            found._replace(chosen=[pair for pair in found.pairs.tolist() if next(flags)])
            for found in get_candidates(doc)
        ]
        set_candidates(doc, [found for found in sentences if found.chosen])
    batches = minibatch(teacher.pipe(copies, disable=[name]), 256)
    return pipe.labels, np.concatenate([pipe.predict(batch).probabilities for batch in batches])


def add_soft_labels(docs: list[Doc], teachers: Iterable[Language]) -> None:
    """The first teacher is asked about every pair, so it should be the quickest."""
    sentences, _ = prepare(docs)
    wanted = np.ones(sum(len(sentence.pairs) for sentence in sentences), dtype=bool)
    teachers = iter(teachers)
    labels, average = ask(next(teachers), docs, wanted)
    for count, teacher in enumerate(teachers, 2):
        wanted &= average[:, 0] < 1 - _SETTLED
        their_labels, vote = ask(teacher, docs, wanted)
        if their_labels != labels:
            raise ValueError("The teachers have different labels.")
        average[wanted] += (vote - average[wanted]) / count
    rows = iter(average.tolist())
    for sentence in sentences:
        make = pair_maker(sentence, Relation)
        relations = [
            make(*pair, label=label, score=round(chance, 3))
            for pair in sentence.pairs.tolist()
            for label, chance in zip(labels, next(rows)[1:], strict=True)
            if chance >= _LEAST_KEPT
        ]
        set_relations(sentence.sent.doc, relations)
