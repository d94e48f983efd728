"""Floors for embedded variants. docs/figures/variants.md has the figures."""

from decimal import Decimal

import pytest

from stocktake.extract.variants.linked import variant_links
from stocktake.extract.variants.read import find_variants, read_variants
from stocktake.html.document import Document
from stocktake.induce.variants import induce_variant_rules
from stocktake.rules.engine import CompiledRule
from tests.accuracy.labelled import labelled, mirror_pages, rows

pytestmark = pytest.mark.shared


def test_labelled_pages_give_exactly_their_variants(shared):
    for row, document in labelled(shared / "data/variants"):
        expected = [(list(each["options"].values()), each["sku"], Decimal(each["price"])) for each in row["variants"]]
        found = [(list(each.options.values()), each.sku, each.price) for each in find_variants(document)]
        assert found == expected, row["id"]


def test_induced_rules_give_the_mirrors_variants(shared):
    mirror = mirror_pages(shared)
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
