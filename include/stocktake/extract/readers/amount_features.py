"""What tells an amount's role: its own words and markup, and the sums that it makes with its neighbours."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from stocktake.extract.readers.amounts import CLASS_PATTERNS, NEIGHBOURHOOD, Label, ShownAmount, is_range_mark
from stocktake.text import phrases
from stocktake.text.currencies import may_be_alike
from stocktake.text.lexicon import words

Features = dict[str, float]

# Roles whose words have the same bearing on which amount is the price.
GROUPS = {
    "plain": ("price", "range"),
    "gross": ("gross",),
    "net": ("net",),
    "former": ("former",),
    "conditional": ("lowest_30_days", "member", "coupon", "payment_method", "subscription", "used", "seller"),
    "several": ("multibuy", "quantity_break"),
    "instalment": ("instalment",),
    "unit": ("unit_price",),
    "charge": ("deposit", "add_on", "shipping", "saving", "total"),
}
_TAX_RATES = tuple(1 + rate / 100 for rate in (2.1, 2.6, 3.8, 5.5, 7.7, 8.1, 13.5, 25.5, *range(3, 28)))
_NEIGHBOURS = 4
_FAR = 3.4  # Beyond this factor, one amount is seldom a reduction of the other.
_COUNT = re.compile(r"(?<![\d.,])(?<![A-Z]{2})\d{1,4}(?![\d.,]\d| ?%|\d| ?[cm]m\b| ?[x×] ?\d+ ?[cm]m\b)")
_PERCENTAGE = re.compile(r"(?<![\d.,])(\d\d?)(?:[.,]\d+)? ?%|%(\d\d?)")
_LETTER = re.compile(r"[^\W\d]")


class Wording(NamedTuple):
    """All that bears on an amount's role but its value. A shop has few, so what follows from each is cached."""

    before: Label
    after: Label
    title: str
    classes: frozenset[str]
    choice: str
    struck: bool
    hidden: bool
    signed: bool
    whole: bool
    small: bool


def wording_of(shown: ShownAmount) -> Wording:
    amount, is_small = shown.amount, "small" in shown.tags
    marks = shown.classes, shown.choice, shown.struck, shown.hidden, bool(amount.sign), amount.digits.isdecimal()
    return Wording(shown.before, shown.after, shown.title, *marks, is_small)


@lru_cache(maxsize=4096)
def own_features(wording: Wording) -> Features:
    before, after = wording.before, wording.after
    said = {
        "own": _strongest((before.own, after.own), (before.own, ""), ("", after.own)),
        "near": _strongest((before.near, ""), ("", after.near), (wording.title, "")),
        "previous": _strongest((before.loose, "")),
        "next": _strongest(("", after.loose)),
    }
    features = {f"{where}_{role}": chance for where, roles in said.items() for role, chance in roles.items()}
    for where, roles in said.items():
        features |= {f"{where}_group_{name}": max(roles[role] for role in group) for name, group in GROUPS.items()}
    features |= {f"group_{name}": max(features[f"{at}_group_{name}"] for at in ("own", "near")) for name in GROUPS}
    counts = counts_in(f"{before.own} {after.own}") or counts_in(f"{before.near} {after.near} {wording.title}")
    return features | {
        **{f"class_{role}": role in wording.classes for role in CLASS_PATTERNS},
        **{name: wording.choice == name for name in ("checked", "unchecked", "checkbox")},
        **{name: getattr(wording, name) for name in ("struck", "hidden", "signed", "small")},
        "said_before": max(_strongest((before.own, "")).values()) >= 0.3 or not _LETTER.search(before.own),
        "price_before": _strongest((before.own, ""))["price"],
        "shipping_before": _strongest((before.own, ""))["shipping"],
        "free_after": bool(after.own and words("free").search(after.own)),
        "bare_number": wording.whole and not wording.signed,
        "after_plus": bool(re.search(r"(?<!\d)\+$", before.own)),
        "after_minus": before.own in ("-", "−") or before.own.endswith((": -", ": −")),
        "in_brackets": before.own.count("(") > before.own.count(")"),
        "before_slash": bool(re.match(r"\*? ?/ ?[\d ]*[^\W\d]", after.own or after.loose)),
        "words_before": min(len(before.own.split()), 6) / 3,
        "words_after": min(len(after.own.split()), 6) / 3,
        "count_one": min(counts, default=0) == 1,
        "count_more": min(counts, default=0) > 1,
        "percentage": "%" in before.own + after.own,
    }


