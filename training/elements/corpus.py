"""The training pages: labelled sets, a few pages of each mirrored shop, and generated pages."""

from __future__ import annotations

import gzip
import hashlib
import json
import pickle
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path
from random import Random
from typing import Any
from urllib.parse import unquote, urlsplit

from stocktake.browser.render import Renderer, Stylesheets
from stocktake.html.document import Document
from stocktake.html.layout import Rendering
from stocktake.html.page import Page
from training.elements.generate import ShopPage

# Of a set that is one shop, a few pages say all there is to learn.
SETS = {"fields/zyte": None, "fields/fathom": None, "pagetypes": None, "sites/anphat": 6, "sites/thegioididong": 6}
MIRROR_PAGES = 6
RENDERED_PAGES, GENERATED_PAGES = 300, 800
_FIELDS = ("name", "price", "regular_price", "currency", "availability", "sku")

Gold = dict[str, Any]  # For each labelled field, its right values. An empty list means that the page has none.


@dataclass
class Source:
    collection: str
    site: str
    gold: Gold
    page: Page
    stylesheets: Stylesheets | None = None
    is_rendered: bool = True


def real_sources(data: Path) -> Iterator[Source]:
    for collection, limit in SETS.items():
        rows = [row for row in _rows(data / collection / "gold.jsonl") if row.get("type", "product") == "product"]
        for row in rows[:limit]:
            body = gzip.decompress((data / collection / "pages" / f"{row['id']}.html.gz").read_bytes())
            gold = _listed({key: value for key, value in row.items() if value is not None})
            yield Source(collection, _site(row.get("url") or collection), gold, Page(row["id"], row.get("url"), body))
    for archive in sorted((data / "mirrors").glob("*.tar.xz")):
        yield from _mirror_sources(archive)


def generated_sources() -> Iterator[Source]:
    for seed in range(GENERATED_PAGES):
        made = ShopPage(seed)
        page, sheet = Page.from_html(made.html, made.url), made.stylesheet.encode() or None
        yield Source(
            "generated", f"generated {seed}", made.gold, page, lambda _, sheet=sheet: sheet, seed < RENDERED_PAGES
        )


def _rows(file: Path) -> list[Gold]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


def _listed(row: Gold) -> Gold:
    lists = {key: value if isinstance(value, list) else [value] for key, value in row.items() if key in _FIELDS}
    return row | {key: [value for value in values if value] for key, values in lists.items()}


def _mirror_sources(archive: Path) -> Iterator[Source]:
    """Pages in turn of each state: on sale or not, in stock or not, priced or not."""
    shop = archive.name.split(".")[0]
    with tarfile.open(archive) as tar:
        files = {"/" + file.name.partition("/")[2]: tar.extractfile(file).read() for file in tar if file.isfile()}
    rows = [row for row in _rows(archive.with_name(f"{shop}.gold.jsonl")) if row["path"] in files]
    states: dict[str, list[Gold]] = {}
    for row in Random(0).sample(rows, len(rows)):
        state = bool(row.get("price")), bool(row.get("regular_price")), row.get("availability")
        states.setdefault(str(state), []).append(row)
    sheets = {path: body for path, body in files.items() if ".css" in path}

    def stylesheet(url: str) -> bytes | None:
        path, query = unquote(urlsplit(url).path), unquote(urlsplit(url).query)
        return sheets.get(f"{path}?{query}") or sheets.get(path)

    for row in [row for row in chain(*zip_longest(*states.values())) if row][:MIRROR_PAGES]:
        page = Page(row["path"], f"http://shop.example{row['path']}", files[row["path"]])
        yield Source("mirrors", shop, _listed(row) | {"id": shop + row["path"]}, page, stylesheet)


def _site(url: str) -> str:
    """One name for a shop's subdomains and country domains, which share a template."""
    names = (urlsplit(url).hostname or url).split(".")[:-1] or [url]
    return names[-2] if len(names) > 1 and names[-1] in ("co", "com", "org", "net") else names[-1]


def rendered(source: Source, renderer: Renderer, cache: Path, screenshot: bool = False) -> Document:
    """The page with its layout. The cache holds pickles that this command wrote itself."""
    document = Document(source.page)
    key = hashlib.sha256(source.page.body + b"%d" % document.root.xpath("count(//*)")).hexdigest()[:24]
    file = cache / f"{key}{'.pictured' * screenshot}.snapshot"
    if not file.exists():
        file.write_bytes(pickle.dumps(renderer.snapshot(document, source.stylesheets, screenshot)))
    document.rendering = Rendering(document.root, pickle.loads(file.read_bytes()))
    return document
