"""A training logger that also keeps the learning curve."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import srsly
from spacy.language import Language
from spacy.training.loggers import console_logger_v3
from spacy.util import registry

CURVE = "curve.jsonl"


@registry.loggers("spacy_ddi.CurveLogger.v1")
def create_curve_logger() -> Callable[..., Any]:
    """Prints spaCy's table, and writes each evaluation to curve.jsonl in the output folder."""

    def setup(nlp: Language, stdout: IO[str] = sys.stdout, stderr: IO[str] = sys.stderr) -> Any:
        print_step, finalize = console_logger_v3()(nlp, stdout, stderr)
        points = []

        def log_step(info: dict[str, Any] | None) -> None:
            print_step(info)
            if info and "output_path" in info:
                point = {key: info[key] for key in ("epoch", "step", "seconds")}
                points.append(
                    point | {key: info["other_scores"][key] for key in info["other_scores"]}
                )
                srsly.write_jsonl(Path(info["output_path"]).with_name(CURVE), points)

        return log_step, finalize

    return setup
