"""Samples of the labelled mirrors of whole shops."""

from __future__ import annotations

import json
import tarfile
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any
from urllib.parse import unquote

from stocktake.html.document import Document
from stocktake.html.page import Page

Sample = list[tuple[dict[str, Any] | None, Document]]  # Each page with its labels; None for one that is no product.

_UNPACKED = Path(".cache/mirrors")
_SMALLEST_PAGE = 2000  # Bytes. Smaller files are redirects.


def mirror_samples(data: Path, products: int, others: int = 0) -> Iterator[tuple[str, list[str], Sample]]:
    """Each shop's name, the names of all its products, and so many of its pages."""
    for archive in sorted((data / "mirrors").glob("*.tar.xz")):
        shop = archive.name.partition(".")[0]
        if not (folder := _UNPACKED / shop).exists():
            with tarfile.open(archive) as tar:
                tar.extractall(_UNPACKED, filter="data")
        rows = list(map(json.loads, archive.with_name(f"{shop}.gold.jsonl").read_text(encoding="utf-8").splitlines()))
        labels = {_key(path): row for row in rows for path in (row["path"], *row.get("aliases", []))}
        files = [file for file in sorted(folder.rglob("*.html")) if file.is_file() and "_offsite" not in file.parts]
        paths = [f"/{file.relative_to(folder)}" for file in files if file.stat().st_size > _SMALLEST_PAGE]
        Random(0).shuffle(paths)
        chosen = [path for path in paths if _key(path) in labels][:products]
        chosen += [path for path in paths if _key(path) not in labels][:others]
        pages = (Page(path, _url(path), (folder / path[1:]).read_bytes()) for path in chosen)
        names = [name for row in rows for name in names_in(row)]
        yield shop, names, [(labels.get(_key(page.source)), Document(page)) for page in pages]


def names_in(row: dict[str, Any]) -> list[str]:
    """The right names of a labelled page."""
    names = row.get("name") or []
    return [names] if isinstance(names, str) else names


def _key(path: str) -> str:
    return unquote(path).removesuffix("index.html").removesuffix(".html").strip("/")


def _url(path: str) -> str:
    return "https://shop.example" + path.removesuffix("index.html")
