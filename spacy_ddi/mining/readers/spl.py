"""DailyMed's Structured Product Labeling. Sections are named as openFDA names them."""

import re
from collections.abc import Iterator

from spacy_ddi.mining.readers.markup import Element, name_of, stream_elements, text_of
from spacy_ddi.mining.readers.source import Source
from spacy_ddi.mining.records import ReadOptions, Record, make_document

UNCLASSIFIED = "spl_unclassified_section"
NOT_PROSE = re.compile(r"references|spl_(product|listing)_data_elements|package_label_.*|.*_table")


def _sections(parent: Element, inherited: str) -> Iterator[tuple[str, str]]:
    for section in parent.iterfind("{*}component/{*}section"):
        code = section.find("{*}code")
        shown = "" if code is None else code.get("displayName", "").lower().replace("&", "and")
        name = "_".join(re.findall(r"\w+", shown))
        name = inherited if name in ("", UNCLASSIFIED) else name.removesuffix("_section")
        if not NOT_PROSE.fullmatch(name):
            own = (part for part in section if name_of(part) in ("title", "text", "excerpt"))
            yield from ((name, text_of(part)) for part in own)
            yield from _sections(section, name)


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    for label in stream_elements(source, "document"):
        set_id = label.find("{*}setId")
        bodies = label.iterfind("{*}component/{*}structuredBody")
        sections = (section for body in bodies for section in _sections(body, UNCLASSIFIED))
        id = None if set_id is None else set_id.get("root")
        yield make_document(source.name, id or source.default_id(), sections)
