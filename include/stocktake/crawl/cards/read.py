"""What a card states: by its structure alone, or by the rules that were learnt for its shop."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from stocktake.archive.statements import Statement
from stocktake.crawl.cards.find import DISABLED, NAME, STATE, STRUCK
from stocktake.text.availability import MAX_STATEMENT, UNAVAILABLE, parse_availability
from stocktake.text.currencies import certain_code
from stocktake.text.prices import find_amounts

Parts = list[tuple[str, str]]

_STOCK_CLASS = re.compile(r"stock|sold", re.IGNORECASE)


class CardAmount(NamedTuple):
    slot: str
    value: Decimal
    sign: str


@dataclass(frozen=True)
class CardRules:
    """A mark is a text of a card with its slot, as `marks_of` writes it."""

    price_slots: list[str] = field(default_factory=list)  # The first that a card has holds its price.
    former_slots: list[str] = field(default_factory=list)  # The same, for its former price.
    amount_slots: list[str] = field(default_factory=list)  # All that were seen.
    sold_out_marks: list[str] = field(default_factory=list)
    buyable_marks: list[str] = field(default_factory=list)  # A card with none of these is sold out.
    idle_marks: list[str] = field(default_factory=list)  # They read as stock, but stand on every card.
    stocked_slots: list[str] = field(default_factory=list)  # Amounts of the kinds of card that tell stock by marks.


def read_card(parts: Parts, source: str, rules: CardRules) -> Statement:
    amounts = amounts_of(parts)
    name = next((text for slot, text in parts if slot == NAME), None)
    statement = Statement("card", source, name, parts=parts)
    statement.amounts = list(dict.fromkeys(amount.value for amount in amounts))
    if price := _price(amounts, rules):
        statement.price, statement.currency = price.value, certain_code(price.sign)
        former = {each.value for each in amounts if each.slot.startswith(STRUCK) or each.slot in rules.former_slots}
        higher = [value for value in former if value > price.value]
        statement.regular_price = higher[0] if len(higher) == 1 else None
    statement.availability = _availability(parts, amounts, rules)
    return statement


def amounts_of(parts: Parts) -> list[CardAmount]:
    """Amounts that share a slot are numbered in it."""
    amounts: list[CardAmount] = []
    seen: dict[str, int] = {}
    for slot, text in parts:
        for amount in () if slot.startswith("@") else find_amounts(text):
            if amount.sign and amount.value:
                seen[slot] = seen.get(slot, 0) + 1
                amounts.append(CardAmount(f"{slot} {seen[slot]}", amount.value, amount.sign))
    return amounts


def marks_of(parts: Parts) -> dict[str, str | None]:
    """The card's short texts and states, each with what its words say of stock. Counts other than 0 are alike."""
    return dict(mark for slot, text in parts if slot != NAME and (mark := _mark(slot, text)))


@lru_cache(maxsize=4096)
def _mark(slot: str, text: str) -> tuple[str, str | None] | None:
    if len(text) > MAX_STATEMENT or any(amount.sign for amount in find_amounts(text)):
        return None
    has_words = slot != DISABLED and (slot != STATE or _STOCK_CLASS.search(text))
    is_worded = has_words and (slot == STATE or len(text) > len("true"))  # A bare yes or no may answer anything.
    return f"{slot} = {re.sub(r'[1-9][0-9]*', '#', text.casefold())}", parse_availability(text) if is_worded else None


def _price(amounts: list[CardAmount], rules: CardRules) -> CardAmount | None:
    struck = {amount.value for amount in amounts if amount.slot.startswith(STRUCK)}
    current = [amount for amount in amounts if amount.value not in struck]
    current = current or [amount for amount in amounts if not amount.slot.startswith(STRUCK)]
    if len({amount.value for amount in current}) == 1:
        return current[0]
    if any(amount.slot not in rules.amount_slots for amount in amounts):
        return None  # A new state of the card, in which the usual slot may hold the former price.
    return next((amount for slot in rules.price_slots for amount in current if amount.slot == slot), None)


def _availability(parts: Parts, amounts: list[CardAmount], rules: CardRules) -> str | None:
    marks = marks_of(parts)
    worded = {said for mark, said in marks.items() if said and mark not in rules.idle_marks}
    if any(mark in marks for mark in rules.sold_out_marks):
        return min(worded & UNAVAILABLE, default="OutOfStock")
    if worded:
        return min(worded) if worded <= UNAVAILABLE or not worded & UNAVAILABLE else None
    if not any(amount.slot in rules.stocked_slots for amount in amounts):
        return None
    return "InStock" if not rules.buyable_marks or any(mark in marks for mark in rules.buyable_marks) else "OutOfStock"
