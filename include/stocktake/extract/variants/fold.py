"""Folding the records of variant pages into their product's."""

from __future__ import annotations

import re
from collections.abc import Sequence

from stocktake.extract.variants.names import numbered_name, without_product_name
from stocktake.record import Provenance, Record, Spec, Variant
from stocktake.text.availability import best_availability
from stocktake.text.lexicon import words

_CODES = ("sku", "gtin", "mpn")
_CONFIDENCE = 0.9


def fold_variant_pages(product: Record, pages: Sequence[Record]) -> None:
    """Give the product a variant for each page. One that could not be read keeps its URL, with null values."""
    if not pages:
        return
    names = _option_names(product, [page for page in pages if not page.error])
    product.variants = [_variant(product, page, names) for page in pages]
    product.provenance["variants"] = Provenance("rule", _CONFIDENCE)
    priced = [variant for variant in product.variants if variant.price is not None]
    if priced:
        cheapest = min(priced, key=lambda variant: variant.price or 0)
        product.price, product.regular_price = cheapest.price, cheapest.regular_price
        product.currency = product.currency or cheapest.currency
    product.availability = best_availability([v.availability for v in product.variants]) or product.availability


def _option_names(product: Record, pages: Sequence[Record]) -> list[str]:
    """Specifications that the variants' names quote; failing that, those in which the variants differ."""
    inherited = {(spec.name, spec.value) for spec in product.specs}
    own = [[spec for spec in page.specs if (spec.name, spec.value) not in inherited] for page in pages]
    quoted = [
        spec.name for page, specs in zip(pages, own, strict=True) for spec in specs if _quotes(product, page, spec)
    ]
    differing = [spec.name for specs in own for spec in specs if not _is_no_option(spec)]
    return list(dict.fromkeys(quoted or differing))


def _is_no_option(spec: Spec) -> bool:
    return bool(words(*_CODES, "price", "tax", "stock", "reviews_label").search(spec.name))


def _quotes(product: Record, page: Record, spec: Spec) -> bool:
    label = without_product_name(page.name, product.name) or ""
    return not _is_no_option(spec) and bool(re.search(rf"(?<!\w){re.escape(spec.value)}(?!\w)", label, re.IGNORECASE))


def _variant(product: Record, page: Record, names: list[str]) -> Variant:
    options: dict[str, str | None] = {spec.name: spec.value for spec in page.specs if spec.name in names}
    if not options and (label := without_product_name(page.name, product.name)):
        options = {numbered_name(0): label}
    code = next(
        (spec.value for spec in page.specs if words(*_CODES).search(spec.name) and spec not in product.specs), None
    )
    return Variant(
        options,
        sku=page.sku or code,
        gtin=page.gtin,
        price=page.price,
        regular_price=page.regular_price,
        currency=page.currency,
        availability=page.availability,
        image=next(iter(page.images), None),
        url=page.url,
    )
