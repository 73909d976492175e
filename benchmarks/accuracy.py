"""The model card's figures beyond `spacy-ddi evaluate`: python benchmarks/accuracy.py DATA

DATA holds DDICorpus-2013.zip and nlm_cv/pairs_test.jsonl. Without it, only behaviour.txt runs.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import spacy
import srsly
from spacy.scorer import PRFScore
from spacy.training import Example

import spacy_ddi
from spacy_ddi.pipeline.vocabulary import bundled_vocabulary
from spacy_ddi.training.corpus import make_sentence, read_corpus
from spacy_ddi.training.evaluation import load_parts, predict
from spacy_ddi.training.readers import with_gold_mentions

LIST_FRAMES = (
    "Rifampin may lower the plasma concentrations of {}.",
    "The following drugs should not be taken with rifampin: {}.",
)


def name_pairs(text):
    return {frozenset(name.strip() for name in pair.split("+")) for pair in text.split(";") if pair}


def read_cases():
    """Kind, text, the pairs that interact, and those that may be reported or not."""
    lines = Path(__file__).with_name("behaviour.txt").read_text(encoding="utf-8").splitlines()
    for line in lines:
        if line.startswith("["):
            kind = line.strip("[]")
        elif line and not line.startswith("#"):
            text, _, answer = line.replace("\\n", "\n").replace("\\r", "\r").partition(" => ")
            wanted, _, allowed = answer.partition("?")
            yield kind, text, name_pairs(wanted), name_pairs(allowed)
    endings = (
        "pril",
        "olol",
        "azepam",
        "statin",
        "dipine",
        "sartan",
        "oxacin",
        "conazole",
        "navir",
    )
    preferred = {entry.split("\t")[1].lower() for entry in bundled_vocabulary().table.values()}
    names = sorted(name for name in preferred if name.isalpha() and name.endswith(endings))
    for size in (3, 10, 40, 150):
        listed = ", ".join(names[: size - 1]) + f" and {names[size - 1]}"
        for frame in LIST_FRAMES:
            wanted = {frozenset(["rifampin", name]) for name in names[:size]}
            yield "lists", frame.format(listed), wanted, set()


def behaviour(nlp):
    """For each kind, its cases' texts and whether they were read exactly right."""
    results = defaultdict(dict)
    for kind, text, wanted, allowed in read_cases():
        found = {
            frozenset(" ".join(relation[key].lower().split()) for key in ("drug1", "drug2"))
            for relation in nlp(text)._.ddi_relations
        }
        results[kind][text] = found - allowed == wanted
    return results


def thresholds_and_calibration(references):
    scores, right, interacts = [], [], []
    for example in predict(spacy_ddi.load(threshold=0.2), references, gold_mentions=True):
        gold = {relation.offsets: relation.label for relation in example.reference._.ddi_relations}
        for relation in example.predicted._.ddi_relations:
            scores.append(relation.score)
            right.append(gold.get(relation.offsets) == relation.label)
            interacts.append(relation.offsets in gold)
    scores, right, interacts = map(np.array, (scores, right, interacts))
    total = sum(len(doc._.ddi_relations) for doc in references)
    for threshold in (0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95):
        kept = right[scores >= threshold]
        print(f"threshold {threshold}: P {kept.mean():.3f}, R {kept.sum() / total:.3f}")
    reported = scores >= 0.5
    bins = (scores[reported] * 10).astype(int).clip(max=9)
    gaps = np.bincount(bins, scores[reported] - interacts[reported])
    print(f"expected calibration error: {np.abs(gaps).sum() / reported.sum():.3f}")


def as_universal(doc):
    """Rewrite spaCy's parse as Universal Dependencies do prepositions, lists and labels."""
    labels = {"dobj": "obj", "nsubjpass": "nsubj:pass", "auxpass": "aux:pass", "relcl": "acl:relcl"}
    for token in doc:
        head = token.head
        if token.dep_ == "pobj" and head.dep_ in ("prep", "agent"):
            token.head, token.dep_ = head.head, "obl" if head.head.pos_ == "VERB" else "nmod"
            head.head, head.dep_ = token, "case"
        elif token.dep_ == "conj" and head.dep_ == "conj":
            token.head = head.head
        token.dep_ = labels.get(token.dep_, token.dep_)
    return doc


