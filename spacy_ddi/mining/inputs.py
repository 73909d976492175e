"""From the paths that a user names to records: folders, gzip, zip and standard input."""

import gzip
import io
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from pathlib import PurePath
from typing import BinaryIO

from spacy_ddi.mining.readers.formats import read_source
from spacy_ddi.mining.readers.source import Source
from spacy_ddi.mining.records import Document, Failure, InputError, ReadOptions, Record
from spacy_ddi.mining.storage import STDIN, File, is_hidden, list_files, open_file, shown_name

MAX_NESTING = 4
MAX_UNPACKED = 16 * 2**30  # bytes, of one zip member
MAX_INNER_ZIP = 256 * 2**20  # bytes; a zip in an archive or a pipe is held in memory

_PICTURES = (".jpg", ".jpeg", ".png", ".gif", ".tif", ".tiff")  # labels and articles bring them
_BAD_ARCHIVE = (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)


def _is_picture(name: str) -> bool:
    return PurePath(name).suffix.lower() in _PICTURES


def find_files(inputs: Iterable[str]) -> tuple[list[File], list[Failure]]:
    """Each file once, in the order given."""
    files: dict[str, File] = {}
    failures = []
    for path in inputs:
        try:
            found = [File(path)] if path == STDIN else list_files(path)
        except (OSError, ValueError) as error:
            failures.append(Failure(path, getattr(error, "strerror", None) or str(error)))
            continue
        wanted = [file for file in found if file.path == path or not _is_picture(file.path)]
        files |= {file.path: file for file in wanted}
        if not wanted:
            failures.append(Failure(path, "the folder has no files to read"))
    return list(files.values()), failures


def _read_zip(name: str, stream: BinaryIO, options: ReadOptions, depth: int) -> Iterator[Record]:
    with zipfile.ZipFile(stream) as archive:
        if "[Content_Types].xml" in archive.namelist() or "mimetype" in archive.namelist():
            raise InputError("it is an office document: save it as text or CSV, in UTF-8")
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            inner = f"{name}/{member.filename}"
            if member.is_dir() or is_hidden(member.filename) or _is_picture(member.filename):
                continue
            if member.flag_bits & 1:
                yield Failure(inner, "it is encrypted")
            elif member.header_offset < 0:
                yield Failure(inner, "damaged archive: its index is wrong")
            elif member.file_size > MAX_UNPACKED:
                yield Failure(inner, f"it unpacks to over the limit of {MAX_UNPACKED >> 30} GB")
            else:
                with archive.open(member) as file:
                    yield from _read_stream(inner, file, options, depth)  # type: ignore[arg-type]


def _read_stream(name: str, stream: BinaryIO, options: ReadOptions, depth: int) -> Iterator[Record]:
    try:
        if depth > MAX_NESTING:
            raise InputError(f"archives are nested over the limit of {MAX_NESTING} deep")
        source = Source.peek(name, stream)
        if source.head.startswith(b"\x1f\x8b"):
            with gzip.open(source.stream) as file:
                yield from _read_stream(name, file, options, depth + 1)  # type: ignore[arg-type]
        elif source.head.startswith(b"PK\x03\x04"):
            if depth or not stream.seekable():
                stream = io.BytesIO(data := source.stream.read(MAX_INNER_ZIP + 1))
                if len(data) > MAX_INNER_ZIP:
                    raise InputError(
                        f"an inner or piped zip is limited to {MAX_INNER_ZIP >> 20} MB"
                    )
            yield from _read_zip(name, stream, options, depth + 1)
        else:
            yield from read_source(source, options)
    except InputError as error:
        yield Failure(name, str(error))
    except _BAD_ARCHIVE as error:
        yield Failure(name, f"damaged archive: {error}")


def read_files(
    files: Iterable[File], options: ReadOptions, advance: Callable[[int], object] = int
) -> Iterator[Record]:
    """Streams the records. `advance` hears how many more bytes have been read."""
    for file in files:
        name = shown_name(file.path)
        done = 0
        try:
            with nullcontext(sys.stdin.buffer) if name == STDIN else open_file(file.path) as stream:
                for record in _read_stream("stdin" if name == STDIN else name, stream, options, 0):
                    yield record
                    if stream.seekable() and (position := min(stream.tell(), file.size)) > done:
                        advance(position - done)
                        done = position
        except (PermissionError, FileNotFoundError) as error:
            yield Failure(name, error.strerror or str(error))
        advance(file.size - done)


def in_batches(records: Iterable[Record], characters: int) -> Iterator[list[Record]]:
    """At least one batch. Where they break depends on the records alone."""
    batch: list[Record] = []
    size = 0
    for record in records:
        if size >= characters:
            yield batch
            batch, size = [], 0
        batch.append(record)
        size += 100 + (record.size if isinstance(record, Document) else 0)
    yield batch
