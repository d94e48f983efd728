"""The phrase model: multilingual subword vectors and character n-grams, one convolution, and a head for each question.

`training.phrases` fits it and writes its file. docs/phrase-model.md is its model card.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stocktake.text.subwords import AMOUNT, rows_of, split_subwords, split_words

FILE = Path(__file__).with_name("phrase_model.npz")
_MOST_WORDS = 40  # On each side of an amount.

Vectors = NDArray[np.float32]


def words_and_sides(before: str, after: str | None) -> tuple[list[str], list[int]]:
    """A phrase's words, each with 1 if it follows the amount. Without `after`, the phrase holds no amount."""
    if after is None:
        first, last = split_words(before)[:_MOST_WORDS], []
    else:
        first, last = [*split_words(before)[-_MOST_WORDS:], AMOUNT], split_words(after)[:_MOST_WORDS]
    return first + last, [0] * len(first) + [1] * len(last)


class PhraseModel:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._arrays = dict(arrays)
        self._word_vectors = lru_cache(maxsize=16384)(self._embed)

    def probabilities(self, head: str, before: str, after: str | None = None) -> dict[str, float]:
        """The probability of each of the head's classes."""
        arrays = self._arrays
        names = arrays[f"{head}_classes"].tolist()
        words, sides = words_and_sides(before, after)
        if words in ([], [AMOUNT]):
            return {name: float(name == "none") for name in names}
        edge = np.zeros_like(arrays["sides"][:1])
        placed = (self._word_vectors(word) + arrays["sides"][side] for word, side in zip(words, sides, strict=True))
        row = np.concatenate([edge, *placed, edge])
        found = np.maximum(self._layer("window", np.hstack([row[:-2], row[1:-1], row[2:]])), 0)
        scores = self._layer(head, np.concatenate([found.max(axis=0), found.mean(axis=0)]))
        odds = np.exp(scores - scores.max())
        return dict(zip(names, (odds / odds.sum()).tolist(), strict=True))

    def _layer(self, name: str, inputs: Vectors) -> Vectors:
        outputs: Vectors = inputs @ self._arrays[f"{name}_weights"] + self._arrays[f"{name}_bias"]
        return outputs

    def _embed(self, word: str) -> Vectors:
        """One vector for each of the word's subwords."""
        subwords = split_subwords(word, self._arrays["vocabulary"])
        vectors = self._look_up("subword", [subword.row for subword in subwords])
        for vector, (_, ngrams) in zip(vectors, subwords, strict=True):
            if ngrams:
                rows = rows_of(ngrams, self._arrays["ngrams"])
                vector += self._look_up("ngram", rows).sum(axis=0) / len(rows) ** 0.5
        return vectors

    def _look_up(self, table: str, rows: Sequence[int]) -> Vectors:
        """Rows of a product-quantised table, in which each byte picks a centroid for one slice of the vector."""
        centroids = self._arrays[f"{table}_centroids"]
        codes = self._arrays[f"{table}_codes"][list(rows)]
        vectors: Vectors = centroids[np.arange(len(centroids)), codes].reshape(len(rows), -1)
        return vectors


@cache
def shipped_model() -> PhraseModel:
    with np.load(FILE) as arrays:
        return PhraseModel(arrays)
