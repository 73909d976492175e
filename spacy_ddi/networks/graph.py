"""DDINN's graph: edge weights (eq. 9), self-attention pruning (eq. 10), convolution (eq. 11)."""

import torch
from torch import Tensor, nn


class EdgeWeights(nn.Module):
    """Eq. 9: a_ij = sigmoid(avg(x_i, x_j) ω_φ N_φ + b_φ) on an arc of type φ, 0 elsewhere."""

    def __init__(self, width: int, labels: int, label_width: int) -> None:
        super().__init__()
        self.omega = nn.Parameter(torch.randn(labels, width, label_width) * 0.02)
        self.embedding = nn.Parameter(torch.randn(labels, label_width) * label_width**-0.5)
        self.bias = nn.Parameter(torch.zeros(labels))

    def forward(self, words: Tensor, heads: Tensor, deps: Tensor) -> Tensor:
        """(R, N, D), (R, N), (R, N) to a symmetric (R, N, N)."""
        direction = (self.omega * self.embedding[:, None]).sum(2)
        average = (words + words.gather(1, heads[..., None].expand_as(words))) / 2
        along = (average * nn.functional.embedding(deps, direction)).sum(2)
        weights = torch.sigmoid(along + self.bias[deps])
        nodes = torch.arange(heads.shape[1], device=heads.device)
        upward = (heads[..., None] == nodes) * (weights * (heads != nodes))[..., None]
        return upward + upward.mT


class SoftAdjacency(nn.Module):
    """Eq. 10: softmax(H W_Q (H W_K)ᵀ / √d), averaged over the attention heads."""

    def __init__(self, in_width: int, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(in_width, width, bias=False)
        self.key = nn.Linear(in_width, width, bias=False)
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """(R, N, D), (R, N) to (R, N, N). Nothing attends to padding."""
        query = self.query(states).unflatten(2, (self.heads, -1)).transpose(1, 2)
        key = self.key(states).unflatten(2, (self.heads, -1)).transpose(1, 2)
        scores = (query * key.shape[3] ** -0.5) @ key.mT
        scores = scores.masked_fill(~mask[:, None, None], -torch.inf)
        return self.dropout(scores.softmax(3).mean(1))


class GraphConvolution(nn.Module):
    """Eq. 11: relu(D^-½ Â D^-½ H W + b), where Â is the given edges plus self-loops."""

    def __init__(self, in_width: int, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(in_width, width, bias=False)
        self.bias = nn.Parameter(torch.zeros(width))
        nn.init.kaiming_uniform_(self.project.weight, nonlinearity="relu")

    def forward(self, states: Tensor, edges: Tensor) -> Tensor:
        """(R, N, D), (R, N, N) to (R, N, width)."""
        scale = (edges.sum(2, keepdim=True) + 1).rsqrt()
        messages = self.project(states) * scale
        return torch.relu((edges @ messages + messages) * scale + self.bias)


class Graph(nn.Module):
    """Stacked convolutions over the weighted arcs, plus each layer's soft adjacency if asked."""

    def __init__(
        self, in_width: int, width: int, depth: int, *, attention_heads: int, dropout: float
    ) -> None:
        super().__init__()
        widths = [in_width] + [width] * (depth - 1)
        self.convolutions = nn.ModuleList(GraphConvolution(w, width) for w in widths)
        self.attentions = nn.ModuleList(
            SoftAdjacency(w, width, attention_heads, dropout) for w in widths if attention_heads
        )

    def forward(self, states: Tensor, arcs: Tensor, mask: Tensor) -> Tensor:
        """(R, N, D), (R, N, N), (R, N) to (R, N, width). Arcs of masked nodes are cut."""
        arcs = arcs * (mask[:, None] & mask[:, :, None])
        for layer, convolution in enumerate(self.convolutions):
            edges = arcs + self.attentions[layer](states, mask) if self.attentions else arcs
            states = convolution(states, edges)
        return states
