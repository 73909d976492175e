"""Scores of a pipeline on an annotated corpus, as the papers report them."""

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from spacy_ddi.pipeline.annotations import MENTIONS
from spacy_ddi.pipeline.scoring import (
    NO_INTERACTION,
    mention_outcomes,
    relation_outcomes,
    require_gold,
    score_outcomes,
)
from spacy_ddi.training.corpus import DOCUMENT, read_corpus
from spacy_ddi.training.readers import read_docs, with_gold_mentions

DISTANCES = {"0-4": 4, "5-9": 9, "10-19": 19, "20-39": 39, "40+": np.inf}  # tokens between
LIST_SIZES = {"2-4": 4, "5-8": 8, "9+": np.inf}  # mentions in the sentence


class Outcome(NamedTuple):
    """A pair that the gold data or the pipeline calls a relation, or likewise a mention."""

    gold: str
    predicted: str
    document: str
    distance: int = 0
    mentions: int = 0


def load_parts(nlp: Language, corpus: Path) -> dict[str, list[Doc]]:
    """From a DocBin, or from XML: DDI-2013's test parts if it has them, or else all of it."""
    if corpus.suffix == ".spacy":
        return {"test": read_docs(nlp, corpus)}
    parts = read_corpus(corpus)
    if len(parts) == 1:
        parts = {"test": next(iter(parts.values()))}
    return {
        name: list(DocBin(docs=docs, store_user_data=True).get_docs(nlp.vocab))
        for name, docs in parts.items()
        if name != "train"
    }


def predict(nlp: Language, references: list[Doc], *, gold_mentions: bool) -> list[Example]:
    """Without gold mentions, each sentence's text alone goes in."""
    inputs = (
        with_gold_mentions(doc).predicted if gold_mentions else doc.text for doc in references
    )
    return [Example(*docs) for docs in zip(nlp.pipe(inputs), references, strict=True)]


def _document(example: Example, number: int) -> str:
    return str(example.reference.user_data.get(DOCUMENT, number))


def _relations(examples: list[Example]) -> list[Outcome]:
    outcomes = []
    for number, example in enumerate(examples):
        doc = example.reference
        for (_, end, start, _), gold, predicted in relation_outcomes(example):
            between = sum(end <= token.idx < start for token in doc)
            place = _document(example, number), between, len(doc.spans.get(MENTIONS, ()))
            outcomes.append(Outcome(gold, predicted, *place))
    return outcomes


def _interval(outcomes: list[Outcome], documents: set[str]) -> list[float]:
    """95% of the F1 scores of 2,000 resamples of the documents."""
    numbers = {name: number for number, name in enumerate(sorted(documents))}
    counts = np.zeros((len(numbers), 2))
    for item in outcomes:
        sides = (item.gold != NO_INTERACTION) + (item.predicted != NO_INTERACTION)
        counts[numbers[item.document]] += 2 * (item.gold == item.predicted), sides
    draws = np.random.default_rng(0).multinomial(len(counts), [1 / len(counts)] * len(counts), 2000)
    right, total = (draws @ counts).T
    return [float(edge) for edge in np.percentile(right / total.clip(min=1), [2.5, 97.5])]


def _scores(outcomes: Iterable[Outcome]) -> dict[str, Any]:
    return score_outcomes((item.gold, item.predicted) for item in outcomes)


def _by(outcomes: list[Outcome], limits: dict[str, Any], size: Callable[[Outcome], int]) -> Any:
    groups: dict[str, list[Outcome]] = {name: [] for name in limits}
    for item in outcomes:
        groups[next(name for name, limit in limits.items() if size(item) <= limit)].append(item)
    return {name: _scores(group)["f"] for name, group in groups.items() if group}


def _report(outcomes: list[Outcome], examples: list[Example]) -> dict[str, Any]:
    documents = {_document(example, number) for number, example in enumerate(examples)}
    sources = {}
    for source in ("DrugBank", "MedLine"):
        if own := {name for name in documents if source in name}:
            part = [item for item in outcomes if item.document in own]
            sources[source] = _scores(part) | {"interval": _interval(part, own)}
    return _scores(outcomes) | {"interval": _interval(outcomes, documents), "per_source": sources}


def _confusion(outcomes: list[Outcome], pairs: int) -> dict[str, dict[str, int]]:
    counts = Counter((item.gold, item.predicted) for item in outcomes)
    counts[NO_INTERACTION, NO_INTERACTION] = pairs - len(outcomes)
    labels = [
        *sorted({label for key in counts for label in key} - {NO_INTERACTION}),
        NO_INTERACTION,
    ]
    return {gold: {predicted: counts[gold, predicted] for predicted in labels} for gold in labels}


def evaluate(nlp: Language, parts: dict[str, list[Doc]], *, raw_text: bool) -> dict[str, Any]:
    references = parts["test"]
    require_gold(references)
    examples = predict(nlp, references, gold_mentions=True)
    outcomes = _relations(examples)
    sizes = [len(doc.spans.get(MENTIONS, ())) for doc in references]
    report = {
        "gold_mentions": _report(outcomes, examples)
        | {
            "confusion": _confusion(outcomes, sum(size * (size - 1) // 2 for size in sizes)),
            "f_by_distance": _by(outcomes, DISTANCES, lambda item: item.distance),
            "f_by_mentions": _by(outcomes, LIST_SIZES, lambda item: item.mentions),
        }
    }
    if raw_text:
        examples = predict(nlp, references, gold_mentions=False)
        report["raw_text"] = _report(_relations(examples), examples)
        if "test_ner" in parts:
            examples = predict(nlp, parts["test_ner"], gold_mentions=False)
        mentions = [
            Outcome(*labels, _document(example, number))
            for number, example in enumerate(examples)
            for labels in mention_outcomes(example)
        ]
        report["mentions"] = _report(mentions, examples)
    return report


def format_report(report: dict[str, Any]) -> str:
    titles = {
        "gold_mentions": "Relations, gold mentions",
        "raw_text": "Relations, from raw text",
        "mentions": "Mentions, strict",
    }

    def line(name: str, scores: dict[str, Any]) -> str:
        figures = "".join(f"{scores[key]:7.3f}" if key in scores else " " * 7 for key in "prf")
        interval = "   {:.3f} to {:.3f}".format(*scores["interval"]) if "interval" in scores else ""
        return f"{name:26}{figures}{interval}"

    lines = [f"{'':26}{'P':>7}{'R':>7}{'F1':>7}   95% interval"]
    for key, scores in report.items():
        lines.append(line(titles[key], scores))
        parts = (
            scores["per_type"] | scores["per_source"] | {"any type": {"f": scores["detection_f"]}}
        )
        sizes = scores.get("f_by_mentions", {})
        parts |= {f"{size} mentions": {"f": f} for size, f in sizes.items()}
        lines += [line(f"  {name}", part) for name, part in parts.items()]
    return "\n".join(lines)
