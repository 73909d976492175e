"""Streams XML safely, and flattens its markup to text."""

import html
import re
from collections.abc import Iterator
from typing import TypeAlias

from lxml import etree

from spacy_ddi.mining.readers.source import Source
from spacy_ddi.mining.records import InputError

Element: TypeAlias = etree._Element

# Of JATS, SPL and PubMed. Every other element is inline.
_BLOCKS = frozenset(
    """p paragraph title caption label list item list-item def-item term def table table-wrap tr td
    th fig fn footnote sec disp-quote disp-formula boxed-text highlight text""".split()
)
_SKIPPED = frozenset(
    """ref-list ack fn-group contrib-group element-citation mixed-citation citation tex-math
    annotation object-id alt-text permissions renderMultiMedia observationMedia""".split()
)
_BREAK = "\ue000"  # stands for a paragraph break while white space is collapsed
_BREAKS = re.compile(rf" ?{_BREAK}[ {_BREAK}]*")
_LONG_WORD = re.compile(r"[^\W\d]{4}\Z")


def name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def stream_elements(source: Source, *names: str) -> Iterator[Element]:
    """Each element of these names, whole, and then forgotten. No DTD or entity is fetched."""
    events = etree.iterparse(
        source.stream,
        tag=[f"{{*}}{name}" for name in names],
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        for _, element in events:
            yield element
            element.clear()
            for ancestor in (element, *element.iterancestors()):
                while ancestor.getprevious() is not None and ancestor.getparent() is not None:
                    del ancestor.getparent()[0]
    except etree.XMLSyntaxError as error:
        raise InputError(f"broken XML: {error.msg}") from error


def _walk(element: Element, parts: list[str], in_cell: bool) -> None:
    name = name_of(element)
    if element.tag is etree.Entity:
        if (character := html.unescape(element.text)) == element.text:
            raise InputError(f"it uses the entity {element.text}, and entities are not expanded")
        parts.append(character)
    elif name in ("br", "break"):
        parts.append(_BREAK if in_cell else " ")
    elif name == "math":
        parts.append("".join("".join(element.itertext()).split()))
    elif name not in _SKIPPED:
        # A citation or footnote mark is no part of the word before it. "Ca2+" and "m2" are whole.
        is_mark = name in ("sup", "xref") and parts and _LONG_WORD.search(parts[-1][-4:])
        edge = _BREAK if name in _BLOCKS else ""
        parts += filter(None, [" " if is_mark else edge, element.text])
        for child in element:
            _walk(child, parts, in_cell or name in ("td", "th", "title"))
            parts += filter(None, [child.tail])
        parts += filter(None, [edge])


def text_of(element: Element | None) -> str:
    """Blocks become paragraphs. Inline markup neither cuts nor glues words."""
    if element is None:
        return ""
    parts: list[str] = []
    _walk(element, parts, in_cell=False)
    return _BREAKS.sub("\n\n", " ".join("".join(parts).split())).strip()
