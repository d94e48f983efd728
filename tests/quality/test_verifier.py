"""Trust and the verifier's decisions, on made-up rows."""

import pytest

from stocktake.quality.evidence import Evidence
from stocktake.quality.expectations import judge
from stocktake.quality.row_checks import completeness_checks, row_checks, visit_checks
from stocktake.quality.rows import Reading, Row, VariantReading
from stocktake.quality.trust import learn_trust
from stocktake.quality.verification import verify_rows
from stocktake.quality.verifier import Rulings, Verifier
from stocktake.sites.model import Quality

KNOWN = {"price": {"usual"}}


def reading(number, **values):
    usual = Reading(
        "today", True, f"Kettle {number}", f"K{number}", None, 10.0 + number, None, "EUR", "InStock", [], 5, []
    )
    found = usual._replace(**values)
    return found._replace(
        filled=[name for name in found._fields[2:9] if getattr(found, name)] + ["specs"] * bool(found.pairs)
    )


def row(number=0, said=None, before=None, state="usual", page_type="product", variants=(), closed=True, **values):
    evidence = Evidence(said or {}, {"price": state}, is_closed=closed)
    before = reading(number, digest="yesterday", **before) if before is not None else None
    return Row(
        str(number), "url", page_type, None, reading(number, **values), before, evidence, None, [], list(variants), []
    )


def stating(factor=1, *witnesses):
    return [
        row(n, {who: {"price": [round((10 + n) * factor, 2)]} for who in witnesses or ["json-ld"]}) for n in range(20)
    ]


def verifier(rows=(), **options):
    return Verifier(learn_trust(rows, ()), KNOWN, Rulings(), **options)


def uphold(judging, doubted):
    judging.rulings.upheld |= {question.key: True for question in judging.verify(doubted).open}
    return judging.verify(doubted)


@pytest.mark.parametrize(
    ("rows", "standing", "why"),
    [
        (stating(), "believed", ""),
        (stating(100), "explained", "minor units"),
        (stating(1 / 1.19), "explained", "a tax of 19.0%"),
        (stating(1.2), "unexplained", "1.2 times"),
        (stating(0.01), "unexplained", "0.01 times"),
        ([row(n, {"json-ld": {"price": [1.0]}}) for n in range(20)], "explained", "the same"),
        ([row(n, {"json-ld": {"price": [99.0 + n]}}, regular_price=99.0 + n) for n in range(20)], "unexplained", ""),
        (stating()[:2], "untried", ""),
    ],
)
def test_a_witness_is_believed_explained_or_reported(rows, standing, why):
    trust = learn_trust(rows, ())["json-ld", "price"]
    assert trust.standing == standing and why in trust.says


def test_a_believed_witness_stays_so_on_the_night_when_the_rules_break():
    assert learn_trust(stating(12), learn_trust(stating(), ()).values())["json-ld", "price"].standing == "believed"


def test_markup_does_not_confirm_what_was_read_from_markup():
    judging, [own, *_] = verifier(stating()), stating()
    assert judging.verify(own).mark.confirmed_fields == ["price"]
    own.evidence.routes["price"] = "markup"
    assert judging.verify(own).mark.confirmed_fields == []


def test_a_disputed_price_is_held_until_a_second_look_upholds_it():
    judging, doubted = verifier(stating()), row(1, {"json-ld": {"price": [9.0]}})
    assert judging.verify(doubted).mark.stale_fields == ["currency", "price", "regular_price", "variants"]
    mark = uphold(judging, doubted).mark
    assert (mark.stale_fields, mark.confirmed_fields) == ([], [])
    assert [(d.value, d.witness, d.witness_value, d.outcome) for d in mark.doubts] == [
        ("11.00", "json-ld", "9.00", "upheld")
    ]


def test_a_card_is_outvoted_by_the_pages_markup_only_once_the_page_is_fetched_again():
    judging = verifier(stating(1, "card", "json-ld"), can_fetch=True)
    doubted = row(1, {"json-ld": {"price": [11.0]}, "card": {"price": [9.0]}})
    assert judging.verify(doubted).needs_fetch and "price" in judging.verify(doubted).mark.stale_fields
    judging.rulings.fetched.add("1")
    mark = judging.verify(doubted).mark
    assert ([doubt.outcome for doubt in mark.doubts], mark.stale_fields, mark.confirmed_fields) == (
        ["outvoted"],
        [],
        [],
    )


def test_a_new_state_is_held_with_no_witness_at_all_except_on_a_first_night():
    doubted = row(state="two amounts")
    assert "price" in verifier().verify(doubted).mark.stale_fields
    assert uphold(verifier(), doubted).sound == {"price"}
    first = verifier(is_first_night=True).verify(doubted)
    assert first.open and not first.mark.stale_fields


