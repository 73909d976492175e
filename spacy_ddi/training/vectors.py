"""Word vectors from a folder of text."""

import tempfile
import zlib
from collections.abc import Iterable
from pathlib import Path

from gensim.models import Word2Vec

from spacy_ddi.bridge.words import vector_key
from spacy_ddi.pipeline.tokenizer import blank_pipeline


def _stable_hash(text: str) -> int:
    return zlib.crc32(text.encode())


def train_vectors(texts: Iterable[str], output: Path, *, width: int, epochs: int) -> int:
    """Write skip-gram vectors in word2vec's text format and return how many there are."""
    nlp = blank_pipeline()
    with tempfile.TemporaryDirectory() as folder:
        tokenized = Path(folder, "words.txt")
        with tokenized.open("w", encoding="utf-8") as file:
            for doc in map(nlp.make_doc, texts):
                print(*(vector_key(token.text) for token in doc if not token.is_space), file=file)
        model = Word2Vec(
            corpus_file=str(tokenized),
            vector_size=width,
            sg=1,
            window=5,
            min_count=3,
            sample=1e-4,
            epochs=epochs,
            workers=1,  # a second thread would make the result depend on timing
            seed=0,
            hashfxn=_stable_hash,
        )
    output.parent.mkdir(parents=True, exist_ok=True)
    model.wv.save_word2vec_format(str(output))
    return len(model.wv)
