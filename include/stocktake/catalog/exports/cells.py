"""Writing rows as CSV or XLSX, with no cell that runs as a formula."""

from __future__ import annotations

import csv
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import IO, Any

SHEET_ROWS = 1_048_576
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

_CELL_CHARACTERS = 32_767
_FORMULA = re.compile(r"[\s\x00-\x1f\ufeff]*[=+\-@＝＋－＠]|[\t\r]")
_WIDTHS = {"name": 44, "options": 24, "breadcrumbs": 28, "url": 40, "description": 40, "specs": 40, "observed_at": 20}


def result_rows(result: Any) -> Iterator[Sequence[Any]]:
    """Yield the header of a DuckDB result, then its rows."""
    header = [column[0] for column in result.description]
    return chain([header], chain.from_iterable(iter(lambda: result.fetchmany(2048), [])))


def to_json(value: object) -> str:
    """Return JSON in which amounts and times are strings."""
    return json.dumps(value, ensure_ascii=False, default=_text)


def write_rows(file: IO[str], rows: Iterable[Sequence[object]], separator: str = ",") -> int:
    """Write CSV, and count the rows. Text that a spreadsheet would run gets a leading apostrophe."""
    writer = csv.writer(file, delimiter=separator)
    count = 0
    for row in rows:
        writer.writerow([_csv_cell(value, separator) for value in row])
        count += 1
    return count


def write_workbook(file: Path | IO[bytes], rows: Iterator[Sequence[Any]], title: str) -> int:
    """Write a header and rows as XLSX, in as many sheets as they need, and count the rows."""
    from openpyxl import Workbook

    workbook = Workbook(write_only=True)
    header = next(rows)
    sheet = _add_sheet(workbook, header, title)
    count = 0
    for row in rows:
        if count and count % (SHEET_ROWS - 1) == 0:
            sheet = _add_sheet(workbook, header, f"{title} {len(workbook.worksheets) + 1}")
        sheet.append([_xlsx_cell(sheet, value) for value in row])
        count += 1
    workbook.save(file)
    return count


def _text(value: Any) -> str:
    if isinstance(value, Decimal):
        return format(value, "f")
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def _csv_cell(value: object, separator: str) -> object:
    if isinstance(value, (list, dict)):
        return to_json(value)
    if isinstance(value, str) and _FORMULA.match(value):
        return f"'{value}"
    if isinstance(value, Decimal):  # Spreadsheets that split at semicolons expect a decimal comma.
        return format(value, "f").replace(".", "," if separator == ";" else ".")
    return value


def _add_sheet(workbook: Any, header: Sequence[str], title: str) -> Any:
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    sheet = workbook.create_sheet(title)
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}1"
    cells = [_xlsx_cell(sheet, name or " ") for name in header]
    for position, cell in enumerate(cells, 1):
        cell.font = Font(bold=True)
        sheet.column_dimensions[get_column_letter(position)].width = _WIDTHS.get(header[position - 1], 16)
    sheet.append(cells)
    return sheet


def _xlsx_cell(sheet: Any, value: object) -> Any:
    from openpyxl.cell import WriteOnlyCell

    if isinstance(value, Decimal):
        cell = WriteOnlyCell(sheet, float(value))
        cell.number_format = "0.00##"
        return cell
    if isinstance(value, datetime) and value.tzinfo:  # Excel has no time zones.
        return value.astimezone(UTC).replace(tzinfo=None)
    if value is None or isinstance(value, date) or _is_exact_in_excel(value):
        return value
    text = to_json(value) if isinstance(value, (list, dict)) else _text(value)
    cell = WriteOnlyCell(sheet, NOT_IN_XML.sub("", text)[:_CELL_CHARACTERS])
    cell.data_type = "s"  # Or openpyxl makes a formula of "=…" and an error of "#N/A".
    if _FORMULA.match(text):
        cell.quotePrefix = True  # It stays text even after someone edits the cell.
    return cell if text else None


def _is_exact_in_excel(value: object) -> bool:
    """Tell whether this is a number that Excel, which keeps 15 digits, can hold."""
    return abs(value) < 10**15 if isinstance(value, int) else isinstance(value, float) and math.isfinite(value)
