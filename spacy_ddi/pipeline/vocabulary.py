"""Drug names and their identifiers."""

import csv
import gzip
import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from spacy_ddi.bundled import BUNDLE

BUNDLED_VOCABULARY = BUNDLE / "vocabulary.tsv.gz"

_COLUMNS = {
    "id": ("drugbank id", "drugbank_id", "id", "identifier"),
    "name": ("common name", "preferred name", "name"),
    "synonyms": ("synonyms", "synonym", "brands"),
}
_SALT = re.compile(
    r"\s+(?:(?:di|mono)?(?:hydrochloride|sodium|potassium)|hcl|hydrobromide|calcium|magnesium"
    r"|sul(?:f|ph)ate|maleate|(?:di)?mesylate|besylate|tosylate|(?:bi)?tartrate|citrate|fumarate|succinate"
    r"|acetate|phosphate|bromide|hyclate|tromethamine|(?:mono|di|tri)hydrate|tablets?|capsules?|injection)$",
    re.IGNORECASE,
)
# Their salts are different drugs from the element and from each other.
_METAL = re.compile(
    r"sodium|potassium|calcium|magnesium|alumin(?:i)?um|zinc|iron|copper|lithium|barium|gold|silver"
)
_NOT_SPELLING = re.compile(r"[^\w+]|_")


class Drug(NamedTuple):
    id: str
    name: str


def spelling_key(name: str) -> str:
    """Ignores case, accents, spaces and punctuation."""
    return _NOT_SPELLING.sub("", unicodedata.normalize("NFKD", name.replace("™", "")).casefold())


class Vocabulary:
    def __init__(self, table: dict[str, str]) -> None:
        self.table = table  # spelling key to "id<tab>preferred name"

    @classmethod
    def from_entries(cls, entries: Iterable[tuple[Drug, Iterable[str]]]) -> "Vocabulary":
        """A preferred name outranks a synonym. A synonym of two drugs belongs to neither, nor
        does a short one: "DDI" is seldom didanosine."""
        preferred: dict[str, set[Drug]] = {}
        other: dict[str, set[Drug]] = {}
        for drug, synonyms in entries:
            preferred.setdefault(spelling_key(drug.name), set()).add(drug)
            for key in map(spelling_key, synonyms):
                if len(key) > 4 or (len(key) > 2 and not (key.isalpha() or key.isdigit())):
                    other.setdefault(key, set()).add(drug)
        known = (other | preferred).items()
        return cls({key: "\t".join(*drugs) for key, drugs in known if key and len(drugs) == 1})

    @classmethod
    def from_csv(cls, path: Path) -> "Vocabulary":
        """A table like DrugBank's open vocabulary: an id, a name, and synonyms between bars."""
        opener = gzip.open if path.suffix == ".gz" else open
        with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
            header = file.readline()
            delimiter = max(",;\t", key=header.count)
            names = [
                name.strip().lower() for name in next(csv.reader([header], delimiter=delimiter))
            ]
            key, name, synonyms = (
                next((column for column in choices if column in names), "")
                for choices in _COLUMNS.values()
            )
            if not key or not name:
                raise ValueError(f"{path}: a vocabulary needs the columns 'id' and 'name'")
            return cls.from_entries(
                (
                    Drug(row[key].strip(), " ".join(row[name].split())),
                    row.get(synonyms, "").split("|"),
                )
                for row in csv.DictReader(file, names, restval="", delimiter=delimiter)
                if row[key].strip() and row[name].strip()
            )

    @classmethod
    def from_bytes(cls, data: bytes) -> "Vocabulary":
        lines = gzip.decompress(data).decode().split("\n")
        return cls(dict(line.split("\t", 1) for line in lines if line))

    def to_bytes(self) -> bytes:
        by_drug = sorted(self.table.items(), key=lambda item: item[::-1])
        return gzip.compress("\n".join(map("\t".join, by_drug)).encode(), mtime=0)

    def look_up(self, name: str) -> Drug | None:
        """The name as it stands, or else without its salt or dosage form."""
        if found := self.table.get(spelling_key(name)):
            return Drug(*found.split("\t", 1))
        base = _SALT.sub("", name)
        return None if base == name or _METAL.fullmatch(base.lower()) else self.look_up(base)


@cache
def bundled_vocabulary() -> Vocabulary:
    return Vocabulary.from_bytes(BUNDLED_VOCABULARY.read_bytes())
