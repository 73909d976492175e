"""What the components put on a Doc.

Everything is stored as plain values under Span extensions, with offsets relative to that Span. In
that form it survives DocBin, pickle, `Doc.from_docs` and `Span.as_doc(copy_user_data=True)`.
"""

import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import srsly
from numpy.typing import NDArray
from spacy.tokens import Doc, Span

MENTIONS = "drugs"
RELATIONS = "ddi_relations"
PAIRS = "ddi_pairs"


def _data(doc: Doc) -> dict[Any, Any]:
    return doc.user_data


def store(span: Span, name: str, value: Any) -> None:
    _data(span.doc)["._.", name, span.start_char, span.end_char] = value


def fetch(span: Span, name: str) -> Any:
    return _data(span.doc).get(("._.", name, span.start_char, span.end_char))


def _keys(doc: Doc, name: str) -> list[tuple[str, str, int, int]]:
    found = [key for key in _data(doc) if isinstance(key, tuple) and key[:2] == ("._.", name)]
    return sorted(key for key in found if key[2] is not None)


def _clear(doc: Doc, name: str) -> None:
    for key in _keys(doc, name):
        del _data(doc)[key]


def mark_as_set(doc: Doc, name: str) -> None:
    """Tell "there are none" from "nobody looked"."""
    store(doc[:0], f"{name}_set", True)


def is_set(doc: Doc, name: str) -> bool:
    return bool(_keys(doc, f"{name}_set"))


def _span(doc: Doc, start: int, end: int, label: str = "") -> Span:
    span = doc.char_span(start, end, label, alignment_mode="expand")
    if span is None:
        raise ValueError(f"Characters {start} to {end} are not in this Doc.")
    return span


def _is_in_place(span: Span) -> bool:
    return not len(span) or (
        (span[0].idx, span[-1].idx + len(span[-1])) == (span.start_char, span.end_char)
    )


def get_mentions(doc: Doc, key: str = MENTIONS) -> list[Span]:
    """`doc.spans[key]`, which is first mended if tokens have been merged or split.

    spaCy leaves a group's token numbers as they were, and then gives wrong spans or raises. Only
    the group's saved form, which is slow to make, still shows the characters of every span.
    """
    if key not in doc.spans:
        return []
    group = doc.spans[key]
    with suppress(IndexError):
        if all(map(_is_in_place, spans := list(group))):
            return spans
    for number, saved in enumerate(srsly.msgpack_loads(group.to_bytes())["spans"]):
        span_id, kb_id, label, start, end, first, last = struct.unpack(">QQQllll", saved)
        if start < end:
            moved = _span(doc, first, last)
            group[number] = Span(doc, moved.start, moved.end, label, kb_id=kb_id, span_id=span_id)
    return list(group)


def _describe(mention: Span, origin: int) -> list[Any]:
    return [mention.start_char - origin, mention.end_char - origin, mention.label_, mention.text]


def _is_in(text: str, described: list[Any], origin: int) -> bool:
    """False once the mention has been cut off from its Doc."""
    start, end, _, spelling = described
    return origin + start >= 0 and text[origin + start : origin + end] == spelling


class Pair(dict[str, Any]):
    """Two mentions in a sentence. As a dict it holds character offsets, ready for JSON."""

    def __init__(self, doc: Doc, **fields: Any) -> None:
        super().__init__(fields)
        self.doc = doc

    @classmethod
    def between(cls, drug1: Span, drug2: Span, sent: Span | None = None, **fields: Any) -> Any:
        """From Spans. `sent` defaults to the sentence of the drugs, or the Doc if it has none."""
        doc = drug1.doc
        drug1, drug2 = sorted((drug1, drug2), key=lambda span: (span.start, span.end))
        if sent is None and doc.has_annotation("SENT_START"):
            sent = doc[drug1.sent.start : doc[drug2.end - 1].sent.end]
        sent = doc[:] if sent is None else sent
        drugs = _describe(drug1, 0), _describe(drug2, 0)
        return cls(doc, **_fields(*drugs, (sent.start_char, sent.end_char), 0), **fields)

    def _drug(self, key: str) -> Span:
        return _span(self.doc, self[f"{key}_start"], self[f"{key}_end"], self[f"{key}_type"])

    @property
    def drug1(self) -> Span:
        return self._drug("drug1")

    @property
    def drug2(self) -> Span:
        return self._drug("drug2")

    @property
    def sent(self) -> Span:
        return _span(self.doc, self["sent_start"], self["sent_end"])

    @property
    def offsets(self) -> tuple[int, int, int, int]:
        return self["drug1_start"], self["drug1_end"], self["drug2_start"], self["drug2_end"]


