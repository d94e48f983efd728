"""What `stocktake rdf` and `stocktake scrape` share."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from stocktake.cli._common import output_file
from stocktake.errors import InputError
from stocktake.semantic.rdf import formats

if TYPE_CHECKING:
    from stocktake.semantic.scrapers.model import Scraper
    from stocktake.semantic.scrapers.store import Library


def add_output(parser: argparse.ArgumentParser, offered: Sequence[formats.Format]) -> None:
    names = ", ".join(syntax.name for syntax in offered)
    parser.add_argument("--out", metavar="FILE", help="where to write (default: standard output)")
    parser.add_argument("--format", help=f"{names} (default: by the file's extension, else turtle)")


def chosen_format(arguments: argparse.Namespace, offered: Sequence[formats.Format]) -> formats.Format:
    if arguments.format:
        syntax = formats.format_named(arguments.format)
    else:
        syntax = formats.format_of_file(arguments.out or "") or formats.TURTLE
    if syntax is None or syntax not in offered:
        names = ", ".join(each.name for each in offered)
        raise InputError(
            f"cannot write {syntax.name if syntax else arguments.format} here; choose a --format of {names}"
        )
    return syntax


def deliver(content: bytes, out: str | None) -> None:
    if out:
        with output_file(out) as path:
            path.write_bytes(content)
    else:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()


def find_scrapers(given: str, library: Library) -> list[Scraper]:
    """Those of a file, or the site or imported scraper of that name."""
    from stocktake.semantic.scrapers.files import read_scrapers

    known = any(scraper.name == given for scraper in library.scrapers)
    if Path(given).is_file() or (not known and ("/" in given or formats.format_of_file(given))):
        return read_scrapers(given)
    return [library.named(given)]
