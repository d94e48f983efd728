"""`stocktake run SITE [--kb FILE] [--home DIR] [--date DAY]`"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from stocktake.cli._common import add_alerts, add_home, alerts_file, day, positive, progress_bars
from stocktake.errors import InputError

if TYPE_CHECKING:
    from stocktake.catalog.runs import Run
    from stocktake.storage import Store


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("site", metavar="SITE", help="a site's name, a site file or a shop's address")
    parser.add_argument("--kb", metavar="FILE", type=Path, help="a knowledge base, beside those in the site file")
    add_home(parser)
    parser.add_argument("--date", metavar="DAY", type=day, help="a past day is extracted again from its archive")
    parser.add_argument("--limit", metavar="N", type=positive, help="fetch at most N product pages")
    parser.add_argument("--force-induction", action="store_true", help="induce again; better rules are kept")
    add_alerts(parser)


def run(arguments: argparse.Namespace) -> int:
    from stocktake.pipeline.runner import run_site
    from stocktake.pipeline.sites import find_site, remember_site_file, site_file_of
    from stocktake.sites.model import KnowledgeSource
    from stocktake.storage import open_store

    store = open_store(arguments.home)
    site = find_site(store, arguments.site)
    if arguments.kb:
        if not arguments.kb.is_file():
            raise InputError(f"{arguments.kb}: no such knowledge-base file")
        # With no site file, the site's knowledge is only what an earlier --kb left.
        own = site.knowledge if Path(arguments.site).is_file() or site_file_of(store, site.name) else ()
        knowledge = dict.fromkeys([*own, KnowledgeSource(file=str(arguments.kb.absolute()))])
        site = site.model_copy(update={"knowledge": tuple(knowledge)})
    if Path(arguments.site).is_file():
        remember_site_file(store, site.name, Path(arguments.site))
    with progress_bars() as progress:
        options = {"limit": arguments.limit, "force_induction": arguments.force_induction, "progress": progress}
        result = run_site(store, site, arguments.date, alerts_file(arguments), **options)
    return conclude(store, result)


def conclude(store: Store, result: Run) -> int:
    from stocktake.pipeline.summary import summary_lines

    lines = summary_lines(result)
    if "figures" in result.details:
        lines.append(f"  catalog: {store.location}/catalog.duckdb; `stocktake view` shows it, and this run's checks")
    print("\n".join(lines))
    return 1 if result.status == "failed" else 0
