"""Turns trained pipelines into the small files that ship in the package."""

import json
import shutil
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import spacy
import torch
from spacy.tokens import Doc
from spacy.training import Example
from tokenizers import Tokenizer

from spacy_ddi.bundled import BUNDLE
from spacy_ddi.pipeline.bundled_pipe import BundledPipe
from spacy_ddi.pipeline.classifier import DDIClassifier

_PIECES = "encoder.pretrained.pieces.weight"
_COMMON = 5000  # BERT lists its pieces by frequency; these stay whatever the text


def calibrate(pipe: DDIClassifier, dev: list[Doc]) -> tuple[float, float]:
    """Fit a temperature and a shift of "no interaction" on dev, and fold them in."""
    inputs, targets = pipe.get_inputs_and_targets([Example(doc, doc) for doc in dev])
    logits = torch.tensor(pipe.model.predict(inputs)).cpu()
    interacts = torch.tensor(1 - targets[:, 0])
    scale, shift = torch.ones((), requires_grad=True), torch.zeros((), requires_grad=True)
    optimizer = torch.optim.LBFGS([scale, shift], max_iter=50, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        odds = (scale * logits[:, 1:]).logsumexp(1) - scale * logits[:, 0] - shift
        value = torch.nn.functional.binary_cross_entropy_with_logits(odds, interacts)
        value.backward()
        return value

    optimizer.step(loss)
    weights = pipe.shim.network.state_dict()
    weights["logits.weight"] *= scale.item()
    weights["logits.bias"] *= scale.item()
    weights["logits.bias"][0] += shift.item()
    return 1 / scale.item(), shift.item()


def prune_pieces(pipe: DDIClassifier, texts: Iterable[str]) -> int:
    """Drop the word pieces that the texts hardly use. Smaller pieces then spell their words."""
    description = pipe.shim.cfg
    tokenizer = Tokenizer.from_str(description["tokenizer"])
    tokenizer.no_padding()
    tokenizer.no_truncation()
    used: Counter[int] = Counter()
    for word, count in Counter(word for text in texts for word in text.split()).items():
        used.update(dict.fromkeys(tokenizer.encode(word).ids, count))
    layout = json.loads(description["tokenizer"])
    pieces = sorted(layout["model"]["vocab"].items(), key=lambda item: item[1])
    kept = {
        piece: number
        for piece, number in pieces
        if number < _COMMON or used[number] >= 3 or len(piece.removeprefix("##")) <= 2
    }
    layout["model"]["vocab"] = {piece: number for number, piece in enumerate(kept)}
    weights = pipe.shim.network.state_dict()
    weights[_PIECES] = weights[_PIECES][list(kept.values())]
    shape = description["shape"] | {"pieces": len(kept)}
    pipe.shim.build(description | {"shape": shape, "tokenizer": json.dumps(layout)}, weights)
    return len(kept)


def install_component(pipe: BundledPipe) -> None:
    if not pipe.fits_bundle or pipe.labels != pipe.bundled_labels:
        raise ValueError(
            f"{pipe.name} must have the default architecture and labels to be bundled."
        )
    pipe.shim.compact = True
    pipe.to_disk(BUNDLE / pipe.folder)


def install_parser(trained: Path) -> None:
    """Without the words that training happened to see, or a tokenizer, which it never uses."""
    nlp = spacy.load(trained, exclude=["vocab", "tokenizer"])
    for labels in nlp.pipe_labels.values():
        for label in labels:
            nlp.vocab.strings.add(label)
    shutil.rmtree(BUNDLE / "parser", ignore_errors=True)
    nlp.to_disk(BUNDLE / "parser", exclude=["tokenizer"])
