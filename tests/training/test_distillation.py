import random

import pytest
import spacy
from helpers import marked

from spacy_ddi.pipeline.classifier import prepare
from spacy_ddi.training.augment import grow_list
from spacy_ddi.training.distillation import add_soft_labels


def chances(doc):
    totals = {}
    for relation in doc._.ddi_relations:
        totals[relation.offsets] = totals.get(relation.offsets, 0) + relation.score
    return totals


@pytest.fixture(scope="module")
def teacher():
    nlp = spacy.blank("en")
    nlp.add_pipe("ddi_classifier")
    return nlp


def test_soft_labels_are_the_teachers_average(nlp, teacher):
    text = "[Rifampin] lowered the plasma concentrations of [digoxin] and [warfarin]."
    alone, twice = marked(nlp, text), marked(nlp, text)
    add_soft_labels([alone], [teacher])
    add_soft_labels([twice], [teacher, teacher])
    assert chances(twice) == pytest.approx(chances(alone), abs=0.005)
    assert sum(chance > 0.5 for chance in chances(twice).values()) == 2


def test_later_teachers_are_spared_settled_pairs(nlp, teacher, monkeypatch):
    monkeypatch.setattr("spacy_ddi.training.distillation._SETTLED", 0.5)
    doc = marked(nlp, "Examples include [digoxin] and [warfarin].")
    add_soft_labels([doc], [teacher, None])
    assert sum(chances(doc).values()) < 0.5


def test_a_long_list_is_labelled_in_part_and_the_rest_is_not_learned_as_negative(nlp, teacher):
    names = ", ".join(f"[name{number}]" for number in range(20))
    doc = marked(nlp, f"[Rifampin] should not be taken with {names}.")
    add_soft_labels([doc], [teacher])
    prepare([doc])
    asked = {pair.offsets for pair in doc._.ddi_pairs}
    assert len(asked) == 28 and set(chances(doc)) <= asked
    assert grow_list(doc, random.Random(0)) is None
