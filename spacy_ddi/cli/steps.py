"""The steps of project.yml: `python -m spacy_ddi.cli.steps STEP`."""

import argparse
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import spacy
from spacy.cli._util import parse_config_overrides

from spacy_ddi.cli.common import add_command
from spacy_ddi.cli.main import main as spacy_ddi
from spacy_ddi.cli.main import run_command
from spacy_ddi.pipeline.bundle import use_gpu
from spacy_ddi.pipeline.tokenizer import blank_pipeline
from spacy_ddi.pipeline.vocabulary import BUNDLED_VOCABULARY
from spacy_ddi.training import assets, bundling, distillation, runs, sampling
from spacy_ddi.training.corpus import write_docs
from spacy_ddi.training.drug_names import build_vocabulary
from spacy_ddi.training.readers import read_docs
from spacy_ddi.training.statements import draw_statements
from spacy_ddi.training.texts import read_texts, text_files
from spacy_ddi.training.treebank import convert_treebank


def device(options: Namespace) -> None:
    """Fail at once if the GPU that was asked for is not there."""
    use_gpu(options.gpu)


def fetch(options: Namespace) -> None:
    """Download a corpus, or copy it from a folder."""
    folder = Path(options.folder) if options.folder else None
    assets.fetch(options.url, options.output, folder=folder, md5=options.md5)


def treebank(options: Namespace) -> None:
    """Convert CRAFT."""
    print(convert_treebank(options.source, options.output))


def vectors(options: Namespace) -> None:
    """Train word vectors."""
    from spacy_ddi.training.vectors import train_vectors  # gensim is slow to import

    texts = read_texts(text_files(options.text))
    print(f"{train_vectors(texts, options.output, width=200, epochs=5):,} vectors")


def statements(options: Namespace) -> None:
    """Draw labelled sentences from the patterns."""
    write_docs(draw_statements(options.source, each=options.count), options.output)


def _train(options: Namespace, config: Path, output: Path, schedule: str, **more: Any) -> None:
    overrides = more | options.overrides
    runs.run_training(config, output, schedule=schedule, gpu_id=options.gpu, overrides=overrides)


def train(options: Namespace) -> None:
    """`spacy train` under a named schedule. Further options override the config."""
    _train(options, options.source, options.output, options.schedule)


def ablate(options: Namespace) -> int:
    """Train and score the named ablations, or all. Finished ones are skipped."""
    for name, config, steps, overrides in runs.read_ablations(options.source, options.names):
        schedule = str(steps) if options.schedule == "quick" else options.schedule
        trained, scores = (
            folder / f"{name}-{schedule}" for folder in (options.output, options.scores)
        )
        if not (scores / "scores.json").exists():
            _train(options, config, trained, schedule, **overrides)
            model = ["--model", trained / "model-best", "--gpu-id", options.gpu, "--gold-only"]
            if code := spacy_ddi([*map(str, ["evaluate", options.test, *model, "-o", scores])]):
                return code
    return 0


def teach(options: Namespace) -> None:
    """Train a teacher from each named encoder, each with a seed of its own."""
    folders = runs.teacher_folders(options.output, options.names)
    for seed, (name, folder) in enumerate(zip(options.names, folders, strict=True), 1):
        settings = runs.teacher_overrides(name, seed)
        _train(options, options.source, folder, options.schedule, **settings)


def label(options: Namespace) -> None:
    """Choose unlabelled sentences and give them the soft labels of the bundle and the teachers."""
    use_gpu(options.gpu)
    finder = blank_pipeline()
    finder.add_pipe("ddi_mention_finder")
    known = read_docs(finder, options.source)
    docs = sampling.choose_sentences(finder, text_files(options.text), options.count, known)
    folders = runs.teacher_folders(options.teacher, options.names)
    print(f"{len(docs):,} sentences, labelled by the bundled classifier and", *folders)
    bundled = blank_pipeline()
    bundled.add_pipe("ddi_classifier")
    teachers = [bundled, *(spacy.load(path / "model-best") for path in folders)]
    distillation.add_soft_labels(docs, teachers)
    write_docs(docs, options.output)


def install(options: Namespace) -> None:
    """Put a trained parser, mention finder or classifier into the package."""
    nlp = spacy.load(options.source)
    pipe: Any = nlp.pipeline[-1][1]
    if nlp.has_pipe("parser"):
        return bundling.install_parser(options.source)
    if nlp.has_pipe("ddi_classifier"):
        print(f"{bundling.prune_pieces(pipe, read_texts(text_files(options.text))):,} word pieces")
        fitted = bundling.calibrate(pipe, read_docs(nlp, options.dev))
        print("temperature {:.2f}, shift {:.2f}".format(*fitted))
    return bundling.install_component(pipe)


def vocabulary(options: Namespace) -> None:
    """Put the drug identifiers into the package."""
    BUNDLED_VOCABULARY.write_bytes(build_vocabulary(options.source).to_bytes())


_OPTIONS: dict[str, dict[str, Any]] = {
    "source": {"type": Path},
    "output": {"type": Path},
    "url": {},
    "--folder": {"nargs": "?"},
    "--md5": {"nargs": "?"},
    "--text": {"nargs": "+"},
    "--names": {"nargs": "*", "default": []},
    "--count": {"type": int},
    "--schedule": {"default": "quick"},
    "--gpu": {"type": int, "default": -1},
    **{name: {"type": Path} for name in ("--dev", "--test", "--scores", "--teacher")},
}
_STEPS = {
    device: "--gpu",
    fetch: "url output --folder --md5",
    treebank: "source output",
    vectors: "output --text",
    statements: "source output --count",
    train: "source output --schedule --gpu",
    ablate: "source output --scores --test --names --schedule --gpu",
    teach: "source output --names --schedule --gpu",
    label: "source output --text --teacher --names --count --gpu",
    install: "source --text --dev",
    vocabulary: "source",
}


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for step, names in _STEPS.items():
        command = add_command(commands, step.__name__, step)
        for name in names.split():
            command.add_argument(name, **_OPTIONS[name])
    options, rest = parser.parse_known_args(arguments)
    options.overrides = parse_config_overrides(rest)
    return run_command(lambda: options.run(options))


if __name__ == "__main__":
    sys.exit(main())
