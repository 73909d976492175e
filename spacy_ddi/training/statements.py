"""Labelled sentences drawn from the patterns in assets/statements.txt, which explains them."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from spacy_ddi.pipeline.annotations import MENTIONS, set_relations
from spacy_ddi.pipeline.tokenizer import blank_pipeline
from spacy_ddi.training.corpus import make_sentence
from spacy_ddi.training.drug_names import names_by_type

_CHOICE = re.compile(r"\{([^{}]*)\}")
_SLOT = re.compile(r"<([a-hB]\d?)>")
_CLASSES = """
    NSAIDs, SSRIs, SNRIs, MAO inhibitors, beta-blockers, ACE inhibitors, statins, antacids, opioids,
    proton pump inhibitors, oral contraceptives, anticoagulants, benzodiazepines, loop diuretics,
    azole antifungals, sulfonylureas, corticosteroids, SGLT2 inhibitors, GLP-1 receptor agonists,
    DPP-4 inhibitors, tyrosine kinase inhibitors, PDE5 inhibitors, triptans, live vaccines,
    angiotensin receptor blockers, direct oral anticoagulants, hormonal contraceptives, macrolides,
    JAK inhibitors, TNF blockers, calcineurin inhibitors, H2 receptor antagonists, fluoroquinolones
"""


def read_patterns(path: Path) -> list[str]:
    """The patterns, with their named phrases written out."""
    phrases: dict[str, str] = {}
    patterns = []
    for line in path.read_text(encoding="utf-8").splitlines():
        name, is_phrase, text = line.partition(" = ")
        text = text if is_phrase else line
        for known in sorted(phrases, key=len, reverse=True):
            text = text.replace(known, phrases[known])
        if is_phrase:
            phrases[name] = text
        elif line and not line.startswith("#"):
            patterns.append(text)
    return patterns


def _name(letter: str, chance: random.Random) -> tuple[str, str]:
    if letter in "gh":
        return chance.choice(_CLASSES.split(",")).strip(), "group"
    if letter == "B" or chance.random() < 0.15:
        name = chance.choice(names_by_type()["brand"])
        return chance.choice([name.upper(), name.title()]), "brand"
    return chance.choice(names_by_type()["drug"]), "drug"


def draw(nlp: Language, pattern: str, chance: random.Random) -> Doc:
    wording, _, answer = pattern.partition(" => ")
    while _CHOICE.search(wording):
        wording = _CHOICE.sub(lambda match: chance.choice(match[1].split("|")), wording)
    names = {letter: _name(letter, chance) for letter in "abcdghB"}
    text = ""
    places = {}
    for number, part in enumerate(_SLOT.split(" ".join(wording.split()))):
        if number % 2:
            name, label = names[part[0]]
            places[part] = len(text), len(text) + len(name), label
            part = name
        text += part
    cuts = (edge for place in places.values() for edge in place[:2])
    doc = make_sentence(nlp, text[0].upper() + text[1:], cuts)
    spans = {slot: doc.char_span(*place) for slot, place in places.items()}
    doc.spans[MENTIONS] = list(spans.values())  # type: ignore[arg-type]
    relations = []
    for label, *pairs in (clause.split() for clause in answer.split(";") if clause):
        slots = (pair.split("-") for pair in pairs)
        relations += [(spans[a], spans[b], label) for a, b in slots if a in spans and b in spans]
    set_relations(doc, relations)
    return doc


def draw_statements(path: Path, each: int) -> Iterator[Doc]:
    nlp, chance = blank_pipeline(), random.Random(0)
    return (draw(nlp, pattern, chance) for pattern in read_patterns(path) for _ in range(each))
