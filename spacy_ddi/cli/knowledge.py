"""`spacy-ddi summarize` and `spacy-ddi report`"""

import sys
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy_ddi.cli.common import add_command, probability, refuse_overwriting, say
from spacy_ddi.mining.storage import replacing
from spacy_ddi.mining.writers import extension_of, print_table

if TYPE_CHECKING:
    import polars as pl


def add_commands(commands: Any) -> None:
    outputs = {
        summarize: {"help": "a .csv, .jsonl, .parquet or .graphml file"},
        report: {"help": "(default: report.html)", "default": Path("report.html")},
    }
    for run, output in outputs.items():
        parser = add_command(commands, run.__name__, run)
        parser.add_argument("inputs", nargs="+", metavar="RESULTS", help="what `extract` wrote")
        parser.add_argument("-o", "--output", type=Path, **output)  # type: ignore[arg-type]
        parser.add_argument("--drug", action="append", default=[], help="a name, brand or id")
        parser.add_argument("--type", action="append", default=[], type=str.lower)
        parser.add_argument("--min-score", type=probability, default=0.0)


def _select(options: Namespace) -> "pl.DataFrame":
    from spacy_ddi.mining.summary import select_rows
    from spacy_ddi.mining.tables import read_rows

    refuse_overwriting(options.output, options.inputs)
    everything = read_rows(options.inputs)
    present = sorted(everything["label"].unique())
    for absent in sorted(set(options.type) - set(present)):
        say(f"no relation is of type {absent!r}; these are: {', '.join(present)}")
    rows = select_rows(
        everything, drugs=options.drug, labels=options.type, min_score=options.min_score
    )
    distinct = rows.filter(rows["first"] != rows["second"])
    if len(distinct) < len(rows):
        say(f"Relations of a drug or class with itself, left out: {len(rows) - len(distinct):,}.")
    return distinct


def summarize(options: Namespace) -> None:
    """One row for each pair of drugs, with its best evidence."""
    from spacy_ddi.mining import summary

    rows = _select(options)
    pairs = summary.summarize(rows)
    if options.output:
        summary.write_summary(pairs, options.output)
    elif sys.stdout.isatty():
        shown = ["drug1", "drug2", "types", "documents", "best_score", "best_evidence"]
        lines = ([str(cell) for cell in line] for line in pairs.select(shown).iter_rows())
        print_table(["drug1", "drug2", "types", "docs", "score", "best evidence"], lines)
    else:
        sys.stdout.buffer.write(pairs.write_ndjson().encode())
    say(f"Pairs: {len(pairs):,}. Relations: {len(rows):,}.")


def report(options: Namespace) -> None:
    """One HTML file in which to search the pairs and read their evidence."""
    from spacy_ddi.mining.report import make_report

    extension_of(options.output, (".html", ".htm"))
    rows = _select(options)
    with replacing(options.output) as file:
        file.write(make_report(rows).encode())
    say(f"Wrote {options.output}. Relations: {len(rows):,}.")
