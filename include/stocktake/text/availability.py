"""Stock, from schema.org's names and from shops' own words."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from stocktake.text.lexicon import label, words

_NAMES = ("InStock", "OutOfStock", "SoldOut", "PreOrder", "PreSale", "BackOrder", "Discontinued", "InStoreOnly",
          "OnlineOnly", "LimitedAvailability", "MadeToOrder", "Reserved")  # fmt: skip
_TOKENS = {
    **{name.lower(): name for name in _NAMES},
    **dict.fromkeys(("true", "yes", "available", "availablefororder", "lowstock"), "InStock"),
    **dict.fromkeys(("false", "no", "oos", "unavailable", "notavailable", "nostock"), "OutOfStock"),
    "onbackorder": "BackOrder",
}
MAX_STATEMENT = 80  # Characters. A longer text is prose, which may be about anything.
UNAVAILABLE = frozenset({"OutOfStock", "SoldOut", "Discontinued"})

# In order: a negation holds the words that it negates.
_CONCEPTS = {"discontinued": "Discontinued", "pre_order": "PreOrder", "back_order": "BackOrder",
             "out_of_stock": "OutOfStock", "in_stock": "InStock"}  # fmt: skip
_LABELLED = re.compile(r"(.{2,30}?) ?[:：] ?(?:[>≥]? ?(\d+)\+?|(\w+))(?: \w{1,6}\.?)?")


def best_availability(stocks: Iterable[str | None]) -> str | None:
    """A product's stock, from that of its variants or offers: it can be bought if any of them can."""
    return min(filter(None, stocks), key=lambda stock: (stock in UNAVAILABLE, stock != "InStock"), default=None)


def is_awaited(text: str) -> bool:
    """'Notify me' and 'Coming soon' mean that there is none only where nothing can be bought."""
    found = words("awaited").match(text := text.strip())
    return bool(found and not any(map(str.isalnum, text[found.end() :])))


@lru_cache(maxsize=2048)
def parse_availability(text: str) -> str | None:
    """schema.org's name for what the text says about stock."""
    token = re.sub(r"[\s_-]", "", text.strip().rstrip("/").rpartition("/")[2].rpartition(":")[2]).lower()
    line = " ".join(text.lower().split())
    if answer := _answer_to_label(line):
        return answer
    if token in _TOKENS and (token != "soldout" or "SoldOut" in text):  # Shops say 'sold out' of any gap in stock.
        return _TOKENS[token]
    if words("nearly_gone").search(line):
        return "InStock"
    if is_awaited(line):
        return "OutOfStock"
    return next((name for concept, name in _CONCEPTS.items() if words(concept).search(line)), None)


def _answer_to_label(line: str) -> str | None:
    """Reads a count, a yes or a no after a label, as in 'Stock: 0'."""
    found = _LABELLED.fullmatch(line)
    if not found or not (found[2] or words("yes", "no").fullmatch(found[3])):
        return None
    if not label("stock").fullmatch(found[1]) and parse_availability(found[1]) != "InStock":
        return None
    return "InStock" if (int(found[2]) if found[2] else words("yes").fullmatch(found[3])) else "OutOfStock"
