"""Training runs under a named schedule, and the settings of teachers and ablations."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import srsly
from spacy.cli.train import train
from spacy.util import load_config

from spacy_ddi.bridge.pieces import pretrained_config
from spacy_ddi.pipeline.bundle import use_gpu

_BASE_WIDTH = 768


def schedule_overrides(config: Path, schedule: str) -> dict[str, Any]:
    """ "quick" is the config as it stands, "paper" all epochs on all pairs, and a number so many
    steps."""
    training = load_config(config)["training"]
    if schedule == "quick":
        return {}
    if schedule.isdigit():
        every = min(training["eval_frequency"], int(schedule))
        return {"training.max_steps": int(schedule), "training.eval_frequency": every}
    if schedule != "paper":
        raise ValueError(
            f"The schedule is 'quick', 'paper' or a number of steps, not {schedule!r}."
        )
    overrides = {"training.batcher.max_pairs": 0} if "max_pairs" in training["batcher"] else {}
    if training.get("max_epochs", 0) > 0:
        overrides |= {"training.max_steps": 0, "training.patience": 0}
    if isinstance(rate := training["optimizer"]["learn_rate"], dict) and "half_life" in rate:
        overrides["training.optimizer.learn_rate.half_life"] = 5 * rate["half_life"]
    return overrides


def teacher_folders(parent: Path, encoders: list[str]) -> list[Path]:
    """Named for the seed and the encoder, so that one from an earlier list is not taken along."""
    return [parent / f"{seed}-{Path(name).name}" for seed, name in enumerate(encoders, 1)]


def teacher_overrides(encoder: str, seed: int) -> dict[str, Any]:
    """The teacher's config suits a small encoder. A base-size one needs gentler steps."""
    overrides = {"components.ddi_classifier.model.name": encoder, "system.seed": seed}
    if pretrained_config(encoder)["hidden_size"] < _BASE_WIDTH:
        return overrides
    rate = "training.optimizer.learn_rate.initial_rate"
    return overrides | {rate: 0.0004, "training.batcher.size": 24}


def run_training(
    config: Path, output: Path, *, schedule: str, gpu_id: int, overrides: dict[str, Any]
) -> None:
    use_gpu(gpu_id)
    train(
        config, output, use_gpu=gpu_id, overrides=overrides | schedule_overrides(config, schedule)
    )


def read_ablations(
    table: Path, names: list[str]
) -> Iterator[tuple[str, Path, int, dict[str, Any]]]:
    """The name, config, budget in steps and overrides of the named rows, or of all."""
    groups = srsly.read_yaml(table).items()
    rows = {name: (config, group) for config, group in groups for name in group["rows"]}
    if unknown := set(names) - set(rows):
        raise ValueError(f"{table} has no ablation {min(unknown)!r}.")
    for name in names or rows:
        config, group = rows[name]
        switches = group["rows"][name].items()
        overrides = {f"components.ddi_classifier.model.{key}": value for key, value in switches}
        yield name, table.with_name(config), group["steps"], overrides
