"""For any subword, the lexicon's subwords closest to it in meaning: mostly its translations and inflections."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from stocktake.text.phrase_model import words_and_sides
from stocktake.text.subwords import split_subwords
from training.phrases.examples import Example
from training.phrases.pretrained import Pretrained

COUNT = 24
# Shares are a softmax over cosines at this temperature, in which "none of them" takes part with this cosine.
TEMPERATURE, FAR = 0.06, 0.22
NEAR = 0.55  # No cosine counts as more, so that an anchor shares in what its translations learn.
_CHUNK = 2000


class Neighbours:
    """The lexicon's subwords are the anchors."""

    def __init__(self, phrases: Sequence[Example], pretrained: Pretrained, cache: Path) -> None:
        self.languages = sorted({phrase.language for phrase in phrases})
        used = {(word, phrase.language) for phrase in phrases for word in words_and_sides(*phrase.parts)[0]}
        pairs = [
            (subword.row, language) for word, language in used for subword in split_subwords(word, pretrained.keys)
        ]
        rows, places = np.unique([row for row, _ in pairs], return_inverse=True)
        self.count = len(rows)
        self._is_used = torch.zeros(len(self.languages), self.count, dtype=torch.bool)
        self._is_used[[self.languages.index(language) for _, language in pairs], places] = True
        nearest, self.cosines = _nearest(pretrained, torch.from_numpy(rows), cache / "neighbours.pt")
        self.nearest = torch.searchsorted(torch.from_numpy(rows), nearest)  # For each subword, its nearest anchors.

    def used_by(self, languages: Collection[str]) -> Tensor:
        """For each anchor, whether one of these languages has it."""
        return self._is_used[[language in languages for language in self.languages]].any(dim=0)


def _nearest(pretrained: Pretrained, anchors: Tensor, cache: Path) -> tuple[Tensor, Tensor]:
    """Each subword's nearest anchors as rows, and their cosines. The search is slow, so only new anchors are tried."""
    size = len(pretrained.vectors), COUNT
    tried, rows, cosines = anchors[:0], anchors[0].repeat(size), torch.full(size, -1.0)
    if cache.exists() and torch.isin((stored := torch.load(cache))[0], anchors).all():
        tried, rows, cosines = stored
    new = anchors[~torch.isin(anchors, tried)]
    vectors = torch.from_numpy(pretrained.vectors[new.numpy()]).bfloat16()
    for start in range(0, size[0], _CHUNK) if len(new) else ():
        part = slice(start, start + _CHUNK)
        found = (torch.tensor(pretrained.vectors[part]).bfloat16() @ vectors.T).float()
        cosines[part], places = torch.cat([cosines[part], found], dim=1).topk(COUNT)
        rows[part] = torch.cat([rows[part], new.expand(len(found), -1)], dim=1).gather(1, places)
    if len(new):
        torch.save((anchors, rows, cosines), cache)
    return rows, cosines


def shares(cosines: Tensor, is_allowed: Tensor) -> Tensor:
    """How much each neighbour counts. The shares of a subword that is far from all anchors add up to nearly nothing."""
    odds = ((cosines.clamp(max=NEAR) - FAR) / TEMPERATURE).exp() * is_allowed
    return odds / (1 + odds.sum(dim=1, keepdim=True))
