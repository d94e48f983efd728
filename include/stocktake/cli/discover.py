"""`stocktake discover`: a shop's product URLs, from its homepage or a sitemap."""

from __future__ import annotations

import argparse
import asyncio
import json
import re
import sys

from stocktake.cli._common import output_file, positive, progress_bars
from stocktake.crawl.browser import LiveBrowser
from stocktake.crawl.discovery.discover import discover
from stocktake.crawl.discovery.result import Discovery
from stocktake.crawl.http.client import Fetcher
from stocktake.crawl.urls.lists import with_scheme
from stocktake.errors import InputError, StocktakeError
from stocktake.progress import Progress
from stocktake.sites.model import Crawl, Source

_SITEMAP = re.compile(r"\.xml(?:\.gz)?(?:\?|$)|sitemap[^/]*\.(?:txt|gz)$", re.IGNORECASE)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL", help="the shop's homepage, or a sitemap")
    parser.add_argument("--out", required=True, metavar="FILE.jsonl", help="gets a line for each distinct product")
    parser.add_argument("--max-fetches", type=positive, metavar="N", help="stop after so many fetches")
    parser.add_argument("--no-sitemap", action="store_true", help="follow links only: use no sitemap and no feed")


def run(arguments: argparse.Namespace) -> int:
    url = with_scheme(arguments.url.strip())
    source = Source(sitemap=url) if _SITEMAP.search(url) else Source(homepage=url)
    if source.sitemap and arguments.no_sitemap:
        raise InputError(f"{url} is a sitemap; with --no-sitemap, give the homepage")
    limit = arguments.max_fetches and max(1, arguments.max_fetches - 1)  # One is for robots.txt.
    settings = Crawl(max_fetches=limit, sitemaps=not arguments.no_sitemap)
    with output_file(arguments.out) as path, progress_bars() as progress:
        found, requests = asyncio.run(_discover(url, source, settings, progress))
        for note in found.notes:
            progress.note(note)
        with path.open("w", encoding="utf-8") as out:
            for product in found.products:
                line = {"url": product.url, "product_id": product.product_id, "variant_urls": product.variant_urls}
                out.write(json.dumps(line, ensure_ascii=False) + "\n")
    print(f"{len(found.products)} products in {requests} requests, written to {arguments.out}", file=sys.stderr)
    reason = found.reason.replace(f"limit of {limit} ", f"limit of {arguments.max_fetches} ")
    if not found.products and not (limit and found.fetches >= limit):
        raise StocktakeError(f"no product was found: {reason}")
    verdict = "" if found.evidence == found.reason else f" {_verdict(found)}: {found.evidence}."
    print(f"Stopped because {reason}.{verdict}", file=sys.stderr)
    return 0


def _verdict(found: Discovery) -> str:
    if found.estimated_share is not None:
        return f"An estimated {found.estimated_share:.1%} of products were found"
    return "Products are missing" if found.complete is False else "Whether that is every product cannot be told"


async def _discover(url: str, source: Source, settings: Crawl, progress: Progress) -> tuple[Discovery, int]:
    async with Fetcher(url, settings) as fetcher, LiveBrowser(fetcher) as browser:
        return await discover(fetcher, source, settings, browser=browser, progress=progress), fetcher.requests
