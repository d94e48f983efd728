"""Choosing which pages a night opens, and for which a listing or the feed stands in."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from stocktake.archive.statements import Statement
from stocktake.crawl.refresh.draft import DayDraft
from stocktake.crawl.refresh.product_table import TrackedProduct, key_of
from stocktake.crawl.refresh.published import Terms
from stocktake.crawl.refresh.trust import Trust
from stocktake.sites.model import Crawl

ROTATION_DAYS = 14
_RECHECK_DAYS = 42  # For which a page is believed to be unchanged on the word of its validators.
_LARGE_SHOP = 1000
_DISTRUST_DAYS = 7  # After a failed audit.
_AUDITED = 3  # Pages drawn at random. Those whose turn has come are checked too.
_AUDITED_IN_BUDGET = 10  # A budget may leave no room for turns.
_WHOLE_SHOP = 0.9
_MOST_OPENED_ANYWAY = 0.1  # One night's sale says little of the nights to come.
_ROUTES = {"feed": "feed", "card": "listing"}


@dataclass(frozen=True)
class Strategy:
    why: str
    witnesses: tuple[str, ...] = ()  # Those that may stand in for a page. With none, every page is asked for.
    needs_stock: bool = True
    trust: Mapping[str, Trust] = field(default_factory=dict)

    @property
    def needs_cards(self) -> bool:
        return "feed" not in self.witnesses or self.trust["feed"].reach < _WHOLE_SHOP


def may_go_cheap(draft: DayDraft, settings: Crawl) -> bool:
    is_large = draft.table.count("origin = 'known' OR listed") > _LARGE_SHOP
    return settings.refresh == "listings" or (settings.refresh == "auto" and is_large)


def choose_strategy(draft: DayDraft, settings: Crawl, trust: Mapping[str, Trust] | None) -> Strategy:
    """`trust` is None unless the day that this one builds on was published."""
    forced, known = settings.refresh == "listings", trust or {}
    if settings.refresh == "pages":
        return Strategy("crawl.refresh is pages", trust=known)
    if not may_go_cheap(draft, settings):
        return Strategy(f"the shop is not known to have more than {_LARGE_SHOP:,} products", trust=known)
    if trust is None:
        return Strategy("the night before published nothing to compare with")
    if draft.day.toordinal() - draft.state.get("audit_failed_on", 0) < _DISTRUST_DAYS:
        return Strategy(f"an audit failed within the last {_DISTRUST_DAYS} days", trust=trust)
    if both := tuple(name for name in _ROUTES if trust[name].gives_price and trust[name].gives_stock):
        return Strategy(f"the {_ROUTES[both[0]]} gave price and stock rightly on the night before", both, trust=trust)
    if forced and (prices := tuple(name for name in _ROUTES if trust[name].gives_price)):
        why = "crawl.refresh is listings; but the cards do not tell stock, which is only as fresh as each page"
        return Strategy(why, prices, needs_stock=False, trust=trust)
    return Strategy("no listing or feed gave both price and stock rightly on the night before", trust=trust)


def compare_with_statements(draft: DayDraft, strategy: Strategy, settings: Crawl) -> None:
    """Mark each known product that is not yet visited as changed, as covered by a witness, or as neither."""
    watched = {name for watch in settings.watch for name in (watch, key_of(watch))}
    for product in draft.table.where("status = 'unvisited' AND origin = 'known' AND digest NOT NULL"):
        row, before = product.row, (product.reason, product.covered_by)
        said, terms = draft.statements.of(product.number), draft.statements.terms_of(row.product_id)
        product.covered_by = None
        if _has_changed(row.listed_as or [], said, terms, strategy):
            product.reason = "changed"
        elif terms and not watched & {row.product_id, key_of(row.address)} and _is_settled(draft, product):
            vouching = [each for digest, each in said.items() if digest in (row.listed_as or ())]
            witnesses = {each.witness for each in vouching if _covers(each, terms, strategy.needs_stock)}
            product.covered_by = next((_ROUTES[name] for name in strategy.witnesses if name in witnesses), None)
        if (product.reason, product.covered_by) != before:
            draft.table.save_plan(product)


def says_the_same(product: TrackedProduct, said: Mapping[str, Statement]) -> bool:
    """Whether the witness that covers the product still says what it said when the page was last seen."""
    earlier = product.row.listed_as or ()
    return any(digest in earlier and _ROUTES[each.witness] == product.covered_by for digest, each in said.items())


def take_turns(draft: DayDraft, strategy: Strategy, settings: Crawl) -> None:
    """Choose the audit's pages, and as many of the oldest as it takes to fetch every page in full in time."""
    table, today = draft.table, draft.day.toordinal()
    period = ROTATION_DAYS if strategy.witnesses else _RECHECK_DAYS
    if strategy.witnesses:
        _draw_audit(draft, _AUDITED_IN_BUDGET if settings.max_pages else _AUDITED)
    waiting = "status = 'unvisited' AND digest NOT NULL AND reason IS NULL"
    nights_left = Counter[int]()
    for opened_on, count in table.counts("opened_on", waiting):
        nights_left[min(max(opened_on + period - today, 0), period) + 1] += count
    opened_anyway = table.count("reason NOT NULL") / max(table.count("digest NOT NULL"), 1)
    table.choose("turn", waiting, _even_pace(nights_left, opened_anyway), today, oldest_first=True)


