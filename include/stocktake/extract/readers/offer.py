"""The price and all else that the amounts of one offer say: former price, net price, unit price, other ways to buy."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import isclose
from typing import NamedTuple

from stocktake.extract.readers.amount_features import counts_in, own_features, wording_of
from stocktake.extract.readers.amount_roles import Roles, roles_of
from stocktake.extract.readers.amounts import ShownAmount, amounts_in
from stocktake.html.document import Document
from stocktake.html.schema import PRODUCT_TYPES, things_of
from stocktake.html.schema_offers import all_offers, other_offers
from stocktake.html.tree import Node, Tree
from stocktake.record import Offer
from stocktake.text.currencies import may_be_alike
from stocktake.text.lexicon import words
from stocktake.text.phrases import likeliest
from stocktake.text.prices import holds_price
from stocktake.text.quantities_units import find_unit

OFFER_FIELDS = ("regular_price", "net_price", "unit_price", "offers")
_OFFER_KINDS = {
    **{role: role for role in ("member", "coupon", "subscription", "multibuy", "quantity_break", "instalment")},
    "payment_method": "payment",
    "seller": "seller",
    "used": "used",
    "shipping": "shipping",
}
_CHARGES = ("add_on", "shipping", "deposit", "saving", "instalment")
_USUAL_PLACE = 4  # The factor by which being the element that the rule names raises an amount's odds.
_POSSIBLE, _SURE = 0.1, 0.8
_LEVELS = 5
_SIBLINGS = (  # Short ones that are no teasers.
    "(preceding-sibling::*[position() < 3] | following-sibling::*[position() < 3])"
    "[string-length(normalize-space()) <= {}][not(descendant-or-self::a//img)]"
)
_UNITS = {"g": ("kg", 1000), "ml": ("l", 1000), "mm": ("m", 1000), "m²": ("m2", 1)}
_QUANTITY = re.compile(r"(?:(?<![\d.,])(\d+(?:[.,]\d+)?) ?)?((?:fl\.? ?)?[^\W\d]+[²2]?)")
_TAX_NOTES = ("own", "near", "previous", "next", "class")
_CENT = Decimal("0.01")


class UnitPrice(NamedTuple):
    price: Decimal
    per: str  # kg, l, m, m2 or piece


@dataclass
class Reading:
    """The amounts of one offer with their roles, and which of them is the price."""

    amounts: Sequence[ShownAmount]
    roles: Sequence[Roles]
    chosen: ShownAmount
    confidence: float = 1.0

    @property
    def price(self) -> Decimal:
        return self.chosen.amount.value

    def source_of(self, field: str) -> ShownAmount | None:
        """The amount that gives `regular_price`, `net_price` or `unit_price`: of several, the nearest to the price."""
        if field == "regular_price":
            struck = [shown for shown in self._with_role("other") if shown.struck]
            fitting = [shown for shown in [*self._with_role("former"), *struck] if shown.amount.value > self.price]
            fitting = [shown for shown in fitting if not any(self._restates(shown, other) for other in fitting)]
            fitting = [shown for shown in fitting if shown.struck] or fitting
        elif field == "net_price":
            fitting = [shown for shown in self._with_role("net") if _is_net_of(shown, self.chosen)]
        else:
            sold_by_measure = [self.chosen] * (own_features(wording_of(self.chosen))["own_unit_price"] > 0.5)
            fitting = [shown for shown in [*self._with_role("unit_price"), *sold_by_measure] if _unit_price(shown)]
        return min(fitting, key=lambda shown: abs(shown.start - self.chosen.start), default=None)

    def value(self, field: str) -> Decimal | UnitPrice | list[Offer] | None:
        """Of one of OFFER_FIELDS."""
        if field == "offers":
            return [offer for _, offer in self.offers()] or None
        if (shown := self.source_of(field)) is None:
            return None
        return _unit_price(shown) if field == "unit_price" else shown.amount.value

    def offers(self) -> list[tuple[ShownAmount, Offer]]:
        found: dict[tuple[str, Decimal], tuple[ShownAmount, Offer]] = {}
        for shown, role in self._others():
            if role in _OFFER_KINDS and (shown.amount.sign or not self.chosen.amount.sign):
                found.setdefault((role, shown.amount.value), (shown, _offer(_OFFER_KINDS[role], shown, self.price)))
        return list(found.values())

    def _restates(self, shown: ShownAmount, former: ShownAmount) -> bool:
        """Whether it is that former price once more, without tax or by measure."""
        sides = (side.amount.value for role in ("net", "unit_price") for side in self._with_role(role))
        is_scaled = any(isclose(shown.amount.value / former.amount.value, s / self.price, rel_tol=0.01) for s in sides)
        return shown is not former and (is_scaled or _is_net_of(shown, former))

    def _with_role(self, wanted: str) -> list[ShownAmount]:
        fitting = (shown for shown, role in self._others() if role == wanted)
        return [shown for shown in fitting if may_be_alike(shown.amount.sign, self.chosen.amount.sign)]

    def _others(self) -> Iterator[tuple[ShownAmount, str]]:
        """The visible amounts beside the price, each with its role if one is likelier than all others together."""
        for shown, roles in zip(self.amounts, self.roles, strict=True):
            if shown.amount.value != self.price and shown.hidden <= self.chosen.hidden and roles["price"] < 1:
                role = likeliest({name: chance for name, chance in roles.items() if name != "price"})
                if roles[role] > max(0.5 * (1 - roles["price"]), 2 * _POSSIBLE):
                    yield shown, role


def box_around(tree: Tree, node: Node, reach: int) -> Node:
    """The largest element around the node that has at most `reach` characters of text."""
    is_too_long = f"string-length(normalize-space()) > {reach}"
    for _ in range(_LEVELS if reach else 0):
        parent = tree.parent(node)
        if parent is None or tree.tag(parent) == "body" or tree.select(parent, is_too_long):
            break
        node = parent
    return node


def _with_priced_siblings(tree: Tree, box: Node, reach: int) -> tuple[Node, list[Node | str]]:
    """An element and its contents to read. Where the price shares its parent with much text, the offer has no box."""
    beside = tree.select(box, _SIBLINGS.format(reach // 2)) if reach > 1 else []
    priced = [node for node in beside if holds_price(tree.text(node))]
    if not priced or tree.select(box, ".//h1"):
        return box, tree.contents(box)
    parts = tree.contents(parent := tree.parent(box))
    places = [parts.index(node) for node in (box, *priced)]
    return parent, parts[min(places) : max(places) + 1]


def read_offer(tree: Tree, selected: Sequence[Node], reach: int, decimal_mark: str | None = None) -> Reading | None:
    """Reads the box around the first selected element, or the next box if that one holds no price."""
    boxes: list[Node] = []
    for node in selected[:_LEVELS]:
        if (box := box_around(tree, node, reach)) not in boxes:
            boxes.append(box)
            amounts = amounts_in(tree, *_with_priced_siblings(tree, box, reach), decimal_mark, selected)
            if any(shown.selected for shown in amounts) and (reading := choose(amounts)):
                return reading
    return None


def stated_offers(document: Document, tree: Tree, syntax: str) -> list[Offer] | None:
    """The other ways to buy in a page's markup, if that describes only one product."""
    things = things_of(document, tree, [syntax])
    products = [
        thing for thing in things if thing.types & PRODUCT_TYPES and thing.relations <= {"mainentity", "@graph"}
    ]
    if len(products) != 1:
        return None
    offers = [offer for owner in (products[0], *products[0].things("hasvariant")) for offer in all_offers(owner)]
    return other_offers(products[0], offers) or None


