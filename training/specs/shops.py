"""The labelled real shops: some dozen pages of each, a few of them rendered, and single pages of the open sets."""

from __future__ import annotations

import csv
import json
import random
import tarfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from benchmarks.real_sites import RealSite
from stocktake.annotate.known_products import match_page
from stocktake.browser.render import Renderer
from stocktake.html.document import Document
from stocktake.html.layout import Snapshot
from stocktake.html.page import Page
from stocktake.knowledge.base import KnownProduct
from training.pagetypes.examples import labelled_pages, site_of

PAGES, UNLABELLED_PAGES, KNOWN_PAGES = 48, 12, 3
OPEN_SETS = ("fields/zyte", "fields/fathom", "pagetypes")
# Model-labelled: the blocks of those sets' product pages that are their specification, or true facts beside it.
LABELS = Path(__file__).with_name("labels.tsv")

Origin = Literal["shop", "open set", "invented"]


@dataclass
class LabelledPage:
    page: Page
    pairs: list[tuple[str, str]] | None  # None where only look-alikes can be told, as the shop has no labels.
    optional: list[tuple[str, str]] = field(default_factory=list)
    product: KnownProduct | None = None
    snapshot: Snapshot | None = None
    blocks: dict[str, str] = field(default_factory=dict)  # Labels by `samples.digest`, in place of pairs.


@dataclass
class Shop:
    name: str
    pages: list[LabelledPage]
    knowledge: list[KnownProduct] = field(default_factory=list)
    origin: Origin = "shop"


def real_shops(data: Path, renderer: Renderer) -> Iterator[tuple[str, Callable[[], Shop]]]:
    """Each shop's name, and how to load it."""
    for gold in sorted([*data.glob("sites/*/gold.jsonl"), *data.glob("harder/sites/*/gold.jsonl")]):
        yield gold.parent.name, partial(_saved_site, RealSite(gold.parent), renderer)
    for gold in sorted([*data.glob("mirrors/*.gold.jsonl"), *data.glob("shops/*.gold.jsonl")]):
        yield gold.name.partition(".")[0], partial(_mirror, gold)
    for shop in _open_sets(data):
        yield shop.name, lambda shop=shop: shop


def _open_sets(data: Path) -> list[Shop]:
    """A shop for each host in each set. Its name starts with the retailer's, whose pages are left out together."""
    blocks: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    with LABELS.open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            blocks[row["set"], row["page"]] |= dict.fromkeys(row["blocks"].split(), row["label"])
    pages: dict[str, list[LabelledPage]] = defaultdict(list)
    for folder in OPEN_SETS:
        for row, document in labelled_pages(data, folder):
            if row.get("type", "product") == "product":
                name = f"{site_of(document.url)} {Path(folder).name} {urlsplit(document.url or '').hostname}"
                pages[name].append(LabelledPage(document.page, [], blocks=blocks[folder, row["id"]]))
    return [Shop(name, own, origin="open set") for name, own in pages.items()]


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
    chosen = random.Random(0).sample(rows, min(PAGES, len(rows)))
    files = {name + row["path"] + "index.html" * row["path"].endswith("/"): row for row in chosen}
    pages = []
    with tarfile.open(gold.with_name(f"{name}.tar.xz"), "r|xz") as archive:
        for file in archive:
            if row := files.get(file.name):
                page = Page(row["path"], f"http://shop.example{row['path']}", archive.extractfile(file).read())
                pages.append(LabelledPage(page, row.get("pairs"), row.get("optional", [])))
    random.Random(0).shuffle(pages)
    return Shop(name, pages[: PAGES if "pairs" in rows[0] else UNLABELLED_PAGES])