def _strongest(*labels: tuple[str, str]) -> Mapping[str, float]:
    """For each role, its highest probability under any of the labels, in tenths."""
    said = [phrases.amount_roles(before, after) for before, after in labels if _LETTER.search(before + after)]
    return {role: round(max((one[role] for one in said), default=0), 1) for role in phrases.ROLES if role != "none"}


def counts_in(text: str) -> list[int]:
    """The whole numbers in a label that may count pieces or payments."""
    return [count for count in map(int, _COUNT.findall(text)) if count]


class _Neighbour(NamedTuple):
    shown: ShownAmount
    value: float
    plain: float  # The probability that it is a price, going by its own features alone.
    own: Features
    offset: int


def relations(amounts: Sequence[ShownAmount], plain: Sequence[float]) -> Iterator[Features]:
    """For each amount, how it stands to those near it. `plain` is how much each looks like a price by itself."""
    owns = [own_features(wording_of(shown)) for shown in amounts]
    values = [float(shown.amount.value) for shown in amounts]
    for place, shown in enumerate(amounts):
        near = [
            _Neighbour(amounts[at], values[at], plain[at], owns[at], at - place)
            for at in range(max(0, place - _NEIGHBOURS), min(len(amounts), place + _NEIGHBOURS + 1))
            if at != place and abs(amounts[at].start - shown.start) < 2 * NEIGHBOURHOOD
        ]
        features = dict.fromkeys(RELATIONS, 0.0)
        for name, strength in _relations(shown, values[place], near):
            features[name] = max(features[name], strength)
        features["plain"] = plain[place]
        features["plainer"] = round(plain[place] - features["rival"], 1)
        yield features


RELATIONS = (
    "plain", "plainer", "has_others", "rival", "rival_before", "rival_after", "rival_lower", "rival_higher",
    "rival_far_lower", "rival_far_higher", "rival_checked", "rival_current", "rival_same_class", "other_currency",
    "struck_higher", "former_higher", "repeated_plain", "repeated_struck", "repeated_counted",
    "bare_lower_before", "bare_lower_after",
    "bare_higher_before", "bare_higher_after", "starts_range", "ends_range", "below_taxed", "below_said_gross",
    "above_untaxed", "above_said_net", "is_saving", "is_reduced", "after_reduction", "part_of_whole", "counted_part",
    "counted_whole", "tier_above", "tier_below", "is_fifth_off",
    "unlabelled_pair", "rival_conditional",
)  # fmt: skip


def _relations(shown: ShownAmount, value: float, near: list[_Neighbour]) -> Iterator[tuple[str, float]]:
    others = [other for other in near if other.value != value]
    for other in near:
        if other.value == value:
            yield "repeated_plain", other.plain
            yield "repeated_struck", other.shown.struck
            yield "repeated_counted", other.own["count_more"]
    for other in others:
        yield from _as_rivals(shown, value, other)
        if not may_be_alike(shown.amount.sign, other.shown.amount.sign):
            yield "other_currency", other.offset < 0
        else:
            yield from _side_by_side(shown, value, other)
            yield from _by_tax(shown, value, other)
            yield from _by_count(shown, value, other)
    if others:
        yield from _by_saving(shown, value, others)


def _as_rivals(shown: ShownAmount, value: float, other: _Neighbour) -> Iterator[tuple[str, float]]:
    ratio = other.value / value
    size = "far_lower" if ratio < 1 / _FAR else "lower" if ratio < 1 else "higher" if ratio < _FAR else "far_higher"
    for name in ("rival", f"rival_{size}", "rival_before" if other.offset < 0 else "rival_after"):
        yield name, other.plain
    yield "has_others", 1
    yield "rival_conditional", max(other.own["group_conditional"], other.own["group_several"]) * (ratio < 1)
    yield "rival_checked", other.shown.choice == "checked"
    yield "rival_current", other.plain * ("current" in other.shown.classes - shown.classes)
    yield "rival_same_class", bool(shown.classes & other.shown.classes - {"current"})
    if ratio > 1:
        yield "struck_higher", other.shown.struck
        yield "former_higher", max(other.own["own_former"], other.own["class_former"])


