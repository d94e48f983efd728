"""The faster parser serves a shop only where it is seen to give the same records as lxml."""

from __future__ import annotations

import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from stocktake import limits
from stocktake.extract.product import Extractor
from stocktake.html.document import Document
from stocktake.html.html5_tree import Html5Tree
from stocktake.html.page import Page, PageSet
from stocktake.rules.model import RuleSet

_MOST_PAGES = 100
_FEWEST_PAGES = 10
_ENOUGH_BYTES = 8 * limits.MIB
_PAGES_SHOWING_THE_TEMPLATE = 5


def with_parser_chosen(rules: RuleSet, pages: PageSet) -> RuleSet:
    sample = list(_sample(pages))
    plain = replace(rules, parser="lxml", known_slips=())
    slips = [Html5Tree(Document(page).html).slips() for page in islice(sample, _PAGES_SHOWING_THE_TEMPLATE)]
    if not slips:
        return plain
    fast = replace(rules, parser="html5", known_slips=tuple(sorted(set.intersection(*slips))))
    one, other = Extractor(plain), Extractor(fast)
    return fast if all(one.extract(page) == other.extract(page) for page in sample) else plain


def _sample(pages: PageSet) -> Iterator[Page]:
    size = 0
    for count, place in enumerate(random.Random(0).sample(range(len(pages)), min(len(pages), _MOST_PAGES)), 1):
        if not (page := pages[place]).error:
            yield page
        size += len(page.body)
        if size > _ENOUGH_BYTES and count >= _FEWEST_PAGES:
            return
