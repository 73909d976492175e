"""Where things stand relative to a candidate pair, for the encoder that reads a sentence once."""

import torch
from torch import Tensor, nn

from spacy_ddi.networks.batch import Batch, Kind

_NEAR = 4  # nodes
_ROLES, _ZONES, _PATH_STEPS = 6, 7, 3
_BUCKETS = (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32)


def places(batch: Batch, pairs: Tensor) -> Tensor:
    """(P, N + 1) one code for a node's role, its zone of the sentence and its distance to the path.

    The last column is a code of its own, for the pieces that belong to no node.
    """
    row, a, b = pairs.T
    names, at = batch.names[row], batch.positions
    role = (names > 0).long()
    role[names == batch.names[row, a, None]] = 2
    role[names == batch.names[row, b, None]] = 3
    a, b = a[:, None], b[:, None]
    role[at == a], role[at == b] = 4, 5
    middle = (a + b) // 2
    inner = torch.minimum(a + _NEAR, middle), torch.maximum(b - _NEAR - 1, middle)
    zone = torch.stack([at > edge for edge in (a - _NEAR - 1, a, *inner, b, b + _NEAR)]).sum(0)
    steps = batch.tree.distance_to_path(pairs).clamp(0, _PATH_STEPS - 1)
    codes = (role * _ZONES + zone) * _PATH_STEPS + steps
    return nn.functional.pad(codes, (0, 1), value=_ROLES * _ZONES * _PATH_STEPS)


class PlaceEmbedding(nn.Module):
    """Embeds the codes of `places`. The scale sets how far a short training run can move it."""

    def __init__(self, width: int, *, spreads: tuple[float, float, float], scale: float) -> None:
        super().__init__()
        self.scale = scale
        self.role = nn.Parameter(torch.randn(_ROLES, 1, 1, width) * spreads[0])
        self.zone = nn.Parameter(torch.randn(1, _ZONES, 1, width) * spreads[1])
        self.steps = nn.Parameter(torch.randn(1, 1, _PATH_STEPS, width) * spreads[2])

    def forward(self, codes: Tensor) -> Tensor:
        """(T,) to (T, width)."""
        table = (self.role + self.zone + self.steps).flatten(0, 2)
        return nn.functional.embedding(codes, self.scale * nn.functional.pad(table, (0, 0, 0, 1)))


def attention_bias(heads: int) -> PlaceEmbedding:
    """How much more each attention head of a pair looks at a place."""
    return PlaceEmbedding(heads, spreads=(0.1, 0.2, 0.1), scale=5)


def pair_marks(width: int) -> PlaceEmbedding:
    """What tells each word piece where it stands relative to its row's only pair."""
    marks = PlaceEmbedding(width, spreads=(0.08, 0, 0), scale=0.5)
    nn.init.zeros_(marks.role[:2])  # words and other drugs start as the encoder knows them
    return marks


class PairEmbedding(nn.Module):
    """Embeds what lies between two mentions: words, other drugs and arcs, and if they are alike."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(4 * (len(_BUCKETS) + 1), width)
        nn.init.normal_(self.embedding.weight, std=0.05)

    def forward(self, batch: Batch, pairs: Tensor) -> Tensor:
        """(P, width)"""
        row, a, b = pairs.T
        words = (batch.kinds == Kind.WORD).cumsum(1)
        drugs = (batch.kinds >= Kind.DRUG).cumsum(1)
        counts = [
            words[row, b] - words[row, a],
            drugs[row, b] - drugs[row, a] - 1,
            batch.tree.distance(pairs),
            (batch.names[row, a] == batch.names[row, b]).long(),
        ]
        buckets = torch.bucketize(torch.stack(counts, 1), pairs.new_tensor(_BUCKETS))
        return self.embedding(buckets * 4 + pairs.new_tensor(range(4))).sum(1)
