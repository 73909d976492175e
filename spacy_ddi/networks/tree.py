"""Distances in dependency trees."""

import torch
from torch import Tensor


class Tree:
    """A batch of trees, given as each node's head: (R, N)."""

    def __init__(self, heads: Tensor) -> None:
        rows, length = heads.shape
        ancestors = torch.eye(length, device=heads.device).repeat(rows, 1, 1)
        reached = heads
        while True:
            ancestors.scatter_(2, reached[..., None], 1.0)
            above = heads.gather(1, reached)
            if torch.equal(above, reached):
                break
            reached = above
        self._depth = ancestors.sum(2)  # (R, N)
        self._shared = ancestors @ ancestors.mT  # (R, N, N) depth of the lowest common ancestor

    def distance(self, pairs: Tensor) -> Tensor:
        """(P,) arcs between the two nodes of each pair."""
        row, a, b = pairs.T
        return (self._depth[row, a] + self._depth[row, b] - 2 * self._shared[row, a, b]).long()

    def distance_to_path(self, pairs: Tensor) -> Tensor:
        """(P, N) arcs from each node to the shortest path between the pair."""
        row, a, b = pairs.T
        meeting = self._shared[row, a] + self._shared[row, b] - self._shared[row, a, b, None]
        return (self._depth[row] - meeting).long()

    def near_path(self, pairs: Tensor, k: int) -> Tensor:
        """(P, N) LCA pruning: nodes under the pair's common ancestor, within k arcs of the path."""
        row, a, b = pairs.T
        below = self._shared[row, a] >= self._shared[row, a, b, None]
        return below & (self.distance_to_path(pairs) <= k)
