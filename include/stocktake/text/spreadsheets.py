"""The one reader of people's CSV, TSV and XLSX files, however they were saved."""

from __future__ import annotations

import csv
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, cast

from w3lib.encoding import html_encoding

from stocktake.errors import InputError

Row = tuple[int, list[str]]  # The line's number, and its cells.

_SEPARATORS = ",;\t|"
_HEAD_ROWS = 50
_HEAD_CHARACTERS = 256 * 1024
_LONGEST_CELL = 16 * 1024 * 1024
_SAMPLE_LINES = 500  # Of those beyond ASCII, from which a file's encoding is told.
_EXCEL_TEXT = re.compile(r'="(.*)"|\'(\d+)')  # Two ways to keep a spreadsheet from reading digits as a number.


csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))


def read_table(path: Path | str, expected: Collection[str] = ()) -> Iterator[dict[str, str]]:
    """Each row by column name, with "" for an empty cell.

    `expected` names columns that the caller knows. They help to find the header, and come back in the caller's
    spelling whatever their case and spacing in the file. Which of them are required is for the caller to check.
    """
    return (row for _, row in read_numbered_table(path, expected))


def read_numbered_table(
    path: Path | str, expected: Collection[str] = (), *, respell: bool = True
) -> Iterator[tuple[int, dict[str, str]]]:
    """As `read_table`, with each row's line number for messages. Without `respell`, names stay as in the file."""
    path = Path(path)
    known = {column_key(name): name for name in expected}
    rows = _sheet_rows(path, known) if _is_workbook(path) else _text_rows(path, known)
    head = list(islice(rows, _HEAD_ROWS))
    if not head:
        raise InputError(f"{path} is empty")
    start = _find_header(head, known)[1]
    header = head[start][1]
    columns = _column_names(header, known if respell else {})
    for line, cells in chain(head[start + 1 :], rows):
        if any(cells[len(columns) :]):
            raise InputError(
                f"{path}, line {line}: {len(cells)} cells under {len(columns)} columns; "
                "put quotes around values that contain the separator"
            )
        if cells != header:  # Joined exports repeat it.
            cells += [""] * (len(columns) - len(cells))
            yield line, {column: cell for column, cell in zip(columns, cells, strict=False) if column}


def column_key(name: str) -> str:
    """What stays of a column's name without case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """A user's file, unpacked if it is gzipped. Failures to read it become InputError."""
    try:
        with path.open("rb") as file:
            is_packed = file.read(2) == b"\x1f\x8b"
            file.seek(0)
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if is_packed else file
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """As `open_bytes`, decoded from whichever encoding the file is in. Line ends are left as they are."""
    with open_bytes(path) as file:
        telling = (line for line in file if not line.isascii())
        encoding = html_encoding(None, b"".join(islice(telling, _SAMPLE_LINES)))
        file.seek(0)
        try:
            text = io.TextIOWrapper(file, encoding, newline="")
            if text.read(1) != "\ufeff":
                text.seek(0)
            yield text
        except UnicodeError as error:
            if path.suffix.lower() == ".xlsx":
                raise InputError(f"{path} is not an XLSX workbook; save it again, or as CSV") from error
            raise InputError(f"{path} is not text in {encoding} or another known encoding; save it as UTF-8") from error


def _is_workbook(path: Path) -> bool:
    with open_bytes(path) as file:
        start = file.read(4)
    if start == b"\xd0\xcf\x11\xe0":
        raise InputError(f"{path} is an old or password-protected Excel file; save it as plain .xlsx or as CSV")
    return start == b"PK\x03\x04"


def _find_header(head: list[Row], known: dict[str, str]) -> tuple[tuple[int, int], int]:
    """How much the best row looks like a header, as (known names, rows of its width below), and its index."""
    widths = [sum(map(bool, cells)) for _, cells in head]
    hits = [len(known.keys() & map(column_key, cells)) for _, cells in head]
    first_wide = next(index for index, width in enumerate(widths) if width > max(widths) / 2)
    # A title above the header may hold a known word, and so may a row below it.
    candidates = [index for index, count in enumerate(hits) if count > (index > first_wide)] or [first_wide]
    start = max(candidates, key=lambda index: (hits[index], widths[index], -index))
    size = len(head[start][1])
    return (hits[start], sum(len(cells) == size for _, cells in head[start:]) * (widths[start] - 1)), start


