"""Abbreviations that a text defines, as in "mycophenolic acid (MPA)"."""

import re

_BRACKETED = re.compile(r"(?<=[\w)\]])\s*[(\[]\s*((?=[\w-]*[A-Z])[\w-]{2,10})\s*(?:[)\];]|,\s)")
_REACH = 80  # characters of text before the bracket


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


def find_definitions(text: str) -> dict[str, tuple[int, int]]:
    """The character offsets of each abbreviation's long form, where it is first defined."""
    definitions: dict[str, tuple[int, int]] = {}
    for match in _BRACKETED.finditer(text):
        short, origin = match[1], max(0, match.start() - _REACH)
        start = _long_form_start(short, text[origin : match.start()].lower())
        if start is not None and match.start() - origin - start > len(short):
            definitions.setdefault(short, (origin + start, match.start()))
    return definitions
