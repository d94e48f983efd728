"""A user's own price list, loaded as one more shop."""

from __future__ import annotations

import re
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path

from stocktake.catalog.manifest import read_days
from stocktake.catalog.publish import publish_day
from stocktake.catalog.records import Observation, RecordWriter
from stocktake.errors import InputError
from stocktake.record import Record, Spec
from stocktake.storage.store import Store
from stocktake.text.availability import parse_availability
from stocktake.text.currencies import can_mean, certain_code
from stocktake.text.gtin import checked_gtin
from stocktake.text.prices import decimal_mark_of, find_amounts, find_sign, plain_digits
from stocktake.text.quantities import parse_value
from stocktake.text.spreadsheets import column_key, read_numbered_table

RULES_VERSION = "price list"  # Tells a loaded site from a crawled one.

_HEADINGS = {
    "product_id": "product id|id|item id",
    "name": "name|title|product name|product|item|item name|bezeichnung",
    "price": "price|selling price|unit price|our price|retail price|preis|prix|precio|prezzo|prijs",
    "sale_price": "sale price|special price",
    "regular_price": "regular price|list price|compare at price|old price",
    "currency": "currency|currency code|währung",
    "sku": "sku|article number|item number|product code|artikelnummer",
    "gtin": "gtin|ean|upc|barcode|isbn|ean13|gtin13",
    "mpn": "mpn|part number|manufacturer part number",
    "brand": "brand|manufacturer|vendor|marke|hersteller",
    "availability": "availability|stock|in stock|stock status",
    "category": "category|breadcrumbs|product type",
    "url": "url|link",
    "image": "image|image link|image url",
    "description": "description",
}
_EXPECTED = [heading for headings in _HEADINGS.values() for heading in headings.split("|")]
_KEYS = ("product_id", "sku", "gtin", "mpn", "name")
_TOTAL = re.compile(r"((grand|sub) ?)?totals?:?|summe?:?", re.IGNORECASE)
_PRICES = ("price", "sale_price", "regular_price")
_NOTHING = {"", "-", "–", "—", "n/a", "#n/a", "null"}


