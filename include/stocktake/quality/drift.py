"""Tonight's catalog against the last good one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from statistics import median
from typing import Any

from stocktake.quality.checks import Check
from stocktake.quality.profile import FIELDS, FieldProfile, Profile
from stocktake.sites.model import Quality

_MOST_IN_ANOTHER_CURRENCY = 0.2
_SAME_RATIO = 0.01  # Rounding moves the ratio of two prices by less than this.
_NEVER_A_PRICE_CHANGE = 1.5
_CONFIRMED_SHIFT = 0.5  # The share of the prices that witnesses must confirm.
_LOST_MARK = 9
_MOST_DROPPED = 0.5  # When more products drop a field, a person must say that this is the shop's doing.
# A sale's end removes the one, and the other has checks of its own.
_NOT_CHECKED_FOR_LOSS = {"regular_price", "specs"}


def drift_checks(
    now: Profile, normal: Profile, limits: Quality, dropped: Mapping[str, int], confirmed_prices: float
) -> Iterator[Check]:
    """`dropped` counts, by field, the products that are held one by one, or have really lost it."""
    gone = normal.products - now.products
    says = f"the product count fell from {normal.products} to {now.products}"
    yield _drift("product_drop", None, _share(gone, normal.products, limits), says, limits.max_product_drop)
    for name, before in normal.fields.items():
        if name in FIELDS and name in now.fields and before.filled and now.products:
            explained = dropped.get("price" if name == "currency" else name, 0) / before.filled
            yield from _field_checks(name, now.fields[name], before, limits, explained * (explained <= _MOST_DROPPED))
    if "price" in normal.fields and (shift := _price_shift(now, normal, limits)) is not None:
        says = f"prices moved shop-wide to {shift:.4g} times their last value"
        # Witnesses bear out a clearance. A lost decimal mark misleads them all alike.
        if confirmed_prices < _CONFIRMED_SHIFT or max(shift, 1 / shift) >= _LOST_MARK:
            yield _drift("price_shift", "price", max(shift, 1 / shift) - 1, says, limits.max_price_shift)


def currency_check(now: Profile, pinned: str) -> Iterator[Check]:
    found = Counter(filter(None, now.fields["currency"].panel.values()))
    if found:
        others = 1 - found[pinned] / found.total()
        says = f"{others:.0%} of prices are not in {pinned} but in {', '.join(sorted(found.keys() - {pinned}))}"
        yield Check("other_currency", "price", others, says, most=_MOST_IN_ANOTHER_CURRENCY)


def lost_products(now: Profile, normal: Profile) -> dict[str, list[str]]:
    """By field, the products that had a value and have none now."""
    names = (now.fields.keys() & normal.fields.keys()) - {"regular_price"}
    lost = {
        name: [key for key, _, value in _both_nights(now.fields[name], normal.fields[name]) if value is None]
        for name in sorted(names)
    }
    return {name: products for name, products in lost.items() if products}


def _field_checks(
    name: str, now: FieldProfile, before: FieldProfile, limits: Quality, explained: float
) -> Iterator[Check]:
    compared = _both_nights(now, before)
    if name == "specs":
        yield from _specification_checks(now, before, limits)
    if name not in _NOT_CHECKED_FOR_LOSS:
        # With few products in common, as when all addresses changed, the shares themselves are compared.
        if len(compared) >= min(limits.min_evidence, before.filled):
            lost = _share(sum(value is None for _, _, value in compared), len(compared), limits)
        else:
            expected = round(before.filled * now.products / before.products)
            lost = _share(expected - now.filled, expected, limits)
        says = f"{lost:.0%} of the products that had {name} have lost it"
        yield _drift(f"{name}_lost", name, lost - explained, says, limits.max_field_loss)
    if name == "currency" and compared:
        changed = Counter((old, new) for _, old, new in compared if new not in {old, None})
        old, new = next(iter(changed), (None, None))
        says = f"the currency changed from {old} to {new} on {changed.total()} of {len(compared)} products"
        yield _drift("currency_change", "price", changed.total() / len(compared), says, _MOST_IN_ANOTHER_CURRENCY)


def _specification_checks(now: FieldProfile, before: FieldProfile, limits: Quality) -> Iterator[Check]:
    # Over the pages that have pairs: many products have none, and that is counted apart.
    pairs_now, pairs_before = now.items / max(now.filled, 1), before.items / before.filled
    says = f"pairs per page fell from {pairs_before:.1f} to {pairs_now:.1f}"
    yield _drift("pairs_drop", "specs", 1 - pairs_now / pairs_before, says, limits.max_pairs_drop)
    empty_now, empty_before = 1 - now.filled / now.products, 1 - before.filled / before.products
    rise = empty_now - empty_before if round((empty_now - empty_before) * now.products) >= limits.min_evidence else 0
    says = f"pages with no specifications rose from {empty_before:.0%} to {empty_now:.0%}"
    yield _drift("empty_rise", "specs", rise, says, limits.max_empty_rise)


def _price_shift(now: Profile, normal: Profile, limits: Quality) -> float | None:
    """The one factor by which most prices moved, or 1. A sale that shows the old price is no shift."""
    ratios = []
    regular_now = now.fields["regular_price"].panel
    regular_before = normal.fields.get("regular_price", FieldProfile()).panel
    for key, old, new in _both_nights(now.fields["price"], normal.fields["price"]):
        if old and new:
            listed = (regular_now.get(key) or new) / (regular_before.get(key) or old)
            ratios.append(min(new / old, listed, key=lambda ratio: abs(ratio - 1)))
    if len(ratios) < limits.min_evidence:
        return None
    middle = median(ratios)
    alike = sum(abs(ratio / middle - 1) <= _SAME_RATIO for ratio in ratios)
    return middle if 2 * alike > len(ratios) or max(middle, 1 / middle) >= _NEVER_A_PRICE_CHANGE else 1.0


def _both_nights(now: FieldProfile, before: FieldProfile) -> list[tuple[str, Any, Any]]:
    return [(key, old, now.panel[key]) for key, old in before.panel.items() if old is not None and key in now.panel]


def _share(part: int, whole: int, limits: Quality) -> float:
    """One or two products of a small shop are a large share, but no evidence of a fault."""
    return part / whole if whole and part >= min(limits.min_evidence, whole) else 0.0


def _drift(name: str, field: str | None, value: float, says: str, most: float) -> Check:
    return Check(name, field, max(value, 0.0), says, most=most, is_drift=True)
