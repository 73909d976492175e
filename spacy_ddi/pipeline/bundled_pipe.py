"""What the two trained components share: bundled weights that load on first use, and training."""

import json
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import srsly
from spacy.pipeline import TrainablePipe
from spacy.training import Example, validate_examples
from spacy.util import ensure_path
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer
from thinc.types import Floats2d

from spacy_ddi.bridge.shim import NetworkShim, get_shim
from spacy_ddi.bundled import BUNDLE

_loading = threading.RLock()


class BundledPipe(TrainablePipe):
    """Takes the bundled weights when first used, unless training or loading came first."""

    folder: str  # in the bundle
    bundled_labels: tuple[str, ...]

    def __init__(self, vocab: Vocab, model: Model[Any, Any], name: str, *, fits_bundle: bool):
        self.vocab = vocab
        self.model = model
        self.name = name
        self.cfg: dict[str, Any] = {"labels": list(self.bundled_labels) if fits_bundle else []}
        self.fits_bundle = fits_bundle

    @property
    def shim(self) -> NetworkShim:
        return get_shim(self.model)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    def require_weights(self) -> None:
        with _loading:
            if self.shim.is_built:
                return
            if not self.fits_bundle:
                raise ValueError(
                    f"Component {self.name!r} has an architecture with no bundled weights: "
                    "train it, or load a trained pipeline."
                )
            if self.vocab.lang not in ("en", "xx", "", None):
                warnings.warn(
                    f"The weights of {self.name!r} are for English, and this pipeline is for "
                    f"{self.vocab.lang!r}.",
                    stacklevel=2,
                )
            self.from_disk(BUNDLE / self.folder)

    def get_inputs_and_targets(self, examples: list[Example]) -> tuple[Any, Floats2d]:
        """What the model reads, and a row of class probabilities for each row that it gives."""
        raise NotImplementedError

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from the reference Docs by cross-entropy. Dropout is set in the model's config."""
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        self.require_weights()
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        inputs, targets = self.get_inputs_and_targets(examples)
        logits, backprop = self.model.begin_update(inputs)
        ops, count = self.model.ops, max(1, len(targets))
        targets = ops.asarray2f(targets)
        probabilities = ops.softmax(logits) if len(logits) else logits
        backprop((probabilities - targets) / count)
        losses[self.name] -= float((targets * ops.xp.log(probabilities + 1e-9)).sum()) / count
        if sgd not in (None, False):
            self.finish_update(sgd)
        return losses

    def dump_settings(self) -> dict[str, Any]:
        return dict(self.cfg)

    def load_settings(self, settings: dict[str, Any]) -> None:
        self.cfg["labels"] = list(settings["labels"])

    def _dump(self) -> dict[str, bytes]:
        if self.fits_bundle:
            self.require_weights()  # a saved pipeline must not change with the installed bundle
        return {
            "cfg": json.dumps(self.dump_settings()).encode(),
            "model": self.model.to_bytes(),
        }

    def _load(self, read: Callable[[str], bytes]) -> None:
        self.load_settings(json.loads(read("cfg")))
        self.model.from_bytes(read("model"))

    @contextmanager
    def _explaining(self, source: object) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise ValueError(
                f"Cannot load the weights of {self.name!r} from {source}. They are damaged or do "
                f"not fit its architecture: {error}"
            ) from error

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        data: bytes = srsly.msgpack_dumps(self._dump())
        return data

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Any:
        with self._explaining("bytes"):
            self._load(srsly.msgpack_loads(bytes_data).__getitem__)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        ensure_path(path).mkdir(parents=True, exist_ok=True)
        for file, data in self._dump().items():
            Path(path, file).write_bytes(data)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Any:
        with self._explaining(path):
            self._load(lambda file: Path(path, file).read_bytes())
        return self
