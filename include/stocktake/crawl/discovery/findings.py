"""What the fetches so far say: which clusters hold products, and which listings are needed to reach them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field

from stocktake.crawl.discovery.aliases import Aliases
from stocktake.crawl.discovery.duplicates import Product, fold_variants, group_products
from stocktake.crawl.discovery.frontier import Entry, Frontier, Pagination, Visit
from stocktake.crawl.discovery.links import Position
from stocktake.crawl.discovery.memory import KnownProduct, Plan
from stocktake.crawl.discovery.scope import ShopScope
from stocktake.crawl.discovery.verdicts import product_pages

NEARLY_ALL = 0.97
_MOSTLY = 0.6
_MOST_REPEATS = 100
_MOST_COPIES = 8
_MIXED = 3
_FEW = 5  # A reward so small may be only dead links, so they are fetched before it is believed.

# One object for all the URLs of a product: it is known from an earlier night, was fetched, or is presumed unfetched.
AnyProduct = KnownProduct | Product | Entry


@dataclass(slots=True, eq=False)
class Cluster:
    """The URLs of one pattern whose links stood in one position. A listing's further pages count with its first."""

    pattern: str
    position: Position
    outside: bool
    pending: list[Entry] = field(default_factory=list)
    skipped: list[Entry] = field(default_factory=list)  # Unfetched, and of no use on an earlier night.
    visits: list[Visit] = field(default_factory=list)
    paginations: dict[Pagination, list[Entry]] = field(default_factory=dict)  # Each with its unfetched pages.
    listings: list[Visit] = field(default_factory=list)  # Its pages that are no products, further pages included.
    tried: int = 0  # Pages whose type is known.
    hits: int = 0  # Those that are products.
    repeats: int = 0  # Its latest hits that were all known products again.
    copies: int = 0  # Its hits that are only a product's printable page or the like.
    firsts: set[Visit] = field(default_factory=set)  # Its hits that were the first page of their product.
    shown: int = 0  # Distinct products on its listings.
    owned: int = 0  # Products that it shows and no better cluster does: its reward.
    rewarded: set[Visit] = field(default_factory=set)  # Its pages that added to the reward, or led to one that did.

    @property
    def only_repeats(self) -> bool:
        return self.repeats >= _MOST_REPEATS or self.copies >= max(_MOST_COPIES, _MOSTLY * self.hits)

    @property
    def holds_products(self) -> bool:
        return self.hits > 0 and self.hits >= _MOSTLY * self.tried and not self.only_repeats

    @property
    def is_needed(self) -> bool:
        return bool(self.rewarded)

    @property
    def misses(self) -> int:
        """Its latest fetches that brought no product and no reward."""
        latest = enumerate(reversed(self.visits))
        return next(
            (count for count, visit in latest if visit in self.rewarded or visit in self.firsts), len(self.visits)
        )


