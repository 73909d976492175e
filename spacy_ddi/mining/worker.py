"""Runs the pipeline on a batch of records. Every way of running a job ends up here."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from spacy_ddi.mining.records import Record
from spacy_ddi.mining.results import Result

if TYPE_CHECKING:
    from spacy.language import Language

_MAX_STRINGS = 200_000  # a spaCy vocabulary only grows, so past this the pipeline is loaded afresh


@dataclass(frozen=True)
class Settings:
    """How to make the pipeline, in a form that can be sent to another process."""

    model: str | None = None
    threshold: float | None = None
    vocabulary: str | None = None
    gpu_id: int = -1
    keep_docs: bool = False


@lru_cache(maxsize=1)
def load_pipeline(settings: Settings) -> "Language":
    # spaCy and torch take seconds to import, which a process that only hands out work is spared.
    from spacy_ddi.pipeline.bundle import open_pipeline

    return open_pipeline(settings.model, settings.threshold, settings.vocabulary, settings.gpu_id)


def process(settings: Settings, records: list[Record]) -> Result:
    from spacy_ddi.mining.rows import mine

    if len(load_pipeline(settings).vocab.strings) > _MAX_STRINGS:
        load_pipeline.cache_clear()
    return mine(load_pipeline(settings), records, keep_docs=settings.keep_docs)
