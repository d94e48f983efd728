import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import matching
from stocktake.matching.crossmatch import Offer, match_offers

GTIN, OTHER_GTIN = "4006381333931", "036000291452"


def pairs(*offers):
    links = (match.link for match in match_offers(offers) if match.verdict == "same")
    return sorted((link.one.product_id, link.other.product_id, link.method) for link in links)


def test_each_pair_comes_once_by_its_surest_method_with_evidence():
    offers = [
        Offer("west", "w1", "Kamera", "Acme", "Z5-B", "0" + OTHER_GTIN),
        Offer("east", "e1", "Acme Z5", "Acme", "Z5-B", OTHER_GTIN),
        Offer("east", "e2", "Travel kettle", "Brewo GmbH", "k-100"),
        Offer("west", "w2", "Wasserkocher", "BREWO", "K100"),
        Offer("east", "e3", "Orbit X20 64 GB black", specs={"Weight": "1.2 kg"}),
        Offer("west", "w3", "Orbit X-20 Schwarz 64GB | West", specs={"weight": "1200 g"}),
    ]
    assert pairs(*offers) == [("e1", "w1", "gtin"), ("e2", "w2", "mpn"), ("e3", "w3", "name")]
    by_gtin, by_mpn, by_name = sorted(match_offers(offers))
    assert (by_gtin.score, by_gtin.link.evidence) == (1, "GTIN 0036000291452")
    assert by_mpn.score < 1 and by_mpn.link.evidence.startswith("MPN k-100, names ")
    assert re.fullmatch(r"model x20, names \d+% alike, 1 of 1 specifications agree", by_name.link.evidence)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"name": "Acme Z5", "gtin": GTIN}, {"name": "Acme Z5", "gtin": OTHER_GTIN}),
        ({"name": "Cells 4 pack", "gtin": GTIN}, {"name": "Cells 8 pack", "gtin": GTIN}),
        ({"name": "Drill", "brand": "Acme", "mpn": "K100"}, {"name": "Drill", "brand": "Zenit", "mpn": "K100"}),
        ({"name": "Drill", "mpn": "K100"}, {"name": "Kettle", "mpn": "K100"}),
        ({"name": "Acme Z5 red", "brand": "Acme", "mpn": "Z5"}, {"name": "Acme Z5 blue", "brand": "Acme", "mpn": "Z5"}),
        ({"name": "Acme Z5", "specs": {"Storage": "32 GB"}}, {"name": "Acme Z5", "specs": {"Storage": "64 GB"}}),
        ({"name": "Acme Z5", "specs": {"Colour": "Glacier"}}, {"name": "Acme Z5", "specs": {"Farbe": "Rot"}}),
        ({"name": "Acme Z5", "specs": {"Pack size": "2"}}, {"name": "Acme Z5"}),
        ({"name": "Oak Garden Bench"}, {"name": "Oak Garden Bench Cushion"}),
        ({"name": None}, {"name": None}),
    ],
)
def test_offers_that_differ_are_not_matched(one, other):
    assert pairs(Offer("a", "1", **one), Offer("b", "2", **other)) == []


def test_a_title_that_fits_two_siblings_matches_neither():
    vague, small, large = Offer("a", "1", "Acme Z5"), Offer("b", "2", "Acme Z5 32GB"), Offer("b", "3", "Acme Z5 64GB")
    assert pairs(vague, small) == [("1", "2", "name")]
    assert pairs(vague, small, large) == []


def test_a_suffix_is_learnt_from_the_other_shops_titles():
    plain, suffixed = Offer("a", "1", "Acme Z5"), Offer("b", "2", "Acme Z5 Nova")
    assert pairs(plain, suffixed, Offer("a", "3", "Acme Z9 Nova")) == []


def test_three_shops_give_three_pairs_and_one_shop_none():
    assert len(pairs(*(Offer(site, site, "Acme Z5") for site in "abc"))) == 3
    assert pairs(Offer("a", "1", "Acme Z5", gtin=GTIN), Offer("a", "2", "Acme Z5", gtin=GTIN)) == pairs() == []


def test_a_gtin_on_a_whole_catalog_is_a_placeholder():
    offers = [Offer("a", str(number), f"Acme Z{number}", gtin=GTIN) for number in range(30)]
    assert pairs(*offers, Offer("b", "x", "Acme Z7", gtin=OTHER_GTIN), Offer("c", "y", "Pen", gtin=GTIN)) == [
        ("7", "x", "name")
    ]


@pytest.mark.parametrize("part", matching.PARTS)
def test_generated_shops_meet_the_target(part):
    labelled = matching.generated(part, 1500, codes=True)
    score = matching.score(matching.ours(labelled.offers), labelled)
    assert score.precision >= 0.98 and score.recall >= 0.85


def test_a_colour_that_any_shop_specifies_is_known_in_titles():
    red, glacier = Offer("a", "1", "Acme Z5 Camera red"), Offer("b", "2", "Glacier Acme Z5 Camera")
    assert pairs(red, glacier, Offer("c", "3", "Lamp", specs={"Colour": "Glacier"})) == []


def test_words_that_only_one_shop_uses_are_read_as_translations():
    lines = [f"Purrfect {first}{second}ora" for first in "BCD" for second in "aeiu"]
    english = [Offer("a", line, f"{line} Cat Litter 5 kg") for line in lines]
    german = [Offer("b", line, f"Katzenstreu {line} 5000G") for line in lines]
    assert pairs(*english, *german) == [(line, line, "name") for line in lines]


def test_a_product_has_one_partner_in_a_shop():
    twice = [Offer("b", key, "Acme Z500 camera") for key in "xy"]
    assert pairs(Offer("a", "1", "Acme Z500 camera"), *twice) == [("1", "x", "name")]


def test_a_sku_counts_only_with_other_agreement():
    assert pairs(Offer("a", "1", "Garden hose", sku="AB-10442"), Offer("b", "2", "Desk lamp", sku="AB-10442")) == []
    small, large = Offer("a", "1", "Sealant 250 ml", sku="1002"), Offer("b", "2", "Sealant 500 ml", sku="1002")
    assert pairs(small, large) == []


PIECES = "Acme Z5 Z50 II 64GB 1,200 g black dark for with case + - ( 7 x 黑色 手机壳 pack of 2 A AB-8 \ud800"
TITLES = st.lists(st.sampled_from(PIECES.split()), max_size=8).map(" ".join) | st.text(max_size=15)


@given(TITLES, TITLES)
def test_any_titles_score_the_same_in_either_order(a, b):
    there, back = (match_offers([Offer("a", "1", x), Offer("b", "2", y)]) for x, y in ((a, b), (b, a)))
    assert [match.verdict for match in there] == [match.verdict for match in back]
    assert all(0 < match.score < 1 for match in there)
