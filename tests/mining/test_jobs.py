"""Long jobs: workers, stopping and resuming, and Ray."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import ADVICE, EFFECT, MECHANISM, TEXT, pubmed_xml

import spacy_ddi
from spacy_ddi.mining import job_folder, jobs
from spacy_ddi.mining.tables import read_rows

SMALL_PARTS = "from spacy_ddi.mining import jobs; jobs.PART_CHARACTERS = 2000"
COMMAND = f"{SMALL_PARTS}; from spacy_ddi.cli.main import main; raise SystemExit(main())"


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(jobs, "PART_CHARACTERS", 2000)


@pytest.fixture(scope="module")
def big(tmp_path_factory):
    path = tmp_path_factory.mktemp("input") / "big.xml"
    path.write_text(pubmed_xml({pmid: f"Case {pmid}. {TEXT}" for pmid in range(200)}))
    return path


@pytest.fixture(scope="module")
def expected(big):
    return [pytest.approx(row, abs=2e-4) for row in spacy_ddi.extract(big)]


def rows_in(folder):
    return read_rows([str(folder)]).to_dicts()


def wait_for_a_part(folder):
    deadline = time.monotonic() + 180
    while not job_folder.list_parts(str(folder)):
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize(("stop", "workers"), [(signal.SIGKILL, "2"), (signal.SIGINT, "1")])
def test_a_stopped_job_resumes_to_the_same_rows(run, big, expected, tmp_path, stop, workers):
    folder = tmp_path / "job"
    arguments = ["extract", big, "-o", folder, "--workers", workers]
    with subprocess.Popen([sys.executable, "-c", COMMAND, *arguments]) as process:
        wait_for_a_part(folder)
        process.send_signal(stop)
    assert "unfinished" in run("summarize", folder)[2]
    first = min(folder.glob("part-*"))
    written = first.stat().st_mtime_ns
    code, _, messages = run("extract", big, "-o", folder)
    assert (code, rows_in(folder)) == (0, expected)
    assert "200 read" in messages
    assert first.stat().st_mtime_ns == written


def test_a_full_disk_loses_nothing(run, big, expected, tmp_path, monkeypatch):
    def full_after_three_parts(descriptor):
        if len(job_folder.list_parts(str(tmp_path))) == 3:
            raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full_after_three_parts)
        code, _, messages = run("extract", big, "-o", tmp_path)
    assert code == 2 and "No space left" in messages
    assert run("extract", big, "-o", tmp_path)[0] == 0
    assert rows_in(tmp_path) == expected


def test_two_workers_give_the_rows_of_one(big, expected):
    assert list(spacy_ddi.extract(big, workers=2)) == expected


def test_a_change_is_never_mixed_in(run, tmp_path):
    text, folder = tmp_path / "a.txt", tmp_path / "job"
    text.write_text(TEXT)
    assert run("extract", text, "-o", folder)[0] == 0
    assert "threshold has changed" in run("extract", text, "-o", folder, "--threshold", 0.9)[2]
    assert "model has changed" in run("extract", text, "-o", folder, "--model", tmp_path)[2]
    assert "not the folder of an extract job" in run("extract", text, "-o", tmp_path / "job/..")[2]
    text.write_text(ADVICE)
    assert "input has changed" in run("extract", text, "-o", folder)[2]


def test_pubmed_updates_replace_and_delete(run, tmp_path):
    source, folder = tmp_path / "pubmed", tmp_path / "job"
    source.mkdir()
    (source / "n1.xml").write_text(pubmed_xml(dict.fromkeys("1234", MECHANISM)))
    (source / "n2.xml").write_text(pubmed_xml({1: EFFECT, 2: "Nothing now."}, deleted=[3]))
    run("extract", source.as_uri(), "-o", folder.as_uri())
    found = [(row["doc_id"], row["drug2"]) for row in rows_in(folder.as_uri())]
    assert found == [("4", "midazolam"), ("1", "diazepam")]


def test_ray_retries_the_work_of_a_killed_worker(run, big, expected, tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_worker_niceness", "0")  # or a busy machine starves the workers
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # on any system: loopback only
    ray = pytest.importorskip("ray")
    psutil = pytest.importorskip("psutil")
    # Even with usage statistics off, this server asks cloud metadata addresses where it is running.
    monkeypatch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)

    def kill_the_busiest_worker():
        wait_for_a_part(tmp_path)
        ours = psutil.Process().children(recursive=True)
        workers = [child for child in ours if "".join(child.cmdline()).startswith("ray::")]
        max(workers, key=lambda child: child.memory_info().rss).kill()
        return len(job_folder.list_parts(str(tmp_path)))

    settings = {"num_cpus": 2, "include_dashboard": False, "object_store_memory": 100 * 2**20}
    with ray.init("local", _node_ip_address="127.0.0.1", **settings), ThreadPoolExecutor() as pool:
        parts_at_kill = pool.submit(kill_the_busiest_worker)
        address = ray.get_runtime_context().gcs_address
        code, _, messages = run("extract", big, "-o", tmp_path, "--ray", address)
        assert parts_at_kill.result() < len(job_folder.list_parts(str(tmp_path)))
    assert (code, rows_in(tmp_path)) == (0, expected), messages
