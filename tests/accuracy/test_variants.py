"""Floors for embedded variants and page types. The page-type model was trained on `pagetypes`, not on the others."""

import gzip
import json
import tarfile
from collections import Counter
from decimal import Decimal

import pytest

from stocktake.extract.variants.linked import variant_links
from stocktake.extract.variants.read import find_variants, read_variants
from stocktake.induce.pagetype.classify import classify_page
from stocktake.induce.variants import induce_variant_rules
from stocktake.page.document import Document
from stocktake.page.page import Page
from stocktake.rules.engine import CompiledRule

pytestmark = pytest.mark.shared


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def labelled(folder, step=1):
    for row in rows(folder / "gold.jsonl")[::step]:
        body = gzip.decompress((folder / "pages" / f"{row['id']}.html.gz").read_bytes())
        yield row, Document(Page(row["id"], row.get("url"), body))


@pytest.fixture(scope="module")
def mirror(shared):
    """Each page of the WooCommerce mirror, by path."""
    with tarfile.open(shared / "data/shops/atsurgical.tar.xz") as archive:
        files = (member for member in archive if member.name.endswith("/index.html"))
        bodies = {file.name[len("atsurgical") : -len("index.html")]: archive.extractfile(file).read() for file in files}
    return {path: Page(path, f"http://shop.example{path}", body) for path, body in bodies.items()}


def test_labelled_pages_give_exactly_their_variants(shared):
    for row, document in labelled(shared / "data/variants"):
        expected = [(list(each["options"].values()), each["sku"], Decimal(each["price"])) for each in row["variants"]]
        found = [(list(each.options.values()), each.sku, each.price) for each in find_variants(document)]
        assert found == expected, row["id"]


def test_induced_rules_give_the_mirrors_variants(shared, mirror):
    products = rows(shared / "data/shops/atsurgical.gold.jsonl")
    (rule,) = induce_variant_rules([Document(mirror[row["path"]]) for row in products[:20]])
    compiled, count = CompiledRule(rule), 0
    for row in products:
        document = Document(mirror[row["path"]])
        variants = read_variants(rule, compiled.matches(document), document)
        found = [{"options": each.options, "sku": each.sku, "price": str(each.price)} for each in variants]
        assert found == (row["variants"] or []), row["path"]
        assert variant_links(document) == []
        count += len(found)
    assert count == 943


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


def test_page_types_of_the_mirror(shared, mirror):
    products = {row["path"] for row in rows(shared / "data/shops/atsurgical.gold.jsonl")}
    paths = sorted(mirror)[::3]
    wrong = [
        path for path in paths if (classify_page(Document(mirror[path])).page_type == "product") != (path in products)
    ]
    assert len(wrong) <= 0.005 * len(paths), wrong
