"""The labelled real shops: a few pages of each, some of them rendered."""

from __future__ import annotations

import json
import random
import tarfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from benchmarks.real_sites import RealSite
from stocktake.annotate.known_products import match_page
from stocktake.browser.render import Renderer
from stocktake.html.document import Document
from stocktake.html.layout import Snapshot
from stocktake.html.page import Page
from stocktake.knowledge.base import KnownProduct

PAGES, KNOWN_PAGES = 24, 3


@dataclass
class LabelledPage:
    page: Page
    pairs: list[tuple[str, str]] | None  # None where only look-alikes can be told, as the shop has no labels.
    optional: list[tuple[str, str]] = field(default_factory=list)
    product: KnownProduct | None = None
    snapshot: Snapshot | None = None


@dataclass
class Shop:
    name: str
    pages: list[LabelledPage]
    knowledge: list[KnownProduct] = field(default_factory=list)
    is_real: bool = True


def real_shops(data: Path, renderer: Renderer) -> Iterator[tuple[str, Callable[[], Shop]]]:
    """Each shop's name, and how to load it."""
    for gold in sorted([*data.glob("sites/*/gold.jsonl"), *data.glob("harder/sites/*/gold.jsonl")]):
        yield gold.parent.name, partial(_saved_site, RealSite(gold.parent), renderer)
    for gold in sorted([*data.glob("mirrors/*.gold.jsonl"), *data.glob("shops/*.gold.jsonl")]):
        yield gold.name.partition(".")[0], partial(_mirror, gold)


def _saved_site(site: RealSite, renderer: Renderer) -> Shop:
    rows = list(zip(site.gold, site.pages, strict=True))
    random.Random(0).shuffle(rows)
    pages = [LabelledPage(page, row["pairs"], row["optional"]) for row, page in rows if not row["in_kb"]]
    known = []
    for row, page in rows:
        if row["in_kb"] and len(known) < KNOWN_PAGES and (match := match_page(Document(page).html, site.knowledge)):
            snapshot = renderer.snapshot(Document(page), site.pages.stylesheet, False)
            known.append(LabelledPage(page, row["pairs"], row["optional"], match.product, snapshot))
    return Shop(site.name, [*known, *pages][:PAGES], list(site.knowledge))


def _mirror(gold: Path) -> Shop:
    name = gold.name.partition(".")[0]
    rows = [json.loads(line) for line in gold.read_text("utf-8").splitlines()]
    rows = [row for row in rows if "pairs" in row] or rows
    chosen = random.Random(0).sample(rows, min(2 * PAGES, len(rows)))
    files = {name + row["path"] + "index.html" * row["path"].endswith("/"): row for row in chosen}
    pages = []
    with tarfile.open(gold.with_name(f"{name}.tar.xz"), "r|xz") as archive:
        for file in archive:
            if row := files.get(file.name):
                page = Page(row["path"], f"http://shop.example{row['path']}", archive.extractfile(file).read())
                pages.append(LabelledPage(page, row.get("pairs"), row.get("optional", [])))
    random.Random(0).shuffle(pages)
    return Shop(name, pages[: 2 * PAGES if "pairs" in rows[0] else PAGES // 2])
