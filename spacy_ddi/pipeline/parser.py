"""`ddi_parser`: tags and dependencies, for only those sentences that have candidate pairs.

spaCy cannot hold a parse of part of a Doc, so this one is kept beside the tokens. A Doc that has a
parse of its own is left alone, and that parse is used.
"""

import threading
from collections.abc import Iterable, Iterator
from functools import cache

import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import minibatch

from spacy_ddi.bridge.rows import Parse
from spacy_ddi.bridge.words import clean
from spacy_ddi.bundled import BUNDLE
from spacy_ddi.pipeline.annotations import fetch, get_candidates, store
from spacy_ddi.pipeline.linker import without_self_pairs

_PARSE = "ddi_parse"
_lock = threading.Lock()  # a memory zone belongs to one thread at a time


@cache
def _bundled_parser() -> Language:
    light = {"nlp.tokenizer.@tokenizers": "spacy_ddi.Tokenizer.v1"}  # never used, and quick to make
    return spacy.load(BUNDLE / "parser", exclude=["tokenizer"], config=light)


def _stored_parse(sent: Span) -> Parse | None:
    """None too if tokens have been merged or split since."""
    stored = fetch(sent, _PARSE)
    return Parse(*stored) if stored and len(stored[0]) == len(sent) else None


def _parse(sents: list[Span]) -> None:
    words = [{i: w for i, t in enumerate(sent) if (w := clean(t.text).strip())} for sent in sents]
    with _lock, (nlp := _bundled_parser()).memory_zone():
        copies = (
            Doc(nlp.vocab, list(kept.values()), sent_starts=[i == 0 for i in range(len(kept))])
            for kept in words
        )
        for sent, kept, parsed in zip(sents, words, nlp.pipe(copies), strict=True):
            places = list(kept)
            tags, deps, heads = [""] * len(sent), [""] * len(sent), list(range(len(sent)))
            for i, token in zip(places, parsed, strict=True):
                tags[i], deps[i], heads[i] = token.tag_, token.dep_, places[token.head.i]
            store(sent, _PARSE, [tags, deps, heads])


def get_parses(sents: list[Span]) -> list[Parse]:
    """Each sentence's parse: its Doc's own, or else the bundled parser's."""
    parses = [_own_parse(sent) or _stored_parse(sent) for sent in sents]
    missing = [sent for sent, parse in zip(sents, parses, strict=True) if parse is None]
    if missing:
        _parse(missing)
    return [p or Parse(*fetch(sent, _PARSE)) for sent, p in zip(sents, parses, strict=True)]


def _own_parse(sent: Span) -> Parse | None:
    if not any(token.has_dep() for token in sent):
        return None
    heads = [token.head.i - sent.start for token in sent]
    inside = [head if 0 <= head < len(sent) else i for i, head in enumerate(heads)]
    return Parse([token.tag_ for token in sent], [token.dep_ for token in sent], inside)


class CandidateParser:
    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            found = (without_self_pairs(item) for doc in docs for item in get_candidates(doc))
            get_parses([item.sent for item in found if item.chosen != []])
            yield from docs

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))


@Language.factory("ddi_parser")
def make_parser(nlp: Language, name: str) -> CandidateParser:
    return CandidateParser()
