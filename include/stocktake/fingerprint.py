"""A digest of the installed code, for caches of what that code computed."""

from __future__ import annotations

import hashlib
from functools import cache
from importlib import metadata
from pathlib import Path

# The libraries whose releases can change what a page is read as.
_READERS = ("lxml", "turbohtml", "regex", "python-jsonpath")


@cache
def code_digest() -> str:
    """Return a digest that changes with any module, model or word list of the package, and with its parsers."""
    versions = " ".join(map(metadata.version, _READERS))
    return hashlib.sha256(f"{folder_digest(Path(__file__).parent)} {versions}".encode()).hexdigest()[:16]


def folder_digest(folder: Path) -> str:
    """Return a digest of the names and contents of a folder's files, without Python's compiled ones."""
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.is_file() and "__pycache__" not in path.relative_to(folder).parts:
            digest.update(f"{path.relative_to(folder).as_posix()}\0{path.stat().st_size}\0".encode())
            digest.update(path.read_bytes())
    return digest.hexdigest()
