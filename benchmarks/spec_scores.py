"""Extracted pairs against the labels, by the measure of ../shared/score.py."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from stocktake.record import Spec

Pairs = Iterable[tuple[str, str]]


@dataclass(frozen=True)
class Tally:
    right: int = 0
    wrong: int = 0
    missed: int = 0

    def __add__(self, other: Tally) -> Tally:
        return Tally(self.right + other.right, self.wrong + other.wrong, self.missed + other.missed)

    @property
    def precision(self) -> float:
        return self.right / max(1, self.right + self.wrong)

    @property
    def recall(self) -> float:
        return self.right / max(1, self.right + self.missed)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(1, 2 * self.right + self.wrong + self.missed)

    def __str__(self) -> str:
        return f"{self.precision:.3f} / {self.recall:.3f}"


def text_key(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).casefold()
    return re.sub(r"[\s,;|•·\u200b-\u200f\u00ad\ufeff]+", "", folded).rstrip(":")


def pairs_of(specs: Iterable[Spec]) -> Pairs:
    return [(spec.name, spec.value) for spec in specs]


def tally(pages: Iterable[tuple[dict, Pairs]]) -> Tally:
    """Of pages given as their labels and the pairs found. Those that the knowledge base knows do not count."""
    total = Tally()
    for row, pairs in pages:
        if not row.get("in_kb"):
            expected = _keys(row["pairs"])
            found = _keys(pairs) - (_keys(row.get("optional", [])) - expected)
            total += Tally(len(found & expected), len(found - expected), len(expected - found))
    return total


def _keys(pairs: Pairs) -> set[tuple[str, str]]:
    return {(text_key(name), text_key(value)) for name, value in pairs}
