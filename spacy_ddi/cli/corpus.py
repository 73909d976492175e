"""`spacy-ddi convert` and `spacy-ddi evaluate`"""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

from spacy_ddi.cli.common import add_command, add_model_options, positive, probability


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "convert", convert)
    parser.add_argument("corpus", type=Path, help="XML as in DDI-2013: a file, folder or zip")
    parser.add_argument("output", type=Path, help="the folder for the DocBins")
    parser.add_argument("--dev-share", type=probability, default=0.15, help="of train's documents")
    parser.add_argument("--dev-fold", type=positive, default=1, help="which such share is dev")

    parser = add_command(commands, "evaluate", evaluate)
    parser.add_argument("corpus", type=Path, help="XML as in DDI-2013, or a DocBin")
    parser.add_argument("-o", "--output", type=Path, help="a folder for scores.json and pictures")
    parser.add_argument("--gold-only", action="store_true", help="leave out scores from raw text")
    add_model_options(parser)


def convert(options: Namespace) -> None:
    """Turn an annotated corpus into DocBins, with dev split from train by document."""
    from spacy_ddi.training.corpus import convert_corpus

    parts = convert_corpus(options.corpus, options.output, options.dev_share, options.dev_fold)
    for part, counts in parts.items():
        print(f"{part}:", ", ".join(f"{count:,} {name}" for name, count in counts.items()))


def evaluate(options: Namespace) -> None:
    """Score a pipeline on an annotated corpus."""
    from spacy_ddi.pipeline.bundle import open_pipeline
    from spacy_ddi.training import evaluation
    from spacy_ddi.training.logger import CURVE

    nlp = open_pipeline(options.model, options.threshold, None, options.gpu_id)
    parts = evaluation.load_parts(nlp, options.corpus)
    report = evaluation.evaluate(nlp, parts, raw_text=not options.gold_only)
    print(evaluation.format_report(report))
    if options.output:
        from spacy_ddi.training.figures import draw_figures

        options.output.mkdir(parents=True, exist_ok=True)
        curve = Path(options.model).resolve().with_name(CURVE) if options.model else None
        draw_figures(nlp, report["gold_mentions"], curve, options.output)
        (options.output / "scores.json").write_text(json.dumps(report, indent=1))
