"""The component in other people's pipelines, and on hard input."""

import random

import pytest
import spacy
import torch
from helpers import ADVICE, DRUGS, EFFECT, FOUND, MECHANISM, TEXT, marked, triples
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_ddi.pipeline.pair_builder import SentenceTooLong
from spacy_ddi.training.readers import with_gold_mentions


@pytest.fixture(scope="module")
def alone():
    nlp = spacy.blank("en")
    nlp.add_pipe("ddi_classifier")
    return nlp


def test_the_classifier_alone_is_enough(alone):
    doc = alone(TEXT)
    assert triples(doc) == FOUND
    assert len(doc._.ddi_pairs) == 3
    first = doc._.ddi_relations[0]
    assert (first.sent.text, first.drug1.label_, first.drug2._.drug_id) == (
        MECHANISM,
        "drug",
        "DB00683",
    )
    assert 0.5 < first.score <= 1


def test_the_bundled_steps_are_visible(nlp):
    steps = "sentencizer mention_finder linker pair_builder parser classifier"
    assert nlp.pipe_names == [f"ddi_{step}" for step in steps.split()]
    assert triples(nlp(TEXT)) == FOUND


def test_a_host_pipeline_keeps_its_annotations():
    host = pytest.importorskip("en_core_web_sm").load()
    before, threads = host(TEXT).to_json(), torch.get_num_threads()
    seed = torch.get_rng_state()
    host.add_pipe("ddi_classifier")
    doc = host(TEXT)
    assert triples(doc) == FOUND
    assert {key: value for key, value in doc.to_json().items() if key != "spans"} == before
    assert torch.get_num_threads() == threads
    assert torch.is_grad_enabled()
    assert torch.equal(torch.get_rng_state(), seed)


def test_given_mentions_are_used_as_they_are_even_on_a_second_run(alone):
    doc = alone("Zork increased the plasma concentrations of blip.")
    doc.spans["drugs"] = [doc[:1], doc[6:7]]
    assert triples(alone(doc)) == triples(alone(doc)) == [("Zork", "blip", "mechanism")]


@pytest.mark.parametrize("config", [{"ent_labels": ["CHEMICAL"]}, {"spans_key": "mine"}])
def test_pairs_from_entities_or_another_key(config):
    nlp = spacy.blank("en")
    nlp.add_pipe("ddi_pair_builder", config=config)
    doc = nlp.make_doc("Zork and rats and blip")
    doc.ents = [
        Span(doc, 0, 1, "CHEMICAL"),
        Span(doc, 2, 3, "SPECIES"),
        Span(doc, 4, 5, "CHEMICAL"),
    ]
    doc.spans["mine"] = doc.ents[::2]
    assert [(pair.drug1.text, pair.drug2.text) for pair in nlp(doc)._.ddi_pairs] == [
        ("Zork", "blip")
    ]


def test_two_classifiers_with_their_own_thresholds():
    nlp = spacy.blank("en")
    nlp.add_pipe("ddi_classifier")
    nlp.add_pipe("ddi_classifier", "keen", config={"threshold": 0.0, "extension": "all_pairs"})
    doc = nlp(TEXT)
    assert (len(doc._.ddi_relations), len(doc._.all_pairs)) == (2, 3)


def test_a_drug_does_not_interact_with_itself():
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("ddi_classifier", config={"threshold": 0.0})
    text = "[Coumadin] with [aspirin] raises [warfarin] levels."
    assert len(nlp(marked(nlp, text))._.ddi_relations) == 2
    pipe.distinct_drugs = False
    assert len(nlp(marked(nlp, text))._.ddi_relations) == 3


def test_another_language_is_told():
    nlp = spacy.blank("de")
    nlp.add_pipe("ddi_classifier")
    with pytest.warns(UserWarning, match="are for English"):
        nlp(TEXT)


@pytest.mark.parametrize("text", ["", " ", "\n\n", "warfarin", "Take warfarin daily."])
def test_nothing_to_find(nlp, alone, text):
    assert nlp(text)._.ddi_relations == alone(text)._.ddi_relations == []


def test_overlapping_mentions_are_all_paired(alone):
    doc = marked(alone, "[Lithium carbonate] raised the AUC of [digoxin].")
    doc.spans["drugs"].append(doc[:1])
    assert len(alone(doc)._.ddi_pairs) == 3


def test_invisible_characters_change_nothing(nlp):
    odd = MECHANISM.replace("concentr", "concen\u00adtr").replace(" of", "\u00a0of")
    assert nlp(odd)._.ddi_relations[0].score == nlp(MECHANISM)._.ddi_relations[0].score


def test_words_past_the_encoders_length_are_read(alone):
    def probabilities(ending):
        doc = marked(alone, "word " * 700 + f"[warfarin] {ending} [aspirin]")
        return alone.get_pipe("ddi_classifier").predict([doc]).probabilities.tolist()

    assert probabilities("must not be taken with") != probabilities("is a little cheaper than")


def test_text_with_no_full_stop_is_read_in_stretches(nlp):
    doc = nlp(("and so " * 120 + "warfarin or aspirin ") * 21)
    assert max(len(sent) for sent in doc.sents) <= 1000
    assert len(doc.spans["drugs"]) == 42


def test_a_sentence_past_the_limit_is_refused(alone):
    with pytest.raises(SentenceTooLong, match="501 drug mentions"):
        alone(marked(alone, "[a], " * 501))


def test_batch_size_and_order_change_no_relation(nlp):
    chance = random.Random(0)
    frames = [
        ADVICE,
        EFFECT,
        MECHANISM,
        "In the elderly, {} and {} may raise the AUC of {} by 30%.",
    ]
    texts = [chance.choice(frames).format(*chance.sample(DRUGS, 3)) for _ in range(40)]
    alone = [nlp(text)._.ddi_relations for text in texts]
    together = [doc._.ddi_relations for doc in nlp.pipe(texts[::-1], batch_size=17)][::-1]
    for first, second in zip(alone, together, strict=True):
        assert first == [pytest.approx(dict(relation), abs=2e-4) for relation in second]


def test_a_gold_relation_that_was_no_candidate_is_a_miss(alone):
    gold = marked(alone, f"{MECHANISM} [Zork] meets [blip].")
    gold._.ddi_relations = [(gold[:1], gold[6:7], "mechanism"), (*gold.spans["drugs"], "int")]
    scores = alone.evaluate([Example(alone.make_doc(gold.text), gold)])
    assert (scores["ddi_p"], scores["ddi_r"]) == (1, 0.5)


def test_missing_gold_is_an_error_and_not_a_score(alone):
    example = Example(alone.make_doc(TEXT), Doc(alone.vocab, TEXT.split()))
    with pytest.raises(ValueError, match="no gold relations"):
        alone.evaluate([example])


@pytest.mark.parametrize("label", ["int", "boosts"])
def test_fine_tuning_with_the_bundled_labels_or_ones_own(label):
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("ddi_classifier")
    text = "[Zork] is a friend of [blip] and a stranger to [glug]."
    gold = marked(nlp, text)
    gold._.ddi_relations = [(*list(gold.spans["drugs"])[:2], label)]
    examples = [with_gold_mentions(gold)]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(20):
        nlp.update(examples, sgd=optimizer)
    assert triples(nlp(marked(nlp, text))) == [("Zork", "blip", label)]
