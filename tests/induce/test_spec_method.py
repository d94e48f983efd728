"""The steps of Ferrez, de Groc and Couto's method, and what they add to the layout reader."""

import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stocktake.annotate.specs.annotator import SpecAnnotator
from stocktake.annotate.specs.blocks import SpecPage
from stocktake.annotate.specs.vote import coverage_weight, entropy, feature_coverage, nanson, variability, words_of
from stocktake.html.document import Document
from stocktake.induce.spec_rules import induce_spec_rules
from stocktake.knowledge.base import KnownProduct
from tests.induce.spec_shops import LAYOUTS, STRANGE, document, extract, learn, pairs_of, product


def studied(renderer, layout):
    """Three rendered pages of which the knowledge base has half the pairs, some spelt otherwise, and three others."""
    pages = []
    for number in range(6):
        p = product(number)
        features = {name.upper().replace("OUR", "OR"): value.replace(" g", " grams") for name, value in p.pairs[::2]}
        page = SpecPage(
            document(p, layout(p)), KnownProduct(str(number), p.name, features=features) if number < 3 else None
        )
        if page.product:
            renderer.render(page.document)
        pages.append(page)
    return pages


def test_entropy_is_shannons():
    assert entropy(Counter(a=1, b=1, c=1, d=1)) == pytest.approx(math.log(4))
    assert entropy(Counter(a=9)) == pytest.approx(0)


def test_variability_is_zero_for_constant_text_and_grows_with_change():
    constant = [words_of("free returns")] * 3
    partly = [words_of(f"weight {n} g") for n in range(3)]
    wholly = [words_of(f"a{n} b{n} c{n}") for n in range(3)]
    assert 0 == variability(constant) < variability(partly) < variability(wholly)


def test_coverage_counts_known_words_and_weighs_more_where_they_are_few():
    assert feature_coverage(words_of("Weight 540 g, black"), {"540", "g", "red", "steel"}) == 0.5
    assert coverage_weight(0.1) > coverage_weight(1.0) == 0.5


def test_nanson_elects_the_condorcet_winner_where_borda_does_not():
    assert nanson([list("abc")] * 3 + [list("bca")] * 2) == list("abc")


@given(st.lists(st.permutations("abcde"), min_size=1, max_size=7))
def test_nanson_ranks_every_candidate_and_any_condorcet_winner_first(ballots):
    ranking = nanson(ballots)
    assert sorted(ranking) == list("abcde")
    for one in "abcde":
        wins = [
            2 * sum(b.index(one) < b.index(other) for b in ballots) > len(ballots) for other in set("abcde") - {one}
        ]
        assert not all(wins) or ranking[0] == one


def test_the_vote_finds_the_block_and_alignment_its_unknown_pairs(renderer):
    pages = studied(renderer, LAYOUTS["woocommerce"])
    annotator = SpecAnnotator(pages, None)
    assert any("additional_information" in each.identifier for each in annotator.visual.segments[:3])
    assert [(name.text, value.text) for name, value in annotator.visual.aligned[pages[0]]] == product(0).pairs
    assert annotator.visual.unexplained_blocks() == []


@pytest.mark.parametrize("layout", STRANGE)
def test_alignment_gives_a_rule_for_a_layout_that_the_reader_does_not_know(renderer, layout):
    pages, unseen = studied(renderer, STRANGE[layout]), product(30)
    page = document(unseen, STRANGE[layout](unseen))
    assert pairs_of(extract(induce_spec_rules(pages, None).rules, page)) == unseen.pairs
    assert pairs_of(extract(learn([Document(each.document.page) for each in pages]).rules, page)) != unseen.pairs
