"""What the subcommands share."""

import argparse
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from tqdm import tqdm

from spacy_ddi.mining.records import InputError
from spacy_ddi.mining.writers import printable


def say(message: str) -> None:
    tqdm.write(f"spacy-ddi: {printable(message)}", file=sys.stderr)


def add_command(commands: Any, name: str, run: Callable[..., Any]) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        name, help=run.__doc__, description=run.__doc__
    )
    parser.set_defaults(run=run)
    return parser


def probability(text: str) -> float:
    if not 0 <= (value := float(text)) <= 1:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and 1")
    return value


def positive(text: str) -> int:
    if (value := int(text)) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not 1 or more")
    return value


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", help="a saved or installed pipeline (default: the bundled one)")
    parser.add_argument("--threshold", type=probability, help="the least score to report")
    parser.add_argument("--gpu-id", type=int, default=-1, help="the GPU to run on")


def refuse_overwriting(output: str | Path | None, inputs: Iterable[str]) -> None:
    if output and Path(output).resolve() in (Path(path).resolve() for path in inputs):
        raise InputError(f"{output}: it is also an input, and would be overwritten")
