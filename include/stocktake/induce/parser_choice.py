"""The faster parser serves a shop only where it is seen to give the same records as lxml."""

from __future__ import annotations

import random
from dataclasses import replace

from stocktake import limits
from stocktake.extract.product import Extractor
from stocktake.page.page import PageSet
from stocktake.rules.model import RuleSet

_MOST_PAGES = 100
_FEWEST_PAGES = 10
_ENOUGH_BYTES = 12 * limits.MIB


def with_parser_chosen(rules: RuleSet, pages: PageSet) -> RuleSet:
    plain, fast = replace(rules, parser="lxml"), replace(rules, parser="html5")
    extractors = Extractor(plain), Extractor(fast)
    size = 0
    for count, place in enumerate(random.Random(0).sample(range(len(pages)), min(len(pages), _MOST_PAGES)), 1):
        page = pages[place]
        if extractors[0].extract(page) != extractors[1].extract(page):
            return plain
        size += len(page.body)
        if size > _ENOUGH_BYTES and count >= _FEWEST_PAGES:
            break
    return fast
