"""The papers' equations on examples small enough to work by hand."""

import math

import pytest
import torch
from torch.testing import assert_close

from spacy_ddi.networks.att_blstm import InputAttention
from spacy_ddi.networks.ddinn import masked_pool
from spacy_ddi.networks.graph import EdgeWeights, GraphConvolution, SoftAdjacency
from spacy_ddi.networks.int8 import Int8Linear
from spacy_ddi.networks.recurrent import BiLSTM
from spacy_ddi.networks.tree import Tree

T = torch.tensor


def with_weights(module, **weights):
    module.load_state_dict({name.replace("__", "."): T(value) for name, value in weights.items()})
    return module.eval()


def sigmoid(x):
    return 1 / (1 + math.exp(-x))


def test_eq_9_weighs_each_arc_by_its_words_and_type():
    omega = [[[1.0], [0.0]], [[0.0], [1.0]]]
    layer = with_weights(
        EdgeWeights(2, 2, 1), omega=omega, embedding=[[2.0], [3.0]], bias=[0.0, -1.0]
    )
    words = T([[[1.0, 0.0], [3.0, 2.0], [0.0, 4.0]]])
    first, second = sigmoid(2 * 2), sigmoid(3 * 3 - 1)  # the averages are (2, 1) and (1.5, 3)
    expected = [[[0, first, 0], [first, 0, second], [0, second, 0]]]
    assert_close(layer(words, heads=T([[1, 1, 1]]), deps=T([[0, 0, 1]])), T(expected))


def test_eq_10_is_scaled_softmax_over_real_nodes():
    identity = [[1.0, 0.0], [0.0, 1.0]]
    layer = with_weights(SoftAdjacency(2, 2, 1, 0.0), query__weight=identity, key__weight=identity)
    result = layer(T([[[1.0, 0.0], [0.0, 2.0], [9.0, 9.0]]]), T([[True, True, False]]))
    first, second = sigmoid(1 / math.sqrt(2)), sigmoid(4 / math.sqrt(2))
    assert_close(result[0, :2], T([[first, 1 - first, 0], [1 - second, second, 0]]))


def test_eq_11_normalises_by_the_degrees_at_both_ends():
    layer = with_weights(GraphConvolution(1, 1), project__weight=[[2.0]], bias=[-1.0])
    chain = T([[[0.0, 1, 0], [1, 0, 1], [0, 1, 0]]])  # with self-loops the degrees are 2, 3 and 2
    root6 = math.sqrt(6)
    expected = [2 / 2 + 4 / root6 - 1, 0, 0]  # the other two are negative before the ReLU
    assert_close(layer(T([[[1.0], [2.0], [-6.0]]]), chain).flatten(), T(expected))


def test_eqs_13_to_15_pool_each_drug_and_the_rest():
    states = T([[[9.0, 0.0], [1.0, -5.0], [0.0, 8.0], [2.0, -7.0], [50.0, 50.0]]])
    mask = T([[True, True, True, True, False]])
    assert masked_pool(states, mask, T([[0, 0, 2]])).tolist() == [[9, 0, 0, 8, 2, -5]]
    assert masked_pool(states[:, :2], mask[:, :2], T([[0, 0, 1]]))[0, 4:].tolist() == [0, 0]


def test_tree_distances_and_lca_pruning():
    tree, pair = Tree(T([[0, 0, 1, 1, 2, 4]])), T([[0, 2, 3]])
    assert tree.distance(pair).tolist() == [2]
    assert tree.distance_to_path(pair).tolist() == [[1, 0, 0, 0, 1, 2]]
    assert tree.near_path(pair, 0)[0].nonzero().flatten().tolist() == [1, 2, 3]
    assert tree.near_path(pair, 1)[0].nonzero().flatten().tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("score", "against_first", "against_second"),
    [("dot", [2, 0, 1], [0, 0.5, 0.5]), ("cos", [1, 0, 0.5**0.5], [0, 1, 0.5**0.5])],
)
def test_input_attention_averages_two_softmaxes(score, against_first, against_second):
    words = T([[[2.0, 0.0], [0.0, 1.0], [1.0, 1.0], [7.0, 7.0]]])
    weights = InputAttention(score, 2)(words, T([[True, True, True, False]]), T([[0, 0, 1]]))
    expected = T([against_first, against_second], dtype=torch.float).softmax(1).mean(0)
    assert_close(weights[0], T([*expected, 0]))


def test_bilstm_equals_torchs_on_an_unpadded_row():
    ours, theirs = BiLSTM(3, 4), torch.nn.LSTM(3, 4, batch_first=True, bidirectional=True)
    leftward = {f"{name}_reverse": value for name, value in ours.leftward.state_dict().items()}
    theirs.load_state_dict(ours.rightward.state_dict() | leftward)
    inputs = torch.randn(1, 7, 3)
    assert_close(ours(inputs, torch.arange(7)[None] < 5)[:, :5], theirs(inputs[:, :5])[0])


def test_int8_is_close_and_each_row_stands_alone():
    torch.manual_seed(0)
    linear = torch.nn.Linear(64, 32)
    inputs = torch.randn(9, 64) * T([0, 1, 1, 1, 1, 1, 1, 1, 1000])[:, None]
    fast = Int8Linear(linear)
    assert_close(fast(inputs)[:8], linear(inputs)[:8], atol=0.03, rtol=0)
    assert torch.equal(fast(inputs)[3:4], fast(inputs[3:4]))
