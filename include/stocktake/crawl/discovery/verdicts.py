"""Which fetched pages are products. A page alone is misjudged now and then; its peers on the same site correct that."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Sequence

from stocktake.crawl.discovery.frontier import Entry, Visit
from stocktake.crawl.discovery.links import Position
from stocktake.crawl.discovery.memory import Memory
from stocktake.crawl.discovery.page_summary import PageFacts
from stocktake.crawl.urls.normal import page_key
from stocktake.crawl.urls.shapes import split_extension
from stocktake.text.lexicon import words

# Each witness adds at most this much to the log odds.
_CLASSIFIER = 3.0
_TEMPLATE = 3.0
_CLUSTER = 2.0
_WAS_A_LISTING = 3.0
_OWN_VARIANTS = 2.0
_DATA_SHEET = 2.0
_NO_PRICES = 1.0
_SHOWS_CARDS = 1.0
_BY_POSITION = {Position.FEED: 3.0, Position.CARD: 1.0, Position.PAGER: -3.0, Position.START: -2.0}
_COMPARED = 60  # Pages of each kind from which the product template is learnt.
_FEWEST_MARKS = 2
_FEWEST_CARDS = 3
_FEWEST_BESIDE = 3  # Products in a folder that show it to be the products'.
_EVERYWHERE = 0.9


def product_pages(visits: Sequence[Visit], known: Collection[Entry], memory: Memory) -> tuple[set[Visit], int]:
    """The product pages, and the marks of their template. `known` entries were products on an earlier night."""
    pages = {visit: visit.facts for visit in visits if visit.facts}
    has_prices = any(entry.position == Position.CARD for visit in pages for entry in visit.links)
    alone = {
        visit: _odds_alone(visit, facts, has_prices) - _WAS_A_LISTING * (visit.entry.digest in memory.walked)
        for visit, facts in pages.items()
    }
    unfetched = Counter(_peers(entry) for entry in known if not entry.visit)
    sizes = Counter(_peers(visit.entry) for visit in pages) + unfetched
    votes = Counter(_peers(visit.entry) for visit in pages if alone[visit] > 0) + unfetched
    odds = {}
    for visit, own in alone.items():
        others, ayes = sizes[_peers(visit.entry)] - 1, votes[_peers(visit.entry)] - (own > 0)
        odds[visit] = own + _CLUSTER * (2 * ayes - others) / (others + 2)
    # The last whole search saw more pages than tonight's, so its template holds while the known products fit it.
    fits = [_fit(facts, memory.template) > 0 for visit, facts in pages.items() if visit.entry in known]
    marks = memory.template if 2 * sum(fits) > len(fits) else _product_marks(pages, odds, known)
    unlike = _spread([facts.template for visit, facts in pages.items() if facts.probability < 0.5 and odds[visit] < 0])

    def is_product(visit: Visit, facts: PageFacts) -> bool:
        fit = _fit(facts, marks)
        if odds[visit] + fit <= 0 or _is_service_page(visit, odds):
            return False
        # A site may have several product templates, but not one that its listings have too.
        return fit >= -_TEMPLATE or sum(_are_alike(facts.template, other) for other in unlike) < 2

    return {visit for visit, facts in pages.items() if visit.entry in known or is_product(visit, facts)}, marks


def _are_alike(template: int, other: int) -> bool:
    return (template & other).bit_count() >= 0.9 * (template | other).bit_count()


def _fit(facts: PageFacts, marks: int) -> float:
    """The log odds that the page's likeness to the product template adds."""
    if marks.bit_count() < _FEWEST_MARKS:
        return 0.0
    share = (facts.template & marks).bit_count() / marks.bit_count()
    return _TEMPLATE * min(1.0, max(4 * share - 2, -4 / 3))  # Having none of it outweighs the classifier.


def _is_service_page(visit: Visit, odds: dict[Visit, float]) -> bool:
    """A cart or a contact page may show products and buttons. But a product may be called "Basket"."""
    folder, _, last = page_key(visit.url).rpartition("/")  # Also of `?route=checkout/cart`.
    position = visit.entry.position
    if position == Position.FEED or not words("service_path").fullmatch(split_extension(last)[0]):
        return False
    if position == Position.CARD:  # A cart's icon beside its total passes for a card, but stands on every page.
        return sum(visit.entry in other.links for other in odds) >= _EVERYWHERE * (len(odds) - 1)
    beside = (other for other in odds if odds[other] > 0 and page_key(other.url).rpartition("/")[0] == folder)
    return position in {Position.MENU, Position.TEXT} or "/" not in folder or sum(1 for _ in beside) <= _FEWEST_BESIDE


def _peers(entry: Entry) -> tuple[str, Position]:
    return entry.pattern, entry.position


def _odds_alone(visit: Visit, facts: PageFacts, has_prices: bool) -> float:
    probability = min(max(facts.probability, 1e-6), 1 - 1e-6)
    odds = max(-_CLASSIFIER, min(_CLASSIFIER, math.log(probability / (1 - probability))))
    # A product that is bought only as its variants has no button to buy it, and looks less like one.
    odds += _OWN_VARIANTS * any(url.partition("?")[0] == visit.url.partition("?")[0] for url in facts.variants)
    # Where a catalog hides its prices, a picture in a listing leads to a page of specifications.
    if facts.has_pairs and visit.entry.position == Position.TILE:
        odds += _DATA_SHEET + _NO_PRICES * (not has_prices)  # The classifier holds the missing price against it.
    return odds - _SHOWS_CARDS * _shows_cards_of_another_kind(visit) + _BY_POSITION.get(visit.entry.position, 0.0)


def _shows_cards_of_another_kind(visit: Visit) -> bool:
    """A bare link led to it, and its cards lead to URLs of another form. A product's suggestions have its own form."""
    if visit.entry.position not in {Position.TEXT, Position.MENU}:
        return False
    patterns = [entry.pattern for entry in visit.links if entry.position == Position.CARD]
    return len(patterns) >= _FEWEST_CARDS and visit.entry.pattern not in patterns


def _product_marks(pages: dict[Visit, PageFacts], odds: dict[Visit, float], known: Collection[Entry]) -> int:
    """The kinds of element that nearly all product pages have and few others."""
    likely = [visit for visit, facts in pages.items() if odds[visit] > 0 and facts.probability > 0.5]
    sure = [visit for visit in likely if visit.entry.position in {Position.CARD, Position.FEED} or visit.entry in known]
    products = _spread([pages[visit].template for visit in (sure if len(sure) >= 3 else likely)])
    others = _spread([facts.template for visit, facts in pages.items() if odds[visit] < -1])
    if len(products) < 3 or len(others) < 2:
        return 0
    return _held_by(products, math.ceil(0.8 * len(products))) & ~_held_by(others, int(0.25 * len(others)) + 1)


def _spread(marks: list[int]) -> list[int]:
    return marks[:: len(marks) // _COMPARED + 1]


def _held_by(pages: list[int], count: int) -> int:
    """The bits that at least `count` of the pages have."""
    at_least = [-1] + [0] * count
    for marks in pages:
        for level in range(count, 0, -1):
            at_least[level] |= at_least[level - 1] & marks
    return at_least[count]
