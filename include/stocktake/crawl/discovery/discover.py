"""From a site's source to its products' URLs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from stocktake.crawl.discovery.budget import Budget
from stocktake.crawl.discovery.findings import Findings
from stocktake.crawl.discovery.memory import Memory
from stocktake.crawl.discovery.page_summary import PageReader
from stocktake.crawl.discovery.policy import Covering, Policy
from stocktake.crawl.discovery.result import (
    Discovery,
    estimate_share,
    found_products,
    lost_listings,
    name_products,
    remember,
)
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
    browser: LiveBrowser | None = None,
    progress: Progress = LOGGED,
    policy: Policy | None = None,
    reader: PageReader | None = None,
) -> Discovery:
    """Raises StocktakeError if the homepage, sitemap or list itself cannot be read."""
    progress.start("Finding products")
    budget = Budget(fetch, settings.max_fetches, progress)
    if source.urls:
        return _from_list(await _read_list(source.urls, budget), settings, budget)
    before = Memory.from_json(memory)
    browser = None if settings.render == "never" else browser
    search = Search(budget, settings, before, browser, reader or PageReader(), follows_links=bool(source.homepage))
    if source.homepage:
        await search.begin_at_homepage(source.homepage)
    elif source.sitemap:
        await search.sitemaps.read_sitemaps([source.sitemap])
        if not search.sitemaps.taken and search.sitemaps.problems:
            raise StocktakeError(search.sitemaps.problems[0])
    else:
        raise InputError(f"a {source.kind} source holds its pages already, so there is nothing to discover")
    findings = await search.run(policy or Covering(before, samples_only=settings.max_pages is not None))
    return _conclude(search, findings, settings, before, sitemap_only=bool(source.sitemap))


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
    return Discovery(products, True, 1.0, "the list was read to its end", budget.spent, notes=notes)


def _conclude(search: Search, findings: Findings, settings: Crawl, before: Memory, *, sitemap_only: bool) -> Discovery:
    found, lost = found_products(findings), lost_listings(findings)
    products = name_products(found, settings)
    # Listings make up for a sitemap that cannot be read, where there are any.
    unread = search.sitemaps.is_partial and (sitemap_only or not any(cluster.shown for cluster in findings.clusters))
    notes = [f"{problem[0].upper()}{problem[1:]}." for problem in search.sitemaps.problems[:5]]
    if lost:
        notes.append(f"Pages that may list products but failed: {len(lost)}, such as {lost[0].url} ({lost[0].error}).")
    if search.sitemaps.foreign > search.sitemaps.taken:
        notes.append("Most of the sitemap's URLs are on another host or are disallowed; see crawl.hosts.")
    notes += search.scripted.notes(findings) + _filter_notes(len(found) - len(products))
    shells = len(search.crawler.shells & findings.pages)
    return Discovery(
        products=products,
        complete=search.is_finished and not lost and not unread and not search.scripted.is_partial(findings),
        estimated_share=None if unread else estimate_share(findings, len(found)),
        reason=_reason(search, findings, bool(found)),
        fetches=search.budget.spent,
        memory=remember(findings, found, before, scripts_tried=search.scripted.was_fruitless).to_json(),
        notes=notes,
        needs_rendering=2 * shells > len(findings.pages),
    )


def _reason(search: Search, findings: Findings, found_any: bool) -> str:
    if search.crawler.is_blocked:
        return f"the shop turned us away ({search.crawler.blocks[-1].error})"
    if not search.is_finished:
        return f"the limit of {search.budget.limit} fetches was reached"
    if not found_any:
        return f"none of the {len(search.frontier.visits)} pages that were fetched is a product page"
    left = sum(
        len(cluster.pending) + len(cluster.pagination) for cluster in findings.clusters if not cluster.holds_products
    )
    if not left:
        return "no link was left that could lead to another product"
    return f"the {left} links that are left are of kinds that showed no further product"


def _filter_notes(count: int) -> list[str]:
    return [f"Products left out by crawl.include or crawl.exclude: {count}."] if count else []
