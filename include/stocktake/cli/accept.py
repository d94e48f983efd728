"""`stocktake accept SITE [--home DIR]`"""

from __future__ import annotations

import argparse

from stocktake.cli._common import add_home, progress_bars
from stocktake.cli.run import conclude


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("site", metavar="SITE", help="a site whose last run failed because the shop really changed")
    add_home(parser)


def run(arguments: argparse.Namespace) -> int:
    from stocktake.pipeline.runner import accept_change
    from stocktake.pipeline.sites import find_site
    from stocktake.storage import open_store

    store = open_store(arguments.home)
    with progress_bars() as progress:
        result = accept_change(store, find_site(store, arguments.site), progress)
    return conclude(store, result)
