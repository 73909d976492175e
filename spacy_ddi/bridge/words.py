"""The spelling under which a word is looked up."""

import re
import unicodedata
from functools import lru_cache

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u2060\ufeff"))
_TYPEWRITER = str.maketrans("‐‑‒–—−‘’`“”™", "------'''\"\"®")
_NUMBER = re.compile(r"[\d.,]*\d")

NUMBER = "0"


@lru_cache(maxsize=100_000)
def clean(word: str) -> str:
    """The word as a typewriter would give it: no ligatures, soft hyphens or curly quotes."""
    return unicodedata.normalize("NFKC", word.translate(_INVISIBLE).translate(_TYPEWRITER))


def vector_key(word: str) -> str:
    """The key of the word's vector: lower case, and one key for all numbers."""
    word = clean(word).lower()
    return NUMBER if _NUMBER.fullmatch(word) else word
