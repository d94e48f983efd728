"""What a doubted page really holds, from its annotation weighed against its witnesses."""

from __future__ import annotations

from collections import defaultdict
from decimal import Decimal
from enum import Enum
from typing import Any

from stocktake.annotate.fields.evidence import evidence_of
from stocktake.annotate.fields.judge import judge_fields
from stocktake.extract.variants.read import find_variants
from stocktake.html.document import Document
from stocktake.quality.evidence import BUTTON, PAGE
from stocktake.quality.rows import Row
from stocktake.quality.verifier import JUMP, Verifier
from stocktake.quality.witnesses import BUTTONS, OFF_PAGE, among, route_of, same_value
from stocktake.record import Record
from stocktake.text.availability import UNAVAILABLE
from stocktake.text.phrases import likeliest

_SURE = 0.5
_SURELY_FORMER = 0.8
_MOST_PAIRS, _FEW_PAIRS = 0.7, 0.1
_WEIGHTS = {"believed": 1.0, "unexplained": 0.5, "untried": 0.5, "explained": 0.0}


class Open(Enum):
    UNSURE = "nothing says what the value is"
    CONTESTED = "the annotation and a witness each point at something else"


class Labeller:
    """For one page, which should be rendered. `label` gives a value, None for no value, or an `Open`."""

    def __init__(self, row: Row, document: Document, verifier: Verifier) -> None:
        self.row, self.document, self._verifier = row, document, verifier
        self._judged = judge_fields(document)
        self._shown = _own_amounts(document)

    def label(self, name: str) -> Any:
        special = {
            "price": self._price,
            "regular_price": self._regular_price,
            "currency": self._currency,
            "availability": self._availability,
            "variants": lambda: find_variants(self.document) or None,
        }
        return special[name]() if name in special else self._text(name)

    def _price(self) -> Decimal | Open | None:
        judged, votes = self._judged, self._price_votes()
        if judged.price in votes or (judged.price and judged.net_price in votes):  # Much markup leaves the tax out.
            return judged.price
        if judged.regular_price in votes and self._is_sure("regular_price", _SURELY_FORMER):
            is_behind = self._standing_against("price") == {"believed"}  # It has yet to hear of the sale.
            return judged.price if is_behind else Open.CONTESTED
        if votes:
            best = max(votes, key=votes.__getitem__)
            has_role = best in _side_amounts(judged)
            return best if votes[best] >= 1 + has_role else Open.CONTESTED
        return self._price_without_votes()

    def _price_votes(self) -> dict[Decimal, float]:
        """For each amount that the page shows as current, the weight of the witnesses that state it."""
        weights: dict[Decimal, dict[str, float]] = defaultdict(dict)
        for witness, said in self.row.evidence.said.items():
            route, weight = route_of(witness, self.row), _WEIGHTS[self._standing(witness, "price")]
            if weight and witness != PAGE and route != self.row.evidence.routes.get("price"):
                for amount, is_struck in self._shown.items():
                    is_lowest = among(float(amount), said.get("price", [])[:1])
                    is_shared = amount == self._judged.price and among(float(amount), said.get("price", ()))
                    if (is_lowest or is_shared) and (not is_struck or amount == self._judged.regular_price):
                        weights[amount][route] = max(weight, weights[amount].get(route, 0))
        return {amount: sum(routes.values()) for amount, routes in weights.items()}

    def _price_without_votes(self) -> Decimal | Open | None:
        judged, row = self._judged, self.row
        is_new_state = row.evidence.states["price"] not in self._verifier.known.get("price", ())
        is_gone = judged.price is None and self._availability() in UNAVAILABLE
        if is_new_state and not (self._verifier.is_first_night or is_gone) and self._is_price_disputed():
            return Open.CONTESTED
        old = row.before.price if row.before else None
        for amount, is_struck in self._shown.items():
            if among(old, [float(amount)]) and not is_struck and amount not in {judged.price, *_side_amounts(judged)}:
                is_jump = not judged.price or not amount / JUMP < judged.price < amount * JUMP
                return amount if is_jump or among(row.now.price, [float(amount)]) else Open.CONTESTED
        if self._is_sure("price") or same_value("price", judged.price, row.now.price):
            return judged.price
        return None if is_gone else Open.UNSURE

    def _is_price_disputed(self) -> bool:
        """Whether believed witnesses state a price, and none of them the annotated one."""
        judged, before = self._judged, self.row.before
        currency = judged.currency or (before.currency if before else None)
        stated = [
            price
            for witness, said in self.row.evidence.said.items()
            if self._standing(witness, "price") == "believed" and said.get("currency") in {None, currency}
            for price in said.get("price", ())
        ]
        return bool(stated) and not any(among(float(own), stated) for own in (judged.price, judged.net_price) if own)

    def _regular_price(self) -> Decimal | Open | None:
        price, judged = self._price(), self._judged
        if isinstance(price, Open):
            return price
        stated = [said["regular_price"] for said in self.row.evidence.said.values() if "regular_price" in said]
        higher = [amount for amount in self._shown if price and amount > price]
        if price == judged.price and judged.regular_price:
            return judged.regular_price
        if witnessed := [amount for amount in higher if among(float(amount), stated)]:
            return witnessed[0]
        if price and among(self.row.now.regular_price, _hidden_former_prices(self.document)):
            return Open.UNSURE  # A script may show it, and we run none.
        if price == judged.price or price is None:
            return None
        old = self.row.before.price if self.row.before else None
        struck = [amount for amount in higher if self._shown[amount] and among(old, [float(amount)])]
        return struck[0] if struck else Open.UNSURE if self.row.now.regular_price else None

    def _currency(self) -> str | Open | None:
        price, judged, row = self._price(), self._judged, self.row
        if price is None:
            return None
        stated = {
            said["currency"]
            for witness, said in row.evidence.said.items()
            if "currency" in said and self._standing(witness, "currency") != "explained"
            if isinstance(price, Decimal) and among(float(price), said.get("price", ()))
        }
        if judged.currency and price == judged.price:
            return judged.currency if not stated or judged.currency in stated else Open.CONTESTED
        had_one = row.before and row.before.currency and self._verifier.is_same_reader
        return row.now.currency or (Open.CONTESTED if had_one else None)

    def _availability(self) -> str | Open | None:
        row, judged = self.row, self._judged.availability
        votes = {
            witness: said["availability"]
            for witness, said in row.evidence.said.items()
            if "availability" in said and self._standing(witness, "availability") == "believed"
            if self._verifier.trusts[witness, "availability"].varies
        }
        backers = votes.values() or [row.now.availability]
        if judged and any(same_value("availability", judged, backer) for backer in backers):
            return judged
        wording = row.evidence.states["availability"].rpartition(" as ")[0]
        if not votes:
            return self._unwitnessed_stock(has_line=wording != repr(""))
        is_known = any(state.rpartition(" as ")[0] == wording for state in self._verifier.known.get("availability", ()))
        if judged and is_known and votes.keys() <= OFF_PAGE:
            return judged
        may_teach = BUTTON in votes or not self._verifier.is_first_night
        if len({vote in UNAVAILABLE for vote in votes.values()}) == 1 and (not judged or (may_teach and not is_known)):
            return str(next(iter(votes.values())))
        return Open.CONTESTED

    def _unwitnessed_stock(self, has_line: bool) -> str | Open | None:
        """A line that cannot be understood, or a button that has gone, is no reason to forget yesterday's stock."""
        row, judged = self.row, self._judged
        old = row.before.availability if row.before else None
        cannot_be_bought = any(row.evidence.said.get(who, {}).get("availability") in UNAVAILABLE for who in BUTTONS)
        is_sure = self._is_sure("availability")
        if is_sure and (judged.availability in UNAVAILABLE or not (cannot_be_bought and old in UNAVAILABLE)):
            return judged.availability
        if cannot_be_bought and not is_sure and (old in UNAVAILABLE or (old and judged.price is None and has_line)):
            return old if old in UNAVAILABLE else "OutOfStock"
        is_open = judged.availability or row.now.availability or (old and (has_line or cannot_be_bought))
        return Open.UNSURE if is_open else None

    def _text(self, name: str) -> Any:
        """Yesterday's name or code holds while the page still shows it, unless the annotation is with the rules."""
        judged, now = getattr(self._judged, name) or None, getattr(self.row.now, name, None)
        old = getattr(self.row.before, name, None)
        if now and same_value(name, judged, now):
            return old if judged == old else now
        if old and old in self.document.tree.text(self.document.tree.root):
            return old
        return judged if self._is_sure(name) else Open.UNSURE if name in self.row.now.filled else None

    def _is_sure(self, name: str, least: float = _SURE) -> bool:
        return name in self._judged.provenance and self._judged.provenance[name].confidence >= least

    def _standing(self, witness: str, name: str) -> str:
        trust = self._verifier.trusts.get((witness, name))
        return trust.standing if trust else "untried"

    def _standing_against(self, name: str) -> set[str]:
        former = float(self._judged.regular_price or 0)
        said = self.row.evidence.said
        return {self._standing(who, name) for who in said if among(former, said[who].get(name, ()))} - {"explained"}


