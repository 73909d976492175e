"""What the relation networks read.

Shapes throughout this package: R rows (sentences) of at most N nodes, P candidate pairs, T word
pieces. A node is a word or a whole drug mention.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import torch
from torch import Tensor

from spacy_ddi.networks.tree import Tree


class Kind(IntEnum):
    """What a node is. JOINER is punctuation or a conjunction, the glue of lists."""

    WORD = 0
    JOINER = 1
    DRUG = 2
    BRAND = 3
    GROUP = 4
    DRUG_N = 5


@dataclass
class Pieces:
    """The word pieces of all rows, end to end with no padding."""

    ids: Tensor  # (T,)
    nodes: Tensor  # (T,) the piece's node in its row; -1 for the start and end marks
    lengths: list[int]  # pieces in each row
    first: Tensor  # (R, N) where each node's first piece is in T


@dataclass
class Batch:
    mask: Tensor  # (R, N) false on padding
    kinds: Tensor  # (R, N)
    names: Tensor  # (R, N) equal for mentions that are spelled alike, 0 on words
    tags: Tensor  # (R, N)
    deps: Tensor  # (R, N) the label of the arc to the node's head
    heads: Tensor  # (R, N) a root is its own head
    pairs: Tensor  # (P, 3) row, first node and second node, ordered by row
    vectors: Tensor | None = None  # (R, N, D) word vectors, for networks without word pieces
    pieces: Pieces | None = None

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.heads)

    @cached_property
    def positions(self) -> Tensor:
        """(1, N) each node's place in its row."""
        return torch.arange(self.mask.shape[1], device=self.mask.device)[None]
