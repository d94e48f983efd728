"""`stocktake alerts [FILE] [--dry-run]`"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from stocktake.cli._common import add_home, alerts_file
from stocktake.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    where = "default: $STOCKTAKE_ALERTS, or alerts.yaml beside the sites folder"
    parser.add_argument("alerts", nargs="?", metavar="FILE", type=Path, help=where)
    parser.add_argument("--dry-run", action="store_true", help="show what would fire; record and send nothing")
    add_home(parser)


def run(arguments: argparse.Namespace) -> int:
    from stocktake.alerts.run import preview_alerts, run_alerts
    from stocktake.catalog.database import open_catalog
    from stocktake.storage import open_store

    if not (path := alerts_file(arguments)):
        raise InputError("there is no alerts file: name one, or write include/alerts.yaml")
    store = open_store(arguments.home)
    open_catalog(store).close()  # Refuses a home with no catalog.
    outcome = preview_alerts(store, path) if arguments.dry_run else run_alerts(store, path)
    for event in outcome.fired:
        print(event.alert, event.message, sep="\t")
    done, *problems = outcome.lines()
    print(f"Would fire: {len(outcome.fired):,}." if arguments.dry_run else done, *problems, sep="\n", file=sys.stderr)
    return int(bool(problems))