def without_structure(doc):
    """Hang each token on the one before, under no useful label: as little as a parse can say."""
    for token in doc:
        token.head, token.dep_ = doc[max(0, token.i - 1)], "dep" if token.i else "ROOT"
    return doc


def other_settings(nlp, references):
    """F1 with gold mentions, with another parse or without the integer fast path."""

    def score(name, docs, **config):
        classifier = spacy.blank("en").add_pipe("ddi_classifier", config=config)
        examples = map(Example, classifier.pipe(docs), references)
        print(f"{name}: F1 {classifier.score(examples)['ddi_f']:.4f}")

    def inputs():
        return [with_gold_mentions(doc).predicted for doc in references]

    host = spacy.load("en_core_web_sm", vocab=nlp.vocab, exclude=["ner", "lemmatizer"])
    parsed = list(host.pipe(inputs()))
    score("as shipped", inputs())
    score("int8 off", inputs(), int8=False)
    score("en_core_web_sm's parse", parsed)
    score("that parse in Universal Dependencies style", map(as_universal, parsed))
    score("a chain for a parse", map(without_structure, inputs()))


def identifiers(nlp, references):
    docs = nlp.pipe((doc.copy() for doc in references), disable=["ddi_parser", "ddi_classifier"])
    spans = [s for doc in docs for s in doc.spans["drugs"] if s.label_ in ("drug", "brand")]
    print(f"drug and brand mentions with an id: {np.mean([bool(s._.drug_id) for s in spans]):.3f}")


def nlm_detection(nlp, path, trained_on):
    def letters(text):
        return "".join(filter(str.isalpha, text.lower()))

    seen = {letters(doc.text) for doc in trained_on}
    sentences = defaultdict(list)
    for pair in srsly.read_jsonl(path):
        if letters(pair["sentence"]) not in seen:
            bounds = sorted(tuple(pair[key]["span"][0]) for key in ("arg1", "arg2"))
            sentences[pair["sentence"]].append((bounds, pair["ddi_label"]))
    score = PRFScore()
    for text, pairs in sentences.items():
        mentions = {bounds for both, _ in pairs for bounds in both}
        doc = make_sentence(nlp, text, [edge for bounds in mentions for edge in bounds])
        spans = {b: doc.char_span(*b, "drug", alignment_mode="contract") for b in mentions}
        doc.spans["drugs"] = [span for span in spans.values() if span]
        found = {(r.drug1.start, r.drug2.start) for r in nlp(doc)._.ddi_relations}
        for both, label in pairs:
            predicted = tuple(spans[bounds] and spans[bounds].start for bounds in both) in found
            score.score_set({1} if predicted else set(), {1} if label else set())
    count = sum(map(len, sentences.values()))
    print(f"NLM detection, {count} pairs:", {k: round(v, 3) for k, v in score.to_dict().items()})


def main():
    nlp = spacy_ddi.load()
    for kind, cases in behaviour(nlp).items():
        print(f"{kind}: {sum(cases.values())} of {len(cases)}")
        print(
            *(f"    wrong: {text[:90]!r}\n" for text, ok in cases.items() if not ok), sep="", end=""
        )
    if len(sys.argv) > 1:
        data = Path(sys.argv[1])
        references = load_parts(nlp, data / "DDICorpus-2013.zip")["test"]
        thresholds_and_calibration(references)
        other_settings(nlp, references)
        identifiers(nlp, references)
        train = read_corpus(data / "DDICorpus-2013.zip")["train"]
        nlm_detection(nlp, data / "nlm_cv" / "pairs_test.jsonl", train)


if __name__ == "__main__":
    main()
