"""`ddi_linker`: an identifier and a preferred name for each mention, where one is known."""

import re
from collections.abc import Iterable
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_ddi.pipeline.abbreviations import read_definitions
from spacy_ddi.pipeline.annotations import MENTIONS, Candidates, fetch, get_mentions, store
from spacy_ddi.pipeline.vocabulary import Drug, Vocabulary, bundled_vocabulary, spelling_key

_LINK = "ddi_link"
_FILE = "vocabulary.tsv.gz"
# Words that turn a drug's name into a metabolite's, in case the mention has left them out.
_METABOLITE_BEFORE = re.compile(
    r"(?:hydroxy|des(?:m?ethyl|alkyl|acetyl)|de(?:m?ethyl|hydro)|dihydro|carboxy|\bnor|\boxo|\bOH)"
    r"[\s-]*\Z",
    re.IGNORECASE,
)
_METABOLITE_AFTER = re.compile(
    r"[\s-]*(?:[\dNOSβ,]+-)*(?:acyl[\s-])?"
    r"(?:glucuronide|epoxide|N-oxide|sul(?:f|ph)oxide|sul(?:f|ph)one|lactone|metabolites?)\b"
)


def link(doc: Doc, mentions: Iterable[Span], vocabulary: Vocabulary) -> None:
    """A wrong id is worse than none, so a class or a metabolite never gets a drug's."""
    text, definitions = read_definitions(doc)
    for mention in mentions:
        start, end = mention.start_char, mention.end_char
        drug = None
        if mention.label_ != "group":
            if not (defined := definitions.get(text[start:end])):
                drug = _look_up(vocabulary, text, start, end)
            else:
                drug = _look_up(vocabulary, text, *defined)
                if drug is None and text[start + 1 : end].islower():  # a brand, matched by chance
                    drug = _look_up(vocabulary, text, start, end)
        store(mention, _LINK, list(drug or (None, None)))


def _look_up(vocabulary: Vocabulary, text: str, start: int, end: int) -> Drug | None:
    if _METABOLITE_BEFORE.search(text[max(0, start - 16) : start]):
        return None
    return None if _METABOLITE_AFTER.match(text, end) else vocabulary.look_up(text[start:end])


def _get_link(span: Span) -> list[str | None]:
    """Without `ddi_linker` in the pipeline, the bundled vocabulary answers when first asked."""
    if fetch(span, _LINK) is None:
        link(span.doc, [span], bundled_vocabulary())
    return list(fetch(span, _LINK))


def get_drug_id(span: Span) -> str | None:
    return _get_link(span)[0]


def get_drug_name(span: Span) -> str | None:
    return _get_link(span)[1]


def without_self_pairs(found: Candidates) -> Candidates:
    """Leaves out "Coumadin" with "warfarin". A class may well interact with others of its class."""
    keys = [
        number if span.label_ == "group" else get_drug_id(span) or spelling_key(span.text)
        for number, span in enumerate(found.mentions)
    ]
    if len(set(keys)) == len(keys):
        return found
    return found._replace(chosen=[[a, b] for a, b in found.pairs.tolist() if keys[a] != keys[b]])


Span.set_extension("drug_id", getter=get_drug_id, force=True)
Span.set_extension("drug_name", getter=get_drug_name, force=True)


class Linker:
    """A user's vocabulary is saved with the pipeline, which then no longer needs the file."""

    def __init__(self, *, path: str | None, spans_key: str) -> None:
        self.path = path
        self.spans_key = spans_key
        self._vocabulary: Vocabulary | None = None

    @property
    def vocabulary(self) -> Vocabulary:
        if self._vocabulary is None:
            path = self.path
            self._vocabulary = Vocabulary.from_csv(Path(path)) if path else bundled_vocabulary()
        return self._vocabulary

    def __call__(self, doc: Doc) -> Doc:
        if self.spans_key not in doc.spans:
            raise ValueError(
                f"ddi_linker needs doc.spans[{self.spans_key!r}]: add it after the component that "
                "finds mentions."
            )
        if mentions := get_mentions(doc, self.spans_key):
            link(doc, mentions, self.vocabulary)
        return doc

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.vocabulary.to_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "Linker":
        self._vocabulary = Vocabulary.from_bytes(data)
        return self

    def to_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> None:
        path.mkdir(exist_ok=True)
        (path / _FILE).write_bytes(self.to_bytes())

    def from_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> "Linker":
        return self.from_bytes((path / _FILE).read_bytes())


@Language.factory("ddi_linker", default_config={"vocabulary": None, "spans_key": MENTIONS})
def make_linker(nlp: Language, name: str, vocabulary: str | None, spans_key: str) -> Linker:
    return Linker(path=vocabulary, spans_key=spans_key)
