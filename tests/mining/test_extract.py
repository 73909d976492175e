import csv
import io
import json
import sys

import polars as pl
import pytest
from helpers import ADVICE, FOUND, MECHANISM, TEXT, row_triples, triples
from spacy.tokens import DocBin

import spacy_ddi
from spacy_ddi.mining import extraction, worker
from spacy_ddi.mining.results import COLUMNS
from spacy_ddi.mining.tables import read_rows


@pytest.fixture
def articles(tmp_path):
    path = tmp_path / "articles.jsonl"
    records = [
        {"id": "=1+1", "title": MECHANISM, "abstract": f"First, a word. {ADVICE}"},
        {"id": "blank", "abstract": " "},
    ]
    path.write_text("\n".join(map(json.dumps, records)))
    return path


def test_rows(run, articles):
    code, rows, messages = run("extract", articles)
    assert (code, row_triples(rows)) == (0, FOUND)
    assert list(rows[1]) == list(COLUMNS)
    expected = {"section": "abstract", "sentence": ADVICE, "sentence_start": 15}
    expected |= {
        "drug2_start": 34,
        "drug2_end": 41,
        "drug2_id": "DB00945",
        "drug1_name": "Warfarin",
    }
    assert expected.items() <= rows[1].items()
    assert messages == "spacy-ddi: Documents: 1 read, 1 empty, 0 failed. Relations: 2.\n"
    assert list(spacy_ddi.extract(articles)) == rows


def test_stdin(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode())))
    assert row_triples(run("extract")[1]) == FOUND


def test_a_terminal_gets_a_table_with_no_control_characters(tmp_path, capfd, monkeypatch):
    from spacy_ddi.cli.main import main

    (tmp_path / "a.txt").write_text(MECHANISM[:-1] + " \x1b[2J [bold].")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    main(["extract", str(tmp_path / "a.txt")])
    shown = capfd.readouterr().out
    assert all(word in shown for word in ("Ketoconazole", "mechanism", "[bold]"))
    assert "\x1b[2J" not in shown


@pytest.mark.parametrize("extension", [".jsonl", ".jsonl.gz", ".csv", ".parquet"])
def test_every_format_holds_the_same_rows(run, articles, tmp_path, extension):
    output = tmp_path / f"out{extension}"
    assert run("extract", articles, "-o", output)[0] == 0
    assert read_rows([str(output)]).to_dicts() == run("extract", articles)[1]


def test_csv_is_safe_in_a_spreadsheet(run, articles, tmp_path):
    run("extract", articles, "-o", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["doc_id"] == "'=1+1"


def test_docbin(run, articles, tmp_path, nlp):
    run("extract", articles, "-o", tmp_path / "out.spacy")
    (doc,) = DocBin().from_disk(tmp_path / "out.spacy").get_docs(nlp.vocab)
    assert (triples(doc), doc.user_data["doc_id"]) == (FOUND, "=1+1")


def test_bad_input_is_named_and_the_rest_is_mined(run, articles, tmp_path):
    (tmp_path / "list.txt").write_text("warfarin aspirin " * 300)
    code, rows, messages = run("extract", tmp_path / "absent.txt", tmp_path)
    assert (code, row_triples(rows)) == (1, FOUND)
    missing, too_long, closing = messages.splitlines()
    assert missing.endswith("absent.txt: No such file or directory")
    assert "list.txt" in too_long and "limits are 500" in too_long
    assert "2 failed" in closing


def test_a_failed_run_leaves_the_earlier_output(run, articles, tmp_path, monkeypatch):
    def fill_disk(*arguments):
        raise OSError(28, "No space left on device")

    output = tmp_path / "out" / "rows.parquet"
    run("extract", articles, "-o", output)
    assert run("extract", tmp_path / "absent.txt", "-o", output)[0] == 1
    assert run("extract", articles, "-o", articles)[0] == 2
    monkeypatch.setattr(extraction, "process", fill_disk)
    assert run("extract", articles, "-o", output)[0] == 2
    assert list(output.parent.iterdir()) == [output]
    assert len(pl.read_parquet(output)) == 2


def test_no_gpu_is_a_clear_error(run, articles):
    code, _, messages = run("extract", articles, "--gpu-id", 99)
    assert (code, messages.count("\n")) == (2, 1)
    assert "GPU 99 cannot be used" in messages


def test_a_worker_does_not_keep_every_word_it_has_seen(monkeypatch):
    settings = worker.Settings()
    worker.load_pipeline(settings)("quaxolotl")
    monkeypatch.setattr(worker, "_MAX_STRINGS", 1)
    worker.process(settings, [])
    assert "quaxolotl" not in worker.load_pipeline(settings).vocab.strings
