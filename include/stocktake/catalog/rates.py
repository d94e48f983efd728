"""Exchange rates: reading the ECB's files and users' own tables, and keeping them in the home."""

from __future__ import annotations

import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from stocktake.errors import InputError
from stocktake.storage.store import Store
from stocktake.text import lexicon
from stocktake.text.currencies import CODES
from stocktake.text.dates import parse_day, proven_day_first
from stocktake.text.spreadsheets import column_key, open_bytes, read_numbered_table

KEY = "rates/rates.json"

_ECB_BASE = "EUR"
_ROLES = ("date", "base", "currency", "rate")
_NO_RATE = {"", "-", "n/a", "#n/a"}
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_CODE = re.compile("[A-Z]{3}")


class Rate(NamedTuple):
    """One unit of `base` is worth `rate` units of `currency`."""

    day: date
    base: str
    currency: str
    rate: float
    lasting: bool  # From a table without dates: it holds until another takes its place.


class _Entry(NamedTuple):
    """A rate as the file writes it."""

    line: int
    day: str | None
    base: str | None
    currency: str
    rate: str


def read_rates(path: Path, day: date, base: str | None = None, decimal_mark: str | None = None) -> list[Rate]:
    """`day` and `base` serve where the file does not state them."""
    entries = [entry for entry in _entries(path, base) if entry.rate.casefold() not in _NO_RATE]
    day_first = proven_day_first({entry.day or "" for entry in entries})
    decimal_mark = decimal_mark or _proven_mark(entry.rate for entry in entries)
    days: dict[str | None, date] = {None: day}
    rates: dict[tuple[date, str, str], Rate] = {}
    for entry in entries:
        try:
            if entry.day not in days:
                days[entry.day] = parse_day(entry.day or "", day_first)
            key = days[entry.day], _code(entry.base), _code(entry.currency)
            rate = Rate(*key, _number(entry.rate, decimal_mark), entry.day is None)
            if rates.setdefault(key, rate) != rate:
                raise ValueError(f"{rate.currency} has two rates for {rate.day}")
            if rate.base == rate.currency and rate.rate != 1:
                raise ValueError(f"one {rate.base} cannot be {entry.rate} {rate.base}; give the right --base")
        except ValueError as error:
            raise InputError(f"{path}, line {entry.line}: {error}") from error
    if found := [rate for rate in rates.values() if rate.base != rate.currency]:
        return found
    raise InputError(f"{path} holds no rates")


def save_rates(store: Store, rates: Iterable[Rate]) -> None:
    """Add to the rates in the home. A day's rate replaces an earlier one of that day."""
    with store.lock("exchange rates"):
        held = {rate[:3]: rate for rate in stored_rates(store)}
        merged = held | {rate[:3]: rate for rate in rates}
        if merged != held:
            store.write_json(KEY, {"rates": [[str(rate.day), *rate[1:]] for rate in sorted(merged.values())]})


def rates_checksum(store: Store) -> int:
    return zlib.crc32(store.read(KEY)) if store.exists(KEY) else 0


def stored_rates(store: Store) -> list[Rate]:
    return [Rate(date.fromisoformat(day), *rest) for day, *rest in (store.read_json(KEY) or {"rates": []})["rates"]]


def _entries(path: Path, base: str | None) -> list[_Entry]:
    with open_bytes(path) as file:
        if file.read(64).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<"):
            file.seek(0)
            return list(_xml_entries(file.read(), path))
    if zipfile.is_zipfile(path):
        try:
            with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as folder:
                if tables := [name for name in archive.namelist() if re.fullmatch(r"(?i)[^_.].*\.csv", name)]:
                    return [e for name in tables for e in _table_entries(Path(archive.extract(name, folder)), base)]
        except (zipfile.BadZipFile, RuntimeError) as error:
            raise InputError(f"{path} cannot be unpacked: {error}") from error
    return list(_table_entries(path, base))


def _xml_entries(content: bytes, path: Path) -> Iterator[_Entry]:
    try:
        root = etree.fromstring(content.lstrip(), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise InputError(f"{path} is not well-formed XML: {error.msg}") from error
    for day in root.iterfind(".//{*}Cube[@time]"):
        for cube in day.iterfind("{*}Cube"):
            rate = cube.get("rate", "")
            # In XML the full stop is always the decimal mark, which a fourth digit proves.
            rate += "0" * bool(re.search(r"\.\d{3}$", rate))
            yield _Entry(cube.sourceline or 0, day.get("time"), _ECB_BASE, cube.get("currency", ""), rate)


def _table_entries(path: Path, base: str | None) -> Iterator[_Entry]:
    """From a table with a rate in each row, or one like the ECB's with a column for each currency."""
    roles = {column_key(heading): role for role in _ROLES for heading in lexicon.entries(f"rates_{role}")}
    for line, row in read_numbered_table(path, [*roles, *CODES], respell=False):
        cells = {roles[column_key(heading)]: cell for heading, cell in row.items() if column_key(heading) in roles}
        codes = [heading for heading in row if _CODE.fullmatch(heading.upper()) and column_key(heading) not in roles]
        if "rate" in cells and "currency" in cells:
            yield _Entry(line, cells.get("date"), cells.get("base", base), cells["currency"], cells["rate"])
        elif "date" in cells and CODES & set(map(str.upper, codes)):
            own_base = cells.get("base") or base or _ECB_BASE
            yield from (_Entry(line, cells["date"], own_base, code, row[code]) for code in codes)
        else:
            raise InputError(
                f"{path} needs the columns base, currency and rate, or a date column and one for each currency; "
                f"its columns are {', '.join(row)}"
            )


def _code(text: str | None) -> str:
    """Any three letters, since the ECB's history has currencies that are gone."""
    if text is None:
        raise ValueError("the rates have no base currency; add a base column, or give --base, such as --base EUR")
    if not _CODE.fullmatch(text.upper()):
        raise ValueError(f"{text!r} is not a currency code, such as EUR")
    return text.upper()


def _proven_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark, by the rates in which it cannot be grouping thousands."""
    found = (re.search(r"([.,])\d+(?:[eE].*)?$", text) for text in texts if not _AMBIGUOUS.fullmatch(text))
    marks = {mark[1] for mark in found if mark and mark.string.count(mark[1]) == 1}
    return marks.pop() if len(marks) == 1 else None


def _number(text: str, decimal_mark: str | None) -> float:
    if not decimal_mark and _AMBIGUOUS.fullmatch(text):
        raise ValueError(f"{text!r} can be read in two ways; add a decimal place, or give --decimal-mark")
    mark = decimal_mark or _proven_mark([text]) or "."
    grouped = rf"[1-9]\d{{0,2}}(?:(?!\{mark})[.,'’\s]\d{{3}})+"
    found = re.fullmatch(rf"({grouped}|\d*)(?:\{mark}(\d+))?([eE][+-]?\d\d?)?", text)
    number = float(f"0{re.sub(r'[^0-9]', '', found[1])}.{found[2] or 0}{found[3] or ''}") if found else 0
    if not number:
        raise ValueError(f"{text!r} is not a rate above zero, with {mark!r} as the decimal mark")
    return number
