"""Gathering rows into products, and undoing each platform's way of writing them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from stocktake.catalog.price_list.cells import CellReader, Row, plain_text
from stocktake.catalog.price_list.columns import Layout
from stocktake.text.dates import parse_day
from stocktake.text.private_columns import is_private
from stocktake.text.quantities import parse_value

_NOT_ON_SALE = "is a draft, or archived or private, and was left out"
_OFFER_ROLES = {"price", "sale_price", "sku", "gtin"}
_UNESCAPED_COMMA = re.compile(r"(?<!\\),")


class Listing(NamedTuple):
    """A product's row, and those of its variants."""

    row: Row
    variants: list[Row]
    images: list[str]


def listings(rows: Iterable[Row], layout: Layout, reader: CellReader, day: date) -> Iterator[Listing]:
    if layout.platform == "WooCommerce":
        return _woocommerce(list(rows), reader, day)
    if layout.platform == "Shopify":
        return _shopify(rows, reader, tracks_stock=bool(layout.heading("stock_tracker")))
    if layout.heading("group"):
        return map(_merged, _groups(rows))
    return (Listing(row, [], _images([row])) for row in rows)


def _groups(rows: Iterable[Row]) -> Iterable[list[Row]]:
    """Wherever they stand, since people sort their sheets."""
    groups: dict[str | int, list[Row]] = {}
    for row in rows:
        groups.setdefault(row.cells.get("group", row.line), []).append(row)
    return groups.values()


def _merged(rows: list[Row]) -> Listing:
    """A product has the first value that its rows give. A row with nothing to buy only adds to that."""
    sold = [row for row in rows if row.options or row.cells.keys() & _OFFER_ROLES]
    whole = Row(rows[0].line)
    for row in reversed(rows):
        whole.cells |= row.cells
        whole.private |= row.private
    for row in rows:  # A feature on which variants differ is not the product's.
        whole.specs |= {
            name: value for name, value in row.specs.items() if all(r.specs.get(name, value) == value for r in rows)
        }
    if "group" in whole.cells:
        whole.cells["product_id"] = whole.cells["group"]
    has_variants = len(sold) > 1 or any(row.options for row in sold)
    if has_variants:
        whole.private = {}
        for role in (*_OFFER_ROLES, "regular_price", "cost", "availability"):
            whole.cells.pop(role, None)
        if len({row.cells.get("mpn") for row in sold}) > 1:
            del whole.cells["mpn"]
    return Listing(whole, sold if has_variants else [], _images(rows))


def _images(rows: list[Row]) -> list[str]:
    return list(dict.fromkeys(row.cells["image"] for row in rows if "image" in row.cells))


def _shopify(rows: Iterable[Row], reader: CellReader, *, tracks_stock: bool) -> Iterator[Listing]:
    for group in _groups(rows):
        names = {role: name for row in group for role, name in row.cells.items() if role.startswith("option_name")}
        for row in group:
            options = _numbered_options(names | row.cells)
            row.options |= {name: value for name, value in options.items() if value.casefold() != "default title"}
            _shopify_stock(row, reader, tracks_stock)
        listing = _merged(group)
        cells = listing.row.cells
        if "description" in cells:
            cells["description"] = plain_text(cells["description"])
        if cells.get("published", "").casefold() in {"draft", "archived"}:
            reader.note(_NOT_ON_SALE, listing.row)
        else:
            yield listing


def _shopify_stock(row: Row, reader: CellReader, tracks_stock: bool) -> None:
    """A count of nothing stops sales only if stock is tracked, and the shop does not sell on regardless."""
    if reader.availability(row) != "OutOfStock":
        return
    if row.cells.get("backorders", "").casefold() in {"continue", "true"}:
        row.cells["availability"] = "BackOrder"
    elif tracks_stock and "stock_tracker" not in row.cells:
        del row.cells["availability"]


def _numbered_options(cells: dict[str, str]) -> dict[str, str]:
    values = {role.split()[1]: value for role, value in cells.items() if role.startswith("option_value")}
    return {cells.get(f"option_name {number}", number): value for number, value in values.items()}


def _woocommerce(rows: list[Row], reader: CellReader, day: date) -> Iterator[Listing]:
    parents = {f"id:{row.cells['product_id']}": row for row in rows if "product_id" in row.cells}
    parents |= {row.cells["sku"]: row for row in reversed(rows) if "sku" in row.cells and "parent" not in row.cells}
    variations: dict[int, list[Row]] = {}
    products = []
    for row in rows:
        parent = parents.get(row.cells.get("parent", ""))
        if not _is_published(row) or (parent and not _is_published(parent)):
            reader.note(_NOT_ON_SALE, row)
            continue
        _woocommerce_cells(row, reader, day)
        if parent:
            row.options |= _numbered_options(row.cells)
            variations.setdefault(parent.line, []).append(row)
        else:
            if "parent" in row.cells:
                reader.note("is a variation whose parent is not in the file, so it is a product of its own", row)
            products.append(row)
    for row in products:
        variants = variations.get(row.line, [])
        varied = {name for variant in variants for name in variant.options}
        for name, value in _numbered_options(row.cells).items():
            if name not in varied:
                (row.private if is_private(name) else row.specs)[name] = value
        yield Listing(row, variants, _listed(row.cells.get("image", "")))


def _is_published(row: Row) -> bool:
    typed = parse_value(row.cells.get("published", "1").lstrip("'"))
    return typed is None or typed.boolean is True or (typed.number or 0) > 0


def _woocommerce_cells(row: Row, reader: CellReader, day: date) -> None:
    cells = row.cells
    if "description" in cells:
        cells["description"] = plain_text(cells["description"])
    if categories := _listed(cells.get("category", "")):
        cells["category"] = max(categories, key=lambda path: path.count(">"))
    if images := _listed(cells.get("image", "")):
        cells["variant_image"] = images[0]
    if cells.get("availability", "").casefold() == "backorder":
        cells["availability"] = "BackOrder"
    if "sale_price" in cells:
        try:
            starts, ends = (parse_day(cells[role]) if role in cells else day for role in ("sale_starts", "sale_ends"))
        except ValueError as error:
            raise reader.error(row, str(error)) from error
        if not starts <= day <= ends:
            del cells["sale_price"]


def _listed(cell: str) -> list[str]:
    return [item.strip().replace("\\,", ",") for item in _UNESCAPED_COMMA.split(cell) if item.strip()]
