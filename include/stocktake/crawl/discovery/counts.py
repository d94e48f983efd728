"""What a listing says of its own size: "60 results", "Showing 1-12 of 60"."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from lxml.html import HtmlElement

from stocktake.html.tree import collapse
from stocktake.text.lexicon import words

_NUMBER = re.compile(r"\d{1,3}(?:[,. ]\d{3})+(?!\d)|\d{1,7}")
_NOUN = words("counted_products").pattern
_COUNTED = re.compile(rf"\d ?{_NOUN}|{_NOUN}(?: ?[:(]| \w+:) ?\d", re.IGNORECASE)
_RANGE = re.compile(r"(?<![\d/.-])1(?: ?[-–—~〜～] ?| [^\W\d]{1,6} )\d+(?![.-]?\d)")  # 1-12, or 1 to 12, and no date.
_COUNT_CLASS = re.compile(r"(?:result|product|item)s?[-_]*(?:count|total|number|found)|toolbar-amount", re.IGNORECASE)
# A number in one of these counts a cart, a filter's matches or another listing.
_ELSEWHERE = ("a", "button", "label", "li", "option", "header", "footer", "aside", "script", "style", "template")
_BLOCKS = ("p", "div", "span", "h1", "h2", "td", "strong", "small", "form")
_LONGEST = 80  # Characters.
_MOST_WORDS = 6  # A longer text is a sentence that happens to hold a number.
_MOST = 12  # Statements kept of one page.


class StatedCount(NamedTuple):
    total: int
    on_page: int | None = None  # How many of them the page says that it shows.


def stated_counts(root: HtmlElement) -> tuple[StatedCount, ...]:
    """Candidates. `listing_size` checks them against the products that the page turns out to show."""
    found: dict[StatedCount, None] = {}
    for element in root.iter(*_BLOCKS):
        if len(element) > 8 or any(len(child) for child in element):
            continue
        text = element.text_content()
        is_short = _NUMBER.search(text) and len(text := collapse(text)) <= _LONGEST
        if is_short and next(element.iterancestors(*_ELSEWHERE), None) is None and element.find("a") is None:
            found.update(dict.fromkeys(_counts_in(text, f"{element.get('class')} {element.get('id')}")))
    return tuple(islice(found, _MOST))


def listing_size(counts: Iterable[StatedCount], shown: int) -> int | None:
    """The listing's total, from the statements that fit a page which shows so many products."""
    # Beside its own products, a page may show a few suggestions.
    ranges = {total for total, on_page in counts if on_page and shown / 2 < on_page <= shown}
    totals = ranges or {total for total, on_page in counts if on_page is None and total > shown / 2}
    return totals.pop() if len(totals) == 1 and shown else None


def _counts_in(text: str, names: str) -> Iterator[StatedCount]:
    numbers = [int(re.sub(r"\D", "", number)) for number in _NUMBER.findall(text)]
    is_named = bool(_COUNT_CLASS.search(names) or (_COUNTED.search(text) and len(text.split()) <= _MOST_WORDS))
    if len(numbers) == 1 and is_named:
        yield StatedCount(numbers[0])
    elif len(numbers) == 2 and is_named and 0 < numbers[0] <= numbers[1]:
        yield StatedCount(numbers[1], numbers[0])
    elif len(numbers) in {3, 4} and _RANGE.search(text):
        # In any language: a range, with the total after or before it. A fourth number counts the pages.
        for first, last, total in (numbers[:3], (*numbers[1:3], numbers[0])):
            if first == 1 and first < last <= total:
                yield StatedCount(total, last)
