"""The pages that the classifier learns from, as features."""

from __future__ import annotations

import gzip
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from stocktake.annotate.pagetype.features import page_features
from stocktake.annotate.pagetype.shape import Features
from stocktake.html.document import Document
from stocktake.html.landmarks import landmarks_of
from stocktake.html.page import Page
from stocktake.html.shared_texts import share_texts
from stocktake.html.tree import folded
from training.mirrors import mirror_samples
from training.pagetypes.generated import generated_page

# Each set with the type of its pages where they carry none.
OPEN_SETS = {"pagetypes": None, "fields/zyte": "product", "fields/fathom": "product", "pagination": "no product"}
_PRODUCTS_WITH_PAGING = {("pagination", "135")}
GENERATED_PAGES = 2400
_MIRROR_PRODUCTS, _MIRROR_OTHERS = 12, 24  # Of each shop.


@dataclass
class Example:
    origin: str
    site: str
    page_type: str
    features: Features
    source: str = ""


def labelled_pages(data: Path, name: str) -> Iterator[tuple[dict[str, Any], Document]]:
    for line in (data / name / "gold.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        body = gzip.decompress((data / name / "pages" / f"{row['id']}.html.gz").read_bytes())
        yield row, Document(Page(row["id"], row.get("url"), body))


def site_of(url: str | None) -> str:
    """One name for a shop's domains in all countries, so that none of its pages leaks into its own test fold."""
    labels = (urlsplit(url or "").hostname or "").split(".")[:-1]
    return next((label for label in reversed(labels) if label not in {"co", "com", "org", "ac", "net", "gov"}), "")


def all_examples(data: Path) -> list[Example]:
    examples = [
        Example(name, site_of(row.get("url")), page_type or row["type"], page_features(document))
        for name, page_type in OPEN_SETS.items()
        for row, document in labelled_pages(data, name)
        if (name, row["id"]) not in _PRODUCTS_WITH_PAGING
    ]
    # The pagination set is not labelled by type; a page of it that declares a product may well be one.
    examples = [each for each in examples if each.origin != "pagination" or not _declares_product(each.features)]
    examples += _mirror_examples(data)
    for seed in range(GENERATED_PAGES):
        document, page_type = generated_page(seed)
        examples.append(Example("generated", f"generated {seed}", page_type, page_features(document)))
    return examples


def _mirror_examples(data: Path) -> Iterator[Example]:
    """A page that the labels do not list is no product, unless it is headed as one that they do."""
    for shop, names, pages in mirror_samples(data, products=_MIRROR_PRODUCTS, others=_MIRROR_OTHERS):
        keys = set(map(folded, names))
        share_texts([document for _, document in pages[::2]])  # The others are judged alone.
        for row, document in pages:
            features = page_features(document)
            if row or not (landmarks_of(document).name in keys or _declares_product(features)):
                yield Example("mirrors", shop, "product" if row else "no product", features, document.page.source)


def _declares_product(features: Features) -> bool:
    return bool(features["markup_one_product"] or features["markup_og_product"])


_BLANK = page_features(Document.from_html("<p>.</p>"))


def without(features: Features, *sources: str) -> Features:
    """The features as they would be had the page none of these sources of evidence."""
    return {name: _BLANK[name] if name.partition("_")[0] in sources else value for name, value in features.items()}