@pytest.mark.parametrize(
    "page",
    [
        {"page_type": "other", "name": "We value your privacy", "price": None},
        {"closed": False, "pairs": 2},
        {"name": "Garden hose", "sku": "H7"},
    ],
)
def test_a_known_product_is_held_whole_when_the_page_is_not_its_own(page):
    assert verifier().verify(row(before={}, **page)).mark.failure


def test_a_page_that_never_was_a_product_is_dropped_and_recorded():
    mark = verifier().verify(row(page_type="listing")).mark
    assert (mark.is_product, mark.failure, mark.doubts[0].outcome) == (False, None, "dropped")


def test_specifications_must_be_missing_on_two_nights_and_a_code_on_one():
    assert uphold(verifier(), row(before={}, pairs=0, sku=None)).mark.stale_fields == ["attributes", "specs"]
    assert uphold(verifier(), row(before={"stale_fields": ["specs"]}, pairs=0)).mark.stale_fields == []


def test_variants_are_confirmed_by_the_feed_and_held_when_in_other_units():
    fed = {"price": [10.0], "variants": [["S", 10.0, "InStock"], ["M", 12.0, "OutOfStock"]]}
    variants = [VariantReading("S", "S", 10.0, "InStock"), VariantReading("M", "M", 12.0, "InStock")]
    confirmed = verifier().verify(row(0, {"feed": fed}, variants=variants)).mark.confirmed_variants
    assert confirmed == {"S": ["sku", "price", "availability"], "M": ["sku", "price"]}
    cents = row(0, {"variants": {"price": [1000.0]}, "card": {"price": [10.0]}}, variants=variants)
    assert verifier().verify(cents).mark.stale_fields == ["variants"]


@pytest.mark.parametrize(("doubted", "outcomes"), [(3, "passed passed"), (4, "passed unknown"), (21, "failed unknown")])
def test_great_expectations_judges_the_rows(tmp_path, doubted, outcomes):
    rows = [row(n, state="new" if n < doubted else "usual") for n in range(100)]
    verification, statuses = verify_rows(verifier(), rows, tmp_path / "marks.parquet")
    checks = [check for check in row_checks(verification, Quality()) if check.field == "price"]
    judge(checks, statuses)
    assert [check.outcome for check in checks] == outcomes.split()
    assert verification.shares()["price"]["held"] == doubted / 100
    assert [group.size for group in verification.groups] == [doubted]


def test_only_a_catalog_known_to_be_incomplete_is_unknown():
    assert not [*completeness_checks({"complete": None}), *completeness_checks({"complete": True})]
    [check] = completeness_checks({"complete": False, "estimated_share": 0.5, "evidence": "It counts 80."})
    judge([check], {})
    assert check.outcome == "unknown" and "50%" in check.says and "It counts 80" in check.says


def test_a_button_stays_believed_when_new_wording_is_misread_or_unread():
    def night(read):
        stock = ["InStock"] * 15 + ["OutOfStock"] * 5
        return [row(n, {"button": {"availability": said}}, availability=read(said)) for n, said in enumerate(stock)]

    earlier = learn_trust(night(lambda said: said), ()).values()
    assert learn_trust(night(lambda _: "InStock"), ())["button", "availability"].standing == "explained"
    for read in (lambda _: "InStock", lambda _: None):
        trust = learn_trust(night(read), earlier)["button", "availability"]
        assert (trust.standing, trust.varies) == ("believed", True)


def test_markup_cannot_bear_out_a_price_to_which_every_card_adds_tax():
    rows = [row(n, {"json-ld": {"price": [10.0 + n]}, "card": {"price": [(10 + n) * 1.2]}}) for n in range(20)]
    verified = uphold(verifier(rows), rows[0])
    assert (verified.unexplained, verified.mark.confirmed_fields) == ({"price"}, [])


@pytest.mark.parametrize("said", [{"card": {"price": [10.0]}}, {"button": {"availability": "InStock"}}])
def test_a_card_or_the_usual_template_overrules_the_page_classifier(said):
    assert verifier().verify(row(0, said, page_type="listing")).mark.is_product


def test_a_price_must_be_missing_on_two_nights_unless_the_product_has_sold_out():
    assert "price" in uphold(verifier(), row(before={}, price=None)).mark.stale_fields
    assert not uphold(verifier(), row(before={"stale_fields": ["price"]}, price=None)).mark.stale_fields
    assert not uphold(verifier(), row(before={}, price=None, availability="OutOfStock")).mark.stale_fields


def test_a_night_on_which_many_pages_fail_is_unknown():
    assert not list(visit_checks({"products": 100, "failed": 15, "blocked": 5, "carried": 50}, Quality()))
    [check] = visit_checks({"products": 100, "failed": 15, "blocked": 15}, Quality())
    judge([check], {})
    assert check.outcome == "unknown" and "30 of 100" in check.says
