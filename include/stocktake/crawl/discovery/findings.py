"""What the fetches so far say: which clusters hold products, and which listings are needed to reach them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field

from stocktake.crawl.discovery.aliases import Aliases
from stocktake.crawl.discovery.duplicates import Product, fold_variants, group_products
from stocktake.crawl.discovery.frontier import Entry, Frontier, Pagination, Visit
from stocktake.crawl.discovery.links import Position
from stocktake.crawl.discovery.memory import UrlSet
from stocktake.crawl.discovery.scope import ShopScope
from stocktake.crawl.discovery.verdicts import product_pages

_MOSTLY = 0.6
_MOST_REPEATS = 100
_MOST_COPIES = 8
_MIXED = 3
_FEW = 5  # A reward so small may be only dead links, so they are fetched before it is believed.


@dataclass(slots=True, eq=False)
class Cluster:
    """The URLs of one pattern that stood in one kind of position. A listing's further pages count with its first."""

    pattern: str
    position: Position
    outside: bool
    pending: list[Entry] = field(default_factory=list)
    visits: list[Visit] = field(default_factory=list)
    pagination: dict[Pagination, list[Entry]] = field(default_factory=dict)  # Each with its unfetched pages.
    listings: list[Visit] = field(default_factory=list)  # Its pages that are no products, further pages included.
    tried: int = 0  # Pages whose type is known.
    hits: int = 0  # Those that are products.
    repeats: int = 0  # Its latest hits that were all known products again.
    copies: int = 0  # Its hits that are only a product's printable page or the like.
    shown: int = 0  # Distinct products on its listings.
    showing: set[Visit] = field(default_factory=set)  # The listings that added to those.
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


