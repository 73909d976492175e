"""What must hold of every architecture."""

import importlib.metadata

import numpy as np
import pytest
import spacy
import torch
from helpers import ROOT, marked, triples
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed, load_config, registry
from spacy.vectors import Vectors

from spacy_ddi.bridge.pieces import load_pretrained
from spacy_ddi.bridge.vectors import static_vector
from spacy_ddi.networks.transformer import Bert
from spacy_ddi.training.readers import with_gold_mentions

SENTENCES = [
    "[warfarin] and [aspirin]",
    "[Rifampin] lowers the levels of [digoxin], [codeine] and, in some of the elderly, [lithium].",
    "Avoid [naproxen] with [lithium].",
]


def pipeline(name):
    fix_random_seed(0)
    nlp = spacy.blank("en")
    if name == "bundled":
        nlp.add_pipe("ddi_classifier")
        return nlp
    nlp.vocab.vectors = Vectors(strings=nlp.vocab.strings, shape=(0, 16))
    config = load_config(ROOT / "configs" / f"{name}.cfg")["components"]["ddi_classifier"]
    pipe = nlp.add_pipe("ddi_classifier", config={"model": config["model"]})
    pipe.initialize(lambda: [Example.from_dict(nlp.make_doc("a"), {})], labels=["advice", "effect"])
    return nlp


def scores(nlp, docs):
    return nlp.get_pipe("ddi_classifier").predict(docs).probabilities


@pytest.mark.parametrize("name", ["bundled", "ddinn", "att_blstm"])
def test_padding_and_batch_order_change_nothing(name):
    nlp = pipeline(name)
    alone = [scores(nlp, [marked(nlp, text)]) for text in SENTENCES]
    together = scores(nlp, [marked(nlp, text) for text in reversed(SENTENCES)])
    np.testing.assert_allclose(together, np.concatenate(alone[::-1]), atol=1e-5)


@pytest.mark.parametrize("name", ["bundled", "ddinn"])
@pytest.mark.parametrize(
    "change", [{"heads": [2, 0, 2, 0]}, {"deps": ["conj", "ROOT", "det", "cc"]}]
)
def test_a_changed_parse_changes_the_scores(name, change):
    nlp = pipeline(name)
    parse = {"heads": [1, 1, 3, 1], "deps": ["nsubj", "ROOT", "amod", "dobj"]}
    docs = [
        Doc(nlp.vocab, ["A", "affects", "oral", "B"], **(parse | more)) for more in ({}, change)
    ]
    for doc in docs:
        doc.spans["drugs"] = [doc[:1], doc[3:]]
    first, second = (scores(nlp, [doc]) for doc in docs)
    assert not np.array_equal(first, second)


@pytest.mark.parametrize("name", ["ddinn", "att_blstm"])
def test_overfits_and_reloads(name, tmp_path):
    nlp = pipeline(name)
    gold = marked(nlp, SENTENCES[1])
    rifampin, digoxin, _, lithium = gold.spans["drugs"]
    gold._.ddi_relations = [(rifampin, digoxin, "effect"), (rifampin, lithium, "advice")]
    optimizer = nlp.create_optimizer()
    for _ in range(120):
        nlp.update([with_gold_mentions(gold)], sgd=optimizer)
    learnt = nlp(marked(nlp, SENTENCES[1]))
    assert triples(learnt) == triples(gold)
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert loaded(marked(loaded, SENTENCES[1]))._.ddi_relations == learnt._.ddi_relations


def test_an_unknown_word_always_gets_the_same_uniform_vector():
    vocab = pipeline("ddinn").vocab
    vector = static_vector(vocab, "zzyzx")
    assert np.array_equal(vector, static_vector(vocab, "ZZYZX"))
    assert 0.2 < np.abs(vector).max() <= 0.5


def test_our_encoder_gives_what_transformers_gives(tiny_bert):
    transformers = pytest.importorskip("transformers")
    shape, _, weights = load_pretrained(str(tiny_bert))
    ours = Bert(shape, dropout=0.0)
    ours.load_state_dict(weights)
    ids = torch.tensor([2, 9, 7, 20, 3])
    states = ours.norm(ours.embed(ids, [5]))
    for layer in ours.layers:
        states = layer(states, [5], layer.remember(states, [5]))
    theirs = transformers.AutoModel.from_pretrained(tiny_bert)(ids[None]).last_hidden_state[0]
    torch.testing.assert_close(states, theirs, atol=1e-4, rtol=0)


def test_every_entry_point_resolves():
    points = importlib.metadata.distribution("spacy-ddi").entry_points
    registered = [point for point in points if point.group.startswith(("spacy_", "thinc_"))]
    assert len(registered) > 15
    for point in registered:
        if point.group == "spacy_factories":
            assert spacy.blank("en").has_factory(point.name)
        else:
            assert registry.get(point.group.partition("_")[2], point.name) is point.load()
