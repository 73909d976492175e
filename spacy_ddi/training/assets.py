"""Fetches the corpora. `spacy project assets` would go on after a 404 or a wrong checksum."""

import hashlib
import shutil
import urllib.request
from http.client import HTTPException
from pathlib import Path

from spacy_ddi.mining.storage import replacing


def _md5(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "md5").hexdigest()


def fetch(url: str, target: Path, *, folder: Path | None, md5: str | None) -> None:
    """From `folder` if one is named. A target that is already right is kept."""
    if md5 and target.exists() and _md5(target) == md5:
        return
    origin = (folder / target.name).resolve().as_uri() if folder else url
    try:
        with urllib.request.urlopen(origin, timeout=60) as response, replacing(target) as file:
            shutil.copyfileobj(response, file)
    except (OSError, HTTPException) as error:
        raise ValueError(f"cannot fetch {origin}: {error}") from error
    if md5 and (found := _md5(target)) != md5:
        target.unlink()
        raise ValueError(f"{origin} has the MD5 {found}, and should have {md5}")
