"""One row for each pair of drugs, whatever their order or spelling."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import polars as pl

from spacy_ddi.mining.storage import replacing
from spacy_ddi.mining.writers import FORMULA, extension_of
from spacy_ddi.pipeline.vocabulary import bundled_vocabulary

# Ids that mean one document in any file: a PMID, a PMCID, a label's set id or a DOI. Any other,
# such as a row number, means one only within its file.
PMID = r"^[1-9]\d{5,7}$"
PMCID = r"^PMC\d+$"
SET_ID = r"^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"
_GLOBAL_ID = "|".join([PMID, PMCID, SET_ID, r"^10\.\d+/"])

SUMMARY_FORMATS = (".csv", ".jsonl", ".parquet", ".graphml")


def _spelling(text: pl.Expr) -> pl.Expr:
    """The same for "Beta-blockers" and "beta blocker"."""
    return text.str.to_lowercase().str.replace_all(r"[^\w+]|s\W*$", "")


def with_keys(rows: pl.DataFrame) -> pl.DataFrame:
    """Adds `key1` and `key2`, which are equal for mentions of one drug, and `document`."""
    doc_id = pl.col("doc_id")
    local = pl.concat_str("source", doc_id, separator="\0")
    return rows.with_columns(
        *(
            pl.coalesce(f"drug{n}_id", "name:" + _spelling(pl.col(f"drug{n}"))).alias(f"key{n}")
            for n in (1, 2)
        ),
        document=pl.when(doc_id.str.contains(_GLOBAL_ID)).then(doc_id).otherwise(local),
    )


def list_drugs(rows: pl.DataFrame) -> pl.DataFrame:
    """`key`, `id`, `name` (the preferred one, or else the commonest) and all its `spellings`."""
    mentions = pl.concat(
        rows.select(key=f"key{n}", id=f"drug{n}_id", name=f"drug{n}_name", text=f"drug{n}")
        for n in (1, 2)
    )
    return (
        mentions.group_by("key", "id", "name", "text")
        .len()
        .with_columns(pl.col("text").str.replace_all(r"\s+", " "))
        .sort("len", "text", descending=True)
        .group_by("key")
        .agg(pl.first("id"), name=pl.coalesce("name", "text").first(), spellings="text")
        .sort("key")
    )


def _keys_of(drugs: pl.DataFrame, names: Sequence[str]) -> list[str]:
    """By id, by any spelling in the rows, or by any name in the bundled vocabulary."""
    wanted = pl.DataFrame({"name": names}).select(_spelling(pl.col("name"))).to_series().to_list()
    ids = [drug.id for drug in map(bundled_vocabulary().look_up, names) if drug]
    known = drugs.explode("spellings")
    matches = [_spelling(pl.col(column)).is_in(wanted) for column in ("id", "name", "spellings")]
    return known.filter(pl.any_horizontal(*matches, pl.col("id").is_in(ids)))["key"].to_list()


def select_rows(
    rows: pl.DataFrame, *, drugs: Sequence[str], labels: Sequence[str], min_score: float
) -> pl.DataFrame:
    """The rows that pass. `first` and `second` are each pair's keys, a named drug leading."""
    rows = with_keys(rows)
    keys = _keys_of(list_drugs(rows), drugs) if drugs else []
    one, two = pl.col("key1"), pl.col("key2")
    rows = rows.filter(
        pl.col("score") >= min_score,
        pl.col("label").is_in(list(labels)) if labels else True,
        one.is_in(keys) | two.is_in(keys) if drugs else True,
    )
    in_order = (
        pl.when(one.is_in(keys) == two.is_in(keys)).then(one < two).otherwise(one.is_in(keys))
    )
    return rows.with_columns(
        first=pl.when(in_order).then(one).otherwise(two),
        second=pl.when(in_order).then(two).otherwise(one),
    )


def summarize(rows: pl.DataFrame) -> pl.DataFrame:
    """From selected rows, the best attested pair first."""
    pairs = (
        rows.sort("score", descending=True, maintain_order=True)
        .group_by("first", "second")
        .agg(
            types=pl.col("label").unique().sort(),
            documents=pl.col("document").n_unique(),
            sentences=pl.col("sentence").n_unique(),
            best_score=pl.first("score"),
            best_type=pl.first("label"),
            best_evidence=pl.first("sentence"),
            best_doc_id=pl.first("doc_id"),
            best_source=pl.first("source"),
        )
        .with_columns(pl.col("types").list.join(", "))
    )
    drugs = list_drugs(rows)
    for side, column in (("first", "drug1"), ("second", "drug2")):
        names = drugs.select(pl.col("key").alias(side), **{column: "name", f"{column}_id": "id"})
        pairs = pairs.join(names, on=side)
    leading = ["drug1", "drug1_id", "drug2", "drug2_id"]
    return pairs.sort(
        "documents", "best_score", "first", "second", descending=[True, True, False, False]
    ).select(*leading, pl.exclude(*leading, "first", "second"))


def _write_graphml(pairs: pl.DataFrame, file: BinaryIO) -> None:
    import networkx

    graph = networkx.Graph()
    allowed_in_xml = pl.col(pl.String).str.replace_all(
        r"[\x00-\x08\x0b\x0c\x0e-\x1f\uFFFE\uFFFF]", " "
    )
    for pair in pairs.with_columns(allowed_in_xml).iter_rows(named=True):
        ends = []
        for column in ("drug1", "drug2"):
            name, id = pair.pop(column), pair.pop(f"{column}_id")
            graph.add_node(id or name, label=name, drug_id=id or "")
            ends.append(id or name)
        graph.add_edge(*ends, **pair)
    networkx.write_graphml(graph, file)


def write_summary(pairs: pl.DataFrame, path: Path) -> None:
    extension = extension_of(path, SUMMARY_FORMATS)
    with replacing(path) as file:
        if extension == ".csv":
            as_text = pl.col(pl.String).str.replace(f"^({FORMULA})", "'$1")
            pairs.with_columns(as_text).write_csv(file, include_bom=True, quote_style="non_numeric")
        elif extension == ".jsonl":
            pairs.write_ndjson(file)
        elif extension == ".parquet":
            pairs.write_parquet(file)
        else:
            _write_graphml(pairs, file)
