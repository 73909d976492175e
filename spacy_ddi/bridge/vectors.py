"""A word vector for each node, for the networks that have no word pieces."""

import zlib
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.vocab import Vocab
from thinc.api import to_numpy
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from spacy_ddi.bridge.relation_model import Words
from spacy_ddi.bridge.rows import Row
from spacy_ddi.bridge.words import vector_key


def static_vector(vocab: Vocab, word: str) -> NDArray[np.float32]:
    """DDINN's eq. 4: the word's vector, or a uniform one that is always the same for that word."""
    key = vector_key(word)
    for spelling in (key, word):
        if vocab.has_vector(spelling):
            return to_numpy(vocab.get_vector(spelling))
    generator = np.random.default_rng(zlib.crc32(key.encode()))
    return generator.uniform(-0.5, 0.5, vocab.vectors_length).astype(np.float32)


def node_vectors(rows: Sequence[Row], words: Words, device: torch.device) -> Tensor:
    """(R, N, D). From an upstream layer, a node gets the vector of its first token."""
    if words.upstream is not None:
        vectors = [words.upstream[row.doc][[node.start for node in row.nodes]] for row in rows]
        return pad_sequence(vectors, batch_first=True)
    texts = dict.fromkeys(node.text for row in rows for node in row.nodes)
    table = np.stack([static_vector(words.docs[0].vocab, text) for text in texts])
    numbers = {text: number for number, text in enumerate(texts)}
    indices = [torch.tensor([numbers[node.text] for node in row.nodes]) for row in rows]
    return torch.from_numpy(table)[pad_sequence(indices, batch_first=True)].to(device)
