"""`stocktake sql`"""

from __future__ import annotations

import argparse
import json
import shutil
import sys
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain
from typing import Any

from stocktake.cli._common import add_home, positive
from stocktake.errors import InputError

_OVERVIEW = """
    SELECT table_name AS name, table_comment AS "a row is" FROM information_schema.tables
    WHERE table_catalog = current_database() AND table_schema = 'main' ORDER BY name"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "query", nargs="?", metavar="QUERY", help="SQL, or - to read it; with none, the views are listed"
    )
    parser.add_argument("--format", choices=("table", "csv", "jsonl"), default="table", help="default: table")
    parser.add_argument("--rows", type=positive, default=100, metavar="N", help="the most that a table shows (100)")
    add_home(parser)


def run(arguments: argparse.Namespace) -> int:
    import duckdb

    from stocktake.catalog.database import open_catalog

    query = sys.stdin.read() if arguments.query == "-" else arguments.query or _OVERVIEW
    with open_catalog(arguments.home) as catalog:
        try:
            if arguments.format == "table":
                _show(catalog, query, arguments.rows)
            elif result := catalog.execute(query):
                _stream(result, arguments.format)
        except duckdb.Error as error:
            raise InputError(str(error)) from error
    return 0


def _show(catalog: Any, query: str, rows: int) -> None:
    result = catalog.sql(query)
    if result is None:
        print("Done; the statement gives no rows", file=sys.stderr)
    else:
        result.show(max_rows=rows, max_width=shutil.get_terminal_size().columns if sys.stdout.isatty() else 10_000)


def _stream(result: Any, kind: str) -> None:
    columns = [column[0] for column in result.description]
    if kind == "csv":
        from stocktake.catalog.exports.sheets import write_rows

        rows = ([_json(value) if isinstance(value, (list, dict)) else value for value in row] for row in _rows(result))
        write_rows(sys.stdout, chain([columns], rows))
    else:
        for row in _rows(result):
            print(_json(dict(zip(columns, row, strict=True))))


def _rows(result: Any) -> Iterator[tuple[Any, ...]]:
    while batch := result.fetchmany(2048):
        yield from batch


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=_text)


def _text(value: Any) -> str:
    if isinstance(value, Decimal):
        return format(value, "f")
    return value.isoformat() if hasattr(value, "isoformat") else str(value)
