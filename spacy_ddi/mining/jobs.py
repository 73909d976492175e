"""Jobs that write to a folder, and do only what is left when run again."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from itertools import chain, pairwise
from pathlib import Path

from spacy_ddi.bundled import BUNDLE
from spacy_ddi.mining import job_folder
from spacy_ddi.mining.inputs import in_batches, read_files
from spacy_ddi.mining.job_folder import Part
from spacy_ddi.mining.records import InputError, ReadOptions, Record
from spacy_ddi.mining.runners import Runner
from spacy_ddi.mining.storage import (
    STDIN,
    UNFINISHED,
    File,
    is_remote,
    join,
    list_files,
    shown_name,
    write_whole,
)
from spacy_ddi.mining.worker import Settings, process

PART_CHARACTERS = 1_000_000
_UNIT_BYTES = 8 * 2**20


def _fingerprint(path: str | Path | None) -> str | None:
    """Of a file, a folder or an installed pipeline package."""
    if path is None:
        return None
    if not Path(path).exists() and str(path).isidentifier() and (package := find_spec(str(path))):
        path = Path(package.origin or "").parent
    digest = hashlib.sha256()
    for file in list_files(str(path)):
        if not file.path.endswith((".pyc", ".md")):
            digest.update(Path(file.path).read_bytes())
    return digest.hexdigest()


def _work(folder: str, settings: Settings, item: tuple[Part, list[Record]]) -> None:
    job_folder.write_part(folder, item[0], process(settings, item[1]))


@dataclass(frozen=True)
class Unit:
    """Files that are read in one go. It holds all that a machine needs to do its part."""

    number: int
    files: list[File]
    done: frozenset[Part]
    options: ReadOptions
    part_characters: int

    def batches(
        self, advance: Callable[[int], object] = int
    ) -> Iterator[tuple[Part, list[Record]]]:
        batches = in_batches(read_files(self.files, self.options, advance), self.part_characters)
        for number, (batch, following) in enumerate(pairwise(chain(batches, [None]))):
            part = Part(self.number, number, following is None)
            if batch is not None and part not in self.done:
                yield part, batch


class Job:
    def __init__(
        self, files: list[File], folder: str, options: ReadOptions, settings: Settings
    ) -> None:
        if any(file.path == STDIN for file in files):
            raise InputError("a job in a folder must be able to read its input again, unlike stdin")
        self.folder = folder
        self.options = options
        self.work = partial(_work, folder, settings)
        self._groups: list[list[File]] = []
        size = _UNIT_BYTES
        for file in files:
            if size >= _UNIT_BYTES:
                self._groups.append([])
                size = 0
            self._groups[-1].append(file)
            size += file.size
        manifest = {
            "format": job_folder.FORMAT,
            "version": version("spacy-ddi"),
            "model": [_fingerprint(BUNDLE), _fingerprint(settings.model)],
            "threshold": settings.threshold,
            "vocabulary": _fingerprint(settings.vocabulary),
            "device": "gpu" if settings.gpu_id >= 0 else "cpu",
            "reading options": asdict(options),
            "input": [[shown_name(file.path), file.size, file.modified] for file in files],
            "units": len(self._groups),
            "part size": PART_CHARACTERS,
        }
        self._open(json.dumps(manifest, indent=1))

    def _open(self, manifest: str) -> None:
        """Start the folder, or check that it holds this very job."""
        if not job_folder.file_names(self.folder):
            write_whole(join(self.folder, job_folder.MANIFEST), manifest.encode())
            return
        earlier = job_folder.read_manifest(self.folder)
        for key, value in json.loads(manifest).items():
            if earlier.get(key) != value:
                raise InputError(
                    f"{shown_name(self.folder)}: the {key} has changed since this job began; "
                    "write to a new folder"
                )

    def remaining(self, advance: Callable[[int], object]) -> list[Unit]:
        parts = job_folder.list_parts(self.folder)
        finished = job_folder.finished_units(parts)
        advance(sum(file.size for number in finished for file in self._groups[number]))
        done: dict[int, list[Part]] = {}
        for part in parts:
            done.setdefault(part.unit, []).append(part)
        return [
            Unit(number, files, frozenset(done.get(number, ())), self.options, PART_CHARACTERS)
            for number, files in enumerate(self._groups)
            if number not in finished
        ]

    def run(self, runner: Runner, advance: Callable[[int], object] = int) -> None:
        batches = (batch for unit in self.remaining(advance) for batch in unit.batches(advance))
        for _ in runner(self.work, batches):
            pass
        self.tidy()

    def tidy(self) -> None:
        """Remove what a killed run was writing."""
        if not is_remote(self.folder):
            for leftover in Path(self.folder).glob(f".*{UNFINISHED}"):
                leftover.unlink(missing_ok=True)
