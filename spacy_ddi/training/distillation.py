"""Unlabelled sentences with the average of several teachers' predictions as soft labels."""

import random
import re
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span
from spacy.util import minibatch

from spacy_ddi.mining.storage import File
from spacy_ddi.pipeline.annotations import (
    MENTIONS,
    Relation,
    get_candidates,
    pair_maker,
    set_relations,
)
from spacy_ddi.pipeline.bundle import load
from spacy_ddi.pipeline.classifier import DDIClassifier, prepare
from spacy_ddi.training.texts import read_texts

_CUE = re.compile(
    r"interact|co-?admin|concomitant|concurrent|potentiat|pretreat|synerg|antagoni[sz]e|\bAUC"
    r"|in combination|combined with|attenuated|abolished|reversed|blocked|enhanced|clearance",
    re.IGNORECASE,
)
_ABOUT_INTERACTIONS = re.compile("interact", re.IGNORECASE)
_MAX_TOKENS, _MAX_MENTIONS = 70, 12
_SHARE_WITHOUT_CUE = 0.25


def _sentence_doc(sent: Span, mentions: list[Span]) -> Doc:
    words, spaces = [token.text for token in sent], [bool(token.whitespace_) for token in sent]
    doc = Doc(sent.vocab, words, spaces, sent_starts=[i == 0 for i in range(len(words))])
    doc.spans[MENTIONS] = [
        Span(doc, span.start - sent.start, span.end - sent.start, span.label_) for span in mentions
    ]
    return doc


def _interesting(nlp: Language, file: File, chance: random.Random) -> Iterator[Doc]:
    texts = list(read_texts([file]))
    chance.shuffle(texts)
    texts.sort(key=lambda text: not _ABOUT_INTERACTIONS.search(text))
    for doc in nlp.pipe((text for text in texts if _CUE.search(text)), batch_size=50):
        for sent, mentions, _ in get_candidates(doc):
            names = {span.text.lower() for span in mentions}
            fits = len(names) > 1 and len(sent) <= _MAX_TOKENS and len(mentions) <= _MAX_MENTIONS
            if fits and (_CUE.search(sent.text) or chance.random() < _SHARE_WITHOUT_CUE):
                yield _sentence_doc(sent, mentions)


def choose_sentences(files: list[File], count: int, exclude: Iterable[Doc]) -> list[Doc]:
    """Sentences with two or more drugs, from each file in turn, favouring interaction text.

    No two have the same wording around their drugs, and none has that of an excluded sentence.
    """
    nlp = load()
    for name in ("ddi_linker", "ddi_parser", "ddi_classifier"):
        nlp.remove_pipe(name)

    def wording(doc: Doc) -> str:
        names = {i for span in doc.spans[MENTIONS] for i in range(span.start, span.end)}
        return " ".join(token.lower_ for token in doc if token.i not in names and token.is_alpha)

    seen = set(map(wording, exclude))
    streams = [_interesting(nlp, file, random.Random(0)) for file in files]
    chosen: list[Doc] = []
    while streams and len(chosen) < count:
        stream = streams.pop(0)
        if docs := list(islice(stream, 20)):
            streams.append(stream)
        for doc in docs:
            if (key := wording(doc)) not in seen:
                seen.add(key)
                chosen.append(doc)
    return chosen[:count]


def predict_probabilities(nlp: Language, docs: list[Doc]) -> tuple[tuple[str, ...], np.ndarray]:
    """A pipeline's labels, and its probabilities for all pairs of the Docs in order."""
    name, pipe = next(item for item in nlp.pipeline if isinstance(item[1], DDIClassifier))
    assert isinstance(pipe, DDIClassifier)
    pipe.distinct_drugs = False
    copies = DocBin(docs=docs, store_user_data=True).get_docs(nlp.vocab)
    batches = minibatch(nlp.pipe(copies, disable=[name]), 256)
    return pipe.labels, np.concatenate([pipe.predict(batch).probabilities for batch in batches])


def add_soft_labels(docs: list[Doc], teachers: Iterable[Language]) -> None:
    sentences, _ = prepare(docs)
    all_labels, votes = zip(*(predict_probabilities(nlp, docs) for nlp in teachers), strict=True)
    if len(set(all_labels)) > 1:
        raise ValueError("The teachers have different labels.")
    average = iter(np.mean(votes, axis=0).tolist())
    for sentence in sentences:
        make = pair_maker(sentence, Relation)
        relations = [
            make(*pair, label=label, score=round(chance, 3))
            for pair in sentence.pairs.tolist()
            for label, chance in zip(all_labels[0], next(average)[1:], strict=True)
            if chance >= 0.002
        ]
        set_relations(sentence.sent.doc, relations)
