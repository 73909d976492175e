"""One open file, unpacked."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import BinaryIO

from spacy_ddi.mining.records import MAX_RECORD, InputError

HEAD = 65_536  # bytes that a format is told from


class _Rewound(io.RawIOBase):
    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


@dataclass
class Source:
    name: str
    head: bytes
    stream: BinaryIO  # from the first byte, head included

    @classmethod
    def peek(cls, name: str, stream: BinaryIO) -> "Source":
        """Works on pipes too, which cannot seek."""
        head = stream.read(HEAD)
        return cls(name, head, io.BufferedReader(_Rewound(head, stream), HEAD))

    @property
    def start(self) -> str:
        """The head as text, for telling formats apart."""
        return _as_text(io.BytesIO(self.head)).read()

    def default_id(self, number: int | None = None) -> str:
        """For a record with no id of its own."""
        name = PurePath(self.name).name
        return name if number is None else f"{name}:{number}"

    def text(self) -> io.TextIOWrapper:
        return _as_text(self.stream)

    def lines(self) -> Iterator[str]:
        """A line past the limit is cut there; `check_line` then refuses it."""
        text = self.text()
        while line := text.readline(MAX_RECORD + 1):
            yield line
            while len(line) > MAX_RECORD and not line.endswith("\n"):
                line = text.readline(MAX_RECORD + 1)


def _as_text(stream: BinaryIO) -> io.TextIOWrapper:
    # Bytes that are not UTF-8 are kept as surrogates, so that only their own record is refused.
    return io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape")


def check_line(line: str) -> str:
    if len(line) > MAX_RECORD:
        raise InputError(f"a line is over the limit of {MAX_RECORD:,} characters")
    return line
