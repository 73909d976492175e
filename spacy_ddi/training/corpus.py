"""A corpus in the XML of DDI-2013 as Docs, one for each sentence."""

import logging
import random
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from lxml import etree
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span

from spacy_ddi.pipeline.annotations import MENTIONS, Relation, get_relations, set_relations
from spacy_ddi.pipeline.scoring import DISCONTINUOUS
from spacy_ddi.pipeline.tokenizer import blank_pipeline

DOCUMENT = "document"  # the key in `doc.user_data` of the id of the sentence's document
PARTS = {
    "train": "/Train/",
    "test": "/Test for DDI Extraction task/",
    "test_ner": "/Test for DrugNER task/",
}

Fragment = tuple[int, int]

logger = logging.getLogger(__name__)

_SPELLINGS = {"advise": "advice"}
_LONG_LIST = 25  # mentions


def make_sentence(nlp: Language, text: str, cuts: Iterable[int] = ()) -> Doc:
    """A Doc of one sentence, whose tokens also break at the given character offsets."""
    cuts = sorted(set(cuts))
    words: list[str] = []
    spaces: list[bool] = []
    for token in nlp.make_doc(text):
        inner = [cut - token.idx for cut in cuts if 0 < cut - token.idx < len(token)]
        words += [token.text[a:b] for a, b in zip([0, *inner], [*inner, None], strict=True)]
        spaces += [False] * len(inner) + [bool(token.whitespace_)]
    return Doc(nlp.vocab, words, spaces, sent_starts=[i == 0 for i in range(len(words))])


def _fragments(entity: etree._Element, text: str) -> list[Fragment]:
    fragments = []
    for part in entity.attrib["charOffset"].split(";"):
        first, last = map(int, part.split("-"))
        piece = text[first : last + 1]
        if last >= len(text) or not piece.strip():
            raise ValueError(f"entity {entity.get('id')} has offsets outside its sentence")
        start = first + len(piece) - len(piece.lstrip())
        fragments.append((start, start + len(piece.strip())))
    return fragments


def _choose_spans(entities: dict[str, list[Fragment]]) -> dict[str, Fragment]:
    """A discontinuous mention stands as the fragment that it shares least with other mentions."""
    everything = [fragment for fragments in entities.values() for fragment in fragments]
    chosen = {key: fragments[0] for key, fragments in entities.items() if len(fragments) == 1}

    def sharing(fragment: Fragment) -> int:
        return sum(start < fragment[1] and fragment[0] < end for start, end in everything)

    for key, fragments in entities.items():
        if key not in chosen:
            free = [f for f in sorted(fragments, key=sharing) if f not in chosen.values()]
            chosen[key] = free[0] if free else (fragments[0][0], fragments[-1][1])
    return chosen


def _read_sentence(nlp: Language, element: etree._Element) -> Doc:
    text = element.attrib["text"]
    entities = {entity.attrib["id"]: entity for entity in element.iter("entity")}
    fragments = {key: _fragments(entity, text) for key, entity in entities.items()}
    bounds = _choose_spans(fragments)
    doc = make_sentence(nlp, text, (edge for fragment in bounds.values() for edge in fragment))
    spans: dict[str, Span] = {
        key: doc.char_span(*bounds[key], entity.attrib["type"])  # type: ignore[misc]
        for key, entity in entities.items()
    }
    doc.spans[MENTIONS] = sorted(spans.values())
    doc.spans[DISCONTINUOUS] = [span for key, span in spans.items() if len(fragments[key]) > 1]
    relations = []
    for pair in element.iter("pair", "ddi"):
        if pair.get("ddi", "true").lower() != "true":
            continue
        if label := pair.get("type"):
            drugs = spans[pair.attrib["e1"]], spans[pair.attrib["e2"]]
            relations.append(
                Relation.between(*drugs, label=_SPELLINGS.get(label, label), score=1.0)
            )
        else:
            logger.warning("Pair %s interacts but has no type: read as negative.", pair.get("id"))
    set_relations(doc, relations)
    return doc


