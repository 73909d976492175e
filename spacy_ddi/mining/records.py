"""What every reader gives: documents, or the reasons why it could not."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

MAX_CHARACTERS = 1_000_000  # of text in one document
MAX_RECORD = 20_000_000  # characters in one line or table field, markup and all


class InputError(ValueError):
    """Says, in a user's words, what is wrong with a file or record."""


class Section(NamedTuple):
    name: str
    text: str


class Failure(NamedTuple):
    place: str
    cause: str

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


class Note(Failure):
    """Something the user should know that is not an error."""


@dataclass(frozen=True)
class Document:
    source: str
    id: str
    sections: tuple[Section, ...]
    revisable: bool = False  # a later PubMed file may replace or delete it

    @property
    def size(self) -> int:
        return sum(len(section.text) + 2 for section in self.sections)


class Deletion(NamedTuple):
    """PubMed has withdrawn an article."""

    source: str
    id: str


Record = Document | Deletion | Failure


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    text_columns: tuple[str, ...] = ()
    id_column: str | None = None


def make_document(
    source: str, id: str, sections: Iterable[tuple[str, str]], *, revisable: bool = False
) -> Document:
    """Blank sections are left out, and neighbours of one name become paragraphs of one section."""
    merged: list[tuple[str, list[str]]] = []
    for name, text in sections:
        if text.strip():
            if not merged or merged[-1][0] != name:
                merged.append((name, []))
            merged[-1][1].append(text)
    kept = tuple(Section(name, "\n\n".join(texts)) for name, texts in merged)
    document = Document(source, id, kept, revisable)
    if document.size > MAX_CHARACTERS + 2:
        raise InputError(f"its text is over the limit of {MAX_CHARACTERS:,} characters")
    try:
        "".join([id, *(name + text for name, text in kept)]).encode()
    except UnicodeEncodeError:
        raise InputError("it is not UTF-8 text: save it as UTF-8") from None
    return document


def attempt(place: str, read: Callable[..., Document], *arguments: object) -> Document | Failure:
    """Read one record, so that a bad one does not end its file."""
    try:
        return read(*arguments)
    except InputError as error:
        return Failure(place, str(error))
