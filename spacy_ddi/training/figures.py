"""The papers' pictures: confusion matrix, training curves, F1 by distance, and attention."""

from pathlib import Path
from typing import Any

import numpy as np
import srsly
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from spacy.language import Language

from spacy_ddi.networks.att_blstm import InputAttention
from spacy_ddi.networks.graph import SoftAdjacency
from spacy_ddi.pipeline.annotations import MENTIONS
from spacy_ddi.pipeline.classifier import DDIClassifier, prepare
from spacy_ddi.training.corpus import make_sentence

_SENTENCE = "Combined use of aspirin and warfarin may markedly increase the risk of bleeding."
_DRUGS = ((16, 23), (28, 36))


def _confusion(axes: Axes, counts: dict[str, dict[str, int]]) -> None:
    matrix = np.array([list(row.values()) for row in counts.values()])
    shares = matrix / matrix.sum(1, keepdims=True).clip(min=1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), share in np.ndenumerate(shares):
        text, colour = f"{share:.2f}\n({matrix[row, column]})", "white" if share > 0.5 else "black"
        axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=9)
    axes.set_xticks(range(len(counts)), counts, rotation=20)
    axes.set_yticks(range(len(counts)), counts)
    axes.set(xlabel="Predicted", ylabel="Gold", title="Share of each gold label")


def _curves(axes: Axes, points: list[dict[str, Any]]) -> None:
    for key, name in (("ddi_p", "Precision"), ("ddi_r", "Recall"), ("ddi_f", "F1")):
        axes.plot([p["step"] for p in points], [p[key] for p in points], marker=".", label=name)
    axes.legend(loc="lower right")
    axes.set(xlabel="Training step", ylabel="Score on dev", ylim=(0, 1), title="Training")


def _distance(axes: Axes, scores: dict[str, float]) -> None:
    axes.bar_label(axes.bar(list(scores), list(scores.values())), fmt="%.2f")
    axes.set(xlabel="Tokens between the drugs", ylabel="F1", ylim=(0, 1), title="F1 by distance")


def read_attention(nlp: Language) -> tuple[list[str], np.ndarray] | None:
    """A sentence's words, and the weights of the network's first attention layer if it has one."""
    pipe = next(pipe for _, pipe in nlp.pipeline if isinstance(pipe, DDIClassifier))
    pipe.require_weights()
    kinds = (InputAttention, SoftAdjacency)
    layer = next((part for part in pipe.shim.network.modules() if isinstance(part, kinds)), None)
    if layer is None:
        return None
    doc = make_sentence(nlp, _SENTENCE)
    doc.spans[MENTIONS] = [doc.char_span(*bounds, "drug") for bounds in _DRUGS]  # type: ignore[misc]
    seen = []
    int8, pipe.shim.int8 = pipe.shim.int8, False  # the fast path runs a copy of the network
    with layer.register_forward_hook(lambda _, __, output: seen.append(output[0])):
        nlp(doc)
    pipe.shim.int8 = int8
    return [node.text for node in prepare([doc])[1].rows[0].nodes], seen[0].numpy(force=True)


def _attention(axes: Axes, attention: tuple[list[str], np.ndarray]) -> None:
    words, weights = attention
    if weights.ndim == 1:
        axes.bar(range(len(words)), weights)
        axes.set(ylabel="Weight", title="Input attention")
    else:
        axes.figure.colorbar(axes.imshow(weights, cmap="Blues"))
        axes.set_yticks(range(len(words)), words)
        axes.set(xlabel="Attended to", title="Soft adjacency, first layer")
    axes.set_xticks(range(len(words)), words, rotation=60, ha="right", rotation_mode="anchor")


def draw_figures(nlp: Language, scores: dict[str, Any], curve: Path | None, folder: Path) -> None:
    figures: dict[str, tuple[Any, Any]] = {
        "confusion": (_confusion, scores["confusion"]),
        "distance": (_distance, scores["f_by_distance"]),
        "attention": (_attention, read_attention(nlp)),
        "training": (_curves, list(srsly.read_jsonl(curve)) if curve and curve.exists() else None),
    }
    for name, (draw, data) in figures.items():
        if data:
            figure = Figure((5.6, 4.6), layout="constrained")
            draw(figure.subplots(), data)
            figure.savefig(folder / f"{name}.png", dpi=110)
