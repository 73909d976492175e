"""Drug names from the dictionary of the drug-named-entity-recognition package (MIT)."""

import bz2
import pickle
import re
from difflib import SequenceMatcher
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from spacy.util import registry

from spacy_ddi.bridge.mention_features import LONGEST_NAME
from spacy_ddi.bridge.mention_model import Lexicon
from spacy_ddi.pipeline.tokenizer import blank_pipeline
from spacy_ddi.pipeline.vocabulary import Drug, Vocabulary, spelling_key

_FILE = "drug_named_entity_recognition/drug_ner_dictionary.pkl.bz2"
# Endings of International Nonproprietary Names, which mark drugs too new for a patient leaflet.
_STEM = re.compile(
    r"[a-z]{3,}(?:mab|nib|vir|gliflozin|gliptin|glutide|xaban|parib|ciclib|lisib|gepant|caftor"
    r"|sertib|rasib|clax|orexant|sentan|prazan|lutamide|siran|rsen|cept|imod|grelor)"
)
# Code numbers and short systematic names, which are seldom those of approved medicines.
_LABORATORY_NAME = re.compile(r"[a-z]{1,4}[- ]?\d{3,6}|[\dno](?:,\d)?-[a-z]{8,24}|[a-z]+toxin")


@cache
def read_dictionary() -> dict[str, Any]:
    """Read from the package's data file, since importing the package takes 350 MB."""
    with bz2.open(str(distribution("drug-named-entity-recognition").locate_file(_FILE))) as file:
        dictionary: dict[str, Any] = pickle.load(file)
    return dictionary


def _facts(name: str) -> list[bool]:
    dictionary = read_dictionary()
    preferred = dictionary["drug_variant_to_canonical"][name]
    entries = [dictionary["drug_canonical_to_data"].get(key, {}) for key in preferred]
    branches = {tree[:3] for entry in entries for tree in entry.get("mesh_tree", ())}
    has_leaflet = any("medline_plus_id" in entry or "nhs_url" in entry for entry in entries)
    # The dictionary marks few brands. Most are one word that is unlike the preferred name.
    unlike = has_leaflet and all(
        SequenceMatcher(None, name, key).ratio() < 0.5 for key in preferred
    )
    return [
        True,
        any("drugbank_id" in entry for entry in entries),
        has_leaflet,
        name in preferred,
        unlike and name.isalpha(),
        "D27" in branches,  # MeSH's drug classes
        bool(branches & {"D08", "D12"}),  # enzymes and proteins
        any("wikipedia_url" in entry for entry in entries),
    ]


@registry.misc("spacy_ddi.Lexicon.v1")
def read_lexicon() -> Lexicon:
    """Every name, with the facts that the mention finder may learn from."""
    tokenizer = blank_pipeline().tokenizer
    lexicon = {}
    for name in read_dictionary()["drug_variant_to_canonical"]:
        words = tuple(token.text for token in tokenizer(name))
        if len(words) <= LONGEST_NAME and ", " not in name:
            lexicon[words] = sum(fact << bit for bit, fact in enumerate(_facts(name)))
    return lexicon


@cache
def names_by_type() -> dict[str, list[str]]:
    """Names that can stand in for a mention of each type but `group`."""
    names: dict[str, list[str]] = {"drug": [], "brand": [], "drug_n": []}
    for name in sorted(read_dictionary()["drug_variant_to_canonical"]):
        _, in_drugbank, has_leaflet, is_preferred, is_brand, *others = _facts(name)
        is_obscure = is_preferred and in_drugbank and not (has_leaflet or any(others))
        if is_obscure and _LABORATORY_NAME.fullmatch(name):
            names["drug_n"].append(name.upper() if name[-3:].isdigit() else name)
        if not re.fullmatch(r"[a-z]{5,}(?: [a-z]{4,})?", name):
            continue
        if is_preferred and in_drugbank and (has_leaflet or _STEM.fullmatch(name)):
            names["drug"].append(name)
        elif is_brand and not is_preferred and " " not in name:
            names["brand"].append(name)
    return names


def build_vocabulary(errata: Path) -> Vocabulary:
    """The names that stand for exactly one drug with a DrugBank id, mended as `errata` says."""
    lines = errata.read_text(encoding="utf-8").splitlines()
    entries = [[part.strip() for part in line.split("|")] for line in lines if line[:1] != "#"]
    synonyms = {Drug(*entry[:2]): entry[2:] for entry in entries if entry[0].startswith("DB")}
    mended = {spelling_key(drug.name): drug for drug in synonyms}
    struck = {spelling_key(name) for entry in entries for name in entry[1:]}
    dictionary = read_dictionary()
    for name, preferred in dictionary["drug_variant_to_canonical"].items():
        entry = dictionary["drug_canonical_to_data"].get(preferred[0], {})
        drug = mended.get(spelling_key(preferred[0]))
        if drug is None and "drugbank_id" in entry and spelling_key(entry["name"]) not in struck:
            drug = Drug(entry["drugbank_id"], entry["name"])
        is_inverted = re.search(r",(?: |$)", name)  # MeSH's "alcohol, benzyl"
        if drug and len(preferred) == 1 and not is_inverted and spelling_key(name) not in struck:
            synonyms.setdefault(drug, []).append(name)
    return Vocabulary.from_entries(synonyms.items())
