"""Each interface at its usual size and at ten times that: python benchmarks/scaling.py DATA

DATA is as for speed.py. Each line runs in a process of its own, on one core.
"""

import json
import random
import sys
import tempfile
from pathlib import Path

from speed import SENTENCE, isolated, load, read_texts, timed

ABSTRACT = " ".join([SENTENCE] * 25)
BIOC = {"id": "1", "passages": [{"text": ABSTRACT}]}
# What comes before the records, a record, and what comes after.
FILES = {
    "pubmed-xml": (
        "<PubmedArticleSet>",
        "<PubmedArticle><MedlineCitation><PMID>1</PMID><Article><Abstract><AbstractText>"
        f"{ABSTRACT}</AbstractText></Abstract></Article></MedlineCitation></PubmedArticle>",
        "</PubmedArticleSet>",
    ),
    "medline": ("", "PMID- 1\nAB  - " + ABSTRACT.replace(". ", ".\n      ") + "\n\n", ""),
    "pubmed-text": ("", f"1. J. 2020.\n\nTitle.\n\nName.\n\n{ABSTRACT}\n\nPMID: 1\n\n", ""),
    "ris": ("", f"TY  - JOUR\nAB  - {ABSTRACT}\nER  -\n", ""),
    "jats": (
        "<pmc-articleset>",
        f"<article><body><p>{ABSTRACT}</p></body></article>",
        "</pmc-articleset>",
    ),
    "spl": (
        '<set xmlns="urn:hl7-org:v3">',
        f"<document><component><structuredBody><component><section><text>{ABSTRACT}</text>"
        "</section></component></structuredBody></component></document>",
        "</set>",
    ),
    "openfda": ('{"results":[', json.dumps({"set_id": "1", "warnings": [ABSTRACT]}) + ",", "{}]}"),
    "bioc-xml": (
        "<collection>",
        f"<document><passage><text>{ABSTRACT}</text></passage></document>",
        "</collection>",
    ),
    "bioc-json": ('{"documents":[', json.dumps(BIOC) + ",", "{}]}"),
    "pubtator": ("", f"1|a|{ABSTRACT}\n\n2|t|Title\n\n", ""),
    "csv": ("id,abstract\n", f"1,{ABSTRACT}\n", ""),
    "jsonl": ("", json.dumps({"text": ABSTRACT}) + "\n", ""),
}


def reader(name, size):
    from spacy_ddi.mining.inputs import find_files, read_files
    from spacy_ddi.mining.records import ReadOptions

    before, record, after = FILES[name]
    with tempfile.NamedTemporaryFile("w") as file:
        file.writelines([before, *[record] * size, after])
        file.flush()
        records = read_files(find_files([file.name])[0], ReadOptions(name))
        return timed(lambda: sum(1 for _ in records))


def random_rows(size):
    from spacy_ddi.mining.results import COLUMNS

    chance, blank = random.Random(0), {name: kind() for name, kind in COLUMNS.items()}
    for number in range(size):
        row = blank | {"doc_id": str(10**7 + number // 5), "sentence": f"{SENTENCE * 3} {number}"}
        for key in ("drug1", "drug2"):
            drug = int(chance.expovariate(1 / 400))
            row |= {key: f"drug{drug}", f"{key}_id": f"DB{drug}" if drug % 4 else None}
        yield row | {"label": "effect", "score": chance.random()}


def writer(extension, size):
    from spacy_ddi.mining.results import Result
    from spacy_ddi.mining.writers import WRITERS

    result = Result(list(random_rows(100)))
    if extension == ".spacy":
        from spacy.tokens import DocBin

        result.docs = DocBin(docs=[load("ours")(ABSTRACT)] * 4, store_user_data=True).to_bytes()
    with tempfile.TemporaryFile() as file:
        WRITERS[extension]([result], file)
        return timed(lambda: WRITERS[extension]([result] * (size // 100), file))


def command(name, size):
    from spacy_ddi.cli.main import main

    with tempfile.TemporaryDirectory() as folder:
        rows, output = Path(folder, "rows.jsonl"), "a.html" if name == "report" else "a.csv"
        with rows.open("w") as file:
            file.writelines(f"{json.dumps(row)}\n" for row in random_rows(size))
        return timed(lambda: main([name, str(rows), "-o", f"{folder}/{output}"]))


def call(text, size):
    """One call of `nlp` on `size` copies of a text."""
    nlp = load("ours")
    return timed(lambda: nlp(text * size))


def document(texts, size):
    return call("\n\n".join(texts)[:size], 1)


def drug_list(_, size):
    return call("Rifampin lowers levels of " + "warfarin, digoxin, codeine, " * (size // 3), 1)


def relations(_, size):
    doc = load("ours")(f"{SENTENCE} " * size)
    return timed(lambda: [relation.drug1 for relation in doc._.ddi_relations])


def add_pipe(_, size):
    import spacy

    pipelines = [spacy.blank("en") for _ in range(size)]
    return timed(lambda: [nlp.add_pipe("ddi_classifier") for nlp in pipelines])


def epoch(corpus, size):
    from spacy.util import minibatch

    from spacy_ddi.training.corpus import read_corpus
    from spacy_ddi.training.readers import with_gold_mentions

    nlp = load("ours")
    docs = [doc for doc in read_corpus(corpus)["train"] if 1 < len(doc.spans["drugs"]) < 9]
    examples = [with_gold_mentions(doc) for doc in random.Random(0).sample(docs, size)]
    optimizer = nlp.create_optimizer()
    pipe = nlp.get_pipe("ddi_classifier")
    return timed(lambda: [pipe.update(batch, sgd=optimizer) for batch in minibatch(examples, 16)])


def main():
    data = Path(sys.argv[1])
    texts = read_texts(data / "unlabelled/pubmed_pharmacokinetics.jsonl.gz", 900)
    cases = [
        ("`nlp(text)`, sentences with a pair", call, f"{SENTENCE} ", 1),
        ("`add_pipe`, blank pipelines", add_pipe, None, 1),
        ("reading `doc._.ddi_relations`, relations", relations, None, 100),
        ("one document, characters", document, texts, 90_000),
        (
            "no full stop, pairs of drugs 20 words apart",
            call,
            "it was then given to a few " * 2 + "with some warfarin or with aspirin ",
            250,
        ),
        ("one list, drugs", drug_list, None, 15),
        ("a training epoch, sentences", epoch, data / "DDICorpus-2013.zip", 32),
        *((f"reading {name}, abstracts", reader, name, 3000) for name in FILES),
        *(
            (f"writing {name}, rows", writer, name, 10_000)
            for name in (".jsonl", ".csv", ".parquet", ".spacy")
        ),
        ("`summarize`, rows", command, "summarize", 100_000),
        ("`report`, rows", command, "report", 20_000),
    ]
    print("| what | size | seconds | MB | ten times: seconds | MB |\n|---|---|---|---|---|---|")
    for name, case, subject, size in cases:
        if all(word in name for word in sys.argv[2:]):
            runs = [isolated(1, case, subject, size * factor) for factor in (1, 10)]
            cells = " | ".join(f"{seconds:.3g} | {megabytes:.0f}" for seconds, megabytes in runs)
            print(f"| {name} | {size:,} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
