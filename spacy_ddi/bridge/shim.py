"""A PyTorch network behind Thinc, built when its description is known and saved without pickles."""

import hashlib
import multiprocessing
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import srsly
import torch
from thinc.api import Model, Optimizer, PyTorchShim, get_torch_default_device, xp2torch
from thinc.types import Floats2d
from torch import nn

from spacy_ddi.bridge.optimizer import Stepper
from spacy_ddi.bridge.weights import dump_weights, load_weights
from spacy_ddi.networks.int8 import with_int8_layers

# What a network needs besides its config: sizes and tables that came from data. Plain values only.
Description = dict[str, Any]

FORMAT = 1


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class NetworkShim(PyTorchShim):
    """Holds no network until `build` or `from_bytes`."""

    def __init__(self, create: Callable[[Description], nn.Module]) -> None:
        super().__init__(None)
        self._create = create
        self._stepper: Stepper | None = None
        self._target = get_torch_default_device()
        self._fast: nn.Module | None = None
        self.compact = False  # whether to save matrices as integers
        self.int8 = False  # whether to predict with integers, on a CPU and outside training
        self.bfloat16 = False  # whether a training run uses it, on hardware that has it

    @property
    def is_built(self) -> bool:
        return self._model is not None

    @property
    def network(self) -> nn.Module:
        network: nn.Module = self._model
        return network

    @property
    def device(self) -> torch.device:
        return self._target

    def build(self, description: Description, weights: dict[str, Any] | None = None) -> None:
        self.cfg = description
        self._stepper = self._fast = None
        if weights is None:
            network = self._create(description)
        else:
            with torch.random.fork_rng(devices=[]):  # loading leaves the host's seed alone
                network = self._create(description)
            network.load_state_dict(weights, assign=True)
        self._model = network.to(self.device).eval()

    @contextmanager
    def running(self, *, training: bool) -> Iterator[nn.Module]:
        """The network, set up to learn or to predict."""
        if multiprocessing.parent_process() and torch.get_num_threads() > 1:
            torch.set_num_threads(1)  # a forked child hangs in its parent's thread pool
        if self.network.training != training:
            self.network.train(training)
        learning = training or self._stepper is not None
        fast = self.int8 and not learning and self.device.type == "cpu"
        if fast and self._fast is None:
            self._fast = with_int8_layers(self.network)
        precision: Any = nullcontext()
        if self.bfloat16 and learning and _has_bfloat16(self.device):
            precision = torch.autocast(self.device.type, torch.bfloat16)
        with torch.set_grad_enabled(training), precision:
            yield self._fast if fast and self._fast else self.network

    def backprop(self, output: torch.Tensor, gradient: Floats2d) -> None:
        if output.requires_grad:  # not so if there was nothing to read
            output.backward(xp2torch(gradient, device=self.device))

    def finish_update(self, optimizer: Optimizer) -> None:
        if not self.is_built:
            return
        if self._stepper is None or self._stepper.settings is not optimizer:
            self._stepper = Stepper(self.network, optimizer)
        self._stepper.step()
        if optimizer.averages is not None:
            # spaCy asks for the averages only if there are some; ours are in the stepper.
            optimizer.averages[self.id, "averaged"] = None  # type: ignore[assignment]

    @contextmanager
    def use_params(self, params: dict[Any, Any]) -> Iterator[None]:
        stepper = self._stepper if (self.id, "averaged") in params else None
        if stepper:
            stepper.swap_averages()
        try:
            yield
        finally:
            if stepper:
                stepper.swap_averages()

    def to_bytes(self) -> bytes:
        weights = dump_weights(self.network, compact=self.compact) if self.is_built else b""
        content = srsly.msgpack_dumps({"description": self.cfg, "weights": weights})
        checksum = hashlib.sha256(content).digest()
        data: bytes = srsly.msgpack_dumps(
            {"format": FORMAT, "sha256": checksum, "content": content}
        )
        return data

    def from_bytes(self, bytes_data: bytes) -> "NetworkShim":
        message = srsly.msgpack_loads(bytes_data)
        if message["format"] > FORMAT:
            raise ValueError("they were saved by a newer spacy_ddi")
        if hashlib.sha256(message["content"]).digest() != message["sha256"]:
            raise ValueError("their checksum is wrong")
        content = srsly.msgpack_loads(message["content"])
        if content["weights"]:
            self.build(content["description"], load_weights(content["weights"]))
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_stepper": None, "_fast": None}


def get_shim(model: Model[Any, Any]) -> NetworkShim:
    shim = model.shims[0]
    assert isinstance(shim, NetworkShim)
    return shim
