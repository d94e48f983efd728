"""Which fetched pages show one and the same product, and which are only its variants."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from stocktake.crawl.discovery.frontier import Entry, Frontier, Visit
from stocktake.crawl.discovery.links import Position
from stocktake.crawl.discovery.page_summary import PageFacts
from stocktake.crawl.urls.identifiers import identifiers, slugs_above
from stocktake.crawl.urls.languages import in_any_language
from stocktake.crawl.urls.normal import page_key, split_url

_MOST_PARTS = 200  # A part of a URL that more pages share is not one product's.
_PROOFS = 3

Holders = dict[tuple[str, str], list[Visit]]  # The pages whose URLs have each identifier.


@dataclass(slots=True, eq=False)
class Product:
    pages: list[Visit]  # The one whose URL stands for the product comes first.
    name: str
    copies: set[Visit]  # Those of its pages that only repeat it, as for printing or a quick view.
    variant_urls: dict[str, None] = field(default_factory=dict)


def group_products(pages: Sequence[Visit], frontier: Frontier, listed: set[Entry]) -> list[Product]:
    facts = {visit: visit.facts for visit in pages if visit.facts}
    holders: Holders = defaultdict(list)
    for visit in facts:
        for item in identifiers(visit.url).items():
            holders[item].append(visit)
    parts: set[Visit] = set()
    leaders = {visit: visit for visit in facts}

    def leader(visit: Visit) -> Visit:
        while leaders[visit] is not visit:
            leaders[visit] = visit = leaders[leaders[visit]]
        return visit

    first_with: dict[Hashable, Visit] = {}
    for visit, page in facts.items():
        for sign in _signs(visit, page, holders):
            leaders[leader(visit)] = leader(first_with.setdefault(sign, visit))
        target = frontier.get(page.canonical) if page.canonical else None
        if target and target.visit in facts and page.name.startswith(facts[target.visit].name + " "):
            leaders[leader(visit)] = leader(target.visit)
        for whole in () if visit.entry in listed or visit.entry.is_indexed else _wholes(visit, facts, holders):
            leaders[leader(visit)] = leader(whole)
            parts.add(visit)
    for one, other in _translations(facts):
        leaders[leader(one)] = leader(other)
    for sharing in _sharing_an_id(facts, holders, leader):
        for visit in sharing:
            leaders[leader(visit)] = leader(sharing[0])
    copies = dict(_copies(facts))
    for copy, original in copies.items():
        leaders[leader(copy)] = leader(original)
    parts.update(copies)
    groups = defaultdict(list)
    for visit in facts:
        groups[leader(visit)].append(visit)
    home = frontier.visits[0].facts if frontier.visits else None
    for group in groups.values():
        group.sort(key=lambda visit: (visit in parts, *_preference(visit, listed, home.language if home else "")))
    return [Product(group, facts[group[0]].name, copies.keys() & group) for group in groups.values()]


def fold_variants(products: list[Product], frontier: Frontier, listed: set[Entry]) -> tuple[list[Product], set[Entry]]:
    """The products that are no other's variant, and the variants' entries. What a listing shows stays a product."""
    product_of = {visit: product for product in products for visit in product.pages}
    named: dict[Product, list[str]] = defaultdict(list)
    for visit, product in product_of.items():
        if visit.facts and visit.facts.variants:
            named[product] += visit.facts.variants
        parent = frontier.get(visit.facts.parent) if visit.facts and visit.facts.parent else None
        if parent and parent.visit in product_of:
            named[product_of[parent.visit]].append(visit.url)
    entries = {url: frontier.get(url) for urls in named.values() for url in urls}
    children = {entry.visit for entry in entries.values() if entry and entry not in listed}
    variants: set[Entry] = set()
    folded: set[Product] = set()
    # Variants may link to one another, so those whom nobody calls a variant choose first.
    for product in sorted(named, key=lambda product: product.pages[0] in children):
        for url in named[product] if product not in folded else ():
            entry = entries[url]
            child = product_of.get(entry.visit) if entry and entry.visit else None
            if child is product or entry in listed or (child and any(page.entry in listed for page in child.pages)):
                continue
            product.variant_urls[url] = None
            variants.update([entry] if entry else [])
            folded.update([child] if child and not child.variant_urls else [])
    return [product for product in products if product not in folded], variants


def _wholes(visit: Visit, facts: dict[Visit, PageFacts], holders: Holders) -> Iterator[Visit]:
    """The product of which this page may be only the reviews, or one colour: it shares its name and part of its URL."""
    name = facts[visit].name
    above = [("slug", slug) for slug in slugs_above(visit.url)]
    for item in (*identifiers(visit.url).items(), *above):
        sharing = holders.get(item, [])
        if not 0 < len(sharing) <= _MOST_PARTS:
            continue
        whole = min(sharing, key=lambda other: len(facts[other].name))
        shared = facts[whole].name
        is_part = shared and shared in name and (shared != name or item in above)
        if is_part and all(shared in facts[other].name for other in sharing):
            yield whole


def _translations(facts: dict[Visit, PageFacts]) -> Iterator[tuple[Visit, Visit]]:
    """Pages in different languages with one SKU, which no other product has in either."""
    by_sku: dict[str, list[Visit]] = defaultdict(list)
    for visit, page in facts.items():
        if page.sku and page.language:
            by_sku[page.sku].append(visit)
    for first, *others in by_sku.values():
        named = {(facts[visit].language, facts[visit].name) for visit in (first, *others)}
        if 1 < len(named) == len({language for language, _ in named}):
            yield from ((other, first) for other in others)


def _sharing_an_id(
    facts: dict[Visit, PageFacts], holders: Holders, leader: Callable[[Visit], Visit]
) -> Iterator[list[Visit]]:
    """Groups of pages that share a parameter which has proved to be the product's id, however their content varies.

    It has if it takes many values, pages with one value agree in name and SKU, and several products that are known
    by two URLs have the same value in both, and none has two.
    """
    by_kind: dict[str, list[list[Visit]]] = defaultdict(list)
    for (kind, _), sharing in holders.items():
        if kind.startswith("?"):
            by_kind[kind].append(sharing)
    for groups in by_kind.values():
        products = [{leader(visit) for visit in group} for group in groups]
        proofs = sum(len(found) < len(group) for found, group in zip(products, groups, strict=True))
        count = sum(map(len, products))
        agree = all(len({(facts[visit].name, facts[visit].sku) for visit in group}) == 1 for group in groups)
        if agree and proofs >= _PROOFS and count == len(set().union(*products)) and count <= 2 * len(groups):
            yield from groups


def _copies(facts: dict[Visit, PageFacts]) -> Iterator[tuple[Visit, Visit]]:
    """Pages with a product's name but another form of URL, behind a lesser link on its page or its card."""
    shown: dict[str, list[Visit]] = defaultdict(list)
    for visit, page in facts.items():
        if visit.entry.position in {Position.TILE, Position.CARD, Position.FEED}:
            shown[page.name].append(visit)
    for visit, page in facts.items():
        entry = visit.entry
        if entry.position not in {Position.TEXT, Position.TILE} or entry.is_indexed:
            continue
        for other in shown.get(page.name, [])[:_MOST_PARTS]:
            is_lesser = entry.position < other.entry.position and not _same_form(visit, other)
            is_near = is_lesser and (entry.found_on in {other, other.entry.found_on} or other.entry in visit.links)
            if is_near and len({page.sku, facts[other].sku} - {None}) < 2:
                yield visit, other
                break


