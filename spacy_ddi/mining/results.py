"""A result row, and what comes of a batch of records."""

from dataclasses import dataclass, field
from typing import Any

from spacy_ddi.mining.records import Failure

Row = dict[str, Any]

_DRUG = {"": str, "_start": int, "_end": int, "_type": str, "_id": str, "_name": str}
COLUMNS: dict[str, type] = {
    "source": str,
    "doc_id": str,
    "section": str,
    "sentence": str,
    "sentence_start": int,
    "label": str,
    "score": float,
    **{f"drug{number}{suffix}": kind for number in (1, 2) for suffix, kind in _DRUG.items()},
}


@dataclass
class Tally:
    read: int = 0
    empty: int = 0
    failed: int = 0
    relations: int = 0

    def add(self, other: "Tally") -> None:
        for name, count in vars(other).items():
            setattr(self, name, getattr(self, name) + count)

    def __str__(self) -> str:
        return (
            f"Documents: {self.read:,} read, {self.empty:,} empty, {self.failed:,} failed. "
            f"Relations: {self.relations:,}."
        )


@dataclass
class Result:
    rows: list[Row] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    messages: list[Failure] = field(default_factory=list)
    # PubMed's articles in order: source, PMID, and whether that source deletes it.
    revisions: list[tuple[str, str, bool]] = field(default_factory=list)
    docs: bytes = b""  # a DocBin, if asked for
