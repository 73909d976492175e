"""The evidence report: one HTML file that holds its data, style and script."""

import base64
import hashlib
import json
import re
from importlib.resources import files
from string import Template
from typing import Any

import polars as pl

from spacy_ddi.mining.summary import PMCID, PMID, SET_ID, list_drugs
from spacy_ddi.pipeline.vocabulary import bundled_vocabulary

_LINKS = (
    (PMID, "PubMed", "https://pubmed.ncbi.nlm.nih.gov/{}/"),
    (PMCID, "PubMed Central", "https://pmc.ncbi.nlm.nih.gov/articles/{}/"),
    (SET_ID, "DailyMed", "https://dailymed.nlm.nih.gov/dailymed/drugInfo.cfm?setid={}"),
)


def _document(doc_id: str, source: str) -> list[str | None]:
    for pattern, site, address in _LINKS:
        if re.fullmatch(pattern, doc_id):
            return [f"{site} {doc_id}", address.format(doc_id)]
    return [source if source.endswith(doc_id) else f"{doc_id} in {source}", None]


def _data(rows: pl.DataFrame) -> dict[str, Any]:
    """Drugs, sentences and documents once each, and relations that point to them by number."""
    drugs = list_drugs(rows)
    other_names: dict[str, list[str]] = {}
    for key, entry in bundled_vocabulary().table.items():
        if len(key) <= 20:  # brands, which a reader may search for though no text has them
            other_names.setdefault(entry.partition("\t")[0], []).append(key)
    numbers = {key: number for number, key in enumerate(drugs["key"])}
    sentences: dict[str, int] = {}
    documents: dict[str, tuple[int, list[str | None]]] = {}
    relations = []
    for row in rows.sort("score", descending=True, maintain_order=True).iter_rows(named=True):
        if row["document"] not in documents:
            documents[row["document"]] = len(documents), _document(row["doc_id"], row["source"])
        relations.append(
            [
                *(numbers[row[side]] for side in ("first", "second")),
                *(row[column] for column in ("label", "score", "section")),
                sentences.setdefault(row["sentence"], len(sentences)),
                documents[row["document"]][0],
                [row[f"drug{n}_{edge}"] for n in (1, 2) for edge in ("start", "end")],
            ]
        )
    return {
        "drugs": [
            [name, id, spellings, other_names.get(id, [])]
            for name, id, spellings in drugs.select("name", "id", "spellings").iter_rows()
        ],
        "sentences": list(sentences),
        "documents": [document for _, document in documents.values()],
        "relations": relations,
    }


def make_report(rows: pl.DataFrame) -> str:
    """From selected rows. The page may run its own script and load nothing."""
    html, style, script = (
        files(__package__).joinpath("page", f"report.{kind}").read_text(encoding="utf-8")
        for kind in ("html", "css", "js")
    )
    data = json.dumps(_data(rows), ensure_ascii=False, separators=(",", ":"))
    return Template(html).substitute(
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=data.replace("<", "\\u003c"),
    )
