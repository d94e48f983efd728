"""`stocktake scrape URL... [--scraper FILE] [--depth N] [--type CLASS] [--where CONDITION]`"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from stocktake.cli._common import add_home, positive, progress_bars
from stocktake.cli._rdf import add_output, chosen_format, deliver, find_scrapers
from stocktake.errors import InputError
from stocktake.progress import Progress
from stocktake.semantic.rdf import formats

if TYPE_CHECKING:
    from stocktake.semantic.running.crawl import Harvest

_SHOWN = 5


def _depth(text: str) -> int:
    return 0 if text == "0" else positive(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("urls", metavar="URL", nargs="+", help="where to start; their hosts may be fetched from")
    add("--scraper", metavar="FILE", action="append", default=[], help="a file or a name; default: all in the home")
    add("--html", metavar="FILE", type=Path, help="read this saved page in place of fetching the URL")
    add("--depth", metavar="N", type=_depth, default=1, help="how many links away to go (default: 1)")
    add("--max-pages", metavar="N", type=positive, default=200, help="how many pages to fetch at most (default: 200)")
    add("--type", metavar="CLASS", action="append", default=[], help="the goal's type, such as sioc:Post")
    add("--where", metavar="CONDITION", action="append", default=[], help="a condition, such as dc:subject=Sport")
    add("--allow", metavar="HOST", action="append", default=[], help="also fetch from this host[:port]")
    add("--provenance", action="store_true", help="say where each value came from")
    add_output(parser, formats.ALL)
    add_home(parser)


def run(arguments: argparse.Namespace) -> int:
    import asyncio

    from stocktake.semantic.running.output import write_harvest

    syntax = chosen_format(arguments, formats.ALL)
    with progress_bars() as progress:
        harvest = asyncio.run(_scrape(arguments, progress))
    succeeded = any(visit.outcome == "ok" for visit in harvest.visits)
    if succeeded:
        deliver(write_harvest(harvest, syntax), arguments.out)
    with progress_bars() as progress:
        _summarise(harvest, bool(arguments.type or arguments.where), progress)
    return 0 if succeeded else 1


async def _scrape(arguments: argparse.Namespace, progress: Progress) -> Harvest:
    import asyncio

    from stocktake.crawl.http.scope import parse_url
    from stocktake.html.page import Page
    from stocktake.semantic.running.crawl import Scrape
    from stocktake.semantic.running.goal import Goal
    from stocktake.semantic.running.reader import PageReader, SharedRenderer
    from stocktake.semantic.running.web import Web
    from stocktake.semantic.scrapers.store import load_library
    from stocktake.storage import open_store

    goal = Goal.parse(arguments.type, arguments.where)
    library = load_library(open_store(arguments.home))
    only = [scraper for given in arguments.scraper for scraper in find_scrapers(given, library)]
    for given in arguments.urls:
        if "://" not in given:
            hint = (
                "for a saved page, give its URL and --html FILE" if Path(given).exists() else f"write https://{given}"
            )
            raise InputError(f"{given} is not a URL; {hint}")
    if arguments.html and (len(arguments.urls) > 1 or not arguments.html.is_file()):
        raise InputError("--html takes one file, and one URL that says where it is from")
    web = Web([*([] if arguments.html else arguments.urls), *arguments.allow])
    try:
        urls = [str(parse_url(url)) for url in arguments.urls]
    except ValueError as error:
        raise InputError(f"{arguments.urls[0]}: {error}") from error
    for problem in library.problems:
        progress.note(problem)
    progress.start("Scraping pages")
    reader = PageReader(library, SharedRenderer(), only, arguments.provenance)
    async with web:
        scrape = Scrape(web, reader, depth=arguments.depth, max_pages=arguments.max_pages, goal=goal, progress=progress)
        try:
            if arguments.html:
                return await scrape.from_page(Page(arguments.html.name, urls[0], arguments.html.read_bytes()))
            return await scrape.from_urls(urls)
        finally:
            await asyncio.to_thread(reader.renderer.close)


def _summarise(harvest: Harvest, focused: bool, progress: Progress) -> None:
    failed = [visit for visit in harvest.visits if visit.outcome != "ok"]
    for line in [
        *(f"Not read: {visit.url}: {visit.error}" for visit in failed[:_SHOWN]),
        *list(harvest.notes)[:_SHOWN],
    ]:
        progress.note(line)
    for reason, count in harvest.skipped_counts.items():
        progress.note(f"Links not followed: {count} ({reason})")
    read = len(harvest.visits) - len(failed)
    progress.note(f"Pages read: {read}. Failed: {len(failed)}. Statements: {len(harvest.graph)}.")
    if read and not len(harvest.graph):
        progress.note("Nothing found meets the goal." if focused else "No fragment of the scrapers matched.")
