"""Which fetched pages are products. A page alone is misjudged now and then; its peers on the same site correct that."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

from stocktake.crawl.discovery.frontier import Visit
from stocktake.crawl.discovery.links import Position
from stocktake.crawl.discovery.page_summary import PageFacts

# Each witness adds at most this much to the log odds.
_CLASSIFIER = 3.0
_TEMPLATE = 3.0
_CLUSTER = 2.0
_OWN_VARIANTS = 2.0
_DATA_SHEET = 2.0
_SHOWS_CARDS = 1.0
_BY_POSITION = {Position.FEED: 3.0, Position.CARD: 1.0, Position.PAGER: -3.0, Position.START: -2.0}
_COMPARED = 60  # Pages of each kind from which the product template is learnt.
_FEWEST_MARKS = 2
_FEWEST_CARDS = 3


def product_pages(visits: Sequence[Visit]) -> set[Visit]:
    pages = {visit: visit.facts for visit in visits if visit.facts}
    alone = {visit: _odds_alone(visit, facts) for visit, facts in pages.items()}
    sizes = Counter(_peers(visit) for visit in pages)
    votes = Counter(_peers(visit) for visit in pages if alone[visit] > 0)
    odds = {}
    for visit, own in alone.items():
        others, ayes = sizes[_peers(visit)] - 1, votes[_peers(visit)] - (own > 0)
        odds[visit] = own + _CLUSTER * (2 * ayes - others) / (others + 2)
    marks = _product_marks(pages, odds)
    if marks.bit_count() >= _FEWEST_MARKS:
        for visit, facts in pages.items():
            share = (facts.template & marks).bit_count() / marks.bit_count()
            odds[visit] += _TEMPLATE * max(-1.0, min(1.0, 4 * share - 2))  # Sure below a quarter and above three.
    return {visit for visit, value in odds.items() if value > 0}


def _peers(visit: Visit) -> tuple[str, Position]:
    return visit.entry.pattern, visit.entry.position


def _odds_alone(visit: Visit, facts: PageFacts) -> float:
    probability = min(max(facts.probability, 1e-6), 1 - 1e-6)
    odds = max(-_CLASSIFIER, min(_CLASSIFIER, math.log(probability / (1 - probability))))
    # A product that is bought only as its variants has no button to buy it, and looks less like one.
    odds += _OWN_VARIANTS * any(url.partition("?")[0] == visit.url.partition("?")[0] for url in facts.variants)
    # Where a catalog hides its prices, a picture in a listing leads to a page of specifications.
    odds += _DATA_SHEET * (facts.has_pairs and visit.entry.position == Position.TILE)
    return odds - _SHOWS_CARDS * _shows_cards_of_another_kind(visit) + _BY_POSITION.get(visit.entry.position, 0.0)


def _shows_cards_of_another_kind(visit: Visit) -> bool:
    """A bare link led to it, and its cards lead to URLs of another form. A product's suggestions have its own form."""
    if visit.entry.position not in {Position.TEXT, Position.MENU}:
        return False
    patterns = [entry.pattern for entry in visit.links if entry.position == Position.CARD]
    return len(patterns) >= _FEWEST_CARDS and visit.entry.pattern not in patterns


def _product_marks(pages: dict[Visit, PageFacts], odds: dict[Visit, float]) -> int:
    """The kinds of element that nearly all product pages have and few others."""
    products = _spread(
        [facts.template for visit, facts in pages.items() if odds[visit] > 0 and facts.probability > 0.5]
    )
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