def choose(amounts: Sequence[ShownAmount]) -> Reading | None:
    """The reading whose price is the likeliest, if any amount could be one."""
    roles = roles_of(amounts)
    chances = [_with_place(own["price"], shown.selected) for shown, own in zip(amounts, roles, strict=True)]
    best = max(range(len(amounts)), key=chances.__getitem__, default=None)
    if best is None or chances[best] < (_POSSIBLE if amounts[best].selected else 0.5):
        return None
    is_offered_extra = len(amounts) == 1 and own_features(wording_of(amounts[0]))["near_add_on"] > _SURE
    if is_offered_extra or likeliest(roles[best]) in _CHARGES:
        return None  # The page has lost its price, and kept what stood beside it.
    value = amounts[best].amount.value
    rivals = [chance for shown, chance in zip(amounts, chances, strict=True) if shown.amount.value != value]
    return Reading(amounts, roles, amounts[best], chances[best] / max(1, chances[best] + max(rivals, default=0)))


def _with_place(chance: float, is_selected: bool) -> float:
    return _USUAL_PLACE * chance / (1 + (_USUAL_PLACE - 1) * chance) if is_selected else chance


def _is_net_of(net: ShownAmount, gross: ShownAmount) -> bool:
    """Nearly any small reduction matches some tax rate, so words or class names must speak of tax too."""
    if not net.amount.value < gross.amount.value < net.amount.value * Decimal("1.3"):
        return False
    low, high = own_features(wording_of(net)), own_features(wording_of(gross))
    gaps = ((low[f"{at}_net"] - high[f"{at}_net"], high[f"{at}_gross"] - low[f"{at}_gross"]) for at in _TAX_NOTES)
    return max(map(max, gaps)) > 0.5


def _unit_price(shown: ShownAmount) -> UnitPrice | None:
    """Per kilogram, litre, metre, square metre or piece, whatever quantity the page names."""
    before, after = shown.before, shown.after
    for label in (after.own, before.own, after.near, before.near, shown.title, after.loose):
        for number, spelling in _QUANTITY.findall(label):
            count, unit = Decimal(number.replace(",", ".") or 1), find_unit(spelling.replace("²", "2"))
            is_word = unit and unit.base == "mm" and unit.factor < 100  # Nothing is priced by the "in" or the "um".
            if unit and unit.base in _UNITS and count and not is_word:
                per, size = _UNITS[unit.base]
                return UnitPrice(_rounded(shown.amount.value * size / (count * Decimal(str(unit.factor)))), per)
            if count and words("piece").fullmatch(spelling):
                return UnitPrice(_rounded(shown.amount.value / count), "piece")
    return None


def _offer(kind: str, shown: ShownAmount, price: Decimal) -> Offer:
    """An amount that is a discount or a threshold, not what one pays, stays in the text alone."""
    value, text = shown.amount.value, shown.text
    offer = Offer(kind, text=text)
    if kind == "shipping":
        offer.shipping = None if words("free", "threshold").search(text) else value
    elif kind in ("multibuy", "quantity_break"):
        labels = (shown.before.own, shown.after.own, shown.before.near, shown.after.near, shown.title)
        if count := next((count for label in labels for count in counts_in(label)[:1] if count > 1), None):
            each = _rounded(value / count) if value > price else value
            is_upper_limit = any(words("up_to").search(label) for label in labels)
            offer.price, offer.min_quantity = each if each < price else None, None if is_upper_limit else count
    elif kind in ("instalment", "seller", "used") or price < 2 * value < 2 * price:
        offer.price = value
    return offer


def _rounded(value: Decimal) -> Decimal:
    return value.quantize(_CENT if value >= 1 else _CENT**2)