def _draw_audit(draft: DayDraft, count: int) -> None:
    """Pages that discovery has opened cost nothing more, and no card may stand in for a page that is at hand."""
    table = draft.table
    for address in draft.pages.products_opened():
        if (product := table.at(address)) and product.covered_by:
            product.reason, count = "audit", count - 1
            table.save_plan(product)
    waiting = "covered_by NOT NULL AND reason IS NULL"
    table.choose("audit", waiting, max(count, 0), draft.day.toordinal(), oldest_first=False)


def _even_pace(nights_left: Mapping[int, int], opened_anyway: float) -> int:
    """Pages a night that meet every deadline, if each night opens about that share of them for other reasons."""
    remaining = 1 - min(opened_anyway, _MOST_OPENED_ANYWAY)
    due = pace = 0
    for nights in sorted(nights_left):
        due += nights_left[nights]
        pace = max(pace, int(due / sum(remaining**-night for night in range(nights))))
    return pace


def _has_changed(listed_as: list[str], said: dict[str, Statement], terms: Terms | None, strategy: Strategy) -> bool:
    for witness in {each.witness for each in said.values()}:
        earlier = {digest for digest in listed_as if digest.startswith(witness)}
        if earlier and not earlier & said.keys():
            return True
        # One card may come from a cache, while another shows a sale in a form that no rule reads yet.
        amounts = {digest: set(each.amounts) for digest, each in said.items() if each.witness == witness}
        if earlier and set().union(*amounts.values()).difference(*(amounts.get(digest, ()) for digest in earlier)):
            return True
        # A witness that is always wrong, such as one that leaves out tax, is no news.
        is_believed = not earlier or strategy.trust.get(witness, Trust()).gives_price
        stated = [Terms.of(each) for each in said.values() if each.witness == witness]
        if terms and is_believed and any(_with_its_price(each, terms).contradicts(terms) for each in stated):
            return True
    return False


def _with_its_price(stated: Terms, terms: Terms) -> Terms:
    """A page may show the price of any of its variants, where a feed or a card gives the lowest."""
    prices = {price for price, _ in (*stated.variants, *terms.variants)}
    return stated._replace(price=terms.price) if {stated.price, terms.price} <= prices else stated


def _is_settled(draft: DayDraft, product: TrackedProduct) -> bool:
    row = product.row
    has_moved = bool(row.page and key_of(row.page.url or "") != key_of(row.address))
    return not row.missing_since and not has_moved and all(map(draft.pages.intact, row.captures))


def _covers(statement: Statement, terms: Terms, needs_stock: bool) -> bool:
    stated = _with_its_price(Terms.of(statement), terms)
    has_stock = stated.buyable is not None and terms.buyable in {stated.buyable, None}
    has_stock = has_stock and stated.is_awaited >= terms.is_awaited  # Else its arrival would not show.
    return stated.price == terms.price and (has_stock or not needs_stock) and _covers_variants(stated, terms)


def _covers_variants(stated: Terms, terms: Terms) -> bool:
    """Whether it states each variant's price and stock, as the page does wherever that states them."""
    if not terms.variants:
        return True
    if len(stated.variants) != len(terms.variants) or any(buyable is None for _, buyable in stated.variants):
        return False
    columns = zip(zip(*terms.variants, strict=True), zip(*stated.variants, strict=True), strict=True)
    return all(Counter(value for value in known if value is not None) <= Counter(said) for known, said in columns)
