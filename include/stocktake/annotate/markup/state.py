"""The state that shop platforms, frameworks and analytics tags leave in scripts."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice

from lxml.html import HtmlElement

from stocktake.annotate.markup.claims import MACHINE, Described
from stocktake.annotate.markup.json_paths import Located
from stocktake.html.document import Document
from stocktake.html.tree import xpath_literal
from stocktake.rules.model import Option
from stocktake.rules.selectors.json import embedded_json

_MAX_SCRIPT = 2_000_000
_MAX_LITERALS = 4  # In one script.
_MAX_ATTRIBUTES = 40
_MAX_OBJECTS = 20_000
_ASSIGNMENT = re.compile(
    r"(?:^|[;\s])((?:var |let |const )?[\w$.]{3,60}(?:\[['\"]\w+['\"]\])?)\s*[=(]\s*(?:[{\[]|JSON\.parse)"
)
_NAME_KEYS = ("name", "title", "productName", "product_name", "productTitle", "item_name", "displayName")
# Keys without case or underscores, the better first.
_KEYS = {
    "price": ("saleprice", "finalprice", "currentprice", "specialprice", "sellingprice", "price", "productprice"),
    "regular_price": ("compareatprice", "regularprice", "listprice", "oldprice", "originalprice", "wasprice"),
    "currency": ("currency", "currencycode", "pricecurrency"),
    "sku": ("sku", "productsku", "skucode", "articlenumber", "itemnumber"),
    "id": ("productid", "itemid", "id"),
    "gtin": ("gtin", "gtin13", "ean", "ean13", "upc", "barcode"),
    "mpn": ("mpn",),
    "brand": ("brand", "brandname", "vendor", "itembrand"),
    "availability": ("availability", "available", "instock", "isinstock", "availableforsale", "stockstatus"),
    "images": ("images", "featuredimage", "image", "imageurl"),
    "description": ("description", "descriptionhtml"),
}
_INNER_PRICE = ("special", "current", "sale", "final", "value", "amount", "gross", "regular")


def read_state(document: Document, is_the_name: Callable[[str], bool]) -> list[Described]:
    """Objects named as the page's product is. Nothing else tells them from the menus and recommendations around."""
    described = []
    in_scripts = (found for script in document.root.iter("script") for found in _literals(script, document))
    for literal in chain(in_scripts, islice(_in_attributes(document), _MAX_ATTRIBUTES)):
        for found in islice(literal.objects(), _MAX_OBJECTS):
            key = next((key for key in _NAME_KEYS if isinstance(found.value.get(key), str)), None)
            if key and is_the_name(found.value[key]):
                product = Described("state", document)
                found.get(key).claim(product, "name")
                _read_keys(found, product)
                described.append(product)
    return [product for product in described if product.claims.keys() & {"price", "sku"}]


def _literals(script: HtmlElement, document: Document) -> Iterator[Located]:
    text, kind = script.text or "", (script.get("type") or "").lower()
    if len(text) > _MAX_SCRIPT or "ld+json" in kind or "template" in kind or not ("rice" in text or "sku" in text):
        return
    if "json" in kind:
        name = script.get("id") or ""
        steady = name and not re.search(r"\d{3}", name)
        test = f"@id={xpath_literal(name)}" if steady else f"@type={xpath_literal(script.get('type') or '')}"
        yield Located(embedded_json(text, document), "$", f"//script[{test}]")
    elif text.count("function") * 400 < len(text) + 4000:  # Data, not a program.
        for marker in dict.fromkeys(found[1] for found in islice(_ASSIGNMENT.finditer(text), _MAX_LITERALS)):
            holder = f"//script[contains(., {xpath_literal(marker)})]"
            yield Located(embedded_json(text, document, marker), "$", holder, marker)


def _in_attributes(document: Document) -> Iterator[Located]:
    for text in document.root.xpath("//@*[starts-with(., '{')][contains(., 'rice') or contains(., 'sku')]"):
        if re.fullmatch(r"data-[a-z_-]+", text.attrname):
            yield Located(embedded_json(str(text), document), "$", f"//@{text.attrname}")


def _read_keys(found: Located, product: Described) -> None:
    keys = {key.replace("_", "").lower(): key for key in found.value}
    in_cents = "handle" in keys and isinstance(found.value.get("price"), int)  # Shopify's product object.
    money: dict[str, Option] = {**MACHINE, "cents": True} if in_cents else MACHINE
    for field, names in _KEYS.items():
        for value in (found.get(keys[name]) for name in names if name in keys):
            if field.endswith("price"):
                _amount(value, product).claim(product, field, money)
            else:
                value.claim(product, field)
    variants = found.get("variants").members() if "variants" in found.value else []
    if len(variants) == 1 and isinstance(variants[0].value, dict):
        for field, key in (("sku", "sku"), ("gtin", "barcode")):
            if key in variants[0].value:
                variants[0].get(key).claim(product, field)


def _amount(price: Located, product: Described) -> Located:
    """The number inside a price such as {"current": {"value": 5, "currency": "EUR"}}."""
    while isinstance(price.value, dict):
        for key in price.value.keys() & {"currency", "currencyCode"}:
            price.get(key).claim(product, "currency")
        if not (inner := next((key for key in _INNER_PRICE if price.value.get(key)), None)):
            break
        price = price.get(inner)
    return price
