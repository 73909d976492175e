"""The registered architectures of `ddi_classifier`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from spacy.util import registry
from torch import nn

from spacy_ddi.bridge.collate import collate
from spacy_ddi.bridge.pieces import cut_pieces, load_pretrained
from spacy_ddi.bridge.preprocessing import Preprocessing
from spacy_ddi.bridge.relation_model import (
    Architecture,
    RelationModel,
    TokenVectors,
    Words,
    build_relation_model,
)
from spacy_ddi.bridge.rows import Row
from spacy_ddi.bridge.shim import Description, NetworkShim
from spacy_ddi.bridge.tagsets import DEPS, TAGS
from spacy_ddi.bridge.vectors import node_vectors
from spacy_ddi.networks.att_blstm import AttBLSTM, Score
from spacy_ddi.networks.batch import Batch
from spacy_ddi.networks.context import ContextEncoder
from spacy_ddi.networks.ddinn import DDINN
from spacy_ddi.networks.recurrent import Cell, RecurrentEncoder
from spacy_ddi.networks.transformer import TransformerEncoder


@dataclass(frozen=True)
class GraphSettings:
    width: int
    depth: int
    label_width: int
    attention_heads: int
    lca: int | None
    dropout: float = field(compare=False)

    def over(self, encoder: ContextEncoder, description: Description) -> DDINN:
        return DDINN(encoder, classes=description["classes"], labels=len(DEPS), **vars(self))


def _row_for_each_pair(row: Row) -> list[Row]:
    return [replace(row, pairs=pair[None]) for pair in row.pairs]


@dataclass(frozen=True)
class TransformerDDINN(Architecture):
    graph: GraphSettings
    name: str
    pair_depth: int
    dropout: float = field(compare=False)
    marked: bool = False  # whether each pair has a row of its own, in which the text sees it

    nodes_per_batch = 500  # a larger batch leaves the processor's cache
    nodes_per_training_batch = 2500
    trains_in_bfloat16 = True

    def create(self, description: Description) -> nn.Module:
        encoder = TransformerEncoder(
            description["shape"],
            pair_depth=self.pair_depth,
            marked=self.marked,
            dropout=self.dropout,
        )
        return self.graph.over(encoder, description)

    def prepare(self, row: Row) -> list[Row]:
        return _row_for_each_pair(row) if self.marked else [row]

    def initialize(self, shim: NetworkShim, description: Description) -> None:
        shape, tokenizer, weights = load_pretrained(self.name)
        shim.build({**description, "shape": shape, "tokenizer": tokenizer})
        shim.network.get_submodule("encoder.pretrained").load_state_dict(weights)

    def collate(self, rows: Sequence[Row], words: Words, shim: NetworkShim) -> Batch:
        pieces = cut_pieces(rows, shim.cfg["tokenizer"], shim.device)
        return replace(collate(rows, shim.device), pieces=pieces)


class ReadPerPair(Architecture):
    """What the papers' networks share: word vectors in, and a row for each pair."""

    def initialize(self, shim: NetworkShim, description: Description) -> None:
        if not description["word_width"]:
            raise ValueError("This architecture needs word vectors: set `initialize.vectors`.")
        shim.build(description)

    def collate(self, rows: Sequence[Row], words: Words, shim: NetworkShim) -> Batch:
        return replace(collate(rows, shim.device), vectors=node_vectors(rows, words, shim.device))


@dataclass(frozen=True)
class PaperDDINN(ReadPerPair):
    graph: GraphSettings
    cell: Cell
    width: int
    feature_width: int
    dropout: float

    nodes_per_batch = nodes_per_training_batch = 800

    def create(self, description: Description) -> nn.Module:
        encoder = RecurrentEncoder(
            cell=self.cell,
            word_width=description["word_width"],
            feature_width=self.feature_width,
            width=self.width,
            tags=len(TAGS),
            labels=len(DEPS),
            dropout=self.dropout,
        )
        return self.graph.over(encoder, description)

    def prepare(self, row: Row) -> list[Row]:
        return _row_for_each_pair(row)


@dataclass(frozen=True)
class PaperAttBLSTM(ReadPerPair):
    preprocessing: Preprocessing
    score: Score
    rescale: bool
    tag_width: int
    position_width: int
    hidden: int
    dropout: float

    def create(self, description: Description) -> nn.Module:
        settings = {key: value for key, value in vars(self).items() if key != "preprocessing"}
        return AttBLSTM(**description, **settings, tags=len(TAGS))

    def prepare(self, row: Row) -> list[Row | None]:
        return [self.preprocessing(row, a, b) for a, b in row.pairs.tolist()]


@registry.misc("spacy_ddi.Graph.v1")
def configure_graph(
    *,
    width: int,
    depth: int,
    label_width: int,
    attention_heads: int,
    dropout: float,
    lca: int | None = None,
) -> GraphSettings:
    """DDINN's graph layers. No attention heads means the full tree; `lca` prunes it by distance."""
    return GraphSettings(width, depth, label_width, attention_heads, lca, dropout)


@registry.architectures("spacy_ddi.ReadOnceDDINN.v1")
def build_read_once_ddinn(
    *, graph: GraphSettings, name: str, pair_depth: int, dropout: float
) -> RelationModel:
    """DDINN over a BERT or RoBERTa model that reads each sentence once. `name` is its start."""
    if graph.lca is not None:
        raise ValueError("LCA pruning needs a graph for each pair: use spacy_ddi.DDINN.v1.")
    return build_relation_model(TransformerDDINN(graph, name, pair_depth, dropout))


@registry.architectures("spacy_ddi.MarkedDDINN.v1")
def build_marked_ddinn(
    *, graph: GraphSettings, name: str, pair_depth: int, dropout: float
) -> RelationModel:
    """The same, reading the sentence again for each pair, with the pair marked: a slow teacher."""
    return build_relation_model(TransformerDDINN(graph, name, pair_depth, dropout, marked=True))


@registry.architectures("spacy_ddi.DDINN.v1")
def build_ddinn(
    *,
    graph: GraphSettings,
    encoder: Cell,
    width: int,
    feature_width: int,
    dropout: float,
    tok2vec: TokenVectors | None = None,
) -> RelationModel:
    """DDINN as published. `tok2vec`, such as a transformer listener, replaces the word vectors."""
    return build_relation_model(PaperDDINN(graph, encoder, width, feature_width, dropout), tok2vec)


@registry.architectures("spacy_ddi.AttBLSTM.v1")
def build_att_blstm(
    *,
    attention: Score,
    rescale: bool,
    tag_width: int,
    position_width: int,
    hidden: int,
    dropout: float,
    basic_processing: bool,
    following_rules: bool,
    pruned_length: int | None,
) -> RelationModel:
    """Att-BLSTM as published."""
    steps = Preprocessing(basic_processing, following_rules, pruned_length)
    return build_relation_model(
        PaperAttBLSTM(steps, attention, rescale, tag_width, position_width, hidden, dropout)
    )
