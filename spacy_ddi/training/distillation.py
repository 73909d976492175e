"""The average of several teachers' predictions, as soft labels."""

import random
from collections.abc import Iterable

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.util import minibatch

from spacy_ddi.pipeline.annotations import (
    PAIRS,
    Candidates,
    Relation,
    get_candidates,
    mark_as_set,
    pair_maker,
    set_candidates,
    set_relations,
)
from spacy_ddi.pipeline.classifier import DDIClassifier, prepare

# Most pairs plainly do not interact. Below this chance, a pair is not put to further teachers.
_SETTLED = 0.05
_LEAST_KEPT = 0.002
_MAX_PAIRS = 28  # of one sentence, so that a long list costs a teacher no more than eight drugs do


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


def _thin(sentence: Candidates, chance: random.Random) -> Candidates:
    pairs = sentence.pairs.tolist()
    if len(pairs) <= _MAX_PAIRS:
        return sentence
    return sentence._replace(chosen=sorted(chance.sample(pairs, _MAX_PAIRS)))


def add_soft_labels(docs: list[Doc], teachers: Iterable[Language]) -> None:
    """The first teacher is asked about every pair, so it should be the quickest."""
    prepare(docs)
    chance = random.Random(0)
    for doc in docs:
        set_candidates(doc, [_thin(found, chance) for found in get_candidates(doc)])
        mark_as_set(doc, PAIRS)
    sentences = [found for doc in docs for found in get_candidates(doc)]
    wanted = np.ones(sum(len(sentence.pairs) for sentence in sentences), dtype=bool)
    teachers = iter(teachers)
    labels, average = ask(next(teachers), docs, wanted)
    for count, teacher in enumerate(teachers, 2):
        wanted &= average[:, 0] < 1 - _SETTLED
        if not wanted.any():
            break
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