def _same_form(one: Visit, other: Visit) -> bool:
    """Products of one name, as two colours may be, have like URLs or like pages."""
    return one.entry.pattern == other.entry.pattern or bool(
        one.facts and other.facts and one.facts.template == other.facts.template
    )


def _signs(visit: Visit, page: PageFacts, holders: Holders) -> Iterator[Hashable]:
    """Pages that share any of these are one product. Each includes the name, as shops get canonical links wrong."""
    key = page_key(visit.url)
    yield key
    yield key, page.name
    canonical = page_key(page.canonical) if page.canonical and split_url(page.canonical)[1:] != ("/", ()) else None
    if canonical:
        yield canonical, page.name
    if len(page.translations) > 1 and key in (translations := frozenset(map(page_key, page.translations))):
        yield translations
    yield "in any language", key.partition("/")[0], in_any_language(key), page.sku
    if page.sku and canonical != key:
        yield page.name, page.sku, page.digest
    for kind, value in identifiers(visit.url).items():
        if len(holders[kind, value]) > 1:
            yield kind, value, page.name, page.sku, page.digest
            if page.sku:
                yield kind, value, page.name, page.sku


def _preference(visit: Visit, listed: set[Entry], language: str) -> tuple[bool, bool, bool, int, str]:
    assert visit.facts
    is_canonical = visit.facts.canonical and page_key(visit.facts.canonical) == page_key(visit.url)
    return visit.facts.language != language, not is_canonical, visit.entry not in listed, len(visit.url), visit.url
