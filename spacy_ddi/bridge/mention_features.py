"""Tokens to the mention tagger's features, with array operations and a cache of words."""

import zlib
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IS_SPACE, ORTH, SENT_START, SPACY
from spacy.lang.lex_attrs import word_shape
from spacy.strings import hash_string  # type: ignore[attr-defined]
from spacy.tokens import Doc

from spacy_ddi.bridge.words import clean, vector_key

Ints = NDArray[np.int64]

LONGEST_NAME = 6  # tokens, in the lexicon
# Eight bits of lexicon facts for a whole name, or its first, inner or last token; then spacing.
FLAGS = 4 * 8 + 1

_MIX = 1_000_003


class Tokens(NamedTuple):
    """The tokens of some Docs, without white space, and with a gap after each sentence."""

    words: list[str]  # distinct; the first is the gap
    sequence: Ints  # (T,) which word
    spaced: NDArray[np.bool_]  # (T,) followed by white space
    docs: Ints  # (T,) which Doc
    places: Ints  # (T,) where in it


def read_tokens(docs: list[Doc]) -> Tokens:
    arrays = [doc.to_array([ORTH, SENT_START, SPACY, IS_SPACE]) for doc in docs]
    orths, starts, spaced, blank = np.concatenate(arrays).T
    owners = np.repeat(np.arange(len(docs)), [len(doc) for doc in docs])
    places = np.concatenate([np.arange(len(doc)) for doc in docs])
    kept = blank == 0
    sentences = np.cumsum((starts == 1) | (places == 0))[kept]
    distinct, first, sequence = np.unique(orths[kept], return_index=True, return_inverse=True)
    owners, places = owners[kept], places[kept]
    strings = [doc.vocab.strings for doc in docs]
    words = [strings[o][orth] for o, orth in zip(owners[first], distinct.tolist(), strict=True)]
    gaps = np.flatnonzero(np.diff(sentences, append=-1)) + 1
    spaced = ((spaced == 1) | np.roll(~kept, -1))[kept]
    spaced[gaps - 1] = True
    columns = (np.insert(column, gaps, 0) for column in (sequence + 1, spaced, owners, places))
    return Tokens(["", *words], *columns)


def word_key(word: str) -> int:
    return hash_string(vector_key(word)) >> 1


@lru_cache(maxsize=100_000)
def describe_word(word: str) -> bytes:
    """The word's key and then the hashes of its spelling, as int64."""
    word = clean(word)
    lower = vector_key(word)
    parts = [lower, word_shape(word), str(min(len(word), 14)), lower[:2], lower[:3], lower[:4]]
    parts += [lower[-1:], lower[-2:], lower[-3:], lower[-4:], lower[-5:], lower[-6:-2]]
    hashes = [zlib.crc32(part.encode(errors="replace"), seed) for seed, part in enumerate(parts)]
    return np.array([word_key(word), *hashes], dtype=np.int64).tobytes()


def name_key(words: Iterable[str]) -> int:
    """The key under which `lexicon_flags` looks for a run of words."""
    key = 0
    for word in words:
        key = (key * _MIX + word_key(word)) % 2**64
    return key - 2**64 if key >= 2**63 else key


def look_up(sorted_keys: Ints, keys: Ints) -> Ints:
    """One more than each key's place, or 0 where it is absent."""
    if not len(sorted_keys):
        return np.zeros_like(keys)
    places = sorted_keys.searchsorted(keys).clip(max=len(sorted_keys) - 1)
    return np.where(sorted_keys[places] == keys, places + 1, 0)


def lexicon_flags(keys: Ints, names: Ints, bits: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """(T, 32) from each token's word key and the lexicon's sorted name keys and their bits."""
    found = np.zeros((len(keys), 4), dtype=np.uint8)
    runs = keys
    for length in range(1, LONGEST_NAME + 1):
        places = look_up(names, runs)
        starts = np.flatnonzero(places)
        for step in range(length):
            role = 0 if length == 1 else 1 if step == 0 else 3 if step == length - 1 else 2
            found[starts + step, role] |= bits[places[starts] - 1]
        runs = runs[:-1] * _MIX + keys[length:]
    return np.unpackbits(found, axis=1)
