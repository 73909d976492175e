"""Unlabelled text, from any files that `spacy-ddi extract` reads and from DocBins."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy_ddi.mining.inputs import find_files, read_files
from spacy_ddi.mining.records import Document, Failure, Note, ReadOptions
from spacy_ddi.mining.storage import File
from spacy_ddi.pipeline.tokenizer import blank_pipeline
from spacy_ddi.training.readers import read_docs


def text_files(paths: Iterable[str]) -> list[File]:
    files, missing = find_files(paths)
    if missing:
        raise ValueError(str(missing[0]))
    return files


def read_texts(files: Iterable[File]) -> Iterator[str]:
    for file in files:
        if file.path.endswith(".spacy"):
            yield from (doc.text for doc in read_docs(blank_pipeline(), Path(file.path)))
            continue
        for record in read_files([file], ReadOptions()):
            if isinstance(record, Document):
                yield from (section.text for section in record.sections)
            elif isinstance(record, Failure) and not isinstance(record, Note):
                raise ValueError(str(record))