def _side_by_side(shown: ShownAmount, value: float, other: _Neighbour) -> Iterator[tuple[str, float]]:
    gap = shown.gap if other.offset == -1 else other.shown.gap if other.offset == 1 else None
    if gap is None:
        return
    if is_range_mark(gap) and (other.value > value) == (other.offset > 0):
        yield "starts_range" if other.offset > 0 else "ends_range", 1
    elif not _LETTER.search(gap):
        labels = (label for one in (shown, other.shown) for label in (*one.before[:2], *one.after[:2], one.title))
        is_named = (shown.classes ^ other.shown.classes) & {"net", "gross"}
        yield "unlabelled_pair", not is_named and not any(map(_LETTER.search, labels))
        side = "after" if other.offset > 0 else "before"
        yield f"bare_{'higher' if other.value > value else 'lower'}_{side}", max(other.plain, 0.1)


def _by_tax(shown: ShownAmount, value: float, other: _Neighbour) -> Iterator[tuple[str, float]]:
    net, gross = sorted((value, other.value))
    if gross > net * _TAX_RATES[-1] + 1 or shown.struck != other.shown.struck:
        return
    taxed = own_features(wording_of(shown)) if value == gross else other.own
    if not taxed["said_before"]:  # Another size, say, that happens to cost a fifth more.
        return
    if taxed["own_former"] > 0.5 and (shown.gap if other.offset < 0 else other.shown.gap) == "":
        return
    yield "is_fifth_off", abs(net * 1.25 - gross) < 0.01
    rounding = 0.012 if net % 1 or gross % 1 else min(1, gross / 100)
    if any(abs(net * rate - gross) <= rounding for rate in _TAX_RATES):
        kind = "gross" if value == net else "net"
        yield "below_taxed" if value == net else "above_untaxed", 1
        said = max(other.own[f"{where}_{kind}"] for where in ("own", "near", "class"))
        yield "below_said_gross" if value == net else "above_said_net", said


def _by_count(shown: ShownAmount, value: float, other: _Neighbour) -> Iterator[tuple[str, float]]:
    """Instalments that make up the price, several pieces for one amount, and the rows of a table of quantities."""
    counts, times = counts_in(_words_of(shown)), other.value / value
    yield "part_of_whole", 2.5 < times < 61 and abs(times - round(times)) * value < 0.01 * times
    yield "counted_part", any(count > 1 and 0.99 < times / count < 1.4 for count in counts)
    yield "counted_whole", any(count > 1 and 1 < times * count < 1.7 for count in counts)
    if counts and shown.tags == other.shown.tags and (theirs := counts_in(_words_of(other.shown))):
        yield "tier_above", times < 1 and theirs[0] > counts[0]
        yield "tier_below", times > 1 and theirs[0] < counts[0]


def _by_saving(shown: ShownAmount, value: float, others: list[_Neighbour]) -> Iterator[tuple[str, float]]:
    """A former price, the price and the saving add up, in any language."""
    labels = " ".join(" ".join((*one.before, *one.after)) for one in (shown, *(other.shown for other in others)))
    shares = [int(left or right) for left, right in _PERCENTAGE.findall(labels)] if "%" in labels else []
    cents = {round(100 * other.value) for other in others}
    for other in others:
        high, difference = max(value, other.value), abs(value - other.value)
        is_summed = round(100 * difference) in cents - {round(100 * other.value)}
        is_stated = any(abs(100 * difference / high - share) < 1 for share in shares)
        if value > other.value:
            yield "is_reduced", is_summed or is_stated
        else:
            yield "after_reduction", is_stated or (is_summed and value > difference)
            yield "is_saving", is_summed and not is_stated and (value < difference or bool(shares))


def _words_of(shown: ShownAmount) -> str:
    return f"{shown.before.own} {shown.after.own} {shown.before.near} {shown.after.near} {shown.title}"
