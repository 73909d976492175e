"""Tidies the edges of tagged mentions, and turns down those that cannot be a name."""

import re

from spacy.tokens import Doc, Span

_GLUE = ("-", "/", ",")
# Parts of many names, and no name by themselves.
_FRAGMENTS = frozenset(
    """acid agent agonist alpha antagonist anti beta blocker combined delta drug gamma inducer
    inhibitor kappa live mu oral receptor substrate systemic""".split()
)
_MEASURE = re.compile(r"auc\w{0,5}|[ct](?:max|min|ss)\w{0,2}")  # pharmacokinetics' symbols


def tidy_mention(doc: Doc, start: int, end: int, label: str) -> Span | None:
    start, end = start + (doc[start].text in _GLUE), end - (doc[end - 1].text in _GLUE)
    if start >= end:
        return None
    before = doc[max(0, start - 2) : start].text_with_ws
    is_suffix = doc[start].is_digit or len(doc[start]) == 1
    prefix = r"[A-Z]\w*-" if is_suffix else r"\d-"
    if start > 1 and (is_suffix or doc[start].is_upper) and re.fullmatch(prefix, before):
        start -= 2  # the rest of "COX-2 inhibitors" or "5-HT agonists"
    span = Span(doc, start, end, label)
    text = span.text.lower()
    is_name = len(text) > 1 and any(map(str.isalpha, text)) and not _MEASURE.fullmatch(text)
    return span if is_name and text.removesuffix("s") not in _FRAGMENTS else None
