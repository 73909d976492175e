"""A BERT encoder that reads each sentence once and serves all of its pairs.

The text passes through the layers without padding. Each pair is one more token, made from its two
mentions, that passes through the top layers only. It attends to the text and the text does not see
it, so a pair's score does not depend on which other pairs are asked about.

A `marked` encoder gets one pair to a row, and the text does see it.
"""

from functools import partial
from typing import TypedDict

import torch
from torch import Tensor, nn

from spacy_ddi.networks.batch import Batch, Kind
from spacy_ddi.networks.context import Context, ContextEncoder
from spacy_ddi.networks.int8 import HeavyLinear
from spacy_ddi.networks.pair_features import PairEmbedding, attention_bias, pair_marks, places

# One row's keys and values, each (1, heads, pieces, head width).
Memory = tuple[Tensor, Tensor]


class Shape(TypedDict):
    pieces: int
    positions: int
    width: int
    inner_width: int
    depth: int
    heads: int


class Layer(nn.Module):
    """A post-norm transformer layer, in two halves so that text and pairs can share the keys."""

    def __init__(self, shape: Shape, dropout: float) -> None:
        super().__init__()
        width = shape["width"]
        self.heads = shape["heads"]
        self.query = HeavyLinear(width, width)
        self.key_value = HeavyLinear(width, 2 * width)
        self.merge = HeavyLinear(width, width)
        self.attention_norm = nn.LayerNorm(width, eps=1e-12)
        self.expand = HeavyLinear(width, shape["inner_width"])
        self.contract = HeavyLinear(shape["inner_width"], width)
        self.output_norm = nn.LayerNorm(width, eps=1e-12)
        self.dropout = nn.Dropout(dropout)

    def _by_row(self, states: Tensor, counts: list[int]) -> list[Tensor]:
        heads = states.float().unflatten(1, (self.heads, -1)).transpose(0, 1)
        return list(heads[None].split(counts, 2))

    def remember(self, text: Tensor, lengths: list[int]) -> list[Memory]:
        """The keys and values of (T, D) text, for each row."""
        keys, values = self.key_value(text).chunk(2, 1)
        return list(zip(self._by_row(keys, lengths), self._by_row(values, lengths), strict=True))

    def forward(
        self,
        states: Tensor,
        counts: list[int],
        memories: list[Memory],
        biases: list[Tensor] | None = None,
    ) -> Tensor:
        """(sum of counts, D) to the same. Each run of states attends to its own row's memory."""
        queries = self._by_row(self.query(states), counts)
        with torch.autocast(states.device.type, enabled=False):  # bfloat16 is slower at this size
            attended = [
                nn.functional.scaled_dot_product_attention(
                    query, *memories[i], attn_mask=biases[i] if biases else None
                )[0].transpose(0, 1)
                for i, query in enumerate(queries)
            ]
        merged = self.merge(torch.cat(attended).flatten(1))
        states = self.attention_norm(states + self.dropout(merged))
        update = self.contract(nn.functional.gelu(self.expand(states)))
        return self.output_norm(states + self.dropout(update))


class Bert(nn.Module):
    """The pretrained part."""

    def __init__(self, shape: Shape, dropout: float) -> None:
        super().__init__()
        width = shape["width"]
        self.pieces = nn.Embedding.from_pretrained(torch.zeros(shape["pieces"], width))
        self.positions = nn.Embedding.from_pretrained(torch.zeros(shape["positions"], width))
        self.norm = nn.LayerNorm(width, eps=1e-12)
        self.layers = nn.ModuleList(Layer(shape, dropout) for _ in range(shape["depth"]))

    def embed(self, ids: Tensor, lengths: list[int]) -> Tensor:
        """(T,) to (T, D). A row with more pieces than positions is squeezed, never cut."""
        limit = self.positions.num_embeddings
        positions = torch.cat([torch.arange(n) * min(n, limit) // n for n in lengths])
        return self.pieces(ids) + self.positions(positions.to(ids.device))


class TransformerEncoder(ContextEncoder):
    def __init__(self, shape: Shape, *, pair_depth: int, marked: bool, dropout: float) -> None:
        super().__init__()
        self.word_width = self.width = self.pair_width = shape["width"]
        self.pretrained = Bert(shape, dropout)
        self.kinds = nn.Embedding.from_pretrained(torch.zeros(len(Kind), self.width), freeze=False)
        self.mix = HeavyLinear(2 * self.width, self.width)
        self.pair_embedding = PairEmbedding(self.width)
        self.biases = nn.ModuleList(attention_bias(shape["heads"]) for _ in range(pair_depth))
        self.marks = pair_marks(self.width) if marked else None
        self.dropout = nn.Dropout(dropout)

    def forward(self, batch: Batch) -> Context:
        pieces = batch.pieces
        assert pieces is not None
        rows = torch.repeat_interleave(pieces.ids.new_tensor(pieces.lengths))
        kinds = batch.kinds[rows, pieces.nodes] * (pieces.nodes >= 0)
        embedded = self.pretrained.embed(pieces.ids, pieces.lengths) + self.kinds(kinds)
        if self.marks:
            embedded = embedded + self.marks(places(batch, batch.pairs)[rows, pieces.nodes])
        levels = [self.dropout(self.pretrained.norm(embedded))]
        memories = []
        for layer in self.pretrained.layers:
            assert isinstance(layer, Layer)
            memories.append(layer.remember(levels[-1], pieces.lengths))
            if layer is not self.pretrained.layers[-1]:  # only pairs need the top layer's output
                levels.append(layer(levels[-1], pieces.lengths, memories[-1]))
        depth = len(self.biases)
        states = nn.functional.embedding(pieces.first, levels[-1])
        return Context(
            words=states,
            states=states,
            read_pairs=partial(self._read_pairs, batch, levels[-depth], memories[-depth:]),
        )

    def _read_pairs(
        self, batch: Batch, text: Tensor, memories: list[list[Memory]], pairs: Tensor
    ) -> Tensor:
        pieces = batch.pieces
        assert pieces is not None
        mentions = nn.functional.embedding(pieces.first[pairs[:, :1], pairs[:, 1:]], text)
        states = mentions.mean(1) + self.mix(mentions.flatten(1))
        states = states + self.pair_embedding(batch, pairs)
        rows, counts = (
            part.tolist() for part in pairs[:, 0].unique_consecutive(return_counts=True)
        )
        nodes = pieces.nodes.split(pieces.lengths)
        by_row = zip(rows, places(batch, pairs).split(counts), strict=True)
        codes = [row_codes[:, nodes[row]] for row, row_codes in by_row]
        flat_codes = torch.cat([row_codes.flatten() for row_codes in codes])
        layers = self.pretrained.layers[-len(memories) :]
        for layer, memory, bias in zip(layers, memories, self.biases, strict=True):
            parts = bias(flat_codes).T.split([row_codes.numel() for row_codes in codes], 1)
            biases = [p.reshape(1, -1, *c.shape) for p, c in zip(parts, codes, strict=True)]
            states = layer(states, counts, [memory[row] for row in rows], biases)
        return self.dropout(states)
