"""Rows to tensors."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from spacy_ddi.bridge.rows import Row
from spacy_ddi.bridge.tagsets import dep_number, tag_number
from spacy_ddi.networks.batch import Batch, Kind


def pad(rows: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    padded = np.zeros((len(rows), max(map(len, rows))), dtype=np.int64)
    for target, values in zip(padded, rows, strict=True):
        target[: len(values)] = values
    return torch.as_tensor(padded, device=device)


def _names(row: Row) -> list[int]:
    numbers: dict[str, int] = {}
    return [
        numbers.setdefault(node.text.lower(), len(numbers) + 1) if node.kind >= Kind.DRUG else 0
        for node in row.nodes
    ]


def collate(rows: Sequence[Row], device: torch.device) -> Batch:
    """Everything of a Batch but its words."""
    pairs = [np.insert(row.pairs, 0, number, axis=1) for number, row in enumerate(rows)]
    return Batch(
        mask=pad([[1] * len(row.nodes) for row in rows], device).bool(),
        kinds=pad([[node.kind for node in row.nodes] for row in rows], device),
        names=pad([_names(row) for row in rows], device),
        tags=pad([[tag_number(node.tag) for node in row.nodes] for row in rows], device),
        deps=pad([[dep_number(node.dep) for node in row.nodes] for row in rows], device),
        heads=pad([row.heads for row in rows], device),
        pairs=torch.as_tensor(np.concatenate(pairs), device=device),
    )


def group_by_length(lengths: Sequence[int], size: int) -> Iterator[list[int]]:
    """Item numbers in groups of like length, each at most `size` when padded, or a single item."""
    group: list[int] = []
    for number in sorted(range(len(lengths)), key=lengths.__getitem__):
        if group and (len(group) + 1) * lengths[number] > size:
            yield group
            group = []
        group.append(number)
    if group:
        yield group
