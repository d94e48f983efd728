"""The state that shop platforms, frameworks and analytics tags leave in scripts."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice

from stocktake.annotate.markup.claims import MACHINE, Described
from stocktake.html.document import Document
from stocktake.html.json_paths import Located
from stocktake.html.scripts import selectable_json
from stocktake.html.tree import Tree
from stocktake.rules.model import Option

_MAX_SCRIPT = 2_000_000
_MAX_OBJECTS = 20_000
_NAME_KEYS = ("name", "title", "productName", "product_name", "productTitle", "item_name", "displayName")
# Keys without case or underscores, the better first.
_KEYS = {
    "price": (
        "saleprice",
        "finalprice",
        "discountedprice",
        "currentprice",
        "specialprice",
        "sellingprice",
        "price",
        "productprice",
    ),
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
_LIQUID_KEYS = frozenset({"handle", "publictitle", "option1", "varianttitle"})  # Shopify writes whole hundredths.
_INNER_PRICE = ("special", "current", "sale", "final", "value", "amount", "gross", "regular")


def read_state(document: Document, tree: Tree, is_the_name: Callable[[str], bool]) -> Iterator[Described]:
    """Objects named as the page's product is. Nothing else tells them from the menus and recommendations around."""
    for literal in selectable_json(document, tree, _may_hold_a_product):
        for found in islice(literal.objects(), _MAX_OBJECTS):
            key = next((key for key in _NAME_KEYS if isinstance(found.value.get(key), str)), None)
            if key and is_the_name(found.value[key]):
                product = Described("state", document, tree)
                product.note("name", found.get(key))
                _read_keys(found, product)
                if product.first("price") or product.first("sku"):
                    yield product


def _may_hold_a_product(text: str, kind: str) -> bool:
    if len(text) > _MAX_SCRIPT or "ld+json" in kind or "template" in kind or not ("rice" in text or "sku" in text):
        return False
    return "json" in kind or text.count("function") * 400 < len(text) + 4000  # Data, not a program.


def _read_keys(found: Located, product: Described) -> None:
    keys = {key.replace("_", "").lower(): key for key in found.value}
    in_cents = not _LIQUID_KEYS.isdisjoint(keys) and type(found.value.get("price")) is int
    money: dict[str, Option] = {**MACHINE, "cents": True} if in_cents else MACHINE
    for field, names in _KEYS.items():
        for value in (found.get(keys[name]) for name in names if name in keys):
            if field.endswith("price"):
                product.note(field, _amount(value, product), money)
            else:
                product.note(field, value)
    variants = found.get("variants").members() if "variants" in found.value else []
    if len(variants) == 1 and isinstance(variants[0].value, dict):
        for field, key in (("sku", "sku"), ("gtin", "barcode")):
            if key in variants[0].value:
                product.note(field, variants[0].get(key))


def _amount(price: Located, product: Described) -> Located:
    """The number inside a price such as {"current": {"value": 5, "currency": "EUR"}}."""
    while isinstance(price.value, dict):
        for key in price.value.keys() & {"currency", "currencyCode"}:
            product.note("currency", price.get(key))
        if not (inner := next((key for key in _INNER_PRICE if price.value.get(key)), None)):
            break
        price = price.get(inner)
    return price