def _column_names(header: list[str], known: dict[str, str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for cell in header:
        name = known.get(column_key(cell), " ".join(cell.split()))
        seen[name] += 1
        names.append(f"{name} ({seen[name]})" if name and seen[name] > 1 else name)
    return names


def _text_rows(path: Path, known: dict[str, str]) -> Iterator[Row]:
    with open_text(path) as file:
        head = file.read(_HEAD_CHARACTERS) + file.readline()
        if "\0" in head.rstrip("\0"):
            raise InputError(f"{path} holds binary data, or UTF-16 with no byte-order mark; save it as CSV in UTF-8")
        declared = re.match(r'"?sep=(.)"?[\r\n]', head)
        separator = declared[1] if declared else max(_SEPARATORS, key=lambda each: _fit(head, each, known))
        rows = csv_rows(chain(io.StringIO(head, newline=""), file), separator, str(path))
        yield from islice(rows, bool(declared), None)


def csv_rows(lines: Iterable[str], separator: str, name: str) -> Iterator[Row]:
    """The rows that are not empty. `name` stands for the file in messages."""
    ended: list[bool] = []
    reader = csv.reader(_noting_end(lines, ended), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if ended:  # The reader asks beyond the last line, and still has a row, only inside quotes.
                raise InputError(f"{name}, line {line}: a quote is opened and never closed")
            cleaned = [_clean(cell) for cell in cells]
            if any(cleaned):
                yield line, cleaned
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: {error}") from error


def _noting_end(lines: Iterable[str], ended: list[bool]) -> Iterator[str]:
    yield from lines
    ended.append(True)


def _fit(head: str, separator: str, known: dict[str, str]) -> tuple[int, int]:
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=True)
    rows = list(islice(((0, cells) for cells in reader if any(cells)), _HEAD_ROWS))
    return _find_header(rows, known)[0] if rows else (0, 0)


def _clean(cell: str) -> str:
    cell = cell.strip().strip("\ufeff\u200b\x1a\0")
    if cell[:1] in {"=", "'"} and (kept := _EXCEL_TEXT.fullmatch(cell)):
        return kept[1] or kept[2] or ""
    return cell


def _sheet_rows(path: Path, known: dict[str, str]) -> Iterator[Row]:
    """The rows of the first visible sheet that has the most known columns."""

    def fit(sheet: Any) -> tuple[int, bool]:
        head = list(islice(_cells(sheet), _HEAD_ROWS))
        hits, filled = _find_header(head, known)[0] if head else (-1, 0)
        return hits, filled > 0

    with open_bytes(path) as file, open_workbook(file, str(path)) as book:
        yield from _cells(max((sheet for sheet in book.worksheets if sheet.sheet_state == "visible"), key=fit))


@contextmanager
def open_workbook(file: IO[bytes], name: str, *, with_links: bool = False) -> Iterator[Any]:
    """An openpyxl workbook. Without its links it is read row by row. Failures to read it become InputError."""
    from openpyxl import load_workbook

    try:
        yield load_workbook(file, read_only=not with_links, data_only=True)
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise.
        raise InputError(f"{name} cannot be read as an .xlsx workbook: {error}") from error


def _cells(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs state a wrong size.
    for line, row in enumerate(sheet.iter_rows(), 1):
        cells = [_cell_text(cell) for cell in row]
        if any(cells):
            yield line, cells


def _cell_text(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ")
    if not isinstance(value, (int, float)):
        return _clean(str(value))
    shown_as = cell.number_format or ""
    if shown_as.endswith("%"):
        return f"{value * 100:.12g}%"
    text = str(int(value)) if value == int(value) else f"{value:.15g}"
    if re.fullmatch("0+", shown_as):
        return text.zfill(len(shown_as))
    unit = re.fullmatch(r'(?:General|[0#.,]+)\\? ?"([^"]+)"', shown_as)  # As in 0.0 "kg"
    return f"{text} {unit[1].strip()}" if unit else text
