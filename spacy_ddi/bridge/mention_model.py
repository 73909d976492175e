"""The Thinc model of `ddi_mention_finder`: Tokens in, one line of logits for each out."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import torch
from spacy.util import registry
from spacy.vocab import Vocab
from thinc.api import Model, to_numpy, torch2xp
from thinc.types import Floats2d

from spacy_ddi.bridge.mention_features import (
    FLAGS,
    Tokens,
    describe_word,
    lexicon_flags,
    look_up,
    name_key,
    word_key,
)
from spacy_ddi.bridge.shim import Description, NetworkShim, get_shim
from spacy_ddi.networks.tagger import Tagger, TaggerBatch

MentionModel = Model[Tokens, Floats2d]
# Names as tokens, each with eight bits of facts.
Lexicon = Mapping[tuple[str, ...], int]

_STRETCH = 4000  # tokens at a time, to stay in the processor's cache


def _create(settings: dict[str, Any], description: Description) -> Tagger:
    sizes = {key: settings[key] for key in ("hash_rows", "width", "depth", "dropout")}
    return Tagger(**description, **sizes, flags=FLAGS)


@registry.architectures("spacy_ddi.MentionTagger.v1")
def build_mention_tagger(
    *, width: int, depth: int, hash_rows: int, vector_rows: int, vector_width: int, dropout: float
) -> MentionModel:
    """Keeps its own copy of the first `vector_rows` word vectors, reduced to `vector_width`."""
    settings = {
        "width": width,
        "depth": depth,
        "hash_rows": hash_rows,
        "vector_rows": vector_rows,
        "vector_width": vector_width,
        "dropout": dropout,
    }
    shim = NetworkShim(partial(_create, settings))
    return Model("ddi_mentions", _forward, shims=[shim], attrs={"settings": settings})


def _reduced_vectors(vocab: Vocab, rows: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    """Sorted word keys, and the leading principal components of their vectors under a zero row."""
    by_frequency = sorted(vocab.vectors.key2row.items(), key=lambda item: item[1])
    words = [(vocab.strings[key], row) for key, row in by_frequency[:rows]]
    chosen = dict(sorted({word_key(word): row for word, row in reversed(words)}.items()))
    table = np.zeros((1 + len(chosen), width), dtype=np.float32)
    if chosen:
        vectors = to_numpy(vocab.vectors.data)[list(chosen.values())]
        vectors = vectors - vectors.mean(0)
        reduced = vectors @ np.linalg.svd(vectors, full_matrices=False)[2][:width].T
        table[1:, : reduced.shape[1]] = reduced / (2 * reduced.std())
    return np.array(list(chosen), dtype=np.int64), table


def start_tagger(model: MentionModel, classes: int, vocab: Vocab, lexicon: Lexicon) -> None:
    """Build an untrained network around the vocabulary's vectors and the lexicon."""
    settings = model.attrs["settings"]
    keys, vectors = _reduced_vectors(vocab, settings["vector_rows"], settings["vector_width"])
    names = dict(sorted((name_key(words), bits) for words, bits in lexicon.items()))
    shim = get_shim(model)
    shim.build({"classes": classes, "vectors": list(vectors.shape), "lexicon_size": len(names)})
    tables = {
        "vector_keys": torch.from_numpy(keys),
        "vectors.weight": torch.from_numpy(vectors),
        "lexicon_keys": torch.tensor(list(names), dtype=torch.int64),
        "lexicon_bits": torch.tensor(list(names.values()), dtype=torch.uint8),
    }
    shim.network.load_state_dict(tables, strict=False)


def _collate(tokens: Tokens, part: slice, network: Any, device: torch.device) -> TaggerBatch:
    used, sequence = np.unique(tokens.sequence[part], return_inverse=True)
    described = b"".join([describe_word(tokens.words[number]) for number in used.tolist()])
    table = np.frombuffer(described, dtype=np.int64).reshape(len(used), -1)
    keys = table[:, 0]
    names, bits, with_vectors = (
        buffer.numpy(force=True)
        for buffer in (network.lexicon_keys, network.lexicon_bits, network.vector_keys)
    )
    flags = np.column_stack([lexicon_flags(keys[sequence], names, bits), tokens.spaced[part]])
    arrays = (
        table[:, 1:] % network.spellings.num_embeddings,
        look_up(with_vectors, keys),
        sequence,
        flags.astype(np.float32),
        tokens.sequence[part] > 0,
    )
    return TaggerBatch(*(torch.as_tensor(array, device=device) for array in arrays))


def _forward(
    model: MentionModel, tokens: Tokens, is_train: bool
) -> tuple[Floats2d, Callable[[Floats2d], Tokens]]:
    shim = get_shim(model)
    gaps = np.flatnonzero(tokens.sequence == 0) + 1
    ends = gaps[np.diff(gaps // _STRETCH, append=-1) != 0].tolist()
    with shim.running(training=is_train) as network:
        parts = [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]
        outputs = [network(_collate(tokens, part, network, shim.device)) for part in parts]
        logits = torch.cat(outputs or [torch.zeros(0, shim.cfg["classes"], device=shim.device)])

    def backprop(d_logits: Floats2d) -> Tokens:
        shim.backprop(logits, d_logits)
        return tokens

    return model.ops.asarray2f(torch2xp(logits)), backprop  # type: ignore[arg-type]
