"""Discovery beside a breadth-first crawl and epsilon-greedy, on shops that are running; and the frontier's memory.

    python -m benchmarks.crawl http://127.0.0.1:8471/ http://127.0.0.1:8472/
    python -m benchmarks.crawl --frontier 1000000

Each page is fetched from the shop once and replayed to the other crawlers. No sitemap is used. The products are those
that any of the three found. A run must fetch each of them once, so a crawler is charged 1 plus its other fetches.
"""

import argparse
import asyncio
import random
import resource
import time
from collections import deque

from stocktake.crawl.discovery.budget import Budget
from stocktake.crawl.discovery.crawler import Crawler
from stocktake.crawl.discovery.discover import discover
from stocktake.crawl.discovery.findings import Findings
from stocktake.crawl.discovery.frontier import Frontier
from stocktake.crawl.discovery.links import Position
from stocktake.crawl.discovery.memory import Plan
from stocktake.crawl.discovery.page_summary import PageReader
from stocktake.crawl.discovery.policy import Covering, round_size
from stocktake.crawl.discovery.scope import ShopScope
from stocktake.crawl.http.client import Fetcher
from stocktake.crawl.http.reply import Reply
from stocktake.crawl.urls.normal import normalise, page_key
from stocktake.errors import PageError
from stocktake.html.document import Document
from stocktake.progress import Progress
from stocktake.sites.model import Crawl, Source


class EpsilonGreedy:
    """As published: k samples of each cluster, then the best payer, or one time in ten any. It has no rule to stop."""

    turns_pages = False

    def __init__(self, samples=3, epsilon=0.1, seed=0):
        self._samples, self._epsilon, self._random = samples, epsilon, random.Random(seed)

    def choose(self, findings):
        pending = {}
        for cluster in findings.clusters:
            for entry in (*cluster.pending, *(entry for pages in cluster.paginations.values() for entry in pages)):
                pending.setdefault(entry.pattern, []).append(entry)
        payouts = {pattern: [] for pattern in pending}
        for visit in findings.frontier.visits:
            found = sum(entry.found_on is visit and bool(findings.product_at(entry)) for entry in visit.links)
            payouts.get(visit.entry.pattern, []).append(found)
        patterns = [pattern for pattern in pending if len(payouts[pattern]) < self._samples]
        if pending and not patterns:
            best = max(pending, key=lambda pattern: sum(payouts[pattern]) / len(payouts[pattern]))
            explores = (self._random.random() < self._epsilon for _ in range(round_size(findings)))
            patterns = [self._random.choice(list(pending)) if explore else best for explore in explores]
        return list(dict.fromkeys(self._random.choice(pending[pattern]) for pattern in patterns))

    def explore(self, findings):
        return []


class Replayed:
    def __init__(self, fetcher):
        self.allows, self.sitemaps = fetcher.allows, fetcher.sitemaps
        self._fetcher, self._replies, self._links = fetcher, {}, {}
        self.asked = []

    async def get(self, url, **_):
        self.asked.append(url)
        if url not in self._replies:
            self._replies[url] = await self._fetcher.get(url)
        return self._replies[url]

    def links(self, url):
        if url not in self._links:
            try:
                document = Document(self._replies[url].page())
                found = (document.absolute(link) or "" for link in document.root.xpath("//a/@href"))
                self._links[url] = [link.partition("#")[0] for link in found]
            except PageError:
                self._links[url] = []
        return self._links[url]


async def breadth_first(fetch, homepage, limit):
    queue, known = deque([homepage]), {homepage}
    while queue and len(fetch.asked) < limit:
        await fetch.get(url := queue.popleft())
        for link in fetch.links(url):
            if link not in known and fetch.allows(link):
                known.add(link)
                queue.append(link)


def key(url):
    return page_key(normalise(url) or url)


def costs(fetch, asked, products):
    """The products linked, and the fetches per product when 99.5% of all were linked and when the crawler stopped."""
    linked, fetched, at_goal = set(), set(), None
    for count, url in enumerate(asked, 1):
        fetched |= {key(url)} & products
        linked |= {key(link) for link in (url, *fetch.links(url))} & products
        if at_goal is None and len(linked) >= 0.995 * len(products):
            at_goal = 1 + (count - len(fetched)) / len(products)
    return len(linked), at_goal, 1 + (len(asked) - len(fetched)) / len(products)


async def compare(homepage, limit):
    settings = Crawl(sitemaps=False, max_fetches=limit)
    async with Fetcher(homepage, settings) as fetcher:
        fetch, runs, products = Replayed(fetcher), {}, set()
        for name, policy in {"Stocktake": None, "epsilon-greedy": EpsilonGreedy()}.items():
            runs[name] = fetch.asked = []
            found = await discover(fetch, Source(homepage=homepage), settings, policy=policy)
            products |= {key(product.url) for product in found.products}
        runs["breadth-first"] = fetch.asked = []
        await breadth_first(fetch, homepage, limit)
    print(f"{homepage}: {len(products)} products\n{'':16}{'found':>7}{'to 99.5%':>10}{'to its end':>12}")
    for name, asked in runs.items() if products else ():
        count, at_goal, at_end = costs(fetch, asked, products)
        goal = "never" if at_goal is None else f"{at_goal:.2f}"
        print(f"{name:16}{count:7}{goal:>10}{at_end:12.2f}{' (the limit)' * (len(asked) >= limit)}")


async def fill_frontier(size):
    """A sitemap's worth of product URLs, three of them fetched, then a whole findings: the costliest state."""
    frontier = Frontier()
    for n in range(size):
        frontier.add(
            f"https://shop.example/aisle-{n % 500}/stainless-steel-kettle-with-whistle-{n}.html", Position.SITEMAP
        )
    crawler = Crawler(Budget(None, None, Progress()), frontier, None, PageReader(), window=1, follows_links=False)
    for n, entry in zip(range(3), frontier.entries.values(), strict=False):
        body = (
            f'<meta property="og:type" content="product"><h1>Kettle {n}</h1><p class="price">$19.90</p>'
            '<form action="/cart"><input name="quantity"><button>Add to cart</button></form>'
        )
        await crawler.record(entry, Reply(entry.url, entry.url, 200, body=body.encode()))
    findings = Findings(frontier, ShopScope(), Plan(is_rationed=True))
    Covering().choose(findings)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{size} URLs, {findings.count} taken for products: peak {peak:.0f} MiB, {time.process_time():.0f} CPU seconds"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("homepages", nargs="*", metavar="URL")
    parser.add_argument("--limit", type=int, default=5000, help="fetches for each crawler (default: 5000)")
    parser.add_argument("--frontier", type=int, metavar="URLS", help="measure the memory that so many URLs take")
    options = parser.parse_args()
    if not options.homepages and not options.frontier:
        parser.error("give the address of a running shop, or --frontier")
    if options.frontier:
        asyncio.run(fill_frontier(options.frontier))
    for homepage in options.homepages:
        asyncio.run(compare(homepage, options.limit))


if __name__ == "__main__":
    main()
