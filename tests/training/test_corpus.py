import random

import pytest
from helpers import ROOT, marked, triples
from spacy.training import Example

from spacy_ddi.pipeline.scoring import score_relations
from spacy_ddi.training.augment import grow_list, swap_names
from spacy_ddi.training.corpus import DOCUMENT, convert_corpus, read_corpus, split_dev
from spacy_ddi.training.readers import read_docs
from spacy_ddi.training.statements import draw_statements

AWKWARD = """<document id="d"><sentence id="s" text="Loop and thiazide diuretics raise lithiumTM.">
<entity id="a" charOffset="0-3;18-26" type="group"/><entity id="b" charOffset="9-26" type="group"/>
<entity id="c" charOffset="34-40" type="drug"/>
<pair e1="a" e2="b" ddi="false"/><pair e1="c" e2="a" ddi="true" type="advise"/>
<pair e1="b" e2="c" ddi="true" type="effect"/></sentence></document>"""


def test_no_pair_is_lost_to_tokens_or_a_discontinuous_mention(tmp_path, nlp):
    (tmp_path / "own.xml").write_text(AWKWARD)
    (doc,) = read_corpus(tmp_path / "own.xml")["train"]
    assert triples(doc) == [
        ("Loop", "lithium", "advice"),
        ("thiazide diuretics", "lithium", "effect"),
    ]
    assert score_relations([Example(doc, doc)])["ddi_f"] == 1
    from_raw_text = nlp.make_doc(doc.text)
    from_raw_text._.ddi_relations = doc._.ddi_relations
    assert score_relations([Example(from_raw_text, doc)])["ddi_r"] == 0.5


@pytest.mark.parametrize("damage", [("34-40", "34-99"), ('e1="c"', 'e1="z"'), ("</document>", "")])
def test_a_bad_corpus_is_named(run, tmp_path, damage):
    (tmp_path / "own.xml").write_text(AWKWARD.replace(*damage))
    code, _, messages = run("convert", tmp_path, tmp_path / "out")
    assert code == 2 and "own.xml" in messages


def test_dev_is_split_from_train_by_document(tiny_corpus, tmp_path, nlp):
    counts = convert_corpus(tiny_corpus, tmp_path, dev_share=0.3)
    each_label = dict.fromkeys(["advice", "effect", "int", "mechanism"], 3)
    assert (
        counts["test"]
        == {"documents": 3, "sentences": 12, "mentions": 36, "pairs": 36} | each_label
    )
    train, dev = (
        {doc.user_data[DOCUMENT] for doc in read_docs(nlp, tmp_path / f"{part}.spacy")}
        for part in ("train", "dev")
    )
    assert (len(train), len(dev), train & dev) == (10, 4, set())


def test_folds_share_no_dev_document(tiny_corpus):
    docs = read_corpus(tiny_corpus)["train"]
    folds = [{doc.user_data[DOCUMENT] for doc in split_dev(docs, 0.3, n)[1]} for n in (1, 2, 3)]
    assert len(set.union(*folds)) == sum(map(len, folds)) == 12
    with pytest.raises(ValueError, match="no fold 4"):
        split_dev(docs, 0.3, 4)


@pytest.mark.parametrize("seed", range(10))
def test_variations_keep_their_labels(nlp, seed):
    doc = marked(nlp, "Avoid [rifampin] with [digoxin].")
    doc._.ddi_relations = [(*doc.spans["drugs"], "advice")]
    grown = grow_list(doc, random.Random(seed))
    assert len(grown._.ddi_relations) == len(grown.spans["drugs"]) - 1 > 1
    assert all(
        r["drug1_end"] < grown.text.index(" with ") + 1 < r["drug2_start"]
        for r in grown._.ddi_relations
    )
    swapped = swap_names(nlp, doc, random.Random(seed), share=1)
    assert swapped.text.lower() == "avoid {} with {}.".format(*swapped.spans["drugs"]).lower()


def test_every_pattern_gives_a_finished_sentence():
    docs = list(draw_statements(ROOT / "assets" / "statements.txt", each=3))
    assert not any(set(doc.text) & set("{}|$") for doc in docs)
    assert all(len(doc.spans["drugs"]) > 1 for doc in docs)
    assert 0.3 < sum(bool(doc._.ddi_relations) for doc in docs) / len(docs) < 0.7
