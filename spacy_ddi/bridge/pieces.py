"""Word pieces, and the pretrained encoders that they belong to."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import srsly
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor

from spacy_ddi.bridge.collate import pad
from spacy_ddi.bridge.rows import Row
from spacy_ddi.networks.batch import Kind, Pieces
from spacy_ddi.networks.transformer import Shape

_BLINDED = {Kind.DRUG: "drug", Kind.BRAND: "drug", Kind.DRUG_N: "drug", Kind.GROUP: "drugs"}
_MAX_WORD = 100  # characters; WordPiece itself reads any longer word as unknown

_LAYER_NAMES = {
    "query": ["attention.self.query"],
    "key_value": ["attention.self.key", "attention.self.value"],
    "merge": ["attention.output.dense"],
    "attention_norm": ["attention.output.LayerNorm"],
    "expand": ["intermediate.dense"],
    "contract": ["output.dense"],
    "output_norm": ["output.LayerNorm"],
}


@lru_cache(maxsize=8)
def _tokenizer(description: str) -> Tokenizer:
    tokenizer = Tokenizer.from_str(description)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # "[SEP]" in a text is only text
    return tokenizer


@lru_cache(maxsize=100_000)
def _split(tokenizer: Tokenizer, word: str) -> list[int]:
    # A node needs a piece, and the normalizer drops some characters.
    pieces: list[int] = tokenizer.encode(f" {word}", add_special_tokens=False).ids
    return pieces or _split(tokenizer, "-")


def cut_pieces(rows: Sequence[Row], description: str, device: torch.device) -> Pieces:
    """The pieces of each row under the described tokenizer, with drug names blinded."""
    tokenizer = _tokenizer(description)
    opening, closing = tokenizer.encode("").ids
    ids: list[int] = []
    nodes: list[int] = []
    lengths, first = [], []
    for row in rows:
        start = len(ids)
        ids.append(opening)
        nodes.append(-1)
        row_first = []
        for number, node in enumerate(row.nodes):
            pieces = _split(tokenizer, _BLINDED.get(node.kind, node.text[: _MAX_WORD + 1]))
            row_first.append(len(ids))
            ids += pieces
            nodes += [number] * len(pieces)
        ids.append(closing)
        nodes.append(-1)
        lengths.append(len(ids) - start)
        first.append(row_first)
    ids_tensor, nodes_tensor = torch.tensor([ids, nodes], device=device)
    return Pieces(ids_tensor, nodes_tensor, lengths, pad(first, device))


def _fetch(name: str, file: str) -> Path:
    if Path(name).is_dir():
        return Path(name, file)
    from huggingface_hub import hf_hub_download  # slow to import, and only training needs it

    return Path(hf_hub_download(name, file))


def pretrained_config(name: str) -> dict[str, Any]:
    config: dict[str, Any] = srsly.read_json(_fetch(name, "config.json"))
    return config


def load_pretrained(name: str) -> tuple[Shape, str, dict[str, Tensor]]:
    """The shape, tokenizer and weights of a BERT or RoBERTa model, by Hub name or folder."""
    config = pretrained_config(name)
    family = config["model_type"]
    if family not in ("bert", "roberta"):
        raise ValueError(f"{name} is a {family} model, and the encoder must be BERT or RoBERTa")
    theirs = {
        key.removeprefix(f"{family}.").replace(".gamma", ".weight").replace(".beta", ".bias"): value
        for key, value in load_file(_fetch(name, "model.safetensors")).items()
    }
    positions = theirs["embeddings.position_embeddings.weight"][2 if family == "roberta" else 0 :]
    weights = {
        "pieces.weight": theirs["embeddings.word_embeddings.weight"],
        "positions.weight": positions + theirs["embeddings.token_type_embeddings.weight"][0],
    }
    for part in ("weight", "bias"):
        weights[f"norm.{part}"] = theirs[f"embeddings.LayerNorm.{part}"]
        for depth in range(config["num_hidden_layers"]):
            for ours, names in _LAYER_NAMES.items():
                tensors = [theirs[f"encoder.layer.{depth}.{name}.{part}"] for name in names]
                weights[f"layers.{depth}.{ours}.{part}"] = torch.cat(tensors)
    shape = Shape(
        pieces=len(weights["pieces.weight"]),
        positions=len(positions),
        width=config["hidden_size"],
        inner_width=config["intermediate_size"],
        depth=config["num_hidden_layers"],
        heads=config["num_attention_heads"],
    )
    return shape, Tokenizer.from_file(str(_fetch(name, "tokenizer.json"))).to_str(), weights
