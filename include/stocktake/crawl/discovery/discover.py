"""From a site's source to its products' URLs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from stocktake.crawl.discovery.budget import Budget
from stocktake.crawl.discovery.completeness import failed_listings, judge
from stocktake.crawl.discovery.findings import Findings
from stocktake.crawl.discovery.known import remember, url_of
from stocktake.crawl.discovery.memory import Memory, Plan
from stocktake.crawl.discovery.page_summary import PageReader
from stocktake.crawl.discovery.policy import Covering, Policy
from stocktake.crawl.discovery.result import Discovery, name_products
from stocktake.crawl.discovery.search import Search
from stocktake.crawl.http.reply import Fetch
from stocktake.crawl.urls.lists import UrlList, parse_url_list, read_url_file, with_scheme
from stocktake.crawl.urls.normal import normalise, page_key
from stocktake.errors import InputError, StocktakeError
from stocktake.progress import LOGGED, Progress
from stocktake.sites.model import Crawl, Source

if TYPE_CHECKING:
    from stocktake.crawl.browser import LiveBrowser


async def discover(
    fetch: Fetch,
    source: Source,
    settings: Crawl,
    *,
    memory: dict[str, Any] | None = None,
    cards: bool = True,
    browser: LiveBrowser | None = None,
    progress: Progress = LOGGED,
    policy: Policy | None = None,
    reader: PageReader | None = None,
) -> Discovery:
    """Find the shop's products. With `cards` false, listings are not read for what a whole feed names.

    Raises StocktakeError if the homepage, sitemap or list itself cannot be read.
    """
    progress.start("Finding products")
    budget = Budget(fetch, settings.max_fetches, progress)
    if source.urls:
        return _from_list(await _read_list(source.urls, budget), settings, budget)
    before, is_rationed = Memory.from_json(memory), settings.max_pages is not None
    plan = Plan(before, is_routine=before.expected > 0, is_rationed=is_rationed)
    browser = None if settings.render == "never" else browser
    search = Search(budget, settings, plan, browser, reader or PageReader(), follows_links=bool(source.homepage))
    if source.homepage:
        await search.begin_at_homepage(source.homepage, cards=cards)
    elif source.sitemap:
        await search.sitemaps.read_sitemaps([source.sitemap])
        if not search.sitemaps.taken and search.sitemaps.problems:
            raise StocktakeError(search.sitemaps.problems[0])
    else:
        raise InputError(f"a {source.kind} source holds its pages already, so there is nothing to discover")
    findings = await search.run(policy or Covering())
    return _conclude(search, findings, settings)


async def _read_list(urls: str | tuple[str, ...], budget: Budget) -> UrlList:
    if not isinstance(urls, str):
        return UrlList(list(urls), [])
    if not urls.lower().startswith(("http://", "https://")):
        return read_url_file(urls)
    reply = await budget.start(urls)
    if reply.outcome != "ok":
        raise StocktakeError(f"the list of URLs cannot be read: {urls}: {reply.error or reply.outcome}")
    if b"<html" in reply.body[:2000].lower():
        raise InputError(f"{urls} is a web page, not a list of URLs; to name one product, write `urls: [{urls}]`")
    return parse_url_list(reply.body, urls)


def _from_list(listed: UrlList, settings: Crawl, budget: Budget) -> Discovery:
    urls: dict[str, str] = {}
    skipped = list(listed.skipped)
    for written in listed.urls:
        if url := normalise(with_scheme(written)):
            urls.setdefault(page_key(url), url)
        else:
            skipped.append(written)
    products = name_products(dict.fromkeys(urls.values(), ()), settings)
    notes = [f"Lines of the list that hold no URL: {len(skipped)}, such as {skipped[0][:80]!r}."] if skipped else []
    notes += _filter_notes(len(urls) - len(products))
    reason = "the list was read to its end"
    return Discovery(products, True, 1.0, reason, reason, budget.spent, notes=notes)


def _conclude(search: Search, findings: Findings, settings: Crawl) -> Discovery:
    variants = {findings.product_at(each.pages[0].entry): tuple(each.variant_urls) for each in findings.products}
    found = dict(sorted((url_of(product), variants.get(product, ())) for product in findings.found))
    products, sitemaps = name_products(found, settings), search.sitemaps
    obstacles = list(_obstacles(search, findings))
    judged = judge(
        findings,
        obstacle=next(iter(obstacles), None),
        index_is_whole=sitemaps.is_whole,
        feed_total=sitemaps.short_feed.total if sitemaps.short_feed else None,
    )
    is_finished = search.is_finished and not search.crawler.is_blocked
    memory = remember(findings, is_finished=is_finished, verdict=judged, scripts_tried=search.scripted.was_fruitless)
    problems = dict.fromkeys([*sitemaps.problems[:5], *obstacles[not is_finished :]])
    notes = [f"{problem[0].upper()}{problem[1:]}." for problem in problems]
    if sitemaps.foreign > sitemaps.taken:
        notes.append("Most of the sitemap's URLs are on another host or are disallowed; see crawl.hosts.")
    return Discovery(
        products=products,
        complete=judged.complete,
        estimated_share=judged.share,
        evidence=judged.evidence,
        reason=_reason(search, findings),
        fetches=search.budget.spent,
        listings=list(memory.listings),
        memory=memory.to_json(),
        notes=notes + _filter_notes(len(found) - len(products)),
        needs_rendering=2 * len(search.crawler.shells & findings.pages) > len(findings.pages),
    )


def _obstacles(search: Search, findings: Findings) -> Iterator[str]:
    """What kept the search from pages that may show products."""
    if search.crawler.is_blocked or not search.is_finished:
        yield _reason(search, findings)
    if failed := failed_listings(findings):
        yield f"pages that may list products but failed: {len(failed)}, such as {failed[0].url} ({failed[0].error})"
    yield from search.scripted.problems(findings)
    if not any(cluster.shown for cluster in findings.clusters):  # Else listings make up for an index that is cut short.
        yield from search.sitemaps.failures[:1]
        if (feed := search.sitemaps.short_feed) and feed.problem:
            yield feed.problem


def _reason(search: Search, findings: Findings) -> str:
    if search.crawler.is_blocked:
        return f"the shop turned us away ({search.crawler.blocks[-1].error})"
    if not search.is_finished:
        return f"the limit of {search.budget.limit} fetches was reached"
    if not findings.count:
        return f"none of the {len(search.frontier.visits)} pages that were fetched is a product page"
    others = (cluster for cluster in findings.clusters if not cluster.holds_products)
    left = sum(len(cluster.pending) + len(cluster.skipped) + len(cluster.paginations) for cluster in others)
    if not left:
        return "no link was left that could lead to another product"
    return f"the {left} links that are left are of kinds that showed no further product"


def _filter_notes(count: int) -> list[str]:
    return [f"Products left out by crawl.include or crawl.exclude: {count}."] if count else []
