"""The mention finder's network: a narrow convolutional tagger over cheap word features."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn


@dataclass
class TaggerBatch:
    """T tokens of W distinct words. A gap follows each sentence."""

    spellings: Tensor  # (W, K) hashed prefixes, suffixes and shapes; the whole word is first
    vector_rows: Tensor  # (W,) 0 for a word with no vector
    words: Tensor  # (T,) which of the W
    flags: Tensor  # (T, F) what the drug lexicon says of the token, and its spacing
    is_token: Tensor  # (T,) false on gaps


class Tagger(nn.Module):
    """(T, classes) logits. Gaps are held at zero, so that no sentence sees another."""

    def __init__(
        self,
        *,
        classes: int,
        hash_rows: int,
        vectors: tuple[int, int],
        lexicon_size: int,
        flags: int,
        width: int,
        depth: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.spellings = nn.Embedding(hash_rows, width // 2)
        nn.init.normal_(self.spellings.weight, std=0.05)
        self.vectors = nn.Embedding.from_pretrained(torch.zeros(vectors))
        # The sorted hashes of the words with vectors and of the lexicon's names, kept with the
        # weights that depend on them.
        self.register_buffer("vector_keys", torch.zeros(vectors[0] - 1, dtype=torch.int64))
        self.register_buffer("lexicon_keys", torch.zeros(lexicon_size, dtype=torch.int64))
        self.register_buffer("lexicon_bits", torch.zeros(lexicon_size, dtype=torch.uint8))
        self.word = nn.Sequential(
            nn.Linear(width // 2 + vectors[1], 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        self.flags = nn.Linear(flags, width, bias=False)
        self.windows = nn.ModuleList(nn.Linear(3 * width, width) for _ in range(depth))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(depth))
        self.dropout = nn.Dropout(dropout)
        self.logits = nn.Linear(width, classes)

    def _forget(self, features: Tensor) -> Tensor:
        """Drop whole features in training, since new drugs come without them."""
        if not self.training:
            return features
        return features * (torch.rand_like(features[..., :1]) > self.dropout.p / 2)

    def forward(self, batch: TaggerBatch) -> Tensor:
        spelling = self._forget(self.spellings(batch.spellings)).sum(1)
        vectors = self._forget(self.vectors(batch.vector_rows))
        words = self.word(self.dropout(torch.cat([spelling, vectors], 1)))
        states = nn.functional.embedding(batch.words, words) + self.flags(batch.flags)
        for window, norm in zip(self.windows, self.norms, strict=True):
            seen = self.dropout(norm(states)) * batch.is_token[:, None]
            padded = nn.functional.pad(seen, (0, 0, 1, 1))
            states = states + window(torch.cat([padded[:-2], seen, padded[2:]], 1)).relu()
        return self.logits(states)
