"""Floors for matching on real shops' titles. docs/figures/matching.md describes the labels."""

import pytest

from benchmarks import matching

pytestmark = pytest.mark.shared


@pytest.mark.parametrize("part", ["tuning", "held out"])
def test_offers_across_real_shops(shared, part):
    labelled = matching.real(shared / "data/sites", part)
    score = matching.score(matching.ours(labelled.offers), labelled)
    assert score.precision >= 0.98
    assert score.recall >= 0.85


def test_pages_find_their_records(shared):
    counts = [matching.pages_matched(path.parent) for path in (shared / "data/sites").glob("*/kb.jsonl")]
    known, exact, family, others = map(sum, zip(*counts, strict=True))
    assert exact >= 0.67 * known
    assert family >= 0.95 * known
    assert others <= 12
