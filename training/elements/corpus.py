"""The training pages: sets that state an open licence, and generated pages."""

from __future__ import annotations

import gzip
import hashlib
import json
import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from stocktake.annotate.fields.evidence import Evidence
from stocktake.browser.render import Renderer
from stocktake.html.document import Document
from stocktake.html.layout import Rendering
from stocktake.html.page import Page
from training.elements.generate import ShopPage
from training.elements.labels import Labels, generated_labels, page_labels

# MIT, MPL-2.0, CC-BY-4.0, MIT and MIT. Of a set that is one shop, a few pages say all there is to learn.
OPEN_SETS = {"fields/zyte": None, "fields/fathom": None, "pagetypes": None, "sites/anphat": 6, "sites/thegioididong": 6}
GENERATED_PAGES = 300


@dataclass
class Source:
    collection: str
    site: str
    gold: dict[str, Any]
    page: Page
    stylesheet: str | None = None

    @property
    def key(self) -> str:
        return hashlib.sha256(self.page.body + (self.stylesheet or "").encode()).hexdigest()[:24]

    def labels(self, evidence: Evidence) -> dict[str, Labels]:
        return generated_labels(evidence) if self.collection == "generated" else page_labels(evidence, self.gold)


def sources(data: Path) -> Iterator[Source]:
    for collection, limit in OPEN_SETS.items():
        rows = map(json.loads, (data / collection / "gold.jsonl").read_text(encoding="utf-8").splitlines())
        for row in [row for row in rows if row.get("type", "product") == "product"][:limit]:
            body = gzip.decompress((data / collection / "pages" / f"{row['id']}.html.gz").read_bytes())
            gold = {
                key: [value] if key in ("name", "price") and isinstance(value, str) else value
                for key, value in row.items()
                if value is not None
            }
            yield Source(collection, _site(row.get("url") or collection), gold, Page(row["id"], row.get("url"), body))
    for seed in range(GENERATED_PAGES):
        made = ShopPage(seed)
        yield Source("generated", f"generated {seed}", {}, Page.from_html(made.html, made.url), made.stylesheet)


def _site(url: str) -> str:
    """One name for a shop's subdomains and country domains, which share a template."""
    names = (urlsplit(url).hostname or url).split(".")[:-1] or [url]
    return names[-2] if len(names) > 1 and names[-1] in ("co", "com", "org", "net") else names[-1]


def rendered(source: Source, renderer: Renderer, cache: Path, screenshot: bool = False) -> Document:
    """The cache holds pickles that this command wrote itself."""
    document, file = Document(source.page), cache / f"{source.key}{'.pictured' * screenshot}.snapshot"
    if not file.exists():
        sheet = source.stylesheet.encode() if source.stylesheet else None
        file.write_bytes(pickle.dumps(renderer.snapshot(document, lambda _: sheet, screenshot)))
    document.rendering = Rendering(document.root, pickle.loads(file.read_bytes()))
    return document
