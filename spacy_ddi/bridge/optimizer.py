"""Torch's optimizers under `spacy train`."""

from collections.abc import Iterator
from typing import Literal

import torch
from spacy.util import registry
from thinc.api import Optimizer
from torch import nn

Algorithm = Literal["adamw", "nadam", "rmsprop"]

# Pretrained weights learn at this fraction of the rate, so that spaCy's default rate is safe.
PRETRAINED_RATE = 0.1


class TorchOptimizer(Optimizer):
    """Names the algorithm that steps our networks. Other components see Thinc's Adam."""

    algorithm: Algorithm
    thinc_rate: float

    def __call__(self, key, weights, gradient, *, lr_scale=1.0):  # type: ignore[no-untyped-def]
        return super().__call__(key, weights, gradient, lr_scale=lr_scale * self.thinc_rate)


@registry.optimizers("spacy_ddi.TorchOptimizer.v1")
def create_optimizer(
    *,
    algorithm: Algorithm,
    learn_rate: float | Iterator[float],
    L2: float = 0.0,
    L2_is_weight_decay: bool = True,
    grad_clip: float = 1.0,
    use_averages: bool = False,
    thinc_rate: float = 1.0,
) -> Optimizer:
    """`thinc_rate` is the fraction of `learn_rate` for other components, such as a transformer."""
    optimizer = TorchOptimizer(
        learn_rate,  # type: ignore[arg-type]
        L2=L2,
        L2_is_weight_decay=L2_is_weight_decay,
        grad_clip=grad_clip,
        use_averages=use_averages,
    )
    optimizer.algorithm = algorithm
    optimizer.thinc_rate = thinc_rate
    return optimizer


@registry.schedules("spacy_ddi.exponential_decay.v1")
def exponential_decay(*, initial_rate: float, half_life: int, warmup_steps: int) -> Iterator[float]:
    """Rises to the initial rate, and halves every `half_life` steps."""
    step = 0
    while True:
        step += 1
        yield initial_rate * min(1.0, step / max(1, warmup_steps)) * 0.5 ** (step / half_life)


class Stepper:
    """Steps a network as a Thinc optimizer's settings say. Thinc's own optimizers mean AdamW."""

    def __init__(self, network: nn.Module, settings: Optimizer) -> None:
        self.settings = settings
        named = {name: p for name, p in network.named_parameters() if p.requires_grad}
        self.parameters = list(named.values())
        groups = [
            {
                "params": [p for n, p in named.items() if ("pretrained." in n) == slow],
                "share": share,
            }
            for slow, share in ((False, 1.0), (True, PRETRAINED_RATE))
        ]
        algorithm = getattr(settings, "algorithm", "adamw")
        decoupled = settings.L2_is_weight_decay
        penalty = settings.L2 if decoupled else 2 * settings.L2  # the gradient of λ‖θ‖²
        self.optimizer: torch.optim.Optimizer
        if algorithm == "nadam":
            self.optimizer = torch.optim.NAdam(
                groups, weight_decay=penalty, decoupled_weight_decay=decoupled
            )
        elif algorithm == "rmsprop":
            self.optimizer = torch.optim.RMSprop(groups, alpha=0.9, weight_decay=penalty)
        else:
            self.optimizer = torch.optim.Adam(
                groups, weight_decay=penalty, decoupled_weight_decay=decoupled, fused=True
            )
        self.steps = 0
        self.averages = [p.detach().clone() for p in self.parameters]

    def step(self) -> None:
        for group in self.optimizer.param_groups:
            group["lr"] = self.settings.learn_rate * group["share"]
        if self.settings.grad_clip:
            nn.utils.clip_grad_norm_(self.parameters, self.settings.grad_clip)
        self.optimizer.step()
        self.optimizer.zero_grad()
        self.steps += 1
        if self.settings.averages is not None:
            for average, parameter in zip(self.averages, self.parameters, strict=True):
                # Weights the later steps most: about the last fifth of the run so far counts.
                average.lerp_(parameter.detach(), 6 / (self.steps + 5))

    def swap_averages(self) -> None:
        for number, parameter in enumerate(self.parameters):
            parameter.data, self.averages[number] = self.averages[number], parameter.data
