"""Corpus readers for `spacy train` that keep gold mentions, which the standard reader drops."""

import random
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.training.corpus import walk_corpus
from spacy.util import registry

from spacy_ddi.pipeline.annotations import MENTIONS, set_relations
from spacy_ddi.pipeline.classifier import prepare
from spacy_ddi.pipeline.scoring import require_gold
from spacy_ddi.training.augment import grow_list, swap_names
from spacy_ddi.training.corpus import DOCUMENT

Reader = Callable[[Language], Iterator[Example]]


def read_docs(nlp: Language, path: Path) -> list[Doc]:
    """From a DocBin or a folder of them."""
    if not path.exists():
        raise FileNotFoundError(f"{path}: no such file or folder")
    files = walk_corpus(path, ".spacy")
    return [doc for file in files for doc in DocBin().from_disk(file).get_docs(nlp.vocab)]


def with_gold_mentions(reference: Doc) -> Example:
    """An Example whose predicted Doc has everything but the relations."""
    predicted = reference.copy()
    set_relations(predicted, [])
    return Example(predicted, reference)


@registry.readers("spacy_ddi.PairCorpus.v1")
def create_pair_corpus(
    path: Path | None, extra: list[Path] | None = None, repeats: int = 1, grown_lists: float = 0.0
) -> Reader:
    """The Docs that have two or more mentions, paired and parsed once.

    `extra` names more corpora, against which `repeats` weights the first. `grown_lists` is the
    share of sentences that are added again with one of their mentions grown into a list.
    """

    @cache
    def load(nlp: Language) -> list[Doc]:
        if path is None:
            raise ValueError("The corpus has no path: set `paths.train` and `paths.dev`.")
        docs = read_docs(nlp, Path(path)) * repeats
        docs += [doc for source in extra or () for doc in read_docs(nlp, Path(source))]
        require_gold(docs)
        docs = [doc for doc in docs if len(doc.spans.get(MENTIONS, ())) > 1]
        chance = random.Random(0)
        chosen = chance.sample(docs, round(grown_lists * len(docs)))
        docs += [grown for doc in chosen if (grown := grow_list(doc, chance))]
        prepare(list(dict.fromkeys(docs)))
        return docs

    return lambda nlp: map(with_gold_mentions, load(nlp))


@registry.readers("spacy_ddi.MentionCorpus.v1")
def create_mention_corpus(
    path: Path, extra: list[Path], swapped: float, abstract_repeats: int
) -> Reader:
    """An endless stream, in which the share `swapped` of sentences get other drugs' names.

    DDI-2013 has few abstracts, so their sentences can be repeated.
    """

    def read(nlp: Language) -> Iterator[Example]:
        docs = [doc for source in (path, *extra) for doc in read_docs(nlp, Path(source))]
        abstracts = [doc for doc in docs if "MedLine" in doc.user_data.get(DOCUMENT, "")]
        docs += abstracts * abstract_repeats
        while True:
            random.shuffle(docs)
            for doc in docs:
                varied = swap_names(nlp, doc, random.Random(random.random()), swapped)
                yield Example(varied, varied)

    return read
