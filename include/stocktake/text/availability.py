"""Stock, from schema.org's names and from shops' own words."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from stocktake.text.lexicon import label, words
from stocktake.text.phrases import likeliest, stock_states

_NAMES = ("InStock", "OutOfStock", "SoldOut", "PreOrder", "PreSale", "BackOrder", "Discontinued", "InStoreOnly",
          "OnlineOnly", "LimitedAvailability", "MadeToOrder", "Reserved")  # fmt: skip
_TOKENS = {
    **{name.lower(): name for name in _NAMES},
    **dict.fromkeys(("true", "yes", "available", "availablefororder", "lowstock"), "InStock"),
    **dict.fromkeys(("false", "no", "oos", "unavailable", "notavailable", "nostock"), "OutOfStock"),
    "onbackorder": "BackOrder",
}
MAX_STATEMENT, _LONGEST_NOTICE = 80, 240  # Characters.
UNAVAILABLE = frozenset({"OutOfStock", "SoldOut", "Discontinued"})

_NAME_OF_STATE = {
    "in_stock": "InStock", "limited": "InStock", "store_only": "InStoreOnly", "pre_order": "PreOrder",
    "back_order": "BackOrder", "discontinued": "Discontinued",
    **dict.fromkeys(("out_of_stock", "back_soon", "not_orderable", "notify_me"), "OutOfStock"),
}  # fmt: skip
_KEYWORDS = {"InStock": "in_stock", "OutOfStock": "out_of_stock", "Discontinued": "discontinued"}
_SURE, _POSSIBLE = 0.55, 0.2  # The probability that a meaning needs by itself, and where one of its keywords is there.
_SENTENCE_END = re.compile(r"(?<=[^\W\d]{3})[.!] |[。！]")
_LABELLED = re.compile(r"(.{2,30}?) ?[:：] ?(?:[>≥]? ?(\d+)\+?|(\w+))(?: \w{1,6}\.?)?")


def best_availability(stocks: Iterable[str | None]) -> str | None:
    """A product's stock, from that of its variants or offers: it can be bought if any of them can."""
    return min(filter(None, stocks), key=lambda stock: (stock in UNAVAILABLE, stock != "InStock"), default=None)


def statement_in(text: str) -> str:
    """A short text, or the first sentence of a notice. Empty for prose, which may be about anything."""
    if MAX_STATEMENT < len(text) <= _LONGEST_NOTICE:
        text = _SENTENCE_END.split(text, maxsplit=1)[0]
    return text if len(text) <= MAX_STATEMENT else ""


@lru_cache(maxsize=2048)
def parse_availability(text: str) -> str | None:
    """schema.org's name for what the text says about stock."""
    token = re.sub(r"[\s_-]", "", text.strip().rstrip("/").rpartition("/")[2].rpartition(":")[2]).lower()
    line = " ".join(text.lower().split())
    if answer := _answer_to_label(line):
        return answer
    if token in _TOKENS and (token != "soldout" or "SoldOut" in text):  # Shops say 'sold out' of any gap in stock.
        return _TOKENS[token]
    states = stock_states(line)
    chances = dict.fromkeys(_NAME_OF_STATE.values(), 0.0)
    for state, name in _NAME_OF_STATE.items():
        chances[name] += states[state]
    name = likeliest(chances)
    chance = sum(chances.get(each, 0) for each in UNAVAILABLE) if name in UNAVAILABLE else chances[name]
    is_listed = name in _KEYWORDS and chance >= _POSSIBLE and words(_KEYWORDS[name]).search(line)
    return name if chance >= _SURE or is_listed else None


def _answer_to_label(line: str) -> str | None:
    """Reads a count, a yes or a no after a label, as in 'Stock: 0'."""
    found = _LABELLED.fullmatch(line)
    if not found or not (found[2] or words("yes", "no").fullmatch(found[3])):
        return None
    if not label("stock").fullmatch(found[1]) and parse_availability(found[1]) != "InStock":
        return None
    return "InStock" if (int(found[2]) if found[2] else words("yes").fullmatch(found[3])) else "OutOfStock"
