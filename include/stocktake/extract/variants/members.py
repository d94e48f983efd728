"""One variant out of an object in a page's state, under the key names that shops commonly use."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import Any

from stocktake.extract.variants.family import Member
from stocktake.extract.variants.names import numbered_name
from stocktake.extract.variants.values import as_dict, as_gtin, as_link, as_list, as_price, as_text, first_text
from stocktake.html.document import Document
from stocktake.record import Variant
from stocktake.text.availability import parse_availability

# Keys are compared in lower case, without "_" and "-", and tried in order.
_OPTION_HOLDERS = ("selectedoptions", "optionvalues", "options", "variationattributes", "variationvalues", "choices",
                   "selections", "attributevalues", "dimensions", "attributes")  # fmt: skip
_OPTION_NAMES = ("attributename", "optionname", "optiondisplayname", "displayname", "name", "attribute", "option",
                 "attributecode", "code", "key", "type", "label")  # fmt: skip
_OPTION_VALUES = ("optiontext", "displayvalue", "valuelabel", "value", "label", "text")
_PLAIN_OPTIONS = ("color", "colour", "colorname", "size", "sizename", "material", "style", "flavor", "flavour")
_PRICES = ("saleprice", "specialprice", "finalprice", "currentprice", "bestprice", "pricenumber", "pricev2", "price",
           "prices", "pricing")  # fmt: skip
_REGULAR_PRICES = ("compareatpricenumber", "compareatprice", "compareatpricev2", "regularprice", "listprice",
                   "originalprice", "oldprice", "wasprice", "price")  # fmt: skip
_AMOUNTS = ("decimalvalue", "special", "sale", "sales", "current", "now", "final", "amount", "value", "price", "gross",
            "regular")  # fmt: skip
_IN_STOCK = ("availableforsale", "available", "isavailable", "instock", "isinstock", "availabletoorder", "orderable",
             "availability", "stockstatus", "inventory", "stock", "inventoryquantity", "quantityavailable")  # fmt: skip
_MEASURES = frozenset({"width", "height", "length", "depth", "weight", "unit"})
_SHOPIFY_ID = re.compile(r"^gid://shopify/\w+/")


def plain_keys(source: dict[str, Any]) -> dict[str, Any]:
    return {key.lower().replace("_", "").replace("-", ""): value for key, value in source.items()}


def plain_id(value: Any) -> str | None:
    return _SHOPIFY_ID.sub("", as_text(value) or "") or None


def read_member(item: dict[str, Any], document: Document) -> Member:
    keys = plain_keys(item)
    if "sku" not in keys and "sku" in (inner := plain_keys(as_dict(keys.get("product")))):
        keys = inner | keys  # The variant is a product of its own, listed beside its options.
    if keys.get("onsale") is False:
        keys.pop("saleprice", None)
    variant = Variant(
        _options(keys),
        sku=first_text(keys, "sku", "skucode", "skuid", "reference", "articlenumber", "itemnumber", "code"),
        gtin=as_gtin(first_text(keys, "barcode", "gtin", "gtin13", "ean", "upc")),
        price=_first_amount(keys, _PRICES),
        regular_price=_first_amount(keys, _REGULAR_PRICES) or _regular_beside_price(keys),
        currency=_currency(keys),
        availability=_availability(keys),
        image=as_link(_first(keys, "featuredimage", "image", "imageurl", "images"), document),
        url=as_link(keys.get("url"), document),
    )
    title = first_text(keys, "publictitle", "title", "variantname", "skuname", "name", "label")
    return Member(variant, plain_id(_first(keys, "id", "variantid")), title, item)


def _first(keys: dict[str, Any], *names: str) -> Any:
    return next((keys[name] for name in names if keys.get(name)), None)


def _options(keys: dict[str, Any]) -> dict[str, str | None]:
    numbered = [text for place in range(4) if (text := as_text(keys.get(f"option{place}")))]
    if numbered:
        return {numbered_name(place): value for place, value in enumerate(numbered)}
    plain = {name.removesuffix("name"): text for name in _PLAIN_OPTIONS if (text := _wording(keys.get(name)))}
    for holder in _OPTION_HOLDERS:
        if holder == "attributes" and plain:
            break  # Beside a colour or size, "attributes" are specifications.
        options = _held_options(keys.get(holder))
        if options and not (holder == "dimensions" and _MEASURES & set(map(str.lower, options))):
            return options
    return dict(plain)


def _held_options(held: Any) -> dict[str, str | None]:
    if isinstance(held, dict):
        return {name: text for name, value in held.items() if name[:1] != "_" and (text := _wording(value))}
    options: dict[str, str | None] = {}
    for place, option in enumerate(held if isinstance(held, list) else ()):
        name, value = None, as_text(option) if isinstance(option, str) else None
        if isinstance(option, dict):
            keys = plain_keys(option)
            name = next((text for key in _OPTION_NAMES if (text := _wording(keys.get(key)))), None)
            value = next((text for key in _OPTION_VALUES if (text := _wording(keys.get(key)))), None)
        if value:
            options[name if name and name != value else numbered_name(place)] = value
    return options


def _wording(value: Any) -> str | None:
    return first_text(value, "label", "name", "title", "value") if isinstance(value, dict) else as_text(value)


def _first_amount(keys: dict[str, Any], names: tuple[str, ...], depth: int = 0) -> Decimal | None:
    for name in names:
        value = keys.get(name)
        if isinstance(value, dict) and depth < 3:
            inner = plain_keys(value)
            cents, digits = as_price(inner.get("centamount")), inner.get("fractiondigits", 2)
            value = (
                cents.scaleb(-digits) if cents and digits in (0, 2, 3) else _first_amount(inner, _AMOUNTS, depth + 1)
            )
        if amount := as_price(value):
            return amount
    return None


def _regular_beside_price(keys: dict[str, Any]) -> Decimal | None:
    return _first_amount(plain_keys(as_dict(keys.get("prices") or keys.get("pricing"))), ("regular", "list", "was"))


def _currency(keys: dict[str, Any]) -> str | None:
    for source in (keys, *(plain_keys(as_dict(keys.get(name))) for name in _PRICES)):
        code = first_text(source, "currencycode", "currency")
        if code and re.fullmatch("[A-Z]{3}", code):
            return code
    return None


def _availability(keys: dict[str, Any], depth: int = 0) -> str | None:
    for name in (*_IN_STOCK, *(("unlimited", "quantity", "status") if depth else ())):
        value = next(iter(as_list(keys.get(name))), None)
        if isinstance(value, dict):
            found = None if depth else _availability(plain_keys(value), 1)
        elif isinstance(value, (bool, int, float)):
            found = "InStock" if value > 0 else None if name == "unlimited" else "OutOfStock"
        else:
            found = parse_availability(value) if isinstance(value, str) else None
        if found:
            return found
    return None
