"""Labelled sets of offers, as the candidate pairs that the matcher would score."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from benchmarks import matching as benchmark
from stocktake.matching.differences import PACK_DIFFERENCES, VARIANT_DIFFERENCES
from stocktake.matching.links import Pair, candidate_pairs
from stocktake.matching.offers import OfferList
from training.matching.generated import episodes, shelves, split_shop

FOLDS = 3
_EPISODES = 1500
_SHELVES = 300
_SIBLING_OFFERS = 1200


class Example(NamedTuple):
    """One call of the matcher."""

    source: str
    labelled: benchmark.Labelled
    sizes: Mapping[str, int]
    pairs: list[Pair]

    def is_same(self, pair: Pair) -> bool | None:
        return self.labelled.verdict(benchmark.pair_of(*pair.wholes))

    def is_family(self, pair: Pair) -> bool | None:
        """Two real products that differ as variants do may or may not be one model."""
        a, b = pair.wholes
        if self.source in {"episodes", "siblings"}:
            return a.product_id.rpartition("/")[0] == b.product_id.rpartition("/")[0]
        is_same = self.is_same(pair)
        return is_same or (None if any(map(pair.features.get, PACK_DIFFERENCES + VARIANT_DIFFERENCES)) else is_same)


def examples(data: Path) -> Iterator[Example]:
    """The generated part and the real titles that the benchmark calls held out are not among them."""
    for folder in sorted((data / "matching").iterdir()):
        yield _example(folder.name, benchmark.public(folder))
    yield _example("titles", benchmark.real(data / "sites", "tuning"))
    for part, codes in (("tuning", True), ("tuning, translated", False)):
        yield _example("siblings", benchmark.generated(part, _SIBLING_OFFERS, codes=codes))
    for file in [*sorted((data / "mirrors").glob("*.gold.jsonl")), data / "shops/atsurgical.gold.jsonl"]:
        names = (json.loads(line).get("name") for line in file.read_text(encoding="utf-8").splitlines())
        for offers in split_shop([name[0] if isinstance(name, list) else name for name in names if name]):
            yield _example("split", benchmark.labelled_by_id(offers))
    for offers in chain(episodes(_EPISODES), shelves(_SHELVES)):
        yield _example("episodes", benchmark.labelled_by_id(offers))


def fold_of(pair: Pair) -> int:
    """By the first word of a title, which is mostly the brand, so that a fold has brands of its own."""
    return crc32("".join((pair.wholes[0].name or "").casefold().split()[:1]).encode()) % FOLDS


def _example(source: str, labelled: benchmark.Labelled) -> Example:
    offers = OfferList(labelled.offers)
    return Example(source, labelled, offers.sizes(), list(candidate_pairs(offers)))
