"""Precision, recall and F1 of relations and mentions, matched by character offsets."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import registry

from spacy_ddi.pipeline.annotations import MENTIONS, RELATIONS, get_mentions, get_relations, is_set

# Gold mentions whose words are not adjacent. The Span is one fragment, so a mention finder that
# happens to give that fragment has not found the mention.
DISCONTINUOUS = "discontinuous_drugs"
NO_INTERACTION = "none"


def _bounds(spans: Iterable[Span]) -> set[tuple[int, int]]:
    return {(span.start_char, span.end_char) for span in spans}


def _unreachable(example: Example) -> set[tuple[int, int]]:
    gold, given = (_bounds(d.spans.get(DISCONTINUOUS, ())) for d in (example.y, example.x))
    return gold - given


def require_gold(docs: Iterable[Doc]) -> None:
    if not any(is_set(doc, RELATIONS) for doc in docs):
        raise ValueError(
            "The reference Docs have no gold relations. Set `doc._.ddi_relations` on each, and "
            "save them with `DocBin(store_user_data=True)`."
        )


def relation_outcomes(
    example: Example, extension: str = RELATIONS
) -> Iterator[tuple[Any, str, str]]:
    """Offsets, gold label and predicted label of each pair that either side calls a relation."""
    gold = {item.offsets: item.label for item in get_relations(example.reference)}
    predicted = {item.offsets: item.label for item in get_relations(example.predicted, extension)}
    unreachable = _unreachable(example)
    for offsets, label in gold.items():
        missed = offsets[:2] in unreachable or offsets[2:] in unreachable
        yield offsets, label, NO_INTERACTION if missed else predicted.pop(offsets, NO_INTERACTION)
    for offsets, label in predicted.items():
        yield offsets, NO_INTERACTION, label


def mention_outcomes(example: Example) -> Iterator[tuple[str, str]]:
    """Gold and predicted type of each stretch of text that either side calls a mention."""
    gold, predicted = (
        {(span.start_char, span.end_char): span.label_ for span in get_mentions(doc)}
        for doc in (example.reference, example.predicted)
    )
    unreachable = _unreachable(example)
    for bounds, label in gold.items():
        yield (
            label,
            NO_INTERACTION if bounds in unreachable else predicted.pop(bounds, NO_INTERACTION),
        )
    yield from ((NO_INTERACTION, label) for label in predicted.values())


def score_outcomes(outcomes: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """Micro-averaged over the positive labels, from (gold, predicted) labels."""
    by_label: dict[str, PRFScore] = defaultdict(PRFScore)
    detection = PRFScore()
    for gold, predicted in outcomes:
        by_label[predicted].tp += gold == predicted
        by_label[predicted].fp += gold != predicted
        by_label[gold].fn += gold != predicted
        detection.tp += NO_INTERACTION not in (gold, predicted)
        detection.fp += gold == NO_INTERACTION
        detection.fn += predicted == NO_INTERACTION
    by_label.pop(NO_INTERACTION, None)
    total = sum(by_label.values(), PRFScore())
    return {
        "p": total.precision,
        "r": total.recall,
        "f": total.fscore,
        "detection_f": detection.fscore,
        "per_type": {label: by_label[label].to_dict() for label in sorted(by_label)},
    }


def score_relations(
    examples: Iterable[Example], *, extension: str = RELATIONS, **kwargs: Any
) -> dict[str, Any]:
    """Every gold relation counts, whether or not it became a candidate."""
    examples = list(examples)
    require_gold(example.reference for example in examples)
    outcomes = (item for example in examples for item in relation_outcomes(example, extension))
    scores = score_outcomes((gold, predicted) for _, gold, predicted in outcomes)
    return {f"ddi_{key}": value for key, value in scores.items()}


def score_mentions(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """Strict: offsets and type must both match."""
    scores = score_outcomes(item for example in examples for item in mention_outcomes(example))
    return {f"{MENTIONS}_{key}": value for key, value in scores.items()}


@registry.scorers("spacy_ddi.RelationScorer.v1")
def make_relation_scorer() -> Callable[..., dict[str, Any]]:
    return score_relations
