"""The CRAFT treebank as DocBins for the tagger and parser."""

import tarfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

ARTICLES = 97
SPLITS = ("train", "dev", "test")


def read_conllu(text: str, vocab: Vocab) -> Iterator[Doc]:
    """One Doc for each sentence, with its fine tags and its dependency tree."""
    for block in text.strip().split("\n\n"):
        rows = [line.split("\t") for line in block.splitlines() if line[:1].isdigit()]
        if rows:
            yield Doc(
                vocab,
                words=[row[1] for row in rows],
                tags=[row[4] for row in rows],
                heads=[int(row[6]) - 1 if row[6] != "0" else i for i, row in enumerate(rows)],
                deps=[row[7] if row[6] != "0" else "ROOT" for row in rows],
            )


def convert_treebank(archive: Path, output: Path) -> dict[str, int]:
    """Write the official splits of a CRAFT archive and count their sentences."""
    files = {}
    with tarfile.open(archive, "r|gz") as tar:
        for member in tar:
            name = PurePosixPath(member.name).name
            wanted = member.name.endswith(f"/conllu/{name}") or name.startswith("craft-ids-")
            if wanted and (stream := tar.extractfile(member)):
                files[name] = stream.read().decode("utf-8")
    output.mkdir(parents=True, exist_ok=True)
    if sum(name.endswith(".conllu") for name in files) != ARTICLES:
        raise ValueError(f"{archive} does not hold CRAFT's {ARTICLES} articles in CoNLL-U")
    vocab = Vocab()
    counts = {}
    for split in SPLITS:
        articles = files[f"craft-ids-{split}.txt"].split()
        docs = (doc for pmid in articles for doc in read_conllu(files[f"{pmid}.conllu"], vocab))
        docbin = DocBin(docs=docs)
        docbin.to_disk(output / f"{split}.spacy")
        counts[split] = len(docbin)
    return counts
