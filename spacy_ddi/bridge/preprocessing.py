"""The text preprocessing of the Att-BLSTM paper, on one candidate pair at a time."""

import re
from dataclasses import dataclass

import numpy as np

from spacy_ddi.bridge.rows import Node, Row
from spacy_ddi.bridge.words import NUMBER
from spacy_ddi.networks.batch import Kind

_CLOSERS = {")": "(", "]": "["}
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_MARGIN = 5  # words kept outside candidates that are too far apart for the pruned length

# Each step takes and gives the numbers of the nodes to read, in reading order.
Order = list[int]


def drop_brackets(nodes: list[Node], order: Order, a: int, b: int) -> Order:
    """Delete every bracket that holds neither candidate."""
    kept: Order = []
    opened: list[int] = []
    for number in order:
        text = nodes[number].text
        kept.append(number)
        if text in _CLOSERS.values():
            opened.append(len(kept) - 1)
        elif opened and _CLOSERS.get(text) == nodes[kept[opened[-1]]].text:
            start = opened.pop()
            if a not in kept[start:] and b not in kept[start:]:
                del kept[start:]
    return kept


def resolve_following(nodes: list[Node], order: Order, a: int, b: int) -> Order:
    """Put the listed candidate where "following" points to it, and drop the list."""
    texts = [nodes[number].text.lower() for number in order]
    first, second = order.index(a), order.index(b)
    colons = [at for at in range(first, second) if texts[at] == ":"]
    pointers = [at for at in range(colons[-1] if colons else 0) if texts[at] == "following"]
    if not pointers:
        return order
    after = pointers[-1] + 1
    if first < after:  # drug1 ... following <noun>: ... drug2
        return [*order[:after], b]
    noun_end = min(after + 1, first)  # ... following <noun> ... drug1: ... drug2
    return [*order[:after], b, *order[noun_end : first + 1]]


def prune(order: Order, a: int, b: int, length: int) -> Order:
    """Trim evenly outside the candidates. If that is not enough, cut from between them."""
    if len(order) <= length:
        return order
    first, second = sorted((order.index(a), order.index(b)))
    margin = max(_MARGIN, (length - (second - first + 1)) // 2)
    start = max(0, min(first - margin, len(order) - length))
    kept = order[start : max(second + 1 + margin, start + length)]
    return kept[: length // 2] + kept[length // 2 - length :]


@dataclass(frozen=True)
class Preprocessing:
    """The rows of the paper's Table 6. With all off, only the two candidates are replaced."""

    basic: bool
    following: bool
    length: int | None

    def __call__(self, row: Row, a: int, b: int) -> Row | None:
        nodes, order = list(row.nodes), list(range(len(row.nodes)))
        if self.basic and nodes[a].text.lower() == nodes[b].text.lower():
            return None
        for number, node in enumerate(nodes):
            if self.basic and node.kind < Kind.DRUG and _DIGITS.search(node.text):
                nodes[number] = node._replace(text=_DIGITS.sub(NUMBER, node.text))
            elif not self.basic and number not in (a, b):
                nodes[number] = node._replace(kind=Kind.WORD)
        if self.basic:
            order = drop_brackets(nodes, order, a, b)
        if self.following:
            order = resolve_following(nodes, order, a, b)
        if self.length:
            order = prune(order, a, b, self.length)
        pair = np.array([sorted((order.index(a), order.index(b)))])
        return Row(row.doc, [nodes[number] for number in order], [0] * len(order), pair)
