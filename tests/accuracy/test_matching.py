"""Floors for matching on real shops' titles. docs/figures/matching.md describes the labels."""

import pytest

from benchmarks import matching, matching_variants

pytestmark = pytest.mark.shared


@pytest.mark.parametrize("part", ["tuning", "held out"])
def test_offers_across_real_shops(shared, part):
    labelled = matching.real(shared / "data/sites", part)
    score = matching.score(matching.ours(labelled.offers), labelled)
    assert score.precision >= 0.97
    assert score.recall >= 0.85


def test_pages_find_their_records(shared):
    counts = [matching.pages_matched(path.parent) for path in (shared / "data/sites").glob("*/kb.jsonl")]
    known, exact, family, others = map(sum, zip(*counts, strict=True))
    assert exact >= 0.6 * known
    assert family >= 0.92 * known
    assert others <= 16


@pytest.mark.parametrize("name", ["abt-buy", "walmart-amazon"])
def test_the_public_sets(shared, name):
    labelled = matching.public(shared / "data/matching" / name)
    score = matching.score(matching.ours(labelled.offers), labelled)
    assert score.precision >= 0.97 and score.f1 >= 0.94


@pytest.mark.parametrize(("skus", "floor"), [(True, 0.98), (False, 0.9)])
def test_variants_of_two_price_lists(shared, skus, floor):
    variants, right, wrong = matching_variants.compared(shared / "data/inputs", ["shopify", "flat"], skus=skus)
    assert variants == 426 and right >= floor * variants and wrong < 0.01 * variants
