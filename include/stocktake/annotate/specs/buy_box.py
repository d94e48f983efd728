"""Telling the table of price, stock and item number from the specification, in any language."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from stocktake.annotate.pagetype.outline import content_of
from stocktake.annotate.specs.families import Family
from stocktake.annotate.specs.runs import SpecPage
from stocktake.annotate.specs.vocabulary import Cue, kind_of_name
from stocktake.text.prices import find_amounts

_MOST_ROWS = 8
_MOST_COMPARED = 10  # Pages.
_NEAR_HEADING = 1500  # Characters.
_LONGEST_PRICE = 80


def without_buy_boxes(families: Sequence[Family], accepted: float) -> list[Family]:
    """A buy box stays only where no better block stands beside it, since it may then be all that the shop tells."""
    boxes = {family for family in families if _is_buy_box(family)}
    sheets = [family for family in families if family not in boxes and family.score >= accepted]
    return [family for family in families if family not in boxes or not any(_beats(s, family) for s in sheets)]


def _beats(sheet: Family, box: Family) -> bool:
    is_better = sheet.score > box.score or sheet.cue == Cue.STRONG
    return is_better and not sheet.by_page.keys().isdisjoint(box.by_page)


def _is_buy_box(family: Family) -> bool:
    if family.cue == Cue.STRONG or family.pairs_a_page > _MOST_ROWS:
        return False
    attributes = sum(count for name, count in family.names.items() if kind_of_name(name) == "attribute")
    if 2 * attributes >= family.names.total():
        return False
    pages = list(islice(family.by_page, _MOST_COMPARED))
    return 2 * sum(_states_the_price(family, page) for page in pages) > len(pages)


def _states_the_price(family: Family, page: SpecPage) -> bool:
    """The page's price is taken to be the first after its heading."""
    values = (pair.value for run in family.by_page[page] for pair in run.pairs if len(pair.value) < _LONGEST_PRICE)
    stated = {amount.value for value in values for amount in find_amounts(value) if amount.sign}
    if not stated:
        return False
    outline = content_of(page.document)[1]
    start = outline.heading.end if outline.heading else 0
    prices = (amount.value for amount in find_amounts(outline.text[start : start + _NEAR_HEADING]) if amount.sign)
    return next(prices, None) in stated
