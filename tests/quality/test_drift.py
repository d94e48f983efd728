from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from stocktake.catalog.records import Observation, RecordWriter
from stocktake.quality.checks import Check
from stocktake.quality.drift import currency_check, drift_checks
from stocktake.quality.expectations import check_key, judge
from stocktake.quality.profile import profile_records
from stocktake.record import Record, Spec
from stocktake.sites.model import Quality


@pytest.fixture
def profile(tmp_path):
    def of(change=lambda n: {}, count=50):
        with RecordWriter(tmp_path / "records.parquet") as writer:
            for n in range(count):
                specs = [Spec(f"n{i}", "v") for i in range(8 if n % 2 else 0)]  # Half have none, which is no fault.
                values = {"name": f"P{n}", "price": Decimal(10 + n), "currency": "EUR", "specs": specs} | change(n)
                record = Record(str(n), page_type="product", **values)
                writer.add(Observation(str(n), record, datetime.now(UTC), True, ""))
        return profile_records([tmp_path / "records.parquet"])

    return of


def beyond(checks):
    return {check.name for check in checks if check.value > check.most}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda n: {}, set()),
        (lambda n: {"price": Decimal(10 + n) * (2 if n < 10 else 1)}, set()),
        (lambda n: {"price": Decimal(10 + n) * Decimal("0.7"), "regular_price": Decimal(10 + n)}, set()),
        (lambda n: {"price": Decimal(10 + n) * 100}, {"price_shift"}),
        (lambda n: {"price": round(Decimal(10 + n) / Decimal("1.19"), 2)}, {"price_shift"}),
        (lambda n: {"price": Decimal("4.90")}, {"price_shift"}),
        (lambda n: {"currency": "USD"}, {"currency_change"}),
        (lambda n: {"name": None} if n < 20 else {}, {"name_lost"}),
        (lambda n: {"specs": []} if n < 24 else {}, {"empty_rise"}),
        (lambda n: {"specs": [Spec("n", "v")] * 4} if n % 2 else {}, {"pairs_drop"}),
    ],
)
def test_what_counts_as_drift(profile, change, expected):
    normal = profile()
    assert beyond(drift_checks(profile(change), normal, Quality(), {}, 0)) == expected


def test_a_fall_in_products_counts_only_beyond_a_handful(profile):
    assert beyond(drift_checks(profile(count=30), profile(), Quality(), {}, 0)) == {"product_drop"}
    assert beyond(drift_checks(profile(count=3), profile(count=4), Quality(), {}, 0)) == set()


@pytest.mark.parametrize(("factor", "expected"), [("0.6", set()), ("100", {"price_shift"})])
def test_witnesses_bear_out_a_clearance_but_not_a_lost_decimal_mark(profile, factor, expected):
    normal, now = profile(), profile(lambda n: {"price": (10 + n) * Decimal(factor)})
    assert beyond(drift_checks(now, normal, Quality(), {}, 1)) == expected


@pytest.mark.parametrize(("dropped", "expected"), [(15, set()), (50, {"name_lost"})])
def test_a_second_look_bears_out_a_loss_on_some_products_but_not_on_most(profile, dropped, expected):
    normal, now = profile(), profile(lambda n: {"name": None} if n < dropped else {})
    assert beyond(drift_checks(now, normal, Quality(), {"name": dropped}, 0)) == expected


def test_a_pinned_currency(profile):
    assert beyond(currency_check(profile(), "EUR")) == set()
    assert beyond(currency_check(profile(), "CHF")) == {"other_currency"}


def test_expectations_never_pass_what_was_not_measured():
    values = {"high": 0.9, "low": 0.5, "undefined": float("nan"), "absent": None}
    checks = [Check(name, "specs", value, name, least=0.85) for name, value in values.items()]
    judge(checks, {})
    assert [check.outcome for check in checks] == ["passed", "failed", "failed", "unknown"]


def test_only_the_same_value_within_the_same_bounds_has_passed_before():
    before = Check("recall", "specs", 0.9, "", least=0.85)
    checks = [replace(before), replace(before, name="precision", least=0.95)]
    judge(checks, {}, [check_key(before)])
    assert [check.outcome for check in checks] == ["passed", "failed"]
