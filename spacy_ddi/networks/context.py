"""What DDINN asks of a context encoder."""

from collections.abc import Callable
from typing import NamedTuple

from torch import Tensor, nn


class Context(NamedTuple):
    words: Tensor  # (R, N, word_width) the x_i of eq. 9
    states: Tensor  # (R, N, width) the H of eq. 8
    # An encoder that reads a sentence once for all its pairs also gives a vector for each pair:
    # (P, 3) to (P, pair_width).
    read_pairs: Callable[[Tensor], Tensor] | None = None


class ContextEncoder(nn.Module):
    """A module that turns a Batch into a Context."""

    word_width: int
    width: int
    pair_width: int = 0
