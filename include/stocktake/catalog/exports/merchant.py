"""A Google Merchant feed: RSS 2.0, with an item for each variant."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import urljoin
from xml.sax.saxutils import escape

from stocktake.catalog.exports.cells import NOT_IN_XML
from stocktake.catalog.exports.options import standard_options
from stocktake.catalog.exports.selection import Selection, Tally, buyables
from stocktake.catalog.records import Observation
from stocktake.errors import InputError
from stocktake.record import Record, Variant

_REQUIRED = ("title", "link", "image_link", "price", "availability", "description")
_AVAILABILITY = {
    **dict.fromkeys(("InStock", "LimitedAvailability", "OnlineOnly", "MadeToOrder"), "in_stock"),
    **dict.fromkeys(("OutOfStock", "SoldOut", "Discontinued", "Reserved", "InStoreOnly"), "out_of_stock"),
    **dict.fromkeys(("PreOrder", "PreSale"), "preorder"),
    "BackOrder": "backorder",
}
_ID_LENGTH = 50


def write_merchant(selection: Selection, path: Path) -> Tally:
    if len(selection.days) > 1:
        raise InputError(f"a Merchant feed is one shop's; choose with --site from {', '.join(selection.days)}")
    [(site, day)] = selection.days.items()
    address = next((urljoin(url, "/") for product in selection if (url := product.observation.record.url)), None)
    channel = {"title": site, "link": address, "description": f"Products of {site} on {day.day}"}
    tally = Tally()
    with path.open("w", encoding="utf-8") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        file.write('<rss version="2.0" xmlns:g="http://base.google.com/ns/1.0">\n<channel>\n')
        file.write(_elements(channel, prefix="") + "\n")
        for _, _, observation in selection:
            for variant_id, offer in buyables(observation.record):
                item = _item(observation, variant_id, offer)
                if missing := _missing(item, observation.record, offer):
                    tally.left_out[f"no {missing}"] += 1
                else:
                    file.write(f"<item>{_elements(item)}</item>\n")
                    tally.written += 1
        file.write("</channel>\n</rss>\n")
    return tally


def _missing(item: dict[str, Any], record: Record, offer: Variant) -> str | None:
    """Name what the item lacks for Google to accept it."""
    if missing := next((name for name in _REQUIRED if not item[name]), None):
        return missing
    if offer.url == record.url and offer.price != record.price:
        return "link to a page that shows its price"
    return "availability_date" if item["availability"] in {"preorder", "backorder"} else None


def _item(observation: Observation, variant_id: str | None, offer: Variant) -> dict[str, Any]:
    record = observation.record
    on_sale = offer.price is not None and offer.regular_price is not None and offer.regular_price > offer.price
    title = record.name and ", ".join(filter(None, [record.name, *offer.options.values()]))
    return {
        "id": _short_id(f"{observation.product_id}/{variant_id}" if variant_id else observation.product_id),
        "item_group_id": variant_id and _short_id(observation.product_id),
        "title": title and title[:150],
        "description": record.description and record.description[:5000],
        "link": offer.url,
        "image_link": offer.image,
        "additional_image_link": [image for image in record.images if image != offer.image][:10],
        "availability": _AVAILABILITY.get(offer.availability or ""),
        # In a sale Google's `price` stays the regular one.
        "price": _money(offer.regular_price if on_sale else offer.price, offer.currency),
        "sale_price": _money(offer.price, offer.currency) if on_sale else None,
        "brand": record.brand,
        "gtin": offer.gtin,
        "mpn": None if variant_id else record.mpn,
        "product_type": " > ".join(record.breadcrumbs),
        **standard_options(offer.options),
        "product_detail": [
            {"section_name": spec.section, "attribute_name": spec.name[:140], "attribute_value": spec.value[:1000]}
            for spec in record.specs[:100]
        ],
    }


def _short_id(key: str) -> str:
    return (
        key if len(key) <= _ID_LENGTH else f"{key[: _ID_LENGTH - 17]}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"
    )


def _money(amount: Decimal | None, currency: str | None) -> str | None:
    return f"{amount:f} {currency}" if amount is not None and currency else None


def _elements(values: dict[str, Any], prefix: str = "g:") -> str:
    def contents(value: Any) -> Iterable[str]:
        for each in filter(None, value if isinstance(value, list) else [value]):
            yield _elements(each) if isinstance(each, dict) else escape(NOT_IN_XML.sub("", each))

    return "".join(f"<{prefix}{name}>{text}</{prefix}{name}>" for name in values for text in contents(values[name]))
