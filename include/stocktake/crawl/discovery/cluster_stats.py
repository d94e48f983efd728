"""What the fetches so far say: which clusters hold products, and which listings are needed to reach them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field

from stocktake.crawl.discovery.aliases import Twins
from stocktake.crawl.discovery.duplicates import Product, fold_variants, group_products
from stocktake.crawl.discovery.frontier import Entry, Frontier, Series, Visit
from stocktake.crawl.discovery.links import Place
from stocktake.crawl.discovery.memory import UrlSet
from stocktake.crawl.discovery.scope import Territory
from stocktake.crawl.discovery.verdicts import product_pages

_MOSTLY = 0.6
_MOST_REPEATS = 100
_MOST_COPIES = 8
_MIXED = 3
_FEW = 5  # A reward so small may be only dead links, so they are fetched before it is believed.


@dataclass(slots=True, eq=False)
class Arm:
    """The URLs of one pattern that stood in one kind of place. A listing's further pages count with its first."""

    pattern: str
    place: Place
    outside: bool
    pending: list[Entry] = field(default_factory=list)
    visits: list[Visit] = field(default_factory=list)
    series: dict[Series, list[Entry]] = field(default_factory=dict)  # Each with its unfetched pages.
    listings: list[Visit] = field(default_factory=list)  # Its pages that are no products, further pages included.
    tried: int = 0  # Pages whose type is known.
    hits: int = 0  # Those that are products.
    repeats: int = 0  # Its latest hits that were all known products again.
    copies: int = 0  # Its hits that are only a product's printable page or the like.
    shown: int = 0  # Distinct products on its listings.
    showing: set[Visit] = field(default_factory=set)  # The listings that added to those.
    owned: int = 0  # Products that it shows and no better arm does: its reward.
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


