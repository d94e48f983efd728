"""The pages that the classifier learns from, as features."""

from __future__ import annotations

import gzip
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from stocktake.annotate.pagetype.features import Features, page_features
from stocktake.html.document import Document
from stocktake.html.page import Page
from training.pagetypes.generated import generated_page

# Only sets that state an open licence, each with the type of its pages where they carry none.
OPEN_SETS = {"pagetypes": None, "fields/zyte": "product", "fields/fathom": "product", "pagination": "no product"}
_PRODUCTS_WITH_PAGING = {("pagination", "135")}
GENERATED_PAGES = 2400


@dataclass
class Example:
    origin: str
    site: str
    page_type: str
    features: Features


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
    for seed in range(GENERATED_PAGES):
        document, page_type = generated_page(seed)
        examples.append(Example("generated", f"generated {seed}", page_type, page_features(document)))
    return examples


def _declares_product(features: Features) -> bool:
    return bool(features["markup_one_product"] or features["markup_og_product"])


_BLANK = page_features(Document.from_html("<p>.</p>"))


def without(features: Features, *sources: str) -> Features:
    """The features as they would be had the page none of these sources of evidence."""
    return {name: _BLANK[name] if name.partition("_")[0] in sources else value for name, value in features.items()}
