"""Filling a record's gaps from its entry in the shop's feed."""

from __future__ import annotations

from stocktake.archive.statements import Statement
from stocktake.record import Provenance, Record
from stocktake.text.availability import UNAVAILABLE

_FROM_FEED = Provenance("feed", 0.95)


def fill_from_feed(record: Record, entry: Statement, closed: frozenset[str] = frozenset()) -> None:
    """The page comes first: no value of its own is replaced. `closed` fields are those that the user has excluded."""
    values: dict[str, object] = {"name": entry.name, "brand": entry.brand, "gtin": entry.gtin}
    values["breadcrumbs"] = entry.categories
    values |= {"availability": entry.availability} | ({} if record.variants else {"sku": entry.sku})
    prices = {entry.price, *(variant.price for variant in entry.variants)}
    currency = entry.currency or record.currency
    # A page hides the price of what is sold out, and a feed may answer for another market.
    is_on_sale = (record.availability or entry.availability) not in UNAVAILABLE
    is_same_market = record.currency in {None, currency} and (record.price is None or record.price in prices)
    if record.price is None and entry.price and currency and is_on_sale and is_same_market and "price" not in closed:
        values |= {"price": entry.price, "regular_price": entry.regular_price, "currency": currency}
    for name, value in values.items():
        if value and not getattr(record, name) and name not in closed:
            setattr(record, name, value)
            record.provenance[name] = _FROM_FEED
    if is_same_market and "variants" not in closed and _has_more_variants(entry, record):
        record.variants, record.provenance["variants"] = entry.variants, _FROM_FEED
        for variant in record.variants:
            variant.currency = currency if variant.price is not None else None


def _has_more_variants(entry: Statement, record: Record) -> bool:
    """A theme stops at 250 variants, or leaves out those that are sold out."""
    skus = {variant.sku for variant in record.variants} - {None}
    return len(entry.variants) > len(record.variants) and skus <= {variant.sku for variant in entry.variants}
