"""A later night's use of what earlier nights found, and what it hands on."""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator

from stocktake.crawl.discovery.completeness import gaps, listings_of
from stocktake.crawl.discovery.duplicates import Product
from stocktake.crawl.discovery.findings import AnyProduct, Findings
from stocktake.crawl.discovery.frontier import Entry, Visit
from stocktake.crawl.discovery.links import Position
from stocktake.crawl.discovery.memory import KnownProduct, Memory, digest, joined, url_digest
from stocktake.crawl.discovery.result import Completeness
from stocktake.crawl.urls.identifiers import identifiers
from stocktake.crawl.urls.normal import name_of, split_url

_SAMPLES = 3  # Known products that a routine night draws, to have the site's template and to notice empty shells.
_MOST_ALIKE = 5  # A name or a part of a URL that more known products share does not point to one of them.
_PROOFS = 3
_MOST_ALIASES = 50


def known_pages_due(findings: Findings) -> Iterator[str]:
    """The URLs of known products that are to be opened: all, or a few samples and those that a new page may repeat."""
    plan = findings.plan
    known = dict.fromkeys(findings.known.values())
    if plan.opens_known_products:
        yield from (product.url for product in known)
    elif not plan.is_rationed:
        drawn = heapq.nsmallest(_SAMPLES, known, key=lambda product: digest(f"{plan.memory.night} {product.digest}"))
        yield from (product.url for product in drawn)
    new = [page for page in findings.frontier.visits if page in findings.pages and page.entry not in findings.known]
    sharing = _by_identifier(plan.memory) if new else {}
    for page in new:
        assert page.facts
        urls = filter(None, (page.url, page.facts.canonical, page.facts.parent, *page.facts.translations))
        yield from (product.url for url in urls if (product := plan.memory.by_digest.get(plan.memory.digest_of(url))))
        groups = [sharing.get(item, []) for item in identifiers(page.url).items()]
        for alike in (plan.memory.by_name.get(digest(page.facts.name), []), *groups):
            yield from (product.url for product in alike if len(alike) <= _MOST_ALIKE)


def url_of(product: AnyProduct) -> str:
    return product.pages[0].url if isinstance(product, Product) else product.url


def covering_listings(findings: Findings) -> tuple[list[str], list[str]]:
    """The pages that together show every listed product, and the other pages on the way to them."""
    if findings.plan.skips_listings:
        return list(findings.plan.memory.listings), list(findings.plan.memory.routes)
    rewarded = {visit: None for cluster in findings.clusters for visit in cluster.listings if visit in cluster.rewarded}
    # Products move from page to page, so a listing is kept whole.
    needed = [listing for listing in listings_of(findings) if any(page in rewarded for page in listing.pages)]
    pages = {page.entry.url: None for listing in needed for page in listing.pages if findings.shown[page]}
    return list(pages), [visit.entry.url for visit in rewarded if visit.entry.url not in pages]


def remember(findings: Findings, *, is_finished: bool, verdict: Completeness, scripts_tried: bool) -> Memory:
    before, is_routine = findings.plan.memory, findings.plan.is_routine
    listings, routes = covering_listings(findings)
    entries: dict[AnyProduct | None, list[Entry]] = defaultdict(list)
    for entry in findings.frontier.entries.values():
        entries[findings.product_at(entry)].append(entry)
    inert = before.inert if is_routine else _inert_parameters(findings, entries)
    on_cards = {
        link for url in listings if (page := findings.frontier.get(url)) and page.visit for link in page.visit.links
    }
    products = {url_of(each): _as_known(each, entries[each], on_cards, inert) for each in findings.found}
    spare, idle = _of_no_use(findings, entries[None], {*listings, *routes}, inert, is_finished=is_finished)
    if is_routine or not is_finished:  # Tonight saw only part of the shop.
        met = {before.by_digest.get(entry.digest) for each in findings.found for entry in entries[each]}
        products = {each.url: each for each in before.products if each not in met} | products
    if is_routine:
        judged = {entry.digest for entry in findings.frontier.entries.values() if entry.visit}
        spare, idle = spare | (before.spare - judged), idle | (before.idle - judged)
    # Withdrawn products pile up, until a whole search clears them out.
    is_current = is_finished and len(products) <= 2 * findings.count
    return Memory(
        night=before.night + 1,
        products=tuple(product for _, product in sorted(products.items())),
        listings=tuple(listings),
        routes=tuple(routes),
        spare=frozenset(spare),
        idle=frozenset(idle - spare),
        inert=inert,
        expected=findings.count - len(findings.unlisted) if is_current else 0,
        needs_product_pages=before.needs_product_pages if is_routine else findings.has_unlisted,
        template=findings.template,
        verdict=verdict,
        gaps=frozenset(url_digest(gap.page.entry.url, inert) for gap in gaps(findings) if gap.page),
        scripts_tried=scripts_tried,
    )


