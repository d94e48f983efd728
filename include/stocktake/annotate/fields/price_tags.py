"""A page's amounts, each with the roles that its words and neighbours give it, and what else tells the price."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator
from decimal import Decimal
from math import log, nan
from typing import NamedTuple

from stocktake.annotate.fields.features import Describer, Features
from stocktake.extract.readers.amount_features import GROUPS, own_features, wording_of
from stocktake.extract.readers.amount_roles import Roles, roles_of
from stocktake.extract.readers.amounts import NEIGHBOURHOOD, ShownAmount, amounts_in
from stocktake.html.classes import HINT, hints_in
from stocktake.html.landmarks import Landmarks
from stocktake.html.outline import Outline, Part
from stocktake.html.tree import folded
from stocktake.text.lexicon import label, words
from stocktake.text.prices import Amount

_MOST_AMOUNTS = 120  # The nearest to the heading.
_IN_SCRIPT = re.compile(r"rice\w{0,8}[\"'\\]*\s*[:=][\s\"'\\\[$£€]*(\d+(?:\.\d+)?)")


class PriceTag(NamedTuple):
    part: Part
    shown: ShownAmount
    roles: Roles  # Within its own offer, which may be another product's.
    owner: Part | None  # The card, basket or section of another product. None for the page's own amounts.

    @property
    def amount(self) -> Amount:
        return self.shown.amount


def price_tags(marks: Landmarks) -> list[PriceTag]:
    outline = marks.outline
    root = outline.document.root
    found = (
        (outline.part_of.get(shown.node), shown)
        for shown in amounts_in(outline.tree, root, outline.tree.contents(root))
    )
    nearest = sorted(
        ((part, shown) for part, shown in found if part and not _is_model_number(marks, shown)),
        key=lambda pair: marks.remoteness(pair[0]),
    )
    offers: dict[tuple[Part | None, bool], list[tuple[Part, ShownAmount]]] = {}
    for part, shown in sorted(nearest[:_MOST_AMOUNTS], key=lambda pair: pair[1].start):
        shown.hidden = part.hidden
        shown.struck |= any(up.box and up.box.struck for up in part.lineage(3))
        offers.setdefault((_owner(marks, part), part.index < marks.anchor.index), []).append((part, shown))
    tags = [
        PriceTag(part, shown, roles, owner)
        for (owner, _), amounts in offers.items()
        for (part, shown), roles in zip(amounts, roles_of([shown for _, shown in amounts]), strict=True)
    ]
    return sorted(tags, key=lambda tag: tag.shown.start)


def _owner(marks: Landmarks, part: Part) -> Part | None:
    is_other = marks.is_elsewhere(part) or _is_in_basket(marks, part)
    return marks.card_of(part) or (marks.outline.parts[0] if is_other else None)


def price_features(
    marks: Landmarks, describer: Describer, tags: list[PriceTag], stated: Collection[Decimal]
) -> Iterator[Features]:
    """`stated` holds the prices in the page's markup."""
    stated = [value for value in stated if not is_shown_as_other(value, tags)]
    repeats = Counter(tag.amount.value for tag in tags)
    live = [tag for tag in tags if tag.roles["price"] > 0.5 and not tag.part.hidden and not tag.owner]
    by_nearness = [tag.shown.start for tag in sorted(live, key=lambda tag: marks.remoteness(tag.part))]
    largest = max((describer.font_size(tag.part) for tag in live), default=0)
    in_scripts = _script_prices(marks.outline)
    for tag in tags:
        value, start, own = tag.amount.value, tag.shown.start, own_features(wording_of(tag.shown))
        near = [other for other in tags if abs(other.shown.start - start) < NEIGHBOURHOOD and other.owner is tag.owner]
        role = _log_odds(tag.roles["price"])
        yield {
            "role": role,
            "role_behind": max(_log_odds(other.roles["price"]) for other in near) - role,
            "role_former": tag.roles["former"],
            **{f"word_{group}": own[f"own_group_{group}"] for group in GROUPS},
            **{name: own[name] for name in ("signed", "struck", "bare_number", "words_before", "words_after")},
            "stated": value in stated,
            "stated_other": bool(stated) and value not in stated,
            "stated_other_shown": value not in stated and any(other.amount.value in stated for other in live),
            "in_scripts": f"{value.normalize():f}" in in_scripts,
            "repeats": repeats[value],
            "nearness_rank": by_nearness.index(start) if start in by_nearness else nan,
            "prices_between": sum(marks.anchor.start < other.part.start < tag.part.start for other in live),
            "beside_former": any(other.roles["former"] > 0.5 and other.amount.value > value for other in near),
            "in_basket": _is_in_basket(marks, tag.part),
            "in_heading": marks.anchor.holds(tag.part),
            "look_font_of_largest": describer.font_size(tag.part) / largest if largest and tag.part.box else nan,
        }


def is_shown_as_other(value: Decimal, tags: list[PriceTag]) -> bool:
    """Markup often states the former price, the net one or a member's, and then says nothing about the price."""
    chances = [(tag.amount.value == value, tag.roles["price"]) for tag in tags if not tag.owner]
    return max((chance for is_same, chance in chances if is_same), default=1) < 0.2 and max(c for _, c in chances) > 0.5


def _log_odds(chance: float) -> float:
    return log((chance + 0.005) / (1.005 - chance))


def _is_model_number(marks: Landmarks, shown: ShownAmount) -> bool:
    """RS831 reads as rupees and RM500 as ringgit, but not as a word of the name or after a code's label."""
    sign, digits, before = shown.amount.sign or "", shown.amount.digits, shown.before.own
    if not (sign.isascii() and sign.isalpha() and digits.isdecimal()):
        return False
    spellings = folded(sign + digits), folded(digits + sign)
    is_in_name = any(spelling in marks.name.replace(" ", "") for spelling in spellings) and before[-1:].isalpha()
    is_in_name = is_in_name and not words("price").search(before.rpartition(" ")[2])
    return is_in_name or bool(label("sku", "weak_sku", "mpn").fullmatch(before))


def _is_in_basket(marks: Landmarks, part: Part) -> bool:
    """Above the product, in the basket's total or in a link to another page."""
    if part.index > marks.anchor.index:
        return False
    box = next((up for up in part.lineage(6) if up.hints & HINT["cart"] and not up.hints & HINT["buy"]), None)
    if box and not box.holds(marks.anchor) and not any(map(box.holds, marks.buy_controls[:1])):
        return True
    link = next((up for up in part.lineage(4) if up.tag == "a" and not up.holds(marks.anchor)), None)
    if not link or (address := link.element.get("href") or "#").startswith(("#", "javascript")):
        return False
    is_menu = part.inherited & ~marks.anchor.inherited & HINT["nav"] or link.chars > part.chars + 12
    return bool(is_menu or hints_in(address.rstrip("/").rpartition("/")[2]) & HINT["cart"])


def _script_prices(outline: Outline) -> set[str]:
    """Numbers that the page's scripts call a price. JSON-LD is left out: it is weighed apart."""
    scripts = (script for script in outline.document.root.iter("script") if "ld+" not in script.get("type", ""))
    found = (number for script in scripts for number in _IN_SCRIPT.findall(script.text or ""))
    return {number.rstrip("0").rstrip(".") if "." in number else number for number in found}
