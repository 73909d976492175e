"""Att-BLSTM: candidate-oriented input attention under a bidirectional LSTM."""

from typing import Literal

import torch
from torch import Tensor, nn

from spacy_ddi.networks.batch import Batch
from spacy_ddi.networks.recurrent import BiLSTM, BlindedWords, Distances

Score = Literal["none", "dot", "cos", "tanh"]


class InputAttention(nn.Module):
    """A weight for each word: its softmax score against each candidate, averaged over the two.

    "dot" is w·e / D and "cos" the cosine. "tanh" is vᵀ tanh(W w), which ignores the candidates.
    """

    def __init__(self, score: Score, width: int) -> None:
        super().__init__()
        self.score = score
        if score == "tanh":
            self.rate = nn.Sequential(
                nn.Linear(width, width, bias=False), nn.Tanh(), nn.Linear(width, 1, bias=False)
            )

    def forward(self, words: Tensor, mask: Tensor, pairs: Tensor) -> Tensor:
        """(R, N, D), (R, N), (R, 3) to (R, N), each row summing to 1."""
        if self.score == "tanh":
            scores = self.rate(words)
        else:
            if self.score == "cos":
                words = nn.functional.normalize(words, dim=2)
            scores = words @ words[pairs[:, :1], pairs[:, 1:]].mT
            if self.score == "dot":
                scores = scores / words.shape[2]
        return scores.masked_fill(~mask[..., None], -torch.inf).softmax(1).mean(2)


class AttBLSTM(nn.Module):
    """Scores one pair to a row: (P, classes) logits, with "no interaction" first.

    With `rescale`, the attention weights of a row average 1 instead of summing to 1, so that word
    vectors keep their size beside the other embeddings. A width of 0 leaves an embedding out.
    """

    def __init__(
        self,
        *,
        classes: int,
        score: Score,
        rescale: bool,
        word_width: int,
        tags: int,
        tag_width: int,
        position_width: int,
        hidden: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.rescale = rescale
        self.words = BlindedWords(word_width)
        self.attention = None if score == "none" else InputAttention(score, word_width)
        self.tags = nn.Embedding(tags, tag_width) if tag_width else None
        self.distances = Distances(position_width) if position_width else None
        self.dropout = nn.Dropout(dropout)
        self.lstm = BiLSTM(word_width + tag_width + 2 * position_width, hidden)
        self.logits = nn.Linear(2 * hidden, classes)

    def forward(self, batch: Batch) -> Tensor:
        words = self.words(batch)
        lengths = batch.mask.sum(1)
        if self.attention is not None:
            weights = self.attention(words, batch.mask, batch.pairs)
            words = words * (weights * lengths[:, None] if self.rescale else weights)[..., None]
        features = [words]
        if self.tags is not None:
            features.append(self.tags(batch.tags))
        if self.distances is not None:
            features.append(self.distances(batch))
        states = self.lstm(self.dropout(torch.cat(features, 2)), batch.mask)
        rightward, leftward = states.chunk(2, 2)
        last_steps = torch.cat([rightward[batch.pairs[:, 0], lengths - 1], leftward[:, 0]], 1)
        return self.logits(self.dropout(last_steps))