def _by_identifier(memory: Memory) -> dict[tuple[str, str], list[KnownProduct]]:
    """Products whose page was never read have no name to be recognised by."""
    sharing = defaultdict(list)
    for product in memory.by_name.get("", ()):
        for item in identifiers(product.url).items():
            sharing[item].append(product)
    return sharing


def _as_known(product: AnyProduct, entries: list[Entry], on_cards: set[Entry], inert: frozenset[str]) -> KnownProduct:
    url = url_of(product)
    before = product if isinstance(product, KnownProduct) else KnownProduct(url, "", "", "", "")
    own = url_digest(url, inert)
    name = next((digest(e.visit.facts.name) for e in entries if e.visit and e.visit.facts), before.name)
    listed = [url_digest(entry.url, inert) for entry in entries if entry in on_cards and not entry.was_guessed]
    listed_as = own if own in listed else min(listed, default=before.listed_as)
    aliases = dict.fromkeys([listed_as, *(url_digest(entry.url, inert) for entry in entries), *before.digests()])
    return KnownProduct(
        url, own, name, listed_as, joined([each for each in aliases if each and each != own][:_MOST_ALIASES])
    )


def _inert_parameters(findings: Findings, entries: dict[AnyProduct | None, list[Entry]]) -> frozenset[str]:
    """Those that vary among the URLs of single products, unless without them two products would share a URL."""
    varying: Counter[str] = Counter()
    for product in findings.found:
        pairs = {pair for entry in entries[product] for pair in split_url(entry.url).query}
        varying.update(name for name, values in Counter(map(name_of, pairs)).items() if values > 1)
    inert = frozenset(name for name, products in varying.items() if products >= _PROOFS)
    owners: dict[str, AnyProduct | None] = {}
    for owner, own in entries.items() if inert else ():
        if any(owners.setdefault(url_digest(entry.url, inert), owner) is not owner for entry in own):
            return frozenset()
    return inert


def _of_no_use(
    findings: Findings, entries: list[Entry], useful: set[str], inert: frozenset[str], *, is_finished: bool
) -> tuple[set[str], set[str]]:
    """The digests of the listings and dead links that a routine night skips, and of the other links that it does."""
    spare, idle = set[str](), set[str]()
    memory = findings.plan.memory
    for entry in entries:
        visit = entry.visit
        if entry.url in useful or (not is_finished if visit is None else _may_return(findings, visit)):
            continue
        is_spare = bool(visit.is_gone or findings.shown.get(visit)) if visit else entry.digest in memory.spare
        (spare if is_spare and entry.position != Position.FILTER else idle).add(url_digest(entry.url, inert))
    return spare, idle


def _may_return(findings: Findings, visit: Visit) -> bool:
    """A page that failed, a listing's next page or a product's card that leads nowhere may work tomorrow."""
    entry, cluster = visit.entry, findings.cluster_of(visit.entry)
    if entry.pagination:
        return bool(visit.error) or (entry.pagination.first in cluster.rewarded and not findings.shown.get(visit))
    return bool(visit.error) or (entry.position >= Position.CARD and cluster.holds_products)
