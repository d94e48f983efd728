"""`stocktake export`"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from stocktake.cli._common import add_home, day, output_file
from stocktake.errors import InputError
from stocktake.storage import open_store

if TYPE_CHECKING:
    from stocktake.catalog.exports.selection import Selection, Tally

_UNITS = {"csv": "rows", "xlsx": "rows", "jsonl": "products", "parquet": "products", "zyte": "products",
          "merchant": "items"}  # fmt: skip
_BY_SUFFIX = {".csv": "csv", ".xlsx": "xlsx", ".jsonl": "jsonl", ".parquet": "parquet", ".xml": "merchant"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help=f"the file to write: {', '.join(_BY_SUFFIX)}")
    parser.add_argument("--format", choices=_UNITS, help="default: by the ending of FILE; .xml is a Merchant feed")
    parser.add_argument("--site", action="append", default=[], metavar="NAME", help="only this site; may be repeated")
    parser.add_argument("--date", type=day, metavar="DAY", help="the catalog as of this day (default: now)")
    parser.add_argument(
        "--separator",
        choices=",;",
        default=",",
        metavar="CHAR",
        help="for CSV: ',' (default), or ';' with decimal commas",
    )
    add_home(parser)


def run(arguments: argparse.Namespace) -> int:
    kind = arguments.format or _BY_SUFFIX.get(arguments.file.suffix.lower())
    if kind is None:
        raise InputError(
            f"cannot tell the format of {arguments.file}; end it in {', '.join(_BY_SUFFIX)} or give --format"
        )
    from stocktake.catalog.exports.selection import select

    selection = select(open_store(arguments.home), arguments.site, arguments.date)
    with output_file(arguments.file) as path:
        tally = _writer(kind, arguments.separator)(selection, path)
    sources = [f"{site} ({published.day})" for site, published in selection.days.items()]
    origin = ", ".join(sources) if len(sources) <= 5 else f"{len(sources)} sites"
    print(f"Wrote {tally.written:,} {_UNITS[kind]} to {arguments.file}, from {origin}", file=sys.stderr)
    for reason, count in tally.left_out.most_common():
        print(f"Left out {count:,} with {reason}, which the format requires", file=sys.stderr)
    return 0


def _writer(kind: str, separator: str) -> Callable[[Selection, Path], Tally]:
    from stocktake.catalog.exports import merchant, sheets, whole, zyte

    writers: dict[str, Callable[[Selection, Path], Tally]] = {
        "csv": partial(sheets.write_csv, separator=separator),
        "xlsx": sheets.write_xlsx,
        "jsonl": whole.write_jsonl,
        "parquet": whole.write_parquet,
        "zyte": zyte.write_zyte,
        "merchant": merchant.write_merchant,
    }
    return writers[kind]
