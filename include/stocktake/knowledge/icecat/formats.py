"""Icecat's XML files: the index, product sheets, and the lists of brands and categories."""

from __future__ import annotations

from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from stocktake.knowledge.base import KnownProduct
from stocktake.knowledge.icecat.client import IcecatError, NotAvailable
from stocktake.knowledge.xml import stream_elements
from stocktake.matching.codes import gtin_key

_UNTRANSLATED = {"Y": "Yes", "N": "No"}


class IndexEntry(NamedTuple):
    id: str
    path: str
    updated: str
    brand_id: str
    category_id: str
    on_market: bool
    gtins: tuple[str, ...]


class Term(NamedTuple):
    """A brand or a category."""

    id: str
    names: list[str]  # In other languages and spellings too.
    parent_id: str | None = None


def read_index(file: IO[bytes]) -> Iterator[IndexEntry]:
    for entry in _elements(file, "file"):
        if entry.get("Quality") != "REMOVED" and entry.get("path") and entry.get("Product_ID"):
            yield IndexEntry(
                entry.get("Product_ID"),
                entry.get("path"),
                entry.get("Updated", ""),
                entry.get("Supplier_id", ""),
                entry.get("Catid", ""),
                entry.get("On_Market") == "1",
                tuple(code.get("Value", "") for code in entry.iter("EAN_UPC")),
            )


def read_sheet(file: IO[bytes], more_gtins: tuple[str, ...] = ()) -> KnownProduct:
    """Only the top product's own children count: related products are nested inside it."""
    for sheet in stream_elements(file, "Product", depth=1):
        if sheet.get("ErrorMessage") or sheet.get("Code", "1") != "1":
            raise NotAvailable(f"Icecat says: {sheet.get('ErrorMessage') or 'code ' + sheet.get('Code')}")
        brand, mpn = _attribute(sheet, "Supplier", "Name"), sheet.get("Prod_id") or None
        codes = [*(code.get("EAN") for code in sheet.iterfind("EANCode")), *more_gtins]
        return KnownProduct(
            id=sheet.get("ID", ""),
            name=" ".join((sheet.get("Title") or f"{brand or ''} {sheet.get('Name') or mpn or ''}").split()),
            brand=brand,
            mpn=mpn,
            gtins=tuple(dict.fromkeys(filter(None, map(gtin_key, codes)))),
            category=_attribute(sheet, "Category/Name", "Value"),
            features=dict(_features(sheet)),
            origin="icecat",
        )
    raise NotAvailable("Icecat's reply holds no product")


def read_brands(file: IO[bytes]) -> Iterator[Term]:
    for brand in _elements(file, "SupplierMapping"):
        spellings = [symbol.text or "" for symbol in brand.iterfind("Symbol")]
        yield Term(brand.get("supplier_id", ""), [brand.get("name", ""), *spellings])


def read_categories(file: IO[bytes]) -> Iterator[Term]:
    for category in _elements(file, "Category"):
        names = [name.get("Value", "") for name in category.iterfind("Name")]
        yield Term(category.get("ID", ""), names, _attribute(category, "ParentCategory", "ID"))


def _elements(file: IO[bytes], tag: str) -> Iterator[Any]:
    """Errors come with HTTP 200, as a product with a message."""
    for element in stream_elements(file, tag, "Product"):
        if element.get("ErrorMessage"):
            raise IcecatError(f"Icecat says: {element.get('ErrorMessage')}")
        if element.tag == tag:
            yield element


def _features(sheet: Any) -> Iterator[tuple[str, str]]:
    for feature in sheet.iterfind("ProductFeature"):
        name = _attribute(feature, "Feature/Name", "Value")
        value = feature.get("Presentation_Value")
        if not value and feature.get("Value"):
            value = f"{feature.get('Value')} {feature.findtext('Feature/Measure/Signs/Sign') or ''}"
        if name and (value := " ".join((value or "").replace("\\n", " ").split())):
            yield name, _UNTRANSLATED.get(value, value)


def _attribute(element: Any, path: str, name: str) -> str | None:
    found = element.find(path)
    return None if found is None else found.get(name, "").strip() or None
