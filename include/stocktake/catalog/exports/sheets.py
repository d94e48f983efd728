"""CSV and XLSX: a row for each variant, and no cell that runs as a formula."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

from stocktake.catalog.engine import working
from stocktake.catalog.exports.selection import Product, Selection, Tally, offers
from stocktake.catalog.records import scan_records

COLUMNS = ("site", "product_id", "variant_id", "name", "options", "brand", "sku", "gtin", "mpn", "price",
           "regular_price", "currency", "availability", "breadcrumbs", "url", "image", "description", "specs",
           "observed_at", "stale_fields")  # fmt: skip
SHEET_ROWS = 1_048_576
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

_CELL_CHARACTERS = 32_767
_FORMULA = re.compile(r"[\s\x00-\x1f\ufeff]*[=+\-@＝＋－＠]|[\t\r]")
_WIDTHS = {"name": 44, "options": 24, "breadcrumbs": 28, "url": 40, "description": 40, "specs": 40, "observed_at": 20}


def write_csv(selection: Selection, path: Path, separator: str = ",") -> Tally:
    # The byte-order mark makes Excel read UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        return Tally(write_rows(file, _table(selection), separator) - 1)


def write_rows(file: IO[str], rows: Iterable[Sequence[object]], separator: str = ",") -> int:
    """Write CSV, and count the rows. Text that a spreadsheet would run gets a leading apostrophe."""
    writer = csv.writer(file, delimiter=separator)
    count = 0
    for row in rows:
        writer.writerow([_csv_cell(value, separator) for value in row])
        count += 1
    return count


def write_xlsx(selection: Selection, path: Path) -> Tally:
    from openpyxl import Workbook

    workbook = Workbook(write_only=True)
    rows = _table(selection)
    header = next(rows)
    sheet = _add_sheet(workbook, header)
    tally = Tally()
    for row in rows:
        if tally.written and tally.written % (SHEET_ROWS - 1) == 0:
            sheet = _add_sheet(workbook, header)
        sheet.append([_xlsx_cell(sheet, value) for value in row])
        tally.written += 1
    workbook.save(path)
    return tally


def _table(selection: Selection) -> Iterator[list[Any]]:
    custom = _custom_fields(selection)
    yield [*COLUMNS, *(f"custom_{name}" if name in COLUMNS else name for name in custom)]
    for product in selection:
        extra = [product.observation.record.custom.get(name) for name in custom]
        for row in _rows(product):
            yield [*(row[column] for column in COLUMNS), *extra]


def _custom_fields(selection: Selection) -> list[str]:
    rows = scan_records(selection.store, [key for day in selection.days.values() for key in day.product_keys])
    with working("read the catalog") as connection:
        names = connection.execute(f"SELECT DISTINCT unnest(map_keys(custom)) FROM {rows} ORDER BY 1").fetchall()
    return [name for (name,) in names]


def _rows(product: Product) -> Iterator[dict[str, Any]]:
    observation, record = product.observation, product.observation.record
    shared = {
        **{name: getattr(record, name) for name in ("name", "brand", "mpn", "description")},
        "site": product.site,
        "product_id": observation.product_id,
        "breadcrumbs": " > ".join(record.breadcrumbs),
        "specs": " | ".join(f"{spec.name}: {spec.value}" for spec in record.specs),
        "observed_at": observation.observed_at.astimezone(UTC).replace(tzinfo=None, microsecond=0),
        "stale_fields": ", ".join(observation.stale_fields),
    }
    for variant_id, offer in offers(record):
        options = " | ".join(f"{name}: {value or 'any'}" for name, value in offer.options.items())
        own = {name: getattr(offer, name) for name in offer.__slots__}
        yield {**shared, **own, "variant_id": variant_id, "options": options}


def _csv_cell(value: object, separator: str) -> object:
    if isinstance(value, str) and _FORMULA.match(value):
        return f"'{value}"
    if isinstance(value, Decimal):  # Spreadsheets that split at semicolons expect a decimal comma.
        return format(value, "f").replace(".", "," if separator == ";" else ".")
    return value


def _add_sheet(workbook: Any, header: list[str]) -> Any:
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    number = len(workbook.worksheets) + 1
    sheet = workbook.create_sheet("Products" if number == 1 else f"Products {number}")
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}1"
    cells = [_xlsx_cell(sheet, name) for name in header]
    for position, cell in enumerate(cells, 1):
        cell.font = Font(bold=True)
        sheet.column_dimensions[get_column_letter(position)].width = _WIDTHS.get(cell.value, 16)
    sheet.append(cells)
    return sheet


def _xlsx_cell(sheet: Any, value: str | Decimal | datetime | None) -> Any:
    from openpyxl.cell import WriteOnlyCell

    if isinstance(value, str) and value:
        cell = WriteOnlyCell(sheet, NOT_IN_XML.sub("", value)[:_CELL_CHARACTERS])
        cell.data_type = "s"  # Or openpyxl makes a formula of "=…" and an error of "#N/A".
        if _FORMULA.match(value):
            cell.quotePrefix = True  # It stays text even after someone edits the cell.
        return cell
    if isinstance(value, Decimal):
        cell = WriteOnlyCell(sheet, float(value))
        cell.number_format = "0.00##"
        return cell
    return value or None
