"""Making a product and its embedded variants agree. Embedded prices are often not those that a visitor sees."""

from __future__ import annotations

from decimal import ROUND_HALF_UP, Decimal

from stocktake.extract.variants.values import as_price
from stocktake.html.document import Document
from stocktake.record import Provenance, Record, Variant
from stocktake.text.availability import UNAVAILABLE
from stocktake.text.currencies import THREE_DECIMALS
from stocktake.text.lexicon import words
from stocktake.text.prices import find_amounts

_MINOR_UNITS = (Decimal("0.01"), Decimal("0.001"))
_TAX_RATES = "5 5.5 6 7 7.7 8 8.1 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 25.5 27"  # Standard and reduced.
_TAX_FACTORS = tuple(1 + Decimal(rate) / 100 for rate in _TAX_RATES.split())
_LIKELY_RATIO = 10  # No variant costs so many times more or less than the price shown.
_SHORT_TEXTS = "//body//text()[string-length() < 200][normalize-space()][not(parent::script or parent::style)]"


def settle_variants(record: Record, document: Document) -> None:
    """Bring the variants' prices to the unit, tax and rounding of the price shown, and sum up their stock."""
    priced = [variant for variant in record.variants if variant.price]
    if priced:
        factor = _factor(priced, record, document)
        digits = _digits([variant.price * factor for variant in priced if variant.price and factor], record)
        for variant in priced:
            variant.price, variant.regular_price = (
                as_price(_rounded(amount * factor, digits)) if amount and factor else None
                for amount in (variant.price, variant.regular_price)
            )
    _sum_up_stock(record)


def _factor(variants: list[Variant], record: Record, document: Document) -> Decimal | None:
    """What makes shown prices of the embedded ones. None if they seem to lack tax, and nothing confirms that."""
    prices = [variant.price for variant in variants if variant.price]
    amounts = {*prices, *(variant.regular_price for variant in variants if variant.regular_price)}
    units: tuple[Decimal, ...] = (
        Decimal(1),
        *(_MINOR_UNITS if all(amount == int(amount) for amount in amounts) else ()),
    )
    if shown := record.price:
        for unit in units:
            if any(_is_shown_as(amount * unit, shown) for amount in amounts):
                return unit
        is_one_currency = not record.currency or all(v.currency in (None, record.currency) for v in variants)
        for unit in units if is_one_currency else ():
            if taxes := _taxes_between([price * unit for price in prices], record):
                is_net = record.net_price or any(round(price, 2) != price for price in prices)
                return unit * taxes[0] if len(taxes) == 1 and (is_net or _mentions_tax(document)) else None
        units = tuple(unit for unit in units if shown / _LIKELY_RATIO < min(prices) * unit < shown * _LIKELY_RATIO)
    on_page = _amounts_on(document) if set(units) - {1} else set()
    return next((unit for unit in units if any(price * unit in on_page for price in prices)), Decimal(1))


def _taxes_between(prices: list[Decimal], record: Record) -> list[Decimal]:
    """The factors that turn the price of the variant that the page would show into the price shown."""
    nets = prices if record.net_price else [min(prices), prices[0]]
    return [tax for tax in _TAX_FACTORS if any(_is_taxed(net, tax, record) for net in nets)]


def _mentions_tax(document: Document) -> bool:
    return any(map(words("tax", "gross", "untaxed").search, document.tree.select(document.tree.root, _SHORT_TEXTS)))


def _amounts_on(document: Document) -> set[Decimal]:
    texts = (text.strip() for text in document.tree.select(document.tree.root, _SHORT_TEXTS))
    found = (amount for text in texts if any(map(str.isdigit, text)) for amount in find_amounts(text))
    return {amount.value for amount in found if amount.sign or _decimals(amount.value)}


def _is_shown_as(amount: Decimal, shown: Decimal) -> bool:
    return _rounded(amount, _decimals(shown)) == shown


def _is_taxed(net: Decimal, tax: Decimal, record: Record) -> bool:
    """Whether the price shown is this one with tax. Either may have been rounded to the cent."""
    if record.net_price and not _is_shown_as(net, record.net_price):
        return False
    return record.price is not None and abs(net * tax - record.price) < Decimal("0.011")


def _digits(prices: list[Decimal], record: Record) -> int:
    """The currency's decimals, or more if the page shows more, or none if the page is seen to round to whole units."""
    shown = record.price
    digits = max(3 if record.currency in THREE_DECIMALS else 2, _decimals(shown) if shown else 0)
    if shown and not _decimals(shown) and all(_rounded(price, digits) != shown for price in prices):
        return 0 if any(_rounded(price, 0) == shown for price in prices) else digits
    return digits


def _decimals(amount: Decimal) -> int:
    return max(0, -int(amount.as_tuple().exponent))


def _rounded(amount: Decimal, digits: int) -> Decimal:
    return amount.quantize(Decimal(1).scaleb(-digits), ROUND_HALF_UP)


def _sum_up_stock(record: Record) -> None:
    """A page often keeps its buy button, and its "in stock", until a sold-out variant is chosen."""
    stock, source = record.provenance.get("availability"), record.provenance.get("variants")
    is_sold_out = record.variants and all(variant.availability in UNAVAILABLE for variant in record.variants)
    if is_sold_out and record.availability not in UNAVAILABLE and not (stock and stock.origin == "override"):
        record.availability = "OutOfStock"
        if source:
            record.provenance["availability"] = Provenance(source.origin, source.confidence)
