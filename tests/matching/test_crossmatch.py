import pytest

from benchmarks import matching
from stocktake.matching.crossmatch import Offer, match_offers

GTIN, OTHER_GTIN = "4006381333931", "036000291452"


def pairs(*offers):
    return sorted((match.product_id_a, match.product_id_b, match.method) for match in match_offers(iter(offers)))


def test_each_pair_comes_once_by_its_surest_method_with_evidence():
    offers = [
        Offer("west", "w1", "Kamera", "Acme", "Z5-B", "0" + OTHER_GTIN),
        Offer("east", "e1", "Acme Z5", "Acme", "Z5-B", OTHER_GTIN),
        Offer("east", "e2", "Travel kettle", "Brewo GmbH", "k-100"),
        Offer("west", "w2", "Wasserkocher", "BREWO", "K100"),
        Offer("east", "e3", "Orbit X20 64 GB black", specs={"Weight": "1.2 kg"}),
        Offer("west", "w3", "Orbit X-20 Schwarz 64GB | West", specs={"weight": "1200 g"}),
    ]
    found = list(match_offers(offers))
    assert [(*match[:4], match.method, match.evidence) for match in found] == [
        ("east", "e1", "west", "w1", "gtin", "GTIN 0036000291452"),
        ("east", "e2", "west", "w2", "mpn", "brand Brewo GmbH, MPN k-100"),
        ("east", "e3", "west", "w3", "name", "model x20, names 100% alike, 1 of 1 specifications agree"),
    ]
    assert 1 == found[0].score > found[1].score > found[2].score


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
