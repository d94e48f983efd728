"""Plain values out of JSON whose shape cannot be trusted."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any
from urllib.parse import urlencode

from stocktake.html.document import Document
from stocktake.html.json_paths import Located
from stocktake.html.scripts import find_json
from stocktake.html.tree import collapse
from stocktake.rules.items import Data, Item, text_of_item
from stocktake.text.gtin import checked_gtin
from stocktake.text.prices import machine_price

_CENT = Decimal("0.01")
_SIGNED_NUMBER = re.compile(r"-?\d{1,12}(?:\.\d{1,20})?")


def values_in(item: Item, document: Document, wanted: re.Pattern[str]) -> list[Any]:
    """The JSON values in what a rule selected that hold a match of `wanted`."""
    return [item.value] if isinstance(item, Data) else find_json(text_of_item(item, document), document, wanted)


def objects_holding(items: Sequence[Item], document: Document, wanted: re.Pattern[str]) -> Iterator[dict[str, Any]]:
    """Every object in those values."""
    values = (value for item in items for value in values_in(item, document, wanted))
    return (found.value for value in values for found in Located(value).objects())


def as_text(value: Any) -> str | None:
    if isinstance(value, bool) or not isinstance(value, (str, int, float)):
        return None
    text = str(value)
    return collapse(html.unescape(text) if "&" in text and ";" in text else text) or None


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def objects_of(value: Any) -> list[dict[str, Any]]:
    return [item for item in as_list(value) if isinstance(item, dict)]


def first_text(source: dict[str, Any], *keys: str) -> str | None:
    return next((text for key in keys if key in source and (text := as_text(source[key]))), None)


def as_price(value: Any) -> Decimal | None:
    """Shops write 0 for a price that is not set."""
    amount = machine_price(value)
    if not amount:
        return None
    return amount.quantize(_CENT) if amount == round(amount, 2) else amount


def as_number(value: Any) -> Decimal:
    """Zero for what is none."""
    return Decimal(str(value)) if _SIGNED_NUMBER.fullmatch(str(value)) else Decimal(0)


def as_gtin(value: Any) -> str | None:
    text = as_text(value)
    return checked_gtin(text) if text else None


def with_query(address: str | None, query: Mapping[str, str | None]) -> str | None:
    """The product's address with the parameters that choose a variant."""
    chosen = {name: value for name, value in query.items() if value}
    if not address or not chosen:
        return None
    path, _, own = address.partition("#")[0].partition("?")
    kept = [pair for pair in own.split("&") if pair and pair.partition("=")[0] not in query]
    return f"{path}?{'&'.join([*kept, urlencode(chosen)])}"


def with_fragment(address: str | None, fragment: str) -> str | None:
    return f"{address.partition('#')[0]}#{fragment}" if address and fragment else None


def as_link(value: Any, document: Document) -> str | None:
    """An absolute web address from a string, an object that holds one, or a list of either."""
    for item in as_list(value):
        text = first_text(item, "full_src", "full", "url", "src", "contentUrl") if isinstance(item, dict) else item
        link = document.absolute(text) if isinstance(text, str) and text.strip() else None
        if link and (link.startswith(("http://", "https://", "/")) or ":" not in link):
            return link
    return None
