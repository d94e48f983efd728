"""`stocktake accept SITE [--home DIR]`"""

from __future__ import annotations

import argparse

from stocktake.cli._common import add_alerts, add_home, alerts_file, progress_bars
from stocktake.cli.run import conclude


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("site", metavar="SITE", help="a site whose last run failed because the shop really changed")
    add_home(parser)
    add_alerts(parser)


def run(arguments: argparse.Namespace) -> int:
    from stocktake.pipeline.runner import accept_change
    from stocktake.pipeline.sites import find_site
    from stocktake.storage import open_store

    store = open_store(arguments.home)
    with progress_bars() as progress:
        result = accept_change(store, find_site(store, arguments.site), progress, alerts_file(arguments))
    return conclude(store, result)
