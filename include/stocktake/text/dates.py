"""Days as people and spreadsheets write them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta

_TIME = re.compile(r"[T, ]+\d{1,2}:\d\d.*")
_NUMBERS = re.compile(r"(\d{1,2})([./-]) ?(\d{1,2})\2 ?(\d{4}|\d\d)\.?")
_FORMATS = ("%Y %m %d", "%d %B %Y", "%d %b %Y", "%d %b %y", "%B %d %Y", "%b %d %Y", "%A %B %d %Y", "%A %d %B %Y")
_SERIAL = re.compile(r"[3-5]\d{4}(?:[.,]0+)?")  # A spreadsheet's count of days, from 1982 to 2064.
_SERIAL_ZERO = date(1899, 12, 30)


def parse_day(text: str, day_first: bool | None = None) -> date:
    """Raise ValueError, with words for the user, if the text is no day or could be either of two."""
    bare = _TIME.sub("", text.strip())
    if _SERIAL.fullmatch(bare):
        return _SERIAL_ZERO + timedelta(int(bare[:5]))
    with suppress(ValueError):
        return date.fromisoformat(bare)
    readings = _readings(bare)
    if len(set(readings.values())) > 1 and day_first is None:
        raise ValueError(f"the date {text!r} can be read in two ways; write dates as YYYY-MM-DD")
    if readings:
        return readings.get(bool(day_first)) or readings.popitem()[1]
    for form in _FORMATS:
        with suppress(ValueError):
            return datetime.strptime(" ".join(re.split(r"[\s,./-]+", bare.strip("."))), form).date()
    raise ValueError(f"{text!r} is not a date; write dates as YYYY-MM-DD")


def proven_day_first(texts: Iterable[str]) -> bool | None:
    """Whether a file's dates put the day before the month, if those that can be read in one way only all agree."""
    orders = {order for text in texts if len(found := _readings(_TIME.sub("", text.strip()))) == 1 for order in found}
    return orders.pop() if len(orders) == 1 else None


def _readings(text: str) -> dict[bool, date]:
    """The days that a text like 01/02/2026 can mean, by whether the day comes first. With full stops it always does."""
    readings: dict[bool, date] = {}
    if found := _NUMBERS.fullmatch(text):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        year += 0 if year > 99 else 1900 if year > 68 else 2000
        for day_first in (True,) if found[2] == "." else (True, False):
            with suppress(ValueError):
                readings[day_first] = date(year, second, first) if day_first else date(year, first, second)
    return readings