class Survey:
    def __init__(self, frontier: Frontier, territory: Territory, remembered: UrlSet, settled: UrlSet) -> None:
        """`remembered` URLs are taken for products unfetched, and `settled` ones for none."""
        frontier.assign_patterns()
        self.frontier, self._territory = frontier, territory
        self.pages = product_pages(frontier.visits)
        self.listed = {entry for visit in frontier.visits if visit not in self.pages for entry in visit.links}
        grouped = group_products([visit for visit in frontier.visits if visit in self.pages], frontier, self.listed)
        self.products, self._variants = fold_variants(grouped, frontier, self.listed)
        self._product_of = {visit: product for product in self.products for visit in product.pages}
        self.twins = Twins(self.products, self.listed)
        self.remembered: dict[Entry, None] = {}
        self._arms: dict[Hashable, Arm] = {}
        self._mixed = self._mixed_kinds()
        self._sort_into_arms(remembered)
        self.is_confined = any(arm.hits for arm in self._arms.values() if not arm.outside)
        self.arms = [arm for arm in self._arms.values() if not (arm.outside and self.is_confined)]
        bearing = [arm for arm in self.arms if arm.hits]
        for arm in bearing if settled else ():
            arm.pending = [entry for entry in arm.pending if entry.url not in settled]
        self._twin_of, self.doubtful = self.twins.sort_out(entry for arm in bearing for entry in arm.pending)
        for arm in bearing:
            arm.pending = [entry for entry in arm.pending if entry not in self._twin_of]
        self.presumed = {entry for arm in bearing if arm.holds_products for entry in arm.pending}
        self._share_out_rewards()

    @property
    def count(self) -> int:
        """Products, fetched or not."""
        return len(self.products) + len(self.presumed) + len(self.remembered)

    def arm_of(self, entry: Entry) -> Arm:
        if entry.series:
            entry = entry.series.first.entry
        outside = not self._territory.is_whole_host and entry.place != Place.START and self._is_outside(entry)
        kind = entry.pattern, entry.place
        key = kind, outside, kind in self._mixed and entry.spot
        if key not in self._arms:
            self._arms[key] = Arm(*kind, outside)
        return self._arms[key]

    def product_at(self, entry: Entry) -> Entry | Product | None:
        """The same object for all the URLs of one product."""
        if entry.visit:
            return self._product_of.get(entry.visit)
        same = self._twin_of.get(entry, entry)
        return same if isinstance(same, Product) or same in self.presumed or same in self.remembered else None

    def goes_on(self, series: Series) -> bool:
        """Whether its last pages still showed something of use. A calendar's never do, nor pages past the end."""
        fresh = (entry for page in series.fresh for entry in page)
        return any(self.product_at(entry) or self._leads_on(entry, series) for entry in fresh)

    def _leads_on(self, entry: Entry, series: Series) -> bool:
        arm = self.arm_of(entry)
        return arm.is_needed and entry.place != Place.MENU and entry.found_on is not None and (
            entry.found_on is series.first or entry.found_on.entry.series is series
        )  # fmt: skip

    def _is_outside(self, entry: Entry) -> bool:
        return not self._territory.holds(entry.url)

    def _mixed_kinds(self) -> set[tuple[str, Place]]:
        """Those that hold both products and other pages. They are split further, by the list in which a link stood."""
        pages = (visit for visit in self.frontier.visits if visit.facts)
        counts = Counter((visit.entry.pattern, visit.entry.place, visit in self.pages) for visit in pages)
        return {(pattern, place) for pattern, place, hit in counts if hit and counts[pattern, place, False] >= _MIXED}

    def _sort_into_arms(self, remembered: UrlSet) -> None:
        for entry in self.frontier.entries.values():
            if entry.visit or entry in self._variants:
                continue
            arm = self.arm_of(entry)
            if entry.series:
                arm.series.setdefault(entry.series, []).append(entry)
            elif entry.url in remembered:
                self.remembered[entry] = None
                arm.tried += 1
                arm.hits += 1
            else:
                arm.pending.append(entry)
        met: set[Product | None] = {None}
        for visit in self.frontier.visits:
            arm = self.arm_of(visit.entry)
            if visit not in self.pages:
                arm.listings.append(visit)
            if not visit.entry.series:
                arm.visits.append(visit)
                arm.tried += not (visit.error or visit.moved)
            if visit in self.pages:
                arm.hits += not visit.entry.series
                product = self._product_of.get(visit)
                is_copy = product is not None and visit in product.copies
                arm.copies += is_copy
                arm.repeats = arm.repeats + 1 if product in met else 0
                met.add(None if is_copy else product)

    def _share_out_rewards(self) -> None:
        """Credit each product to the one arm that shows most, whichever came upon it first.

        So categories earn nothing beside a listing of everything, nor filters beside categories, nor any listing beside
        a whole sitemap; and an arm that shows what those lack is found out, however little it is.
        """
        taken = {self.product_at(entry) for entry in self.frontier.entries.values() if entry.in_shortcut}
        shown = {arm: [(visit, set(self._products_on(visit.links))) for visit in arm.listings] for arm in self.arms}
        for arm, pages in shown.items():
            reach: set[Entry | Product] = set()
            for visit, products in pages:
                arm.showing.update([visit] if products - reach else [])
                reach |= products
            arm.shown = len(reach)
        for arm in sorted(self.arms, key=lambda arm: (arm.place == Place.FILTER, -arm.shown)):
            for visit, products in shown[arm]:
                if new := products - taken:
                    taken |= new
                    arm.owned += len(new)
                    if arm.owned <= _FEW and len(products) > len(new):
                        self.doubtful += [entry for entry in visit.links if entry in new]
                    self._reward(visit)
        # Products that only other products link to.
        self.unlisted = sum(product not in taken for product in (*self.products, *self.presumed))

    def _products_on(self, links: Iterable[Entry]) -> Iterator[Entry | Product]:
        return (product for entry in links if (product := self.product_at(entry)))

    def _reward(self, visit: Visit | None) -> None:
        while visit and visit not in self.pages and visit not in (rewarded := self.arm_of(visit.entry).rewarded):
            rewarded.add(visit)
            visit = visit.entry.found_on
