import random

import numpy as np
import pytest
from helpers import marked
from spacy.tokens import Doc

from spacy_ddi.bridge.preprocessing import Preprocessing, prune
from spacy_ddi.bridge.rows import Parse, make_row
from spacy_ddi.pipeline.classifier import prepare


@pytest.mark.parametrize("seed", range(30))
def test_any_parse_and_mentions_give_one_tree_with_a_node_for_each_mention(nlp, seed):
    chance = random.Random(seed)
    doc = Doc(nlp.vocab, chance.choices(["a", "b", "\n", ","], k=12))
    order = chance.sample(range(12), 12)
    heads = {token: chance.choice(order[: place + 1]) for place, token in enumerate(order)}
    bounds = sorted(
        {(start, start + chance.randint(1, 3)) for start in chance.choices(range(9), k=5)}
    )
    parse = Parse([""] * 12, [""] * 12, [heads[token] for token in range(12)])
    pairs = np.array([[0, number] for number in range(len(bounds))])
    row = make_row(0, doc[:], [doc[start:end] for start, end in bounds], pairs, parse)
    assert [(row.nodes[node].start, row.nodes[node].end) for node in row.pairs[:, 1]] == bounds
    reached = range(len(row.nodes))
    for _ in row.nodes:
        reached = {row.heads[node] for node in reached}
    assert len(reached) == 1


@pytest.mark.parametrize(
    ("text", "pair", "expected"),
    [
        ("[A] (5 mg (oral)) raised [B] by 2.5 (see [C])", 0, "A raised B by 0"),
        ("[A] (or [B]) works", 0, "A ( or B ) works"),
        ("[A] boosts the following drugs: [B], [C] and [D].", 1, "A boosts the following C"),
        ("The following drugs can boost [A]: [B] and [C].", 1, "The following C can boost A"),
        ("[A] boosts the following: [B], [C]", 2, "A boosts the following : B , C"),
        ("[Aspirin] is like [aspirin]", 0, None),
    ],
)
def test_att_blstm_preprocessing(nlp, text, pair, expected):
    (row,) = prepare([marked(nlp, text)])[1].rows
    result = Preprocessing(basic=True, following=True, length=85)(row, *row.pairs[pair])
    assert (result and " ".join(node.text for node in result.nodes)) == expected


@pytest.mark.parametrize(("a", "b"), [(0, 1), (100, 130), (198, 199), (3, 190), (20, 104)])
def test_pruning_keeps_both_candidates(a, b):
    kept = prune(list(range(200)), a, b, 85)
    assert len(kept) == 85
    assert {a, b} <= set(kept)
    assert kept == sorted(set(kept))
