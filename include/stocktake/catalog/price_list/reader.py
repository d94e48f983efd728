"""A price list's rows as records, with its private columns kept apart."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from stocktake.catalog.price_list.cells import CellReader, Row
from stocktake.catalog.price_list.columns import Layout, known_headings, read_layout
from stocktake.catalog.price_list.platforms import Listing, listings
from stocktake.catalog.records import variant_ids
from stocktake.errors import InputError
from stocktake.record import Record, Spec, Variant
from stocktake.text import lexicon
from stocktake.text.prices import decimal_mark_of, find_amounts, find_sign
from stocktake.text.quantities import parse_value
from stocktake.text.spreadsheets import column_key, read_numbered_table

_KEYS = ("group", "product_id", "sku", "gtin", "mpn", "name")
_AMOUNTS = ("price", "sale_price", "regular_price", "cost")
_NOTHING = {"", "-", "–", "—", "n/a", "#n/a", "null"}
_REPEATED = "repeats an earlier row and was left out"


class Cost(NamedTuple):
    product_id: str
    variant_id: str | None
    cost: Decimal | None
    currency: str | None
    private: dict[str, str]


class PriceList:
    """`columns` maps headings to roles, where the list's own headings are not recognised."""

    def __init__(
        self,
        path: Path,
        currency: str | None = None,
        decimal_mark: str | None = None,
        columns: Mapping[str, str] | None = None,
    ) -> None:
        self.path = path
        self.costs: list[Cost] = []  # Filled as the records are read, like the notes.
        self._mapped = columns or {}
        self._reader = CellReader(path, currency, decimal_mark)

    @property
    def notes(self) -> dict[str, list[int]]:
        """What was odd, and on which lines."""
        return {oddity: sorted(set(lines)) for oddity, lines in self._reader.notes.items()}

    @cached_property
    def layout(self) -> Layout:
        _, first = next(self._table(), (0, None))
        if first is None:
            raise InputError(f"{self.path} lists no products")
        return read_layout(list(first), self._mapped, self.path)

    def remarks(self) -> list[str]:
        """The notes, a line each."""
        counted = ((lines[0], len(lines) - 1, oddity) for oddity, lines in self.notes.items())
        return [f"Line {line}{f' (and {more:,} more)' if more else ''} {oddity}" for line, more, oddity in counted]

    def records(self, day: date | None = None) -> Iterator[tuple[str, Record]]:
        """Each product with its id. `day` decides which sales are on."""
        reader = self._reader
        reader.signs = {role: sign for role in _AMOUNTS if (sign := find_sign(self.layout.heading(role) or ""))}
        reader.decimal_mark = reader.decimal_mark or self._proven_mark()
        taken: dict[str, tuple[int, int]] = {}
        for listing in listings(self._product_rows(), self.layout, reader, day or datetime.now(UTC).date()):
            row, variants = listing.row, self._variants(listing.variants)
            record = self._record(listing, [variant for _, variant in variants])
            key = row.cells.get("product_id") or record.sku or record.gtin or record.mpn or record.name or _label(row)
            first_line, content = taken.setdefault(key, (row.line, hash(record.to_json())))
            if first_line == row.line:
                self._keep_cost(row, key, None, record.currency)
                for (variant_row, variant), variant_id in zip(variants, variant_ids(record.variants), strict=True):
                    self._keep_cost(variant_row, key, variant_id, variant.currency)
                yield key, record
            elif content == hash(record.to_json()):
                reader.note(_REPEATED, row)
            else:
                raise reader.error(row, f"{key!r} is also on line {first_line}; give each row its own id or sku")
        if not taken:
            raise InputError(f"{self.path} lists no products")

    def _table(self) -> Iterator[tuple[int, dict[str, str]]]:
        return read_numbered_table(self.path, [*known_headings(), *self._mapped], respell=False)

    def _rows(self) -> Iterator[Row]:
        for line, cells in self._table():
            row = Row(line)
            for heading, cell in cells.items():
                role = self.layout.roles[heading]
                if cell.casefold() in _NOTHING or role == "ignore":
                    continue
                if role == "specification":
                    name, unit = self.layout.features[heading]
                    row.specs[name] = f"{cell} {unit}".strip()
                elif role in {"option", "private"}:
                    (row.options if role == "option" else row.private)[heading] = cell
                else:
                    row.cells[role] = cell
            yield row

    def _product_rows(self) -> Iterator[Row]:
        totals = set(map(column_key, lexicon.entries("row_total")))
        for row in self._rows():
            is_heading = len(row.cells.keys() - {"currency"}) + len(row.specs) + len(row.private) == 1
            if _label(row) and not is_heading and column_key(_label(row)) not in totals:
                yield row
            else:
                self._reader.note("is a heading or a total, or names no product, and was left out", row)

    def _proven_mark(self) -> str | None:
        texts = (row.cells[role] for row in self._rows() for role in _AMOUNTS if role in row.cells)
        marks = {decimal_mark_of(amount.digits) for text in texts for amount in find_amounts(text)} - {None}
        return marks.pop() if len(marks) == 1 else None

    def _variants(self, rows: list[Row]) -> list[tuple[Row, Variant]]:
        kept: dict[object, tuple[Row, Variant]] = {}
        for row in rows:
            variant = self._offer(row)
            key = (row.cells.get("product_id"), variant.sku, variant.gtin, *row.options.items())
            first_row, first = kept.setdefault(key, (row, variant))
            if first != variant:
                raise self._reader.error(row, f"this variant is also on line {first_row.line}, with other values")
            if first_row is not row:
                self._reader.note(_REPEATED, row)
        return list(kept.values())

    def _offer(self, row: Row) -> Variant:
        reader, cells = self._reader, row.cells
        price, sale, regular = (reader.amount(row, role) for role in ("price", "sale_price", "regular_price"))
        if sale:
            price, regular = sale, regular or price
        return Variant(
            dict(row.options),
            sku=cells.get("sku"),
            gtin=reader.gtin(row),
            price=price,
            regular_price=regular if regular and price is not None and regular > price else None,
            currency=None if price is None else reader.currency_of(row, "sale_price" if sale else "price"),
            availability=reader.availability(row),
            image=cells.get("variant_image") or cells.get("image"),
            url=cells.get("url"),
        )

    def _record(self, listing: Listing, variants: list[Variant]) -> Record:
        cells, own = listing.row.cells, self._offer(listing.row)
        cheapest = min((each for each in variants if each.price is not None), key=lambda v: v.price or 0, default=own)
        stock: list[str | None] = [each.availability for each in variants if each.availability]
        stock = stock or [own.availability]
        return Record(
            self.path.name,
            cells.get("url"),
            "product",
            name=cells.get("name"),
            brand=cells.get("brand"),
            sku=own.sku,
            gtin=own.gtin,
            mpn=cells.get("mpn"),
            price=cheapest.price,
            regular_price=cheapest.regular_price,
            currency=cheapest.currency,
            availability=min(stock, key=lambda state: (state != "InStock", state == "OutOfStock")),
            images=listing.images,
            breadcrumbs=[crumb.strip() for crumb in cells.get("category", "").split(">") if crumb.strip()],
            description=cells.get("description") or None,
            specs=[
                Spec(name, text, None, None, *(parse_value(text) or ())) for name, text in listing.row.specs.items()
            ],
            variants=variants,
        )

    def _keep_cost(self, row: Row, product_id: str, variant_id: str | None, currency: str | None) -> None:
        cost, currency = self._reader.cost(row, currency)
        if cost is not None or row.private:
            self.costs.append(Cost(product_id, variant_id, cost, currency, row.private))


def _label(row: Row) -> str:
    return next((row.cells[role] for role in _KEYS if role in row.cells), "")
