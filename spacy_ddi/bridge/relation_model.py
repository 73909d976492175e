"""The Thinc model of `ddi_classifier`: Docs and their rows in, one line of logits a pair out."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch
from thinc.types import Floats2d
from torch import Tensor, nn

from spacy_ddi.bridge.collate import group_by_length
from spacy_ddi.bridge.rows import Row
from spacy_ddi.bridge.shim import Description, NetworkShim, get_shim
from spacy_ddi.networks.batch import Batch

TokenVectors = Model[list[Doc], list[Floats2d]]

_CERTAIN = 1e4  # the "no interaction" logit of a pair that an architecture filters out


class Inputs(NamedTuple):
    docs: list[Doc]
    rows: list[Row]


RelationModel = Model[Inputs, Floats2d]


class Words(NamedTuple):
    """Where an architecture can get word vectors: the Docs' vocabulary, or an upstream layer."""

    docs: list[Doc]
    upstream: list[Tensor] | None  # (tokens, D) for each Doc


class Architecture(ABC):
    """A relation network and the way it reads rows."""

    nodes_per_batch = 1500
    nodes_per_training_batch = 1500
    trains_in_bfloat16 = False

    @abstractmethod
    def create(self, description: Description) -> nn.Module:
        """The untrained network."""

    @abstractmethod
    def initialize(self, shim: NetworkShim, description: Description) -> None:
        """Build the shim's network, ready to train."""

    @abstractmethod
    def collate(self, rows: Sequence[Row], words: Words, shim: NetworkShim) -> Batch: ...

    def prepare(self, row: Row) -> Sequence[Row | None]:
        """The rows to read for the pairs of one, in order. None stands for a filtered pair."""
        return [row]


def build_relation_model(
    architecture: Architecture, tok2vec: TokenVectors | None = None
) -> RelationModel:
    shim = NetworkShim(architecture.create)
    shim.bfloat16 = architecture.trains_in_bfloat16
    return Model(
        "ddi_relations",
        _forward,
        init=_initialize,
        layers=[] if tok2vec is None else [tok2vec],
        shims=[shim],
        attrs={"architecture": architecture},
    )


def _initialize(model: RelationModel, X: Inputs, Y: Floats2d) -> None:
    word_width = X.docs[0].vocab.vectors_length
    if model.layers:
        model.layers[0].initialize(X=X.docs)
        word_width = model.layers[0].predict(X.docs[:1])[0].shape[1]
    description = {"classes": Y.shape[1], "word_width": word_width}
    model.attrs["architecture"].initialize(get_shim(model), description)


def _forward(
    model: RelationModel, inputs: Inputs, is_train: bool
) -> tuple[Floats2d, Callable[[Floats2d], Inputs]]:
    architecture: Architecture = model.attrs["architecture"]
    shim = get_shim(model)
    upstream = None
    if model.layers:
        vectors, backprop_upstream = model.layers[0](inputs.docs, is_train)
        upstream = [
            xp2torch(array, requires_grad=is_train, device=shim.device) for array in vectors
        ]
    words = Words(inputs.docs, upstream)

    rows, slots, total = [], [], 0
    for row in chain.from_iterable(map(architecture.prepare, inputs.rows)):
        if row is not None:
            rows.append(row)
            slots.append(np.arange(total, total + len(row.pairs)))
        total += 1 if row is None else len(row.pairs)

    with shim.running(training=is_train) as network:
        logits = torch.zeros(total, shim.cfg["classes"], device=shim.device)
        logits[:, 0] = _CERTAIN
        lengths = [len(row.nodes) for row in rows]
        size = architecture.nodes_per_training_batch if is_train else architecture.nodes_per_batch
        for group in group_by_length(lengths, size):
            batch = architecture.collate([rows[number] for number in group], words, shim)
            logits[np.concatenate([slots[number] for number in group])] = network(batch).float()

    def backprop(d_logits: Floats2d) -> Inputs:
        shim.backprop(logits, d_logits)
        if upstream is not None:
            gradients = [torch.zeros_like(t) if t.grad is None else t.grad for t in upstream]
            backprop_upstream([torch2xp(gradient) for gradient in gradients])
        return inputs

    return model.ops.asarray2f(torch2xp(logits)), backprop  # type: ignore[arg-type]


def replace_output_layer(model: RelationModel, classes: int) -> None:
    """Keep the trained network, and give it an untrained last layer for other labels."""
    shim = get_shim(model)
    trained = shim.network.state_dict()
    shim.build({**shim.cfg, "classes": classes})
    kept = {name: value for name, value in trained.items() if not name.startswith("logits.")}
    shim.network.load_state_dict(kept, strict=False)
