"""The project's workflows, for a few steps on a tiny corpus."""

import hashlib
import json
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
import spacy
import srsly
from helpers import ROOT, TEXT, Environment
from weasel.util.config import load_project_config

from spacy_ddi.cli import steps
from spacy_ddi.training.assets import fetch
from spacy_ddi.training.readers import read_docs
from spacy_ddi.training.runs import read_ablations, schedule_overrides


@pytest.fixture(scope="module")
def project(tmp_path_factory, tiny_corpus):
    """A copy of the project in which `all` has run, and a function that runs more."""
    folder = tmp_path_factory.mktemp("project")
    shutil.copy(ROOT / "project.yml", folder)
    shutil.copytree(ROOT / "configs", folder / "configs")
    archive = shutil.make_archive(folder / "data" / "DDICorpus-2013", "zip", tiny_corpus)
    md5 = hashlib.md5(Path(archive).read_bytes()).hexdigest()
    settings = ["--vars.data", "data", "--vars.ddi_md5", md5, "--vars.schedule", "2"]

    def run(workflow, *more):
        command = [sys.executable, "-m", "spacy", "project", "run", workflow, ".", *settings, *more]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True)

    done = run("all")
    assert done.returncode == 0, done.stdout + done.stderr
    return folder, run


@pytest.fixture
def step(project, monkeypatch):
    monkeypatch.chdir(project[0])

    def step(line):
        assert steps.main(line.split()) == 0

    return step


def test_all_ends_in_scores_pictures_and_a_wheel(project):
    folder, run = project
    scores = json.loads((folder / "metrics/ddinn/scores.json").read_text())["gold_mentions"]
    assert set(scores["per_source"]) == {"DrugBank", "MedLine"}
    assert sum(sum(row.values()) for row in scores["confusion"].values()) == 36
    pictures = {path.stem for path in (folder / "metrics/ddinn").glob("*.png")}
    assert pictures == {"attention", "confusion", "distance", "training"}
    (package,) = (folder / "packages").iterdir()
    assert "spacy-ddi" in (package / "meta.json").read_text().replace("_", "-")
    assert run("all").stdout.count("Skipping") == 6


def test_the_installed_wheel_loads_by_name_with_no_import_of_ours(project, built, tmp_path):
    (wheel,) = project[0].glob("packages/*/dist/*.whl")
    script = f"import spacy; print(len(spacy.load('en_ddinn')({TEXT!r})._.ddi_pairs))"
    assert Environment(tmp_path, built["wheel"], wheel).run("python", "-c", script) == "3\n"


def test_a_missing_gpu_stops_the_run(project):
    done = project[1]("all", "--vars.gpu", "99")
    assert done.returncode and "GPU 99 cannot be used" in done.stderr


def test_every_ablation_trains(project, step):
    step(
        "ablate configs/ablations.yml out --scores scores --test corpus/ddi/test.spacy --schedule 2"
    )
    names = [row[0] for row in read_ablations(ROOT / "configs/ablations.yml", [])]
    assert len(names) == len(list(project[0].glob("scores/*/scores.json"))) == 21


def test_the_transformer_learns_through_its_listener(step, tiny_bert):
    pytest.importorskip("spacy_transformers")
    start = f"train configs/ddinn_trf.cfg {{}} --components.transformer.model.name {tiny_bert}"
    vectors = []
    for folder, count in (("short", 1), ("long", 4)):
        step(f"{start.format(folder)} --schedule {count}")
        doc = spacy.load(f"{folder}/model-last")(TEXT)
        vectors.append(doc._.trf_data.tensors[0].tolist())
        assert len(doc._.ddi_pairs) == 3
    assert vectors[0] != vectors[1]


def test_teachers_label_text_for_a_student(project, step, tiny_bert, nlp):
    folder = project[0]
    (folder / "text.txt").write_text(f"On interactions. Coadministration: {TEXT}")
    names = f"--names {tiny_bert} {tiny_bert}"
    step(f"teach configs/teacher.cfg teachers --schedule 1 --paths.extra [] {names}")
    step(f"label corpus/ddi soft.spacy --count 5 --text text.txt --teacher teachers {names}")
    relations = read_docs(nlp, folder / "soft.spacy")[0]._.ddi_relations
    assert len(relations) == 4 and sum(relation.score for relation in relations) < 1
    step('train configs/student.cfg student --schedule 1 --paths.extra ["soft.spacy"]')
    assert len(spacy.load("student/model-best")(TEXT)._.ddi_pairs) == 3


def test_the_paper_schedule_lifts_every_cut():
    overrides = schedule_overrides(ROOT / "configs/ddinn.cfg", "paper")
    assert [
        overrides[f"training.{key}"] for key in ("max_steps", "patience", "batcher.max_pairs")
    ] == [0] * 3


def test_a_failed_download_is_an_error_and_a_corrupt_file_is_replaced(tmp_path):
    (tmp_path / "served").write_bytes(b"right")
    md5, target = hashlib.md5(b"right").hexdigest(), tmp_path / "target"
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        site = f"http://127.0.0.1:{server.server_port}"
        with pytest.raises(ValueError, match="404"):
            fetch(f"{site}/absent", target, folder=None, md5=md5)
        with pytest.raises(ValueError, match="should have 0"):
            fetch(f"{site}/served", target, folder=None, md5="0")
        target.write_bytes(b"corrupt")
        fetch(f"{site}/served", target, folder=None, md5=md5)
        server.shutdown()
    assert target.read_bytes() == b"right"


def test_variables_join_no_lines_of_a_script():
    written = srsly.read_yaml(ROOT / "project.yml")["commands"]
    filled = load_project_config(ROOT)["commands"]
    assert [len(step["script"]) for step in filled] == [len(step["script"]) for step in written]
