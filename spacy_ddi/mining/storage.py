"""Files on a local disk or, by URI, in object storage."""

import os
import posixpath
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

STDIN = "-"
UNFINISHED = ".unfinished"  # the suffix of a file that is still being written


class File(NamedTuple):
    path: str
    size: int = 0
    modified: int = 0


def is_remote(path: str) -> bool:
    return "://" in path


def _remote(uri: str) -> tuple[Any, str]:
    from pyarrow.fs import FileSystem  # slow to import, and local runs do without

    filesystem, path = FileSystem.from_uri(uri)
    return filesystem, path


def join(folder: str, name: str) -> str:
    """A URI keeps its options, as in s3://bucket/folder?region=us-east-1."""
    if not is_remote(folder):
        return str(Path(folder, name))
    base, mark, options = folder.partition("?")
    return posixpath.join(base, name) + mark + options


def list_files(path: str) -> list[File]:
    """A file, or those under a folder by name. Hidden ones are left out of a folder."""
    found: dict[str, tuple[int, int]] = {}
    if is_remote(path):
        from pyarrow.fs import FileSelector

        filesystem, inner = _remote(path)
        if (info := filesystem.get_file_info(inner)).is_file:
            return [File(path, info.size, info.mtime_ns or 0)]
        for info in filesystem.get_file_info(FileSelector(inner, recursive=True)):
            if info.is_file:
                found[posixpath.relpath(info.path, inner)] = info.size, info.mtime_ns or 0
    elif not Path(path).is_dir():
        status = Path(path).stat()
        return [File(path, status.st_size, status.st_mtime_ns)]
    else:
        for folder, _, names in os.walk(path, onerror=_raise):
            for file in (Path(folder, name) for name in names):
                status = file.stat() if file.exists() else file.lstat()
                found[file.relative_to(path).as_posix()] = status.st_size, status.st_mtime_ns
    return [File(join(path, name), *found[name]) for name in sorted(found) if not is_hidden(name)]


def _raise(error: OSError) -> None:
    raise error


def is_hidden(name: str) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in name.split("/"))


def open_file(path: str) -> BinaryIO:
    if not is_remote(path):
        return Path(path).open("rb")
    filesystem, inner = _remote(path)
    return filesystem.open_input_file(inner)


@contextmanager
def replacing(path: str | Path) -> Iterator[BinaryIO]:
    """A local file that appears whole, or leaves any earlier one as it was."""
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{uuid.uuid4().hex}{UNFINISHED}")
    try:
        with temporary.open("wb") as file:
            if target.exists():
                temporary.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def write_whole(path: str, data: bytes) -> None:
    """An object store shows an object only once it is complete."""
    if is_remote(path):
        filesystem, inner = _remote(path)
        if filesystem.type_name != "local":
            with filesystem.open_output_stream(inner, compression=None) as stream:
                stream.write(data)
            return
        path = inner
    with replacing(path) as file:
        file.write(data)


def shown_name(path: str) -> str:
    """For results and messages: valid text, and no credentials or options of a URI."""
    if is_remote(path):
        path = re.sub(r"://[^/]*@", "://", path.partition("?")[0])
    return path.encode(errors="replace").decode()
