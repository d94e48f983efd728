"""Zyte's product schema (zyte-common-items `Product`), one JSON object a line."""

from __future__ import annotations

import json
from collections.abc import Iterable
from datetime import UTC
from pathlib import Path
from typing import Any

from stocktake.catalog.exports.options import standard_options
from stocktake.catalog.exports.selection import Selection, Tally, buyables
from stocktake.catalog.records import Observation
from stocktake.record import Record, Variant

# Zyte knows only these two, so all that can be ordered is in stock.
_AVAILABILITY = {
    **dict.fromkeys(("InStock", "LimitedAvailability", "InStoreOnly", "OnlineOnly"), "InStock"),
    **dict.fromkeys(("PreOrder", "PreSale", "BackOrder", "MadeToOrder"), "InStock"),
    **dict.fromkeys(("OutOfStock", "SoldOut", "Discontinued", "Reserved"), "OutOfStock"),
}
_GTIN_TYPES = {8: "gtin8", 12: "upc", 13: "gtin13", 14: "gtin14"}


def write_zyte(selection: Selection, path: Path) -> Tally:
    tally = Tally()
    with path.open("w", encoding="utf-8") as file:
        for _, _, observation in selection:
            if observation.record.url:
                print(json.dumps(_product(observation), ensure_ascii=False), file=file)
                tally.written += 1
            else:
                tally.left_out["no url"] += 1
    return tally


def _product(observation: Observation) -> dict[str, Any]:
    record = observation.record
    pairs = [*((spec.name, spec.value) for spec in record.specs), *record.custom.items()]
    return _present(
        **_offer(record),
        productId=observation.product_id,
        name=record.name,
        mpn=record.mpn,
        brand=record.brand and {"name": record.brand},
        mainImage=record.images and {"url": record.images[0]},
        images=[{"url": image} for image in record.images],
        breadcrumbs=[{"name": crumb} for crumb in record.breadcrumbs],
        description=record.description,
        aggregateRating=_present(
            ratingValue=record.rating, bestRating=record.rating and 5, reviewCount=record.review_count
        ),
        additionalProperties=_properties(pairs),
        variants=[_variant(variant) for variant_id, variant in buyables(record) if variant_id],
        metadata={"dateDownloaded": observation.observed_at.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")},
    )


def _variant(variant: Variant) -> dict[str, Any]:
    standard = standard_options(variant.options)
    return _present(
        **_offer(variant),
        color=standard.get("color"),
        size=standard.get("size"),
        mainImage=variant.image and {"url": variant.image},
        additionalProperties=_properties(variant.options.items()),
    )


def _offer(offer: Record | Variant) -> dict[str, Any]:
    gtin = offer.gtin or ""
    kind = "isbn13" if len(gtin) == 13 and gtin.startswith(("978", "979")) else _GTIN_TYPES.get(len(gtin))
    return {
        "url": offer.url,
        "sku": offer.sku,
        "gtin": kind and [{"type": kind, "value": gtin}],
        "price": None if offer.price is None else format(offer.price, "f"),
        "regularPrice": None if offer.regular_price is None else format(offer.regular_price, "f"),
        "currency": offer.currency,
        "availability": _AVAILABILITY.get(offer.availability or ""),
    }


def _properties(pairs: Iterable[tuple[str, str | None]]) -> list[dict[str, str]]:
    return [{"name": name, "value": value} for name, value in pairs if value]


def _present(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value}
