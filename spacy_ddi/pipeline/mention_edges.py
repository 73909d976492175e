"""Tidies the edges of tagged mentions, and turns down those that cannot be a name."""

from spacy.tokens import Doc, Span

_GLUE = ("-", "/", ",")
# Parts of many names, and no name by themselves.
_FRAGMENTS = frozenset(
    """acid agent agonist alpha antagonist anti beta blocker combined delta drug gamma inducer
    inhibitor kappa live mu oral receptor substrate systemic""".split()
)


def tidy_mention(doc: Doc, start: int, end: int, label: str) -> Span | None:
    start, end = start + (doc[start].text in _GLUE), end - (doc[end - 1].text in _GLUE)
    if start >= end:
        return None
    before = doc[max(0, start - 2) : start].text_with_ws
    if doc[start].is_digit and before.endswith("-") and before[:-1].isupper() and " " not in before:
        start -= 2  # "2 inhibitors" in "COX-2 inhibitors"
    span = Span(doc, start, end, label)
    text = span.text.lower()
    is_name = len(text) > 1 and any(map(str.isalpha, text))
    return span if is_name and text.removesuffix("s") not in _FRAGMENTS else None
