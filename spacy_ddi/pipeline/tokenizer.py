"""A tokenizer for pharmacology text."""

import re
from collections.abc import Callable

import spacy
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.util import registry

# Marks that never sit inside a word. Splitting at all of them lets a mention start or end at any:
# "warfarin/aspirin", "Coumadin®", "digoxin-induced", "(S)-warfarin".
_MARK = r"""[-‐‑‒–—−/\\()\[\]{}<>=+±~;:!?"“”«»*†‡§¶•▪●■◦·®™©%&|≤≥↑↓↔→…#]"""
_QUOTE = r"['‘’`]"
_ABBREVIATION = r"(?:[A-Za-z]\.){2,}|(?i:st|vs|dr|fig|al|etc|approx|inc|ltd)\."

_PREFIX = re.compile(rf"^(?:{_MARK}|{_QUOTE}|,|\.(?!\d))")
_SUFFIX = re.compile(rf"(?:{_MARK}|{_QUOTE}[sS]?|[.,])$")
_INFIX = re.compile(
    rf"{_MARK}|(?<!\d),|,(?!\d)|(?<=[^\W\d]{{3}})\.(?=\w\w|\d)|(?<=[)\]])\.|{_QUOTE}[sS](?=\W)"
)
_WHOLE = re.compile(rf"(?:{_ABBREVIATION})$")


@registry.tokenizers("spacy_ddi.Tokenizer.v1")
def configure_tokenizer() -> Callable[[Language], Tokenizer]:
    return create_tokenizer


def create_tokenizer(nlp: Language) -> Tokenizer:
    """Split at every mark, but keep "i.v.", "St.", "0.5" and "1,25" whole."""
    return Tokenizer(
        nlp.vocab,
        rules={},
        prefix_search=_PREFIX.search,
        suffix_search=_SUFFIX.search,
        infix_finditer=_INFIX.finditer,
        token_match=_WHOLE.match,
        max_cache_size=200_000,
    )


def blank_pipeline() -> Language:
    """An English pipeline with this tokenizer and no components."""
    tokenizer = {"@tokenizers": "spacy_ddi.Tokenizer.v1"}
    return spacy.blank("en", config={"nlp": {"tokenizer": tokenizer}})
