"""The whole bundled pipeline."""

from pathlib import Path

import spacy
from spacy.language import Language

from spacy_ddi.pipeline.classifier import DDIClassifier
from spacy_ddi.pipeline.tokenizer import blank_pipeline


def load(*, threshold: float | None = None, vocabulary: str | Path | None = None) -> Language:
    """Raw text to linked mentions and relations, with each step as a component of its own."""
    nlp = blank_pipeline()
    nlp.add_pipe("ddi_sentencizer")
    nlp.add_pipe("ddi_mention_finder")
    nlp.add_pipe("ddi_linker", config={"vocabulary": vocabulary and str(vocabulary)})
    nlp.add_pipe("ddi_pair_builder")
    nlp.add_pipe("ddi_parser")
    nlp.add_pipe("ddi_classifier", config={"threshold": threshold})
    return nlp


def use_gpu(gpu_id: int) -> None:
    """A negative id means the CPU."""
    if gpu_id >= 0:
        try:
            spacy.require_gpu(gpu_id)
        except ValueError as error:
            raise ValueError(
                f"GPU {gpu_id} cannot be used ({error}). It needs CUDA and the `gpu` extra."
            ) from error


def open_pipeline(
    model: str | None, threshold: float | None, vocabulary: str | None, gpu_id: int
) -> Language:
    """The bundled pipeline, or a saved one completed with the bundled steps that it lacks."""
    use_gpu(gpu_id)
    if model is None:
        return load(threshold=threshold, vocabulary=vocabulary)
    nlp = spacy.load(model)
    if "ddi_classifier" not in nlp.pipe_factories.values():
        nlp.add_pipe("ddi_classifier")
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, DDIClassifier) and threshold is not None:
            pipe.threshold = threshold
    if vocabulary is not None:
        nlp.add_pipe("ddi_linker", "ddi_own_linker", config={"vocabulary": vocabulary})
    return nlp
