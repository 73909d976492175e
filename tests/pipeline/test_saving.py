"""Pipelines and results that are saved, copied, joined or sent to other processes."""

import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from helpers import FOUND, TEXT, triples
from spacy.tokens import Doc, DocBin


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    nlp = spacy.blank("en")
    nlp.add_pipe("ddi_classifier", name="renamed", config={"threshold": 0.4})
    nlp.initialize()
    folder = tmp_path_factory.mktemp("pipeline")
    nlp.to_disk(folder)
    return folder


def test_a_saved_pipeline_loads_with_no_import_of_ours_and_forks(saved, tmp_path):
    script = tmp_path / "user.py"
    script.write_text(f"""
import multiprocessing, spacy, torch
if __name__ == "__main__":
    torch.set_num_threads(2)
    torch.ones(500, 500) @ torch.ones(500, 500)
    nlp = spacy.load({str(saved)!r})
    print(len(nlp({TEXT!r})._.ddi_relations))
    for method in ("fork", "spawn"):
        multiprocessing.set_start_method(method, force=True)
        docs = nlp.pipe([{TEXT!r}] * 4, n_process=2, batch_size=1)
        print(*(len(doc._.ddi_relations) for doc in docs))
""")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=240)
    assert done.stdout.split() == ["2"] * 9, done.stderr


def test_thresholds_survive_and_can_be_overridden(saved):
    def threshold(nlp):
        return nlp.get_pipe("renamed").threshold

    nlp = spacy.load(saved)
    assert threshold(nlp) == 0.4
    assert threshold(spacy.load(saved, config={"components.renamed.threshold": 0.9})) == 0.9
    nlp.get_pipe("renamed").threshold = 0.7
    assert threshold(spacy.load(saved).from_bytes(nlp.to_bytes())) == 0.7


def test_source_and_pickle_give_the_bundled_scores(saved, nlp):
    sourced = spacy.blank("en")
    sourced.add_pipe("renamed", source=spacy.load(saved))
    expected = nlp(TEXT)._.ddi_relations
    assert sourced(TEXT)._.ddi_relations == expected
    assert pickle.loads(pickle.dumps(sourced))(TEXT)._.ddi_relations == expected


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-999], lambda data: data.replace(b"\1\2", b"\2\1")]
)
def test_damaged_weights_are_refused(nlp, tmp_path, damage):
    pipe = nlp.get_pipe("ddi_mention_finder")
    pipe.to_disk(tmp_path)
    (tmp_path / "model").write_bytes(damage((tmp_path / "model").read_bytes()))
    with pytest.raises(ValueError, match="damaged"):
        spacy.blank("en").add_pipe("ddi_mention_finder").from_disk(tmp_path)


def through_docbin(doc):
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    return next(DocBin().from_bytes(data).get_docs(spacy.blank("en").vocab))


@pytest.mark.parametrize(
    "copy",
    [
        lambda doc: Doc(doc.vocab).from_bytes(doc.to_bytes()),
        lambda doc: pickle.loads(pickle.dumps(doc)),
        lambda doc: Doc(doc.vocab).from_json(
            json.loads(json.dumps(doc.to_json(["ddi_relations"])))
        ),
        through_docbin,
        Doc.copy,
    ],
)
def test_results_survive(nlp, copy):
    doc = nlp(TEXT)
    assert copy(doc)._.ddi_relations == doc._.ddi_relations
    assert triples(copy(doc)) == FOUND


def test_results_follow_joining_cutting_and_merging(nlp):
    doc = nlp(TEXT)
    assert triples(Doc.from_docs([doc, doc])) == FOUND * 2
    assert triples(list(doc.sents)[2].as_doc(copy_user_data=True)) == FOUND[1:]
    assert triples(doc[:3].as_doc(copy_user_data=True)) == []
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[2:5])
    assert triples(doc) == FOUND
    assert doc._.ddi_relations[1].drug2._.drug_name == "Aspirin"


@pytest.mark.parametrize("step", range(1, 6))
@pytest.mark.parametrize("change", ["merge", "split"])
def test_tokens_may_change_between_any_two_steps(nlp, step, change):
    doc = nlp(TEXT, disable=nlp.pipe_names[step:])
    with doc.retokenize() as retokenizer:
        if change == "merge":
            retokenizer.merge(doc[2:5])
        else:
            retokenizer.split(doc[4], ["concentration", "s"], heads=[(doc[4], 0)] * 2)
    for _, component in nlp.pipeline[step:]:
        doc = component(doc)
    assert triples(doc) == FOUND
    assert [relation.drug2._.drug_name for relation in doc._.ddi_relations] == [
        "Midazolam",
        "Aspirin",
    ]


def test_memory_zones_and_threads(nlp):
    for _ in range(2):
        with nlp.memory_zone():
            assert triples(nlp(f"Quaxolotl. {TEXT}")) == FOUND
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: triples(nlp(text)), [TEXT] * 12)) == [FOUND] * 12
