"""Chooses the unlabelled sentences that teachers will label."""

import random
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_ddi.mining.storage import File
from spacy_ddi.pipeline.annotations import MENTIONS
from spacy_ddi.training.texts import read_texts

_CUE = re.compile(
    r"interact|co-?admin|concomitant|concurrent|potentiat|pretreat|synerg|antagoni[sz]e|\bAUC"
    r"|in combination|combined with|attenuated|abolished|reversed|blocked|enhanced|clearance",
    re.IGNORECASE,
)
_ABOUT_INTERACTIONS = re.compile("interact", re.IGNORECASE)
_MAX_TOKENS, _MAX_MENTIONS = 130, 35
_SHARE_OF_DULL = 0.3


def _is_wanted(sent: Span, mentions: list[Span], chance: random.Random) -> bool:
    """Sentences that pair two drugs, favouring the wording of interactions."""
    if len({span.text.lower() for span in mentions}) < 2 or len(mentions) > _MAX_MENTIONS:
        return False
    return bool(_CUE.search(sent.text)) or chance.random() < _SHARE_OF_DULL


def _sentence_doc(sent: Span, mentions: list[Span]) -> Doc:
    words, spaces = [token.text for token in sent], [bool(token.whitespace_) for token in sent]
    doc = Doc(sent.vocab, words, spaces, sent_starts=[i == 0 for i in range(len(words))])
    doc.spans[MENTIONS] = [
        Span(doc, span.start - sent.start, span.end - sent.start, span.label_) for span in mentions
    ]
    return doc


def _sentences(finder: Language, file: File) -> Iterator[Doc]:
    chance = random.Random(0)
    texts = [text for text in read_texts([file]) if _CUE.search(text)]
    chance.shuffle(texts)
    texts.sort(key=lambda text: not _ABOUT_INTERACTIONS.search(text))
    for doc in finder.pipe(texts, batch_size=10):
        spans = list(doc.spans[MENTIONS])
        for sent in doc.sents:
            mentions = [span for span in spans if sent.start <= span.start < sent.end]
            if len(sent) <= _MAX_TOKENS and _is_wanted(sent, mentions, chance):
                yield _sentence_doc(sent, mentions)


def _wording(doc: Doc) -> str:
    names = {i for span in doc.spans[MENTIONS] for i in range(span.start, span.end)}
    return " ".join(token.lower_ for token in doc if token.i not in names and token.is_alpha)


def choose_sentences(
    finder: Language, files: list[File], count: int, exclude: Iterable[Doc]
) -> list[Doc]:
    """Sentences with the finder's mentions, from each file in turn, favouring interaction text.

    No two have the same wording around their drugs, and none has that of an excluded sentence.
    """
    seen = set(map(_wording, exclude))
    streams = [_sentences(finder, file) for file in files]
    chosen: list[Doc] = []
    while streams and len(chosen) < count:
        stream = streams.pop(0)
        if docs := list(islice(stream, 20)):
            streams.append(stream)
        for doc in docs:
            if (key := _wording(doc)) not in seen:
                seen.add(key)
                chosen.append(doc)
    if not chosen:
        raise ValueError("The text has no suitable sentence that the corpus lacks: set vars.text.")
    return chosen[:count]
