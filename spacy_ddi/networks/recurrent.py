"""The papers' encoders, which read a sentence once for each pair (one pair to a row)."""

from typing import Literal

import torch
from torch import Tensor, nn

from spacy_ddi.networks.batch import Batch, Kind
from spacy_ddi.networks.context import Context, ContextEncoder

Cell = Literal["none", "gru", "lstm", "cbilstm"]

_MAX_DISTANCE = 100


class BlindedWords(nn.Module):
    """Word vectors, with learned ones for the first candidate, the second and other drugs."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.drugs = nn.Parameter(torch.empty(3, width).uniform_(-0.5, 0.5))

    def forward(self, batch: Batch) -> Tensor:
        """(R, N, D)"""
        assert batch.vectors is not None
        _, a, b = batch.pairs.T[..., None]
        roles = (batch.positions == a) + 2 * (batch.positions == b)
        drugs = nn.functional.embedding(roles, self.drugs)
        return torch.where((batch.kinds >= Kind.DRUG)[..., None], drugs, batch.vectors)


class Distances(nn.Module):
    """Embeds each node's signed distance to each of the two candidates."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(2 * _MAX_DISTANCE + 1, width)

    def forward(self, batch: Batch) -> Tensor:
        """(R, N, 2 × width)"""
        distances = batch.positions[..., None] - batch.pairs[:, None, 1:]
        clipped = distances.clamp(-_MAX_DISTANCE, _MAX_DISTANCE)
        return self.embedding(clipped + _MAX_DISTANCE).flatten(2)


class BiLSTM(nn.Module):
    """Eqs. 5-7 of DDINN. Rows are reversed in place: packed sequences are far slower on a CPU."""

    def __init__(self, in_width: int, hidden: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(in_width, hidden, batch_first=True)
        self.leftward = nn.LSTM(in_width, hidden, batch_first=True)

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """(R, N, D), (R, N) to (R, N, 2 × hidden)."""
        rows, length = mask.shape
        nodes = torch.arange(length, device=mask.device)
        mirror = torch.where(mask, mask.sum(1, keepdim=True) - 1 - nodes, nodes)
        mirror = (mirror + length * torch.arange(rows, device=mask.device)[:, None]).flatten()

        def reverse(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, mirror).unflatten(0, (rows, length))

        leftward = reverse(self.leftward(reverse(inputs))[0])
        return torch.cat([self.rightward(inputs)[0], leftward], 2)


class RecurrentEncoder(ContextEncoder):
    """DDINN's word, tag, dependency and distance embeddings under one encoder of its Table 4."""

    def __init__(
        self,
        *,
        cell: Cell,
        word_width: int,
        feature_width: int,
        width: int,
        tags: int,
        labels: int,
        dropout: float,
    ) -> None:
        super().__init__()
        in_width = word_width + 4 * feature_width
        self.word_width = word_width
        self.width = in_width if cell == "none" else width
        self.words = BlindedWords(word_width)
        self.tags = nn.Embedding(tags, feature_width)
        self.deps = nn.Embedding(labels, feature_width)
        self.distances = Distances(feature_width)
        for table in (self.tags, self.deps, self.distances.embedding):
            nn.init.uniform_(table.weight, -0.5, 0.5)
        self.dropout = nn.Dropout(dropout)
        self.recurrence: nn.Module | None = None
        if cell == "cbilstm":
            self.recurrence = BiLSTM(in_width, width // 2)
        elif cell != "none":
            self.recurrence = (nn.GRU if cell == "gru" else nn.LSTM)(
                in_width, width, batch_first=True
            )

    def forward(self, batch: Batch) -> Context:
        words = self.words(batch)
        features = [self.tags(batch.tags), self.deps(batch.deps), self.distances(batch)]
        states = self.dropout(torch.cat([words, *features], 2))
        if isinstance(self.recurrence, BiLSTM):
            states = self.recurrence(states, batch.mask)
        elif self.recurrence is not None:
            states = self.recurrence(states)[0]
        return Context(words, states)
