"""Which fetched pages show one and the same product, and which are only its variants."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from stocktake.crawl.discovery.facts import Facts
from stocktake.crawl.discovery.frontier import Entry, Frontier, Visit
from stocktake.crawl.discovery.links import Place
from stocktake.crawl.urls.identifiers import identifiers, paths_above
from stocktake.crawl.urls.normal import page_key, split_url


@dataclass(slots=True, eq=False)
class Product:
    pages: list[Visit]  # The one whose URL stands for the product comes first.
    variant_urls: dict[str, None] = field(default_factory=dict)


def group_products(pages: Sequence[Visit], frontier: Frontier) -> list[Product]:
    facts = {visit: visit.facts for visit in pages if visit.facts}
    uses = Counter(item for visit in facts for item in identifiers(visit.url).items())
    leaders = {visit: visit for visit in facts}

    def leader(visit: Visit) -> Visit:
        while leaders[visit] is not visit:
            leaders[visit] = visit = leaders[leaders[visit]]
        return visit

    first_with: dict[Hashable, Visit] = {}
    for visit, page in facts.items():
        for sign in _signs(visit, page, uses):
            leaders[leader(visit)] = leader(first_with.setdefault(sign, visit))
        for url in _wholes(visit, page):
            whole = frontier.get(url)
            if whole and whole.visit in facts and _is_part(visit, page, facts[whole.visit], url == page.canonical):
                leaders[leader(visit)] = leader(whole.visit)
    groups = defaultdict(list)
    for visit in facts:
        groups[leader(visit)].append(visit)
    return [Product(sorted(group, key=_preference)) for group in groups.values()]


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


def _wholes(visit: Visit, page: Facts) -> list[str]:
    """Where the product would be, if this were only its reviews or one of its colours."""
    origin, path, query = split_url(visit.url)
    return [origin + above for above in ([path] if query else []) + paths_above(path)] + [page.canonical or visit.url]


def _is_part(visit: Visit, page: Facts, whole: Facts, is_canonical: bool) -> bool:
    if not whole.name or whole.name not in page.name:
        return False
    return is_canonical or visit.entry.place != Place.CARD or (page.name, page.sku) == (whole.name, whole.sku)


def _signs(visit: Visit, page: Facts, uses: Counter[tuple[str, str]]) -> Iterator[Hashable]:
    """Pages that share any of these are one product. Each includes the name, as shops get canonical links wrong."""
    key = page_key(visit.url)
    yield key
    yield key, page.name
    canonical = page_key(page.canonical) if page.canonical and split_url(page.canonical)[1:] != ("/", ()) else None
    if canonical:
        yield canonical, page.name
    if len(page.translations) > 1 and key in (translations := frozenset(map(page_key, page.translations))):
        yield translations
    if page.sku and canonical != key:
        yield page.name, page.sku, page.digest
    for kind, value in identifiers(visit.url).items():
        if uses[kind, value] > 1:
            yield kind, value, page.name, page.sku, page.digest
            if page.sku:
                yield kind, value, page.name, page.sku


def _preference(visit: Visit) -> tuple[bool, int, str]:
    canonical = visit.facts and visit.facts.canonical
    return not canonical or page_key(canonical) != page_key(visit.url), len(visit.url), visit.url
