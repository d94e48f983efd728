"""`stocktake rates`"""

from __future__ import annotations

import argparse
from datetime import UTC, datetime
from pathlib import Path

from stocktake.cli._common import add_home, day
from stocktake.storage import open_store


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="the ECB's CSV, zip or XML, or a table of your own")
    parser.add_argument("--base", type=str.upper, metavar="CODE", help="one unit of this is what each rate is worth")
    parser.add_argument("--decimal-mark", choices=".,", metavar="CHAR", help="'.' or ',', where rates leave it open")
    parser.add_argument("--date", type=day, metavar="DAY", help="from when rates without a date hold (default: today)")
    add_home(parser)


def run(arguments: argparse.Namespace) -> int:
    from stocktake.catalog.database import rebuild
    from stocktake.catalog.manifest import published_sites
    from stocktake.catalog.rates import read_rates, save_rates

    first_day = arguments.date or datetime.now(UTC).date()
    rates = read_rates(arguments.file, first_day, arguments.base, arguments.decimal_mark)
    store = open_store(arguments.home)
    save_rates(store, rates)
    if published_sites(store):
        rebuild(store)
    newest = max(rates, key=lambda rate: rate.day)
    print(f"Loaded {len(rates):,} rates for {min(rates).day} to {newest.day}")
    print(f"  such as 1 {newest.base} = {newest.rate:g} {newest.currency} on {newest.day}")
    return 0
