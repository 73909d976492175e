"""Abbreviations that a text defines, as in "mycophenolic acid (MPA)"."""

import re
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Span
from spacy.util import filter_spans

_BRACKETED = re.compile(r"(?<=[\w)\]])\s*[(\[]\s*((?=[\w-]*[A-Z])[\w-]{2,10})\s*(?:[)\];]|,\s)")
_WORD = re.compile(r"\w+(?:-[A-Z\d]\w*)*")  # "5-FU" in "5-FU-induced"
_REACH = 80  # characters of text before the bracket

# The character offsets of each abbreviation's long form, where it is first defined.
Definitions = dict[str, tuple[int, int]]

_known: WeakKeyDictionary[Doc, tuple[str, Definitions]] = WeakKeyDictionary()


def _long_form_start(short: str, before: str) -> int | None:
    """Schwartz and Hearst's rule: the letters appear in order, and the first one starts a word."""
    at = len(before)
    letters = [letter for letter in short.lower() if letter.isalnum()]
    for number, letter in reversed(list(enumerate(letters))):
        at = before.rfind(letter, 0, at)
        while number == 0 and at > 0 and before[at - 1].isalnum():
            at = before.rfind(letter, 0, at)
        if at < 0:
            return None
    return at if len(before[at:].split()) <= len(letters) + 2 else None


def _find_definitions(text: str) -> Definitions:
    definitions: Definitions = {}
    for match in _BRACKETED.finditer(text):
        short, origin = match[1], max(0, match.start() - _REACH)
        start = _long_form_start(short, text[origin : match.start()].lower())
        if start is not None and match.start() - origin - start > len(short):
            definitions.setdefault(short, (origin + start, match.start()))
    return definitions


def read_definitions(doc: Doc) -> tuple[str, Definitions]:
    """The Doc's text and what it defines, worked out once for as long as the Doc lives."""
    if (found := _known.get(doc)) is None:
        text = doc.text
        found = _known[doc] = text, _find_definitions(text)
    return found


def follow_abbreviations(doc: Doc, mentions: list[Span]) -> list[Span]:
    """An abbreviation of a mention is a mention everywhere, and one of other words nowhere."""
    if not mentions:
        return mentions
    text, definitions = read_definitions(doc)
    labels = {(span.start_char, span.end_char): span.label_ for span in mentions}
    in_mentions = {i for span in mentions for i in range(span.start, span.end)}
    drugs, others = {}, set()
    for short, bounds in definitions.items():
        long_form = doc.char_span(*bounds, alignment_mode="expand") or ()
        if short[1:].islower():  # a brand, whose letters matched by chance
            continue
        if bounds in labels:
            drugs[short] = labels[bounds]
        elif len(long_form) > 1 and in_mentions.isdisjoint(token.i for token in long_form):
            others.add(short)
    words = _WORD.finditer(text if drugs else "")
    uses = [doc.char_span(*word.span(), drugs[word[0]]) for word in words if word[0] in drugs]
    return filter_spans([*filter(None, uses), *(s for s in mentions if s.text not in others)])