class Findings:
    def __init__(self, frontier: Frontier, scope: ShopScope, remembered: UrlSet, settled: UrlSet) -> None:
        """`remembered` URLs are taken for products unfetched, and `settled` ones for none."""
        frontier.assign_patterns()
        self.frontier, self._scope = frontier, scope
        self.pages = product_pages(frontier.visits)
        self.listed = {entry for visit in frontier.visits if visit not in self.pages for entry in visit.links}
        grouped = group_products([visit for visit in frontier.visits if visit in self.pages], frontier, self.listed)
        self.products, self._variants = fold_variants(grouped, frontier, self.listed)
        self._product_of = {visit: product for product in self.products for visit in product.pages}
        self.aliases = Aliases(self.products, self.listed)
        self.remembered: dict[Entry, None] = {}
        self._clusters: dict[Hashable, Cluster] = {}
        self._mixed = self._mixed_kinds()
        self._sort_into_clusters(remembered)
        self.is_confined = any(cluster.hits for cluster in self._clusters.values() if not cluster.outside)
        self.clusters = [cluster for cluster in self._clusters.values() if not (cluster.outside and self.is_confined)]
        bearing = [cluster for cluster in self.clusters if cluster.hits]
        for cluster in bearing if settled else ():
            cluster.pending = [entry for entry in cluster.pending if entry.url not in settled]
        self._alias_of, self.doubtful = self.aliases.sort_out(entry for cluster in bearing for entry in cluster.pending)
        for cluster in bearing:
            cluster.pending = [entry for entry in cluster.pending if entry not in self._alias_of]
        self.presumed = {entry for cluster in bearing if cluster.holds_products for entry in cluster.pending}
        self._share_out_rewards()

    @property
    def count(self) -> int:
        """Products, fetched or not."""
        return len(self.products) + len(self.presumed) + len(self.remembered)

    def cluster_of(self, entry: Entry) -> Cluster:
        if entry.pagination:
            entry = entry.pagination.first.entry
        outside = not self._scope.is_whole_host and entry.position != Position.START and self._is_outside(entry)
        kind = entry.pattern, entry.position
        key = kind, outside, kind in self._mixed and entry.container
        if key not in self._clusters:
            self._clusters[key] = Cluster(*kind, outside)
        return self._clusters[key]

    def product_at(self, entry: Entry) -> Entry | Product | None:
        """The same object for all the URLs of one product."""
        if entry.visit:
            return self._product_of.get(entry.visit)
        same = self._alias_of.get(entry, entry)
        return same if isinstance(same, Product) or same in self.presumed or same in self.remembered else None

    def goes_on(self, pagination: Pagination) -> bool:
        """Whether its last pages still showed something of use. A calendar's never do, nor pages past the end."""
        fresh = (entry for page in pagination.fresh for entry in page)
        return any(self.product_at(entry) or self._leads_on(entry, pagination) for entry in fresh)

    def _leads_on(self, entry: Entry, pagination: Pagination) -> bool:
        cluster = self.cluster_of(entry)
        return cluster.is_needed and entry.position != Position.MENU and entry.found_on is not None and (
            entry.found_on is pagination.first or entry.found_on.entry.pagination is pagination
        )  # fmt: skip

    def _is_outside(self, entry: Entry) -> bool:
        return not self._scope.holds(entry.url)

    def _mixed_kinds(self) -> set[tuple[str, Position]]:
        """Those that hold both products and other pages. They are split further, by the list in which a link stood."""
        pages = (visit for visit in self.frontier.visits if visit.facts)
        counts = Counter((visit.entry.pattern, visit.entry.position, visit in self.pages) for visit in pages)
        return {
            (pattern, position)
            for pattern, position, hit in counts
            if hit and counts[pattern, position, False] >= _MIXED
        }

    def _sort_into_clusters(self, remembered: UrlSet) -> None:
        for entry in self.frontier.entries.values():
            if entry.visit or entry in self._variants:
                continue
            cluster = self.cluster_of(entry)
            if entry.pagination:
                cluster.pagination.setdefault(entry.pagination, []).append(entry)
            elif entry.url in remembered:
                self.remembered[entry] = None
                cluster.tried += 1
                cluster.hits += 1
            else:
                cluster.pending.append(entry)
        met: set[Product | None] = {None}
        for visit in self.frontier.visits:
            cluster = self.cluster_of(visit.entry)
            if visit not in self.pages:
                cluster.listings.append(visit)
            if not visit.entry.pagination:
                cluster.visits.append(visit)
                cluster.tried += not (visit.error or visit.moved)
            if visit in self.pages:
                cluster.hits += not visit.entry.pagination
                product = self._product_of.get(visit)
                is_copy = product is not None and visit in product.copies
                cluster.copies += is_copy
                cluster.repeats = cluster.repeats + 1 if product in met else 0
                met.add(None if is_copy else product)

    def _share_out_rewards(self) -> None:
        """Credit each product to the one cluster that shows most, whichever came upon it first.

        So categories earn nothing beside a listing of everything, nor filters beside categories, nor any listing beside
        a whole sitemap; and an cluster that shows what those lack is found out, however little it is.
        """
        taken = {self.product_at(entry) for entry in self.frontier.entries.values() if entry.is_indexed}
        shown = {
            cluster: [(visit, set(self._products_on(visit.links))) for visit in cluster.listings]
            for cluster in self.clusters
        }
        for cluster, pages in shown.items():
            reach: set[Entry | Product] = set()
            for visit, products in pages:
                cluster.showing.update([visit] if products - reach else [])
                reach |= products
            cluster.shown = len(reach)
        for cluster in sorted(self.clusters, key=lambda cluster: (cluster.position == Position.FILTER, -cluster.shown)):
            for visit, products in shown[cluster]:
                if new := products - taken:
                    taken |= new
                    cluster.owned += len(new)
                    if cluster.owned <= _FEW and len(products) > len(new):
                        self.doubtful += [entry for entry in visit.links if entry in new]
                    self._reward(visit)
        # Products that only other products link to.
        self.unlisted = sum(product not in taken for product in (*self.products, *self.presumed))

    def _products_on(self, links: Iterable[Entry]) -> Iterator[Entry | Product]:
        return (product for entry in links if (product := self.product_at(entry)))

    def _reward(self, visit: Visit | None) -> None:
        while visit and visit not in self.pages and visit not in (rewarded := self.cluster_of(visit.entry).rewarded):
            rewarded.add(visit)
            visit = visit.entry.found_on
