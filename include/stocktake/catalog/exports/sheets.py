"""The catalog as CSV and XLSX: a row for each variant."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC
from decimal import Decimal
from pathlib import Path
from typing import Any

from stocktake.catalog.engine import working
from stocktake.catalog.exports.cells import write_rows, write_workbook
from stocktake.catalog.exports.selection import Product, Selection, Tally, buyables
from stocktake.catalog.records import scan_records
from stocktake.matching.contents import variant_contents
from stocktake.record import Offer, Record, Variant

COLUMNS = ("site", "product_id", "variant_id", "name", "options", "brand", "sku", "gtin", "mpn", "price",
           "regular_price", "currency", "availability", "breadcrumbs", "url", "image", "description", "specs",
           "observed_at", "stale_fields")  # fmt: skip
# These follow the custom fields and give way to their names, so that readers of the columns above are not disturbed.
LATER_COLUMNS = ("net_price", "unit_price", "unit_price_per", "rating", "review_count", "offers")


def write_csv(selection: Selection, path: Path, separator: str = ",") -> Tally:
    # The byte-order mark makes Excel read UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        return Tally(write_rows(file, _table(selection), separator) - 1)


def write_xlsx(selection: Selection, path: Path) -> Tally:
    return Tally(write_workbook(path, _table(selection), "Products"))


def _table(selection: Selection) -> Iterator[list[Any]]:
    custom = _custom_fields(selection)
    later = (f"page_{name}" if name in custom else name for name in LATER_COLUMNS)
    yield [*COLUMNS, *(f"custom_{name}" if name in COLUMNS else name for name in custom), *later]
    for product in selection:
        extra = [product.observation.record.custom.get(name) for name in custom]
        for row in _rows(product):
            yield [*(row[column] for column in COLUMNS), *extra, *(row[column] for column in LATER_COLUMNS)]


def _custom_fields(selection: Selection) -> list[str]:
    rows = scan_records(selection.store, [key for day in selection.days.values() for key in day.product_keys])
    with working("read the catalog") as connection:
        names = connection.execute(f"SELECT DISTINCT unnest(map_keys(custom)) FROM {rows} ORDER BY 1").fetchall()
    return [name for (name,) in names]


def _rows(product: Product) -> Iterator[dict[str, Any]]:
    observation, record = product.observation, product.observation.record
    shared = {
        **{name: getattr(record, name) for name in ("name", "brand", "mpn", "description", "rating", "review_count")},
        "site": product.site,
        "product_id": observation.product_id,
        "breadcrumbs": " > ".join(record.breadcrumbs),
        "specs": " | ".join(f"{spec.name}: {spec.value}" for spec in record.specs),
        "observed_at": observation.observed_at.astimezone(UTC).replace(tzinfo=None, microsecond=0),
        "stale_fields": ", ".join(observation.stale_fields),
    }
    for variant_id, offer in buyables(record):
        options = " | ".join(f"{name}: {value or 'any'}" for name, value in offer.options.items())
        own = {name: getattr(offer, name) for name in offer.__slots__}
        is_as_shown = offer.price == record.price  # The page's other amounts go with the price that it shows.
        others = [other for other in record.offers if (other.sku == offer.sku if other.sku else is_as_shown)]
        own["offers"] = " | ".join(map(_offer_text, others))
        own["net_price"] = record.net_price if is_as_shown else None
        if offer.unit_price is None:
            own |= _unit_price(record, offer)
        yield {**shared, **own, "variant_id": variant_id, "options": options}


def _unit_price(record: Record, offer: Variant) -> dict[str, Any]:
    """By the pack size and quantity, as in the database."""
    options = ", ".join(filter(None, offer.options.values()))
    held = variant_contents(record.name or "", options, {spec.name: spec.value for spec in record.specs})
    if held is None or offer.price is None:
        return {}
    return {
        "unit_price": Decimal(f"{float(offer.price) / held.amount:.4f}".removesuffix("00")),
        "unit_price_per": held.per,
    }


def _offer_text(offer: Offer) -> str:
    words = [offer.kind, offer.seller, offer.min_quantity and f"from {offer.min_quantity}"]
    amounts = [offer.price, offer.currency, None if offer.shipping is None else f"shipping {offer.shipping}"]
    return ": ".join(" ".join(str(part) for part in parts if part is not None) for parts in (words, amounts))
