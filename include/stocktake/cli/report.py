"""`stocktake report [--out DIR]`"""

from __future__ import annotations

import argparse
from pathlib import Path

from stocktake.cli._common import add_home, output_file, progress_bars
from stocktake.errors import StocktakeError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="DIR", type=Path, default=Path("report"), help="default: report")
    parser.add_argument("--no-pictures", action="store_true", help="needs no browser")
    add_home(parser)


def run(arguments: argparse.Namespace) -> int:
    from stocktake.browser.render import Renderer
    from stocktake.report.pages import Report
    from stocktake.storage import open_store

    store = open_store(arguments.home)
    with Renderer() as renderer, progress_bars() as progress:
        report = Report(store, None if arguments.no_pictures else renderer)
        paths = list(report.paths())
        progress.start("Writing the report", len(paths))
        for path in paths:
            try:
                content = report.file(path)
            except StocktakeError as error:
                progress.note(f"{path} is left out: {error}")
                continue
            with output_file(arguments.out / path) as draft:
                draft.write_bytes(content or b"")
            progress.advance()
    print(
        f"Open {arguments.out / 'index.html'}" + ("" if len(paths) > 1 else f". No site has run in {store.location}.")
    )
    return 0
