"""DDINN: a context encoder, graph convolutions over the parse, and masked pooling."""

import torch
from torch import Tensor, nn

from spacy_ddi.networks.batch import Batch
from spacy_ddi.networks.context import Context, ContextEncoder
from spacy_ddi.networks.graph import EdgeWeights, Graph

# Pairs are scored in groups of about this many pair-node cells, which bounds memory on long lists.
_CELLS = 100_000


def masked_pool(states: Tensor, mask: Tensor, pairs: Tensor) -> Tensor:
    """Eqs. 13-15 and the concatenation of eq. 16: (R, N, D), (R, N), (P, 3) to (P, 3D).

    A mention is one node, so pooling over it is a look-up. The rest of the sentence pools to
    zeros when there is none.
    """
    row, a, b = pairs.T
    nodes = torch.arange(mask.shape[1], device=mask.device)
    rest = mask[row] & (nodes != a[:, None]) & (nodes != b[:, None])
    hidden = torch.where(rest, 0.0, -torch.inf)[..., None]
    pooled = (states.index_select(0, row) + hidden).max(1).values.nan_to_num(neginf=0.0)
    return torch.cat([states[row, a], states[row, b], pooled], 1)


class DDINN(nn.Module):
    """Scores each pair of a Batch: (P, classes) logits, with "no interaction" first.

    `attention_heads=0` leaves the full tree as it is. `lca` prunes it to that many arcs around
    the pair's path, which needs one pair to a row.
    """

    def __init__(
        self,
        encoder: ContextEncoder,
        *,
        classes: int,
        labels: int,
        label_width: int,
        width: int,
        depth: int,
        attention_heads: int,
        lca: int | None,
        dropout: float,
    ) -> None:
        super().__init__()
        self.lca = lca
        self.encoder = encoder
        self.edge_weights = EdgeWeights(encoder.word_width, labels, label_width)
        self.graph = Graph(
            encoder.width, width, depth, attention_heads=attention_heads, dropout=dropout
        )
        self.output = nn.Sequential(nn.Dropout(dropout), nn.ReLU(), nn.Linear(width, width))
        self.final = nn.Sequential(nn.Linear(3 * width + encoder.pair_width, width), nn.ReLU())
        self.logits = nn.Linear(width, classes)

    def forward(self, batch: Batch) -> Tensor:
        context: Context = self.encoder(batch)
        mask = batch.mask
        if self.lca is not None:
            mask = mask & batch.tree.near_path(batch.pairs, self.lca)
        arcs = self.edge_weights(context.words, batch.heads, batch.deps)
        states = self.output(self.graph(context.states, arcs, mask))  # eq. 12
        logits = []
        for pairs in batch.pairs.split(max(1, _CELLS // mask.shape[1])):
            features = masked_pool(states, mask, pairs)
            if context.read_pairs:
                features = torch.cat([features, context.read_pairs(pairs)], 1)
            logits.append(self.logits(self.final(features)))  # eqs. 16 and 17, before the softmax
        return torch.cat(logits)
