"""Which of very many offers are worth comparing by name, and their names without the shops' own words."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from stocktake.knowledge.index import TitleIndex

_SEPARATOR = re.compile(r"( [-–—|•·»:]+ )")
_MIN_TITLES = 4
_PER_SHOP = 3
_MOST_CANDIDATES = 30


def without_shop_words(titles: Sequence[tuple[str, str]]) -> list[str]:
    """Each (site, title)'s title, less a last or first part that is the shop's name, or ends nearly all its titles."""
    totals = Counter(site for site, _ in titles)
    endings = Counter((site, parts[-1]) for site, title in titles if len(parts := _SEPARATOR.split(title)) > 1)
    cleaned = []
    for site, title in titles:
        parts = _SEPARATOR.split(title)
        if len(parts) > 1 and (
            _is_name(parts[-1], site) or endings[site, parts[-1]] >= max(_MIN_TITLES, 0.9 * totals[site])
        ):
            title = "".join(parts[:-2])
        elif len(parts) > 1 and _is_name(parts[0], site):
            title = "".join(parts[2:])
        cleaned.append(title)
    return cleaned


def _is_name(part: str, site: str) -> bool:
    name, said = (re.sub(r"^www|[\W_]", "", text.casefold()) for text in (site, part))
    return min(len(name), len(said)) > 3 and (name.startswith(said) or name in said) and len(said) < len(name) + 12


class Blocks:
    def __init__(self, titles: Sequence[str], sites: Sequence[str]) -> None:
        self._titles, self._sites = titles, sites
        self._index = TitleIndex(titles)
        self.weight = self._index.weight

    def pairs(self, is_open: Callable[[int, int], bool]) -> Iterator[tuple[int, int]]:
        seen = set()
        for a, title in enumerate(self._titles):
            for b in self._index.nearest(title, _MOST_CANDIDATES):
                pair = (min(a, b), max(a, b))
                if self._sites[a] != self._sites[b] and pair not in seen and is_open(a, b):
                    seen.add(pair)
                    yield pair