class Relation(Pair):
    """A pair that the text says interacts."""

    @property
    def label(self) -> str:
        return str(self["label"])

    @property
    def score(self) -> float:
        return float(self["score"])


def _fields(first: Any, second: Any, sent: tuple[int, int], origin: int) -> dict[str, Any]:
    fields = {}
    for key, (start, end, label, text) in (("drug1", first), ("drug2", second)):
        fields[key] = text
        fields |= {f"{key}_start": origin + start, f"{key}_end": origin + end, f"{key}_type": label}
    return fields | {"sent_start": sent[0], "sent_end": sent[1]}


def get_relations(doc: Doc, name: str = RELATIONS) -> list[Relation]:
    keys = _keys(doc, name)
    text = doc.text if keys else ""
    relations = []
    for key in keys:
        origin = key[2]
        for first, second, (start, end), label, score in _data(doc)[key]:
            if _is_in(text, first, origin) and _is_in(text, second, origin):
                sent = max(0, origin + start), min(len(text), origin + end)
                fields = _fields(first, second, sent, origin)
                relations.append(Relation(doc, **fields, label=label, score=score))
    return sorted(relations, key=lambda relation: relation.offsets)


def set_relations(doc: Doc, relations: Iterable[Any], name: str = RELATIONS) -> None:
    """Takes relations, their dicts, or `(drug1, drug2, label)` with two Spans."""
    relations = [
        item if isinstance(item, dict) else Relation.between(*item[:2], label=item[2], score=1.0)
        for item in relations
    ]
    _clear(doc, name)
    mark_as_set(doc, name)
    for item in relations:
        origin = item["drug1_start"]
        drugs = [
            [item[f"{k}_start"] - origin, item[f"{k}_end"] - origin, item[f"{k}_type"], item[k]]
            for k in ("drug1", "drug2")
        ]
        sent = [item["sent_start"] - origin, item["sent_end"] - origin]
        key = "._.", name, origin, item["drug1_end"]
        _data(doc).setdefault(key, []).append([*drugs, sent, item["label"], item["score"]])


class Candidates(NamedTuple):
    """A sentence's mentions in text order. `chosen` lists pairs of them, or is None for all."""

    sent: Span
    mentions: list[Span]
    chosen: list[list[int]] | None = None

    @property
    def pairs(self) -> NDArray[np.int64]:
        """(P, 2) mention numbers."""
        if self.chosen is not None:
            return np.asarray(self.chosen, dtype=np.int64).reshape(-1, 2)
        return np.stack(np.triu_indices(len(self.mentions), 1), axis=1)


def set_candidates(doc: Doc, sentences: Iterable[Candidates]) -> None:
    _clear(doc, PAIRS)
    for sent, mentions, chosen in sentences:
        key = "._.", PAIRS, sent.start_char, sent.end_char
        _data(doc)[key] = [[_describe(span, sent.start_char) for span in mentions], chosen]


def get_candidates(doc: Doc) -> Iterator[Candidates]:
    length = doc[-1].idx + len(doc[-1]) if len(doc) else 0
    for key in _keys(doc, PAIRS):
        _, _, origin, end = key
        if origin >= 0 and end <= length:
            described, chosen = _data(doc)[key]
            mentions = [_span(doc, origin + a, origin + b, label) for a, b, label, _ in described]
            yield Candidates(_span(doc, origin, end), mentions, chosen)


def pair_maker(candidates: Candidates, kind: type[Pair]) -> Any:
    """A function from two mention numbers, and any further fields, to a Pair or Relation."""
    sent = candidates.sent
    described = [_describe(mention, 0) for mention in candidates.mentions]
    bounds = sent.start_char, sent.end_char

    def make(first: int, second: int, **fields: Any) -> Pair:
        return kind(sent.doc, **_fields(described[first], described[second], bounds, 0), **fields)

    return make


def get_pairs(doc: Doc) -> list[Pair]:
    pairs = []
    for candidates in get_candidates(doc):
        make = pair_maker(candidates, Pair)
        pairs += [make(first, second) for first, second in candidates.pairs.tolist()]
    return pairs


def register_relations(name: str) -> None:
    if not Doc.has_extension(name):
        getter, setter = partial(get_relations, name=name), partial(set_relations, name=name)
        Doc.set_extension(name, getter=getter, setter=setter)
        Span.set_extension(name, default=None, force=True)  # the stored form, for `Doc.from_json`


register_relations(RELATIONS)
Doc.set_extension(PAIRS, getter=get_pairs, force=True)
