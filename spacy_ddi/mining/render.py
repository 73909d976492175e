"""One Doc's mentions and relations as HTML."""

from collections.abc import Iterable
from html import escape
from itertools import groupby

from spacy.tokens import Doc

from spacy_ddi.pipeline.annotations import Relation, get_mentions, get_relations

Mention = tuple[int, int, str]

_FILLS = {"drug": "#cfe3ff", "brand": "#d5f0d2", "group": "#ffe7b3", "drug_n": "#ead9ff"}
_STROKES = {"advice": "#a04a00", "effect": "#a3225b", "mechanism": "#0d6b6b"}
_LETTER, _STEP = 8.5, 20  # pixels: a letter's width, and the rise from one arc to the next


class Html(str):
    """A string that a notebook shows as a picture."""

    def _repr_html_(self) -> str:
        return str(self)


def _marked(text: str, start: int, end: int, mentions: Iterable[Mention]) -> str:
    parts = []
    for first, last, label in mentions:
        if start < last <= end:
            first, fill = max(first, start), _FILLS.get(label, "#e2e2e2")
            parts.append(
                f'{escape(text[start:first])}<mark style="background:{fill};'
                f'padding:2px 4px;border-radius:4px">{escape(text[first:last])} '
                f'<small style="font-size:.7em">{escape(label)}</small></mark>'
            )
            start = last
    return "".join(parts) + escape(text[start:end])


def _arcs(relations: list[Relation]) -> str:
    """The drugs of one sentence's relations in a row, joined by labelled arcs."""
    names = {(r[f"{k}_start"], r[f"{k}_end"]): r[k] for r in relations for k in ("drug1", "drug2")}
    centres, width, base = {}, 0.0, (len(relations) + 1) * _STEP
    for bounds in sorted(names):
        room = max(130, _LETTER * len(names[bounds]) + 20)
        centres[bounds], width = width + room / 2, width + room
    parts = [
        f'<text x="{x}" y="{base + 16}" text-anchor="middle" font-weight="600" fill="#1c2430">'
        f"{escape(names[bounds])}</text>"
        for bounds, x in centres.items()
    ]
    ends = [(centres[r.offsets[:2]], centres[r.offsets[2:]], r) for r in relations]
    for level, (left, right, relation) in enumerate(sorted(ends, key=lambda e: e[1] - e[0]), 1):
        colour, top = _STROKES.get(relation.label, "#566070"), base - level * _STEP
        parts.append(
            f'<path d="M{left} {base}V{top}H{right}V{base}" fill="none" stroke="{colour}"/>'
            f'<text x="{right - 6}" y="{top - 4}" text-anchor="end" font-size="12" fill="{colour}">'
            f"{escape(relation.label)} {relation.score:.2f}</text>"
        )
    svg = f'<svg width="{width}" height="{base + 26}" role="img">{"".join(parts)}</svg>'
    return f'<div style="overflow-x:auto;line-height:1">{svg}</div>'


def render(doc: Doc) -> Html:
    """The text with its mentions marked, and each sentence's relations drawn under it."""
    text, relations = doc.text, get_relations(doc)
    spans = [*get_mentions(doc), *(s for r in relations for s in (r.drug1, r.drug2))]
    mentions = sorted({(span.start_char, span.end_char, span.label_) for span in spans})
    parts, done = [], 0
    for end, group in groupby(relations, lambda relation: relation["sent_end"]):
        parts += [_marked(text, done, end, mentions), _arcs(list(group))]
        done = end
    parts.append(_marked(text, done, len(text), mentions))
    style = "font:15px/2 system-ui,sans-serif;white-space:pre-line;color:#1c2430;background:#fff"
    content = "".join(parts).encode("ascii", "xmlcharrefreplace").decode()  # safe in any encoding
    return Html(f'<div style="{style};padding:8px">{content}</div>')
