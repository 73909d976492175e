"""Sentences and small builders that several test modules use."""

import random
import re
import site
import subprocess
import venv
from itertools import combinations
from pathlib import Path

from spacy_ddi.training.corpus import make_sentence

ROOT = Path(__file__).parents[1]

MECHANISM = "Ketoconazole increased the plasma concentrations of midazolam."
ADVICE = "Warfarin should not be taken with aspirin."
EFFECT = "Ethanol may potentiate the sedative effect of diazepam."
DENIAL = "Famotidine did not alter the pharmacokinetics of theophylline."
TEXT = f"{MECHANISM} {DENIAL} {ADVICE}"
FOUND = [("Ketoconazole", "midazolam", "mechanism"), ("Warfarin", "aspirin", "advice")]

DRUGS = "warfarin digoxin rifampin lithium aspirin codeine phenytoin naproxen".split()
_FRAMES = {
    "mechanism": "In volunteers {} raised the AUC of {} (by 40%), and {} was stopped.",
    "effect": "Use of {} with {} causes bleeding, unlike {}.",
    "advise": "Never give {} with the following drugs: {}; see also {}.",
    "int": "Reports say that {} interacts with {}, as the leaflet of {} notes.",
}


_OFFLINE = """
import sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit(f"used the network: {arguments}")

sys.addaudithook(refuse)
"""


class Environment:
    """A new virtual environment that borrows its dependencies, and is offline after the install."""

    def __init__(self, folder, *requirements):
        self.folder = folder
        venv.create(folder / "env", symlinks=True)
        (self.packages,) = folder.glob("env/lib/*/site-packages")
        (self.packages / "borrowed.pth").write_text(site.getsitepackages()[0])
        options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
        self.run("python", "-m", "pip", "install", *options, *requirements)
        (self.packages / "offline.py").write_text(_OFFLINE)
        (self.packages / "offline.pth").write_text("import offline")

    def run(self, program, *arguments):
        command = [self.folder / "env" / "bin" / program, *arguments]
        return subprocess.check_output(command, cwd=self.folder, text=True)


def triples(doc):
    return [(r.drug1.text, r.drug2.text, r.label) for r in doc._.ddi_relations]


def row_triples(rows):
    return [(row["drug1"], row["drug2"], row["label"]) for row in rows]


def marked(nlp, text):
    """A one-sentence Doc whose mentions are the words in [brackets]."""
    bounds = [
        (match.start() - 2 * number, match.end() - 2 * number - 2)
        for number, match in enumerate(re.finditer(r"\[.*?\]", text))
    ]
    doc = make_sentence(nlp, re.sub(r"[\[\]]", "", text), sum(bounds, ()))
    doc.spans["drugs"] = [doc.char_span(*pair, "drug") for pair in bounds]
    return doc


def tiny_corpus_xml(name):
    """One document. In each sentence the first two of three drugs interact."""
    chance = random.Random(name)
    lines = [f'<document id="{name}">']
    for label, frame in _FRAMES.items():
        drugs = chance.sample(DRUGS, 3)
        text = frame.format(*drugs)
        lines.append(f'<sentence id="{label}" text="{text}">')
        for drug in drugs:
            offsets = f"{text.index(drug)}-{text.index(drug) + len(drug) - 1}"
            lines.append(f'<entity id="{drug}" charOffset="{offsets}" type="drug"/>')
        for number, (first, second) in enumerate(combinations(drugs, 2)):
            answer = 'ddi="false"' if number else f'ddi="true" type="{label}"'
            lines.append(f'<pair e1="{first}" e2="{second}" {answer}/>')
        lines.append("</sentence>")
    return "\n".join([*lines, "</document>"])


def pubmed_xml(articles, deleted=()):
    body = "".join(
        f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article><Abstract><AbstractText>"
        f"{text}</AbstractText></Abstract></Article></MedlineCitation></PubmedArticle>"
        for pmid, text in articles.items()
    )
    gone = "".join(f"<DeleteCitation><PMID>{pmid}</PMID></DeleteCitation>" for pmid in deleted)
    return f"<PubmedArticleSet>{body}{gone}</PubmedArticleSet>"


def make_row(drug1="Coumadin", drug2="aspirin", **fields):
    """A result row, as `extract` writes it."""
    known = {
        "coumadin": ("DB00682", "Warfarin"),
        "warfarin": ("DB00682", "Warfarin"),
        "aspirin": ("DB00945", "Aspirin"),
    }
    lead = fields.pop("lead", "")
    sentence = f"{lead}{drug1} interacts with {drug2}."
    row = {"source": "a.xml", "doc_id": "12345678", "section": "abstract", "sentence": sentence}
    row |= {"sentence_start": 0, "label": "effect", "score": 0.8}
    for key, text, start in (
        ("drug1", drug1, len(lead)),
        ("drug2", drug2, len(sentence) - len(drug2) - 1),
    ):
        id, name = known.get(text.lower(), (None, None))
        row |= {key: text, f"{key}_start": start, f"{key}_end": start + len(text)}
        row |= {f"{key}_type": "drug", f"{key}_id": id, f"{key}_name": name}
    return row | fields
