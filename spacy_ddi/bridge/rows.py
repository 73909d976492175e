"""A sentence as the networks see it: one node for each word and one for each mention."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Span

from spacy_ddi.bridge.words import clean
from spacy_ddi.networks.batch import Kind

_MENTION_KINDS = {"brand": Kind.BRAND, "group": Kind.GROUP, "drug_n": Kind.DRUG_N}
_WORD_KINDS = dict.fromkeys([*",;/()[]+-&", "and", "or", "nor"], Kind.JOINER)


class Parse(NamedTuple):
    """A sentence's syntax, token by token. Heads count from the sentence's first token."""

    tags: Sequence[str]
    deps: Sequence[str]
    heads: Sequence[int]


class Node(NamedTuple):
    text: str
    kind: Kind
    tag: str
    dep: str
    start: int  # its tokens in the Doc
    end: int


@dataclass
class Row:
    doc: int  # which Doc of the batch
    nodes: list[Node]
    heads: list[int]
    pairs: NDArray[np.int64]  # (P, 2) node numbers


def _depths(heads: Sequence[int]) -> list[int]:
    depths = [0] * len(heads)
    for token in range(len(heads)):
        at = token
        while heads[at] != at and depths[token] < len(heads):
            at = heads[at]
            depths[token] += 1
    return depths


def make_row(
    doc: int, sent: Span, mentions: Sequence[Span], pairs: NDArray[np.int64], parse: Parse
) -> Row:
    """Collapse each mention, given in text order, to a node that hangs where its top token did.

    Overlapping mentions become neighbours. Space tokens are left out, and several trees are joined
    at the first root, so that any two nodes have a path.
    """
    depths = _depths(parse.heads)
    starting: dict[int, list[Span]] = {}
    for mention in mentions:
        starting.setdefault(mention.start - sent.start, []).append(mention)
    nodes: list[Node] = []
    tops: list[int] = []
    node_of: dict[int, int] = {}
    mention_nodes = []

    def add(text: str, kind: Kind, top: int, start: int, end: int) -> None:
        tops.append(top)
        nodes.append(Node(text, kind, parse.tags[top], parse.deps[top], start, end))

    for i, token in enumerate(sent):
        for mention in starting.get(i, ()):
            tokens = range(i, i + len(mention))
            node_of.update(dict.fromkeys(tokens, len(nodes)))
            mention_nodes.append(len(nodes))
            name = " ".join(clean(mention.text).split())
            top = min(reversed(tokens), key=depths.__getitem__)
            add(
                name, _MENTION_KINDS.get(mention.label_, Kind.DRUG), top, mention.start, mention.end
            )
        if i not in node_of and (text := clean(token.text).strip()):
            node_of[i] = len(nodes)
            add(text, _WORD_KINDS.get(text.lower(), Kind.WORD), i, token.i, token.i + 1)

    def head_of(top: int) -> int | None:
        at = top
        while depths[parse.heads[at]] < depths[at]:
            at = parse.heads[at]
            if at in node_of:
                return node_of[at]
        return None

    heads = [head_of(top) for top in tops]
    root = heads.index(None)
    joined = [root if head is None else head for head in heads]
    return Row(doc, nodes, joined, np.asarray(mention_nodes, dtype=np.int64)[pairs])
