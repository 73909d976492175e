"""Training batches that are measured in candidate pairs."""

import random
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch, registry

from spacy_ddi.pipeline.annotations import (
    PAIRS,
    Candidates,
    get_candidates,
    mark_as_set,
    set_candidates,
)

Item = tuple[Candidates, list[list[int]]]


@registry.batchers("spacy_ddi.batch_by_pairs.v1")
def configure_batch_by_pairs(
    *, size: int, per_pair: bool, max_pairs: int = 0, buffer: int = 1
) -> Callable[[Iterable[Example]], Iterator[list[Example]]]:
    """Batches of `size` sentences or, with `per_pair`, of pairs shuffled across sentences.

    Each epoch draws at most `max_pairs` pairs of a sentence (0 for all), so that a few long lists
    do not outweigh the rest. Items are sorted by length within `buffer` batches, to save padding.
    """
    return partial(_batches, size=size, per_pair=per_pair, max_pairs=max_pairs, buffer=buffer)


def _example(sentence: Candidates, chosen: list[list[int]]) -> Example:
    source = sentence.sent.doc
    doc = Doc(source.vocab, [t.text for t in source], [bool(t.whitespace_) for t in source])
    if source.has_annotation("DEP"):
        parse: list[int | str] = ["TAG", "HEAD", "DEP"]
        doc.from_array(parse, source.to_array(parse))  # type: ignore[arg-type]
    doc.user_data = dict(source.user_data)
    set_candidates(doc, [sentence._replace(chosen=chosen)])
    mark_as_set(doc, PAIRS)
    return Example(doc, doc)


def _batches(
    examples: Iterable[Example], *, size: int, per_pair: bool, max_pairs: int, buffer: int
) -> Iterator[list[Example]]:
    items: list[Item] = []
    for example in examples:
        for sentence in get_candidates(example.reference):
            pairs = sentence.pairs.tolist()
            if 0 < max_pairs < len(pairs):
                pairs = sorted(random.sample(pairs, max_pairs))
            items += [(sentence, [pair]) for pair in pairs] if per_pair else [(sentence, pairs)]
    if not items:
        raise ValueError("No candidate pairs to train on: read them with spacy_ddi.PairCorpus.v1.")
    random.shuffle(items)
    for stretch in minibatch(items, size * buffer):
        batches = list(minibatch(sorted(stretch, key=lambda item: len(item[0].sent)), size))
        random.shuffle(batches)
        for batch in batches:
            yield [_example(*item) for item in batch]