class Findings:
    def __init__(self, frontier: Frontier, scope: ShopScope, plan: Plan) -> None:
        frontier.assign_patterns()
        self.frontier, self.plan, self._scope = frontier, plan, scope
        self.known = _known_products(frontier, plan)
        self.pages, self.template = product_pages(frontier.visits, self.known, plan.memory)
        self.listed = {entry for visit in frontier.visits if visit not in self.pages for entry in visit.links}
        grouped = group_products([visit for visit in frontier.visits if visit in self.pages], frontier, self.listed)
        self.products, self.variants = fold_variants(grouped, frontier, self.listed)
        self._product_of: dict[Visit, AnyProduct] = {
            visit: self._as_known(product) for product in self.products for visit in product.pages
        }
        self.aliases = Aliases(self.products, self.listed)
        self._clusters: dict[Hashable, Cluster] = {}
        self._mixed = self._mixed_kinds()
        self._sort_entries()
        self._sort_visits()
        self.is_confined = any(cluster.hits for cluster in self._clusters.values() if not cluster.outside)
        self.clusters = [cluster for cluster in self._clusters.values() if not (cluster.outside and self.is_confined)]
        self._presume_products()
        self._share_out_rewards()

    @property
    def count(self) -> int:
        """Products, fetched or not."""
        return len(self.found)

    @property
    def has_unlisted(self) -> bool:
        """Whether more than a few products are reached only through other products' pages."""
        return len(self.unlisted) > (1 - NEARLY_ALL) * self.count

    def cluster_of(self, entry: Entry) -> Cluster:
        if entry.pagination:
            entry = entry.pagination.first.entry
        outside = not (self._scope.is_whole_host or entry.position == Position.START or self._scope.holds(entry.url))
        kind = entry.pattern, entry.position
        key = kind, outside, kind in self._mixed and entry.container
        if key not in self._clusters:
            self._clusters[key] = Cluster(*kind, outside)
        return self._clusters[key]

    def product_at(self, entry: Entry) -> AnyProduct | None:
        if entry in self.known:
            return self.known[entry]
        if entry.visit:
            return self._product_of.get(entry.visit) or (entry if entry in self.presumed else None)
        same = self._alias_of.get(entry, entry)
        if isinstance(same, Product):
            return self._product_of[same.pages[0]]
        return same if same in self.presumed else None

    def products_on(self, links: Iterable[Entry]) -> Iterator[AnyProduct]:
        return (product for entry in links if (product := self.product_at(entry)))

    def goes_on(self, pagination: Pagination) -> bool:
        """Whether its last pages still showed something of use. A calendar's never do, nor pages past the end."""
        fresh = (entry for page in pagination.fresh for entry in page)
        return any(self.product_at(entry) or self._leads_on(entry, pagination) for entry in fresh)

    def _leads_on(self, entry: Entry, pagination: Pagination) -> bool:
        page = entry.found_on
        is_own = page is not None and (page is pagination.first or page.entry.pagination is pagination)
        return is_own and entry.position != Position.MENU and self.cluster_of(entry).is_needed

    def _as_known(self, product: Product) -> AnyProduct:
        return next((self.known[page.entry] for page in product.pages if page.entry in self.known), product)

    def _mixed_kinds(self) -> set[tuple[str, Position]]:
        """Those that hold both products and other pages. They are split further, by the list in which a link stood."""
        pages = (visit for visit in self.frontier.visits if visit.facts)
        counts = Counter((visit.entry.pattern, visit.entry.position, visit in self.pages) for visit in pages)
        counts.update((entry.pattern, entry.position, True) for entry in self.known)
        return {key[:2] for key in counts if key[2] and counts[*key[:2], False] >= _MIXED}

    def _sort_entries(self) -> None:
        memory = self.plan.memory
        for entry in self.frontier.entries.values():
            if entry.visit or entry in self.variants:
                continue
            cluster = self.cluster_of(entry)
            if entry in self.known:
                cluster.tried += 1
                cluster.hits += 1
            elif self.plan.is_routine and memory.skips(entry.digest):
                cluster.skipped.append(entry)
            elif entry.pagination:
                cluster.paginations.setdefault(entry.pagination, []).append(entry)
            else:
                cluster.pending.append(entry)

    def _sort_visits(self) -> None:
        met: set[AnyProduct | None] = {None}
        copies = {visit for product in self.products for visit in product.copies}
        for visit in self.frontier.visits:
            cluster = self.cluster_of(visit.entry)
            if not visit.entry.pagination:
                cluster.visits.append(visit)
                cluster.tried += not visit.error
            if visit not in self.pages:
                cluster.listings.append(visit)
                continue
            product = self._product_of.get(visit)
            cluster.hits += not visit.entry.pagination
            cluster.copies += visit in copies
            cluster.repeats = cluster.repeats + 1 if product in met else 0
            if product not in met and visit not in copies:
                met.add(product)
                cluster.firsts.add(visit)

    def _presume_products(self) -> None:
        """In a cluster of products, take unfetched and failed pages for products too, unless they are aliases."""
        bearing = [cluster for cluster in self.clusters if cluster.hits]
        failed = {
            cluster: [v.entry for v in cluster.visits if v.error and v.entry not in self.known] for cluster in bearing
        }
        unread = {cluster: [*cluster.pending, *failed[cluster]] for cluster in bearing}
        self._alias_of, self.doubtful = self.aliases.sort_out(entry for each in unread.values() for entry in each)
        for cluster in bearing:
            cluster.pending = [entry for entry in cluster.pending if entry not in self._alias_of]
        self.presumed = {entry for cluster in bearing if cluster.holds_products for entry in unread[cluster]}
        self.presumed -= self._alias_of.keys()
        kept = set(self.clusters)
        fetched = {product for visit, product in self._product_of.items() if self.cluster_of(visit.entry) in kept}
        self.found: set[AnyProduct] = {*fetched, *self.presumed, *self.known.values()}

    def _share_out_rewards(self) -> None:
        """Credit each product to the one cluster that shows most, whichever came upon it first.

        So categories earn nothing beside a listing of everything, nor filters beside categories; and a cluster that
        shows what those lack is found out, however little it is.
        """
        self.indexed = set(self.products_on(entry for entry in self.frontier.entries.values() if entry.is_indexed))
        self.shown = {visit: set(self.products_on(visit.links)) for each in self.clusters for visit in each.listings}
        for cluster in self.clusters:
            cluster.shown = len(set().union(*map(self.shown.__getitem__, cluster.listings)))
        taken = set() if self.plan.wants_cards else set(self.indexed)
        for cluster in sorted(self.clusters, key=lambda each: (each.position == Position.FILTER, -each.shown)):
            for visit in cluster.listings:
                if new := self.shown[visit] - taken:
                    taken |= new
                    cluster.owned += len(new)
                    if cluster.owned <= _FEW and len(self.shown[visit]) > len(new):
                        self.doubtful += [entry for entry in visit.links if entry in new]
                    self._reward(visit)
        self.unlisted = self.found - taken - self.indexed  # Only other products link to these.

    def _reward(self, visit: Visit | None) -> None:
        while visit and visit not in self.pages and visit not in (rewarded := self.cluster_of(visit.entry).rewarded):
            rewarded.add(visit)
            visit = visit.entry.found_on


def _known_products(frontier: Frontier, plan: Plan) -> dict[Entry, KnownProduct]:
    """The entries of products that the shop links to as it did before. One whose link has changed may have moved."""
    memory = plan.memory
    entries = frontier.entries.values() if memory.products else ()
    matches = {entry: product for entry in entries if (product := memory.by_digest.get(entry.digest))}
    in_place = {
        product
        for entry, product in matches.items()
        if not entry.is_guessed and entry.digest in (product.listed_as, product.digest)
    }
    return {entry: product for entry, product in matches.items() if product in in_place}