def _xml_files(source: Path) -> Iterator[tuple[str, bytes]]:
    if source.is_dir():
        for path in sorted(source.rglob("*.xml")):
            yield f"/{path.relative_to(source).as_posix()}", path.read_bytes()
    elif zipfile.is_zipfile(source):
        with zipfile.ZipFile(source) as archive:
            names = sorted(name for name in archive.namelist() if name.endswith(".xml"))
            yield from ((f"/{name}", archive.read(name)) for name in names)
    else:
        yield source.name, source.read_bytes()


def read_corpus(source: Path) -> dict[str, list[Doc]]:
    """The sentences of an XML file, folder or zip, by part. Files outside DDI-2013's test folders
    are "train"."""
    nlp = blank_pipeline()
    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    parts: dict[str, list[Doc]] = {}
    for name, data in _xml_files(source):
        if "__MACOSX" in name:
            continue
        part = next((part for part, folder in PARTS.items() if folder in name), "train")
        try:
            for element in etree.fromstring(data, parser).iter("sentence"):
                doc = _read_sentence(nlp, element)
                doc.user_data[DOCUMENT] = element.getparent().get("id", name)
                parts.setdefault(part, []).append(doc)
        except KeyError as error:
            raise ValueError(f"{source}: {name}: no attribute or entity {error}") from error
        except (ValueError, etree.XMLSyntaxError) as error:
            raise ValueError(f"{source}: {name}: {error}") from error
    if not parts:
        raise ValueError(f"{source}: no <sentence> elements of a DDI corpus")
    return parts


def split_dev(docs: list[Doc], share: float, fold: int = 1) -> tuple[list[Doc], list[Doc]]:
    """Train and dev, by document, with the same share of MedLine as of the rest.

    Documents with a very long list stay in train: one such sentence can outweigh a dev set.
    No two folds have a dev document in common.
    """
    if fold * share > 1:
        raise ValueError(f"There is no fold {fold} with a dev share of {share}.")
    documents = {doc.user_data[DOCUMENT] for doc in docs}
    heavy = {doc.user_data[DOCUMENT] for doc in docs if len(doc.spans[MENTIONS]) > _LONG_LIST}
    dev: set[str] = set()
    for is_medline in (False, True):
        group = sorted(name for name in documents - heavy if ("MedLine" in name) == is_medline)
        chance, size, drawn = random.Random(0), round(share * len(group)), []
        for _ in range(fold):
            group = [name for name in group if name not in drawn]
            drawn = chance.sample(group, min(size, len(group)))
        dev.update(drawn)
    return (
        [doc for doc in docs if doc.user_data[DOCUMENT] not in dev],
        [doc for doc in docs if doc.user_data[DOCUMENT] in dev],
    )


def count(docs: list[Doc]) -> dict[str, int]:
    sizes = [len(set(doc.spans[MENTIONS])) for doc in docs]
    labels = [relation.label for doc in docs for relation in get_relations(doc)]
    return {
        "documents": len({doc.user_data[DOCUMENT] for doc in docs}),
        "sentences": len(docs),
        "mentions": sum(sizes),
        "pairs": sum(size * (size - 1) // 2 for size in sizes),
    } | {label: labels.count(label) for label in sorted(set(labels))}


def write_docs(docs: Iterable[Doc], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    DocBin(docs=docs, store_user_data=True).to_disk(path)


def convert_corpus(
    source: Path, output: Path, dev_share: float, fold: int = 1
) -> dict[str, dict[str, int]]:
    """Write a DocBin for each part, and count what the parts hold."""
    parts = read_corpus(source)
    counts = {name: count(docs) for name, docs in parts.items()}
    if "train" in parts:
        parts["train"], parts["dev"] = split_dev(parts["train"], dev_share, fold)
        counts["dev (of train)"] = count(parts["dev"])
    for name, docs in parts.items():
        write_docs(docs, output / f"{name}.spacy")
    return counts
