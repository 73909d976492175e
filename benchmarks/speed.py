"""Our speed beside the baselines', in one run: python benchmarks/speed.py DATA

DATA holds DDICorpus-2013.zip and, as JSON Lines with a "text" field, the files that the options
name. The baselines need `en_core_web_sm` and `transformers`. Run it on an idle machine.
"""

import argparse
import gzip
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from xml.sax.saxutils import escape

SENTENCE = "Ketoconazole increased the plasma concentrations of midazolam."
COMMAND = [sys.executable, "-m", "spacy_ddi", "extract"]


def read_texts(path, count):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line)["text"] for line in islice(file, count)]


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def load(name):
    import spacy

    import spacy_ddi

    nlp = spacy_ddi.load() if name == "ours" else spacy.load(name)
    nlp(SENTENCE)
    return nlp


def words_per_second(name, texts):
    nlp = load(name)
    seconds = timed(lambda: sum(1 for _ in nlp.pipe(texts)))
    return sum(len(text.split()) for text in texts) / seconds


def our_pairs_per_second(corpus):
    from spacy_ddi.training.evaluation import load_parts
    from spacy_ddi.training.readers import with_gold_mentions

    nlp = load("ours")
    docs = [with_gold_mentions(doc).predicted for doc in load_parts(nlp, corpus)["test"]]
    seconds = timed(lambda: list(nlp.pipe(docs)))
    return sum(len(doc._.ddi_pairs) for doc in docs) / seconds


def bert_pairs_per_second(corpus, sample):
    """BERT-base once per pair, drugs blinded, in length-sorted batches of a sample of the pairs."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    from spacy_ddi.pipeline.classifier import prepare
    from spacy_ddi.training.corpus import read_corpus

    rows = prepare(read_corpus(corpus)["test"])[1].rows
    texts = [" ".join("drug" if node.kind > 1 else node.text for node in r.nodes) for r in rows]
    each = [text for text, row in zip(texts, rows, strict=True) for _ in row.pairs]
    tokenizer = AutoTokenizer.from_pretrained("google-bert/bert-base-uncased")
    model = AutoModel.from_pretrained("google-bert/bert-base-uncased").eval()
    chosen = sorted(random.Random(0).sample(each, sample), key=lambda t: len(tokenizer.tokenize(t)))
    batches = [
        tokenizer(chosen[start : start + 8], padding=True, return_tensors="pt")
        for start in range(0, sample, 8)
    ]
    with torch.inference_mode():
        trials = {}
        for precision in (torch.float32, torch.bfloat16):
            model.to(precision)(**batches[0])
            trials[precision] = timed(lambda: model(**batches[0]))
        model.to(min(trials, key=trials.get))
        return sample / timed(lambda: [model(**batch) for batch in batches])


def _with_memory(case, arguments):
    return case(*arguments), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def isolated(threads, case, *arguments):
    """A case's figure and peak megabytes, in a process of its own."""
    os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = str(threads)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_with_memory, case, arguments).result()


def run_seconds(command, repeats=1):
    os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"
    quiet = {"check": True, "capture_output": True}
    return min(timed(lambda: subprocess.run(command, **quiet)) for _ in range(repeats))


def write_pubmed(texts, path):
    article = (
        "<PubmedArticle><MedlineCitation><PMID>{}</PMID><Article><Abstract><AbstractText>{}"
        "</AbstractText></Abstract><AuthorList>{}</AuthorList></Article></MedlineCitation>"
        "<PubmedData><ReferenceList>{}</ReferenceList></PubmedData></PubmedArticle>\n"
    )
    authors = "<Author><LastName>Name</LastName><Initials>N</Initials></Author>" * 6
    cited = f"<Reference><Citation>{'A cited work. ' * 8}</Citation></Reference>" * 30
    body = "".join(article.format(n, escape(text), authors, cited) for n, text in enumerate(texts))
    path.write_text(f"<PubmedArticleSet>{body}</PubmedArticleSet>", encoding="utf-8")
    return path


def show(name, ours, theirs):
    def cell(figure, megabytes=None):
        return f"{figure:,.{0 if figure > 99 else 1}f}" + (
            f" ({megabytes:.0f} MB)" if megabytes else ""
        )

    print(f"| {name} | {cell(*ours)} | {cell(*theirs)} | {ours[0] / theirs[0]:.2f} |", flush=True)


def compare_pipelines(options, threads):
    corpus, cores = options.data / "DDICorpus-2013.zip", f"{threads} core{'s' * (threads > 1)}"
    ours = isolated(threads, our_pairs_per_second, corpus)
    theirs = isolated(threads, bert_pairs_per_second, corpus, options.bert_pairs)
    show(f"test pairs/s against BERT-base, {cores}", ours, theirs)
    for kind, count in (("abstracts", options.count), ("labels", options.count // 4)):
        texts = read_texts(options.data / getattr(options, kind), count)
        ours, theirs = (
            isolated(threads, words_per_second, name, texts) for name in ("ours", "en_core_web_sm")
        )
        show(f"{kind}, words/s against `en_core_web_sm`, {cores}", ours, theirs)


def compare_commands(options, folder):
    first = "import spacy; nlp = {}; nlp({!r})"
    setups = "spacy.blank('en'); nlp.add_pipe('ddi_classifier')", "spacy.load('en_core_web_sm')"
    starts = [[run_seconds([sys.executable, "-c", first.format(s, SENTENCE)], 3)] for s in setups]
    show("seconds to the first result, against `en_core_web_sm`", *starts)

    texts = read_texts(options.data / options.abstracts, 4 * options.count)
    words = sum(len(text.split()) for text in texts)
    large, small = write_pubmed(texts, folder / "a.xml"), write_pubmed([SENTENCE], folder / "b.xml")
    start_up = run_seconds([*COMMAND, small], 2)
    one, two = (words / (run_seconds([*COMMAND, large, "--workers", n]) - start_up) for n in "12")
    show(
        "`extract` on PubMed XML, words/s against `nlp.pipe`",
        [one],
        isolated(1, words_per_second, "ours", texts),
    )
    show("two workers, words/s against one", [two], [one])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--abstracts", default="unlabelled/pubmed_pharmacokinetics.jsonl.gz")
    parser.add_argument("--labels", default="unlabelled/labelddi_openfda.jsonl.gz")
    parser.add_argument("--count", type=int, default=400, help="abstracts")
    parser.add_argument("--bert-pairs", type=int, default=160)
    options = parser.parse_args()
    print("| measure | ours | baseline | ratio |\n|---|---|---|---|")
    compare_pipelines(options, 1)
    with tempfile.TemporaryDirectory() as folder:
        compare_commands(options, Path(folder))
    compare_pipelines(options, os.cpu_count())


if __name__ == "__main__":
    main()
