"""Floors for page types. The model was trained on `pagetypes`, but on neither the sites nor this mirror."""

from collections import Counter

import pytest

from stocktake.annotate.pagetype.classify import classify_page
from stocktake.extract.variants.linked import variant_links
from stocktake.extract.variants.read import find_variants
from stocktake.html.document import Document
from tests.accuracy.labelled import labelled, mirror_pages, rows

pytestmark = pytest.mark.shared


def test_page_types_and_no_variants_outside_products(shared):
    outcomes = Counter()
    for row, document in labelled(shared / "data/pagetypes"):
        outcomes[row["type"] == "product", classify_page(document).page_type == "product"] += 1
        assert row["type"] == "product" or not find_variants(document), row["id"]
    right = 2 * outcomes[True, True]
    assert right / (right + outcomes[True, False] + outcomes[False, True]) >= 0.95


def test_product_pages_of_other_years_and_languages(shared):
    for gold in (shared / "data/sites").glob("*/gold.jsonl"):
        for row, document in labelled(gold.parent, step=8):
            assert classify_page(document).page_type == "product", (gold.parent.name, row["id"])
            assert variant_links(document) == []


def test_page_types_of_the_mirror(shared):
    mirror = mirror_pages(shared)
    products = {row["path"] for row in rows(shared / "data/shops/atsurgical.gold.jsonl")}
    paths = sorted(mirror)[::3]
    wrong = [
        path for path in paths if (classify_page(Document(mirror[path])).page_type == "product") != (path in products)
    ]
    assert len(wrong) <= 0.005 * len(paths), wrong
