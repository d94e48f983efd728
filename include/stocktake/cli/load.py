"""`stocktake load`"""

from __future__ import annotations

import argparse
from datetime import UTC, datetime
from pathlib import Path

from stocktake.cli._common import add_home, day
from stocktake.errors import InputError
from stocktake.storage import open_store


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="CSV, TSV or XLSX: your own table or a shop's export")
    parser.add_argument("--site", default="own", metavar="NAME", help="its name in the catalog (default: %(default)s)")
    parser.add_argument("--currency", type=str.upper, metavar="CODE", help="for prices that name none, such as EUR")
    parser.add_argument("--decimal-mark", choices=".,", metavar="CHAR", help="'.' or ',', where prices leave it open")
    parser.add_argument(
        "--column",
        type=_mapping,
        action="append",
        default=[],
        metavar="HEADING=ROLE",
        help="how to read a column, such as 'VK brutto=price' or 'Notes=private'; may be repeated",
    )
    parser.add_argument("--date", type=day, metavar="DAY", help="the day that the prices are of (default: today)")
    add_home(parser)


def run(arguments: argparse.Namespace) -> int:
    from stocktake.catalog.database import open_catalog, rebuild
    from stocktake.catalog.engine import literal, one
    from stocktake.catalog.price_list import PriceList, load_price_list

    today = datetime.now(UTC).date()
    loaded_day = arguments.date or today
    if loaded_day > today:  # It would hide every list loaded until then.
        raise InputError(f"--date {loaded_day} is in the future")
    _check(arguments.site, arguments.currency)
    store = open_store(arguments.home)
    price_list = PriceList(arguments.file, arguments.currency, arguments.decimal_mark, dict(arguments.column))
    count = load_price_list(store, arguments.site, loaded_day, price_list)
    rebuild(store)
    with open_catalog(store) as catalog:
        matched = one(catalog, f"SELECT count(DISTINCT product_id) FROM matches WHERE site = {literal(arguments.site)}")
    platform = price_list.layout.platform
    print(f"Columns of this {platform} export:" if platform else "Columns:", *price_list.layout.described(), sep="\n  ")
    for remark in price_list.remarks():
        print(remark)
    print(f"Loaded {count:,} products as {arguments.site} for {loaded_day}; {matched:,} match another shop's")
    return 0


def _mapping(text: str) -> tuple[str, str]:
    heading, _, role = text.rpartition("=")
    if not heading.strip() or not role.strip():
        raise argparse.ArgumentTypeError(f"{text!r} is not HEADING=ROLE, such as 'VK brutto=price'")
    return heading.strip(), role.strip()


def _check(site: str, currency: str | None) -> None:
    from pydantic import TypeAdapter, ValidationError

    from stocktake.sites.model import Name
    from stocktake.text.currencies import CODES

    try:
        TypeAdapter(Name).validate_python(site)
    except ValidationError as error:
        raise InputError(f"--site {site!r}: {error.errors()[0]['ctx']['error']}") from error
    if currency and currency not in CODES:
        raise InputError(f"--currency {currency!r} is not an ISO 4217 code, such as EUR")
