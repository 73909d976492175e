"""Find drug-drug interactions in biomedical text."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spacy_ddi.mining.extraction import extract
    from spacy_ddi.mining.render import render
    from spacy_ddi.pipeline.bundle import load

__all__ = ["extract", "load", "render"]

# Imported on first use, so that commands with no need of spaCy and torch start at once.
_HOMES = {"extract": "mining.extraction", "load": "pipeline.bundle", "render": "mining.render"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
