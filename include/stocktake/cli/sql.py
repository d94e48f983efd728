"""`stocktake sql`"""

from __future__ import annotations

import argparse
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from stocktake.cli._common import add_home, output_file, positive
from stocktake.errors import InputError

_FILE_FORMATS = ("csv", "jsonl", "xlsx")
_OVERVIEW = """
    SELECT table_name AS name, table_comment AS "a row is" FROM information_schema.tables
    WHERE table_catalog = current_database() AND table_schema = 'main' ORDER BY name"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "query", nargs="?", metavar="QUERY", help="SQL, or - to read it; with none, the views are listed"
    )
    parser.add_argument("--format", choices=("table", *_FILE_FORMATS), help="default: by --out, else table")
    parser.add_argument("--out", metavar="FILE", type=Path, help="write a .csv, .jsonl or .xlsx file")
    parser.add_argument("--rows", type=positive, default=100, metavar="N", help="the most that a table shows (100)")
    add_home(parser)


def run(arguments: argparse.Namespace) -> int:
    import duckdb

    from stocktake.catalog.database import open_catalog

    kind = _format(arguments.format, arguments.out)
    query = sys.stdin.read() if arguments.query == "-" else arguments.query or _OVERVIEW
    with open_catalog(arguments.home) as catalog:
        try:
            if kind == "table":
                _show(catalog, query, arguments.rows)
            elif result := catalog.execute(query):
                _write(result, kind, arguments.out)
        except duckdb.Error as error:
            raise InputError(str(error)) from error
    return 0


def _show(catalog: Any, query: str, rows: int) -> None:
    result = catalog.sql(query)
    if result is None:
        print("Done; the statement gives no rows", file=sys.stderr)
    else:
        result.show(max_rows=rows, max_width=shutil.get_terminal_size().columns if sys.stdout.isatty() else 10_000)


def _write(result: Any, kind: str, out: Path | None) -> None:
    from stocktake.catalog.exports.cells import result_rows, write_workbook

    if out is None:
        _write_text(sys.stdout, result_rows(result), kind)
        return
    with output_file(out) as path:
        if kind == "xlsx":
            write_workbook(path, result_rows(result), "Query")
        else:  # The byte-order mark makes Excel read UTF-8.
            with path.open("w", encoding="utf-8-sig" if kind == "csv" else "utf-8", newline="") as file:
                _write_text(file, result_rows(result), kind)
    print(f"Wrote {out}", file=sys.stderr)


def _write_text(file: IO[str], rows: Iterator[Sequence[Any]], kind: str) -> None:
    from stocktake.catalog.exports.cells import to_json, write_rows

    if kind == "csv":
        write_rows(file, rows)
    else:
        columns = next(rows)
        file.writelines(to_json(dict(zip(columns, row, strict=True))) + "\n" for row in rows)


def _format(kind: str | None, out: Path | None) -> str:
    kind = kind or (out.suffix.lower().removeprefix(".") if out else "table")
    if out and kind not in _FILE_FORMATS:
        raise InputError(f"cannot tell the format of {out}; end it in .csv, .jsonl or .xlsx, or give such a --format")
    if kind == "xlsx" and not out:
        raise InputError("XLSX needs a file: add --out FILE.xlsx")
    return kind
