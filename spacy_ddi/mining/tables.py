"""Result rows as a Polars table, from any output of `extract` that has rows."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from spacy_ddi.mining.job_folder import read_finished
from spacy_ddi.mining.records import InputError
from spacy_ddi.mining.results import COLUMNS
from spacy_ddi.mining.storage import STDIN, is_remote, open_file
from spacy_ddi.mining.writers import FORMULA

_SCHEMA = pl.Schema(COLUMNS)
_REQUIRED = ("sentence", "label", "score", "drug1", "drug2", "drug1_start", "drug2_end")


def _read_job(folder: str) -> pl.DataFrame:
    """Of a PubMed article, only the rows from its last file count, and none if that deletes it."""
    tables = [pl.DataFrame(schema=_SCHEMA)]
    current: dict[str, str | None] = {}
    sources: set[str] = set()
    for arrow, result in read_finished(folder):
        tables.append(pl.DataFrame(arrow))
        with_rows = set(tables[-1]["doc_id"])
        for source, pmid, deleted in result.revisions:
            sources.add(source)
            if pmid in with_rows or pmid in current:
                current[pmid] = None if deleted else source
    latest = pl.col("doc_id").replace_strict(current, default=None, return_dtype=pl.String)
    is_current = ~pl.col("source").is_in(list(sources)) | latest.eq_missing(pl.col("source"))
    return pl.concat(tables).filter(is_current)


def _read_csv(data: bytes) -> pl.DataFrame:
    header = data[:1000].splitlines()[0].decode(errors="replace")
    table = pl.read_csv(data, separator=max(",;\t", key=header.count), infer_schema=False)
    table = table.rename(lambda name: name.strip().lower())
    restored = pl.all().str.replace(f"^'({FORMULA})", "$1").replace("", None)
    table = table.select(restored).filter(pl.any_horizontal(pl.all().is_not_null()))
    return table.with_columns(pl.col("^score$").str.replace(",", "."))  # saved again in Europe


def _read_file(path: str) -> pl.DataFrame:
    with open_file("/dev/stdin" if path == STDIN else path) as file:
        data = file.read().removeprefix(b"\xef\xbb\xbf")
    if not data or data.isspace():
        return pl.DataFrame(schema=_SCHEMA)
    if data.startswith(b"PAR1"):
        return pl.read_parquet(data)
    if data[:100].lstrip().startswith((b"{", b"\x1f\x8b")):
        return pl.read_ndjson(data, schema=_SCHEMA)
    return _read_csv(data)


def _read(path: str) -> pl.DataFrame:
    if Path(path).is_dir() or (is_remote(path) and not Path(path.partition("?")[0]).suffix):
        return _read_job(path)
    try:
        table = _read_file(path)
        table = table.select(pl.col(name).cast(kind) for name, kind in _SCHEMA.items())
    except pl.exceptions.PolarsError as error:
        cause = str(error).splitlines()[0][:120]
        raise InputError(
            f"{path}: it does not hold rows of `spacy-ddi extract` ({cause})"
        ) from error
    for name in _REQUIRED:
        if table[name].has_nulls():
            raise InputError(
                f"{path}: a row has no {name!r}; are these rows of `spacy-ddi extract`?"
            )
    return table


def read_rows(paths: Iterable[str]) -> pl.DataFrame:
    rows = pl.concat([_read(path) for path in paths])
    return rows.with_columns(pl.col("source", "doc_id", "section").fill_null(""))