def is_as_labelled(name: str, given: Any, label: Any) -> bool:
    """Whether what rules give counts as the label."""
    if given is None or label is None:
        return given is label
    if name == "specs":
        found, wanted = ({(spec.name, spec.value) for spec in specs} for specs in (given, label))
        is_clean = len(found - wanted) <= max(1, _FEW_PAIRS * len(found))
        return is_clean and len(found & wanted) >= _MOST_PAIRS * len(found | wanted)
    if name == "name":
        return bool(given.casefold() == label.casefold())
    return name in {"description", "images", "breadcrumbs", "variants"} or same_value(name, given, label)


def _side_amounts(record: Record) -> set[Decimal | None]:
    return {record.regular_price, record.net_price, record.unit_price, *(offer.price for offer in record.offers)}


def _hidden_former_prices(document: Document) -> list[float]:
    tags = evidence_of(document).elements.prices
    return [float(tag.amount.value) for tag in tags if tag.part.hidden and likeliest(tag.roles) == "former"]


def _own_amounts(document: Document) -> dict[Decimal, bool]:
    """The amounts that a shopper sees outside other products' cards, each with whether it is always struck through."""
    evidence = evidence_of(document)
    amounts: dict[Decimal, bool] = {}
    for tag in evidence.elements.prices:
        if not (tag.part.hidden or evidence.marks.is_elsewhere(tag.part)):
            amounts[tag.amount.value] = amounts.get(tag.amount.value, True) and tag.shown.struck
    return amounts
