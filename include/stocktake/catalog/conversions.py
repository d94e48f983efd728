"""The exchange rate that each comparison uses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from itertools import permutations
from typing import Any

from stocktake.catalog.engine import Connection, insert_rows
from stocktake.catalog.rates import Rate

_OLDEST = timedelta(7)  # The ECB publishes nothing at weekends, or for up to four days at Easter and Christmas.


def update_conversions(connection: Connection, rates: Sequence[Rate]) -> None:
    """For each site's newest day, the rates between the catalog's currencies."""
    connection.execute("DELETE FROM internal.conversions")
    if not rates:
        return
    days = connection.execute("SELECT DISTINCT max(day) FROM published_days GROUP BY site").fetchall()
    listed = "SELECT currency FROM products UNION SELECT currency FROM variants"
    currencies = {currency for (currency,) in connection.execute(listed).fetchall() if currency}
    rows = (row for (day,) in days for row in _conversions(day, currencies, rates))
    insert_rows(connection, "internal.conversions", rows)


def _conversions(day: date, currencies: set[str], rates: Iterable[Rate]) -> Iterator[dict[str, Any]]:
    """The newest rate wins, and then one that is quoted directly over one by way of a third currency."""
    by_base: dict[str, dict[str, tuple[date, float]]] = {}
    for rate in sorted(rate for rate in rates if rate.day <= day and (rate.lasting or rate.day >= day - _OLDEST)):
        by_base.setdefault(rate.base, {rate.base: (date.max, 1)})[rate.currency] = rate.day, rate.rate
    for ours, theirs in permutations(currencies, 2):
        ways = [
            (min(quotes[ours][0], quotes[theirs][0]), base in {ours, theirs}, base, quotes[ours][1] / quotes[theirs][1])
            for base, quotes in by_base.items()
            if ours in quotes and theirs in quotes
        ]
        if ways:
            rate_day, *_, value = max(ways)
            yield {
                "day": str(day),
                "currency": ours,
                "other_currency": theirs,
                "rate": value,
                "rate_day": str(rate_day),
            }
