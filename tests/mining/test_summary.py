import networkx
import pytest
import srsly
from helpers import make_row


@pytest.fixture
def results(tmp_path):
    rows = [
        make_row("Coumadin", "aspirin", score=0.7),
        make_row("ASPIRIN", "warfarin", label="advice", score=0.9, doc_id="23456789"),
        make_row("ASPIRIN", "warfarin", source="copy.ris", doc_id="23456789"),
        make_row("Beta-blockers", "aspirin", doc_id="1", lead="=1+1 "),
        make_row("aspirin", "beta blocker", doc_id="1", source="b.csv", score=0.6),
        make_row("Coumadin", "warfarin"),
    ]
    srsly.write_jsonl(tmp_path / "rows.jsonl", rows)
    return tmp_path / "rows.jsonl"


def test_one_row_a_pair_whatever_the_order_or_spelling(run, results):
    _, (first, second), messages = run("summarize", results)
    assert first == {
        "drug1": "Warfarin",
        "drug1_id": "DB00682",
        "drug2": "Aspirin",
        "drug2_id": "DB00945",
        "types": "advice, effect",
        "documents": 2,
        "sentences": 2,
        "best_score": 0.9,
        "best_type": "advice",
        "best_evidence": "ASPIRIN interacts with warfarin.",
        "best_doc_id": "23456789",
        "best_source": "a.xml",
    }
    assert (second["documents"], second["drug2_id"]) == (2, None)
    assert "with itself, left out: 1" in messages


@pytest.mark.parametrize(
    ("options", "leading"),
    [
        (["--drug", "Marevan"], ["Warfarin"]),
        (["--drug", "db00945"], ["Aspirin", "Aspirin"]),
        (["--drug", "beta-blocker"], ["beta blocker"]),
        (["--drug", "nothing"], []),
        (["--type", "Advice"], ["Warfarin"]),
        (["--min-score", "0.85"], ["Warfarin"]),
    ],
)
def test_filters(run, results, options, leading):
    assert [row["drug1"] for row in run("summarize", results, *options)[1]] == leading


def test_graphml_and_csv(run, results, tmp_path):
    run("summarize", results, "-o", tmp_path / "pairs.graphml")
    graph = networkx.read_graphml(tmp_path / "pairs.graphml")
    assert (graph.degree["DB00945"], graph.edges["DB00682", "DB00945"]["documents"]) == (2, 2)
    run("summarize", results, "-o", tmp_path / "pairs.csv")
    assert "\"'=1+1 Beta" in (tmp_path / "pairs.csv").read_text()


@pytest.mark.parametrize(("content", "code"), [("", 0), ('{"text": "x"}', 2), ("a,b\n1,2", 2)])
def test_empty_and_foreign_files(run, tmp_path, content, code):
    (tmp_path / "rows").write_text(content)
    assert run("summarize", tmp_path / "rows")[:2] == (code, [])
