"""Which pairs, among very many offers, are worth comparing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, groupby

import numpy as np

from stocktake.matching.index import TitleIndex
from stocktake.matching.offers import OfferTable

_PER_SHOP = 4
_MOST_CANDIDATES = 200
_SHARE_OF_BEST = 0.5


def sharing_a_code(codes: Sequence[str | None], shops: Sequence[int]) -> Iterator[tuple[int, int]]:
    coded = sorted((number for number, code in enumerate(codes) if code), key=lambda number: codes[number] or "")
    for _, members in groupby(coded, key=codes.__getitem__):
        yield from ((a, b) for a, b in combinations(members, 2) if shops[a] != shops[b])


def named_alike(table: OfferTable, index: TitleIndex) -> Iterator[tuple[int, int]]:
    """For each offer, the few in each other shop that share most of its rare words. Each pair comes once."""
    shops = np.frombuffer(table.shops, np.uint32)
    has_gtin = np.array([code is not None for code in table.gtins], bool)
    shops_lacking_gtins = set(shops[~has_gtin].tolist())
    seen: set[int] = set()
    # In order of name, so that neighbours are still in the table's cache.
    for a in sorted(range(len(shops)), key=table.names.__getitem__):
        if has_gtin[a] and shops_lacking_gtins <= {table.shops[a]}:
            continue
        numbers, scores = index.search(table.names[a])
        elsewhere = (shops[numbers] != shops[a]) & ~(has_gtin[numbers] & has_gtin[a])
        numbers, scores = numbers[elsewhere], scores[elsewhere]
        best = np.argsort(-scores, kind="stable")[:_MOST_CANDIDATES]
        taken: Counter[int] = Counter()
        for b in numbers[best[scores[best] >= _SHARE_OF_BEST * scores.max(initial=0)]].tolist():
            taken[table.shops[b]] += 1
            if taken[table.shops[b]] <= _PER_SHOP and (pair := min(a, b) << 32 | max(a, b)) not in seen:
                seen.add(pair)
                yield a, b