@dataclass
class PriceList:
    path: Path
    currency: str | None = None
    decimal_mark: str | None = None
    notes: dict[str, list[int]] = field(default_factory=dict)  # What was odd, and on which lines.

    def records(self) -> Iterator[tuple[str, Record]]:
        """Each row with its product id. Columns that are no field of a product become specifications."""
        self.decimal_mark = self.decimal_mark or self._proven_mark()
        taken: dict[str, tuple[int, int]] = {}
        for line, cells, others in self._rows():
            label = next((cells[name] for name in _KEYS if name in cells), None)
            is_heading = len(cells.keys() - {"currency"}) + len(others) == 1
            if not label or is_heading or _TOTAL.fullmatch(label):
                self._note("is a heading or a total, or names no product, and was left out", line)
                continue
            record = self._record(line, cells, others)
            key = cells.get("product_id") or record.sku or record.gtin or record.mpn or record.name or label
            first_line, content = taken.setdefault(key, (line, hash(record.to_json())))
            if first_line == line:
                yield key, record
            elif content == hash(record.to_json()):
                self._note("repeats an earlier row and was left out", line)
            else:
                raise self._error(line, f"{key!r} is also on line {first_line}; give each row its own id or sku")
        if not taken:
            raise InputError(f"{self.path} lists no products")

    def _rows(self) -> Iterator[tuple[int, dict[str, str], dict[str, str]]]:
        columns: dict[str, str] = {}
        for line, row in read_numbered_table(self.path, _EXPECTED):
            if not columns:
                columns = self._columns(list(row))
                sign = self._sign_in_heading(columns["price"])
            filled = {heading: cell for heading, cell in row.items() if cell.casefold() not in _NOTHING}
            cells = {name: filled.pop(heading) for name, heading in columns.items() if heading in filled}
            if sign:
                cells.setdefault("currency", sign)
            yield line, cells, filled

    def _columns(self, headings: list[str]) -> dict[str, str]:
        """Each field's heading. `Price (EUR)` is a price."""
        bare = {column_key(_without_currency(heading)): heading for heading in reversed(headings)}
        columns = {}
        for name, known in _HEADINGS.items():
            if heading := next((bare[key] for key in map(column_key, known.split("|")) if key in bare), None):
                columns[name] = heading
        found = f"its columns are {', '.join(headings)}"
        if "price" not in columns:
            raise InputError(f"{self.path} has no column named price; {found}")
        if not columns.keys() & {"name", "gtin", "mpn"}:
            raise InputError(f"{self.path} needs a column named name, gtin or mpn; {found}")
        return columns

    def _sign_in_heading(self, heading: str) -> str | None:
        """The reader respells `Price (€)` as the expected `price`, so this asks for the heading as written."""
        with suppress(InputError):
            _, row = next(read_numbered_table(self.path), (0, {}))
            heading = next((written for written in row if column_key(written) == column_key(heading)), heading)
        return find_sign(heading)

    def _proven_mark(self) -> str | None:
        texts = (cells[name] for _, cells, _ in self._rows() for name in _PRICES if name in cells)
        marks = {decimal_mark_of(amount.digits) for text in texts for amount in find_amounts(text)} - {None}
        return marks.pop() if len(marks) == 1 else None

    def _record(self, line: int, cells: dict[str, str], others: dict[str, str]) -> Record:
        price, sale, regular = (self._amount(line, cells.get(name)) for name in _PRICES)
        if sale:
            price, regular = sale, regular or price
        record = Record(self.path.name, cells.get("url"), "product", price=price)
        for name in ("name", "brand", "sku", "mpn", "description"):
            setattr(record, name, cells.get(name))
        record.regular_price = regular if regular and price is not None and regular > price else None
        record.currency = None if price is None else self._currency(line, cells)
        record.gtin = self._gtin(line, cells["gtin"]) if "gtin" in cells else None
        record.availability = _availability(cells["availability"]) if "availability" in cells else None
        record.images = [cells["image"]] if "image" in cells else []
        record.breadcrumbs = [crumb.strip() for crumb in cells.get("category", "").split(">") if crumb.strip()]
        for name, value in others.items():
            record.specs.append(Spec(name, value, None, None, *(parse_value(value) or ())))
        return record

    def _amount(self, line: int, text: str | None) -> Decimal | None:
        if text is None:
            return None
        if re.fullmatch(r"\d([.,]\d+)?E[+-]?0?\d", text, re.IGNORECASE):
            return Decimal(text.replace(",", "."))
        if text.startswith("#") or not re.search(r"\d", text):  # Such as #DIV/0!
            self._note("has words for a price, so it has no price", line)
            return None
        amounts = find_amounts(text, self.decimal_mark)
        if len(amounts) != 1 or plain_digits(text)[: amounts[0].start].strip() or re.search(r"[-−(] ?\d|\d[-−]$", text):
            raise self._error(line, f"{text!r} is not one price of zero or more")
        if not self.decimal_mark and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", amounts[0].digits):
            raise self._error(line, f"{text!r} can be read in two ways; give --decimal-mark . or --decimal-mark ,")
        return amounts[0].value

    def _currency(self, line: int, cells: dict[str, str]) -> str:
        signs = list(filter(None, [find_sign(cells.get("sale_price") or cells["price"]), cells.get("currency")]))
        code = next(filter(None, map(certain_code, signs)), self.currency)
        if code is None:
            what = f"{signs[0]!r} does not name one currency" if signs else "the price has no currency"
            raise self._error(line, f"{what}; give --currency, such as --currency EUR, or a currency column of codes")
        if odd := [sign for sign in signs if not can_mean(sign, code)]:
            raise self._error(line, f"the currency is given both as {odd[0]!r} and as {code}")
        return code

    def _gtin(self, line: int, text: str) -> str | None:
        if re.fullmatch(r"\d[.,]\d+E\+?\d+", text, re.IGNORECASE):
            raise self._error(line, f"a spreadsheet has rounded the GTIN to {text}; format that column as text")
        text = re.sub(r"[.,]0+$", "", text)
        code = checked_gtin(text.zfill(12) if len(text) in {10, 11} else text)  # Spreadsheets drop leading zeros.
        if code is None:
            self._note("has a GTIN with a wrong length or check digit, which was left out", line)
        return code

    def _note(self, oddity: str, line: int) -> None:
        self.notes.setdefault(oddity, []).append(line)

    def _error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {problem}")


def load_price_list(store: Store, site: str, day: date, price_list: PriceList) -> int:
    """Publish the list as the site's day, and count its products."""
    observed_at = min(datetime.now(UTC), datetime.combine(day, time(23, 59, 59), UTC))
    with store.lock(f"site-{site}"):
        if any(published.rules_version != RULES_VERSION for published in read_days(store, site)):
            raise InputError(f"{site} is a crawled site; load the list under another name")
        key = f"catalog/{site}/{day}/loading-{uuid.uuid4().hex[:12]}.parquet"  # Publishing clears it away.
        with store.writing(key) as path, RecordWriter(path) as writer:
            for product_id, record in price_list.records():
                writer.add(Observation(product_id, record, observed_at, True, ""))
        return publish_day(store, site, day, [key], rules_version=RULES_VERSION)


def _without_currency(heading: str) -> str:
    sign = find_sign(heading)
    return re.sub(r"(?i)\bin\s*$", "", heading.replace(sign, "")) if sign else heading


def _availability(text: str) -> str | None:
    """Price lists also give stock as a count, or as yes and no."""
    typed = parse_value(text)
    if typed and (typed.boolean is not None or typed.number is not None) and typed.unit is None:
        return "InStock" if typed.boolean or (typed.number or 0) > 0 else "OutOfStock"
    return parse_availability(text)
