"""The phrase model in PyTorch, and its training. `stocktake.text.phrase_model` is the same network in numpy."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from stocktake.text.phrase_model import words_and_sides
from stocktake.text.subwords import Subword, rows_of, split_subwords
from training.phrases.examples import CLASSES, Example, Generator
from training.phrases.neighbours import Neighbours, shares
from training.phrases.pretrained import Pretrained

WIDTH, FILTERS = 64, 192
EPOCHS, BATCH = 10, 256
RATE, NGRAM_RATE, ANCHOR_RATE, DECAY = 0.006, 0.03, 0.2, 0.05
# This share of phrases is shown as if in a new language: without n-grams, and without anchors of their language alone.
AS_IF_NEW = 0.5
VECTOR_NOISE, DROPOUT = 0.8, 0.15


class Batch(NamedTuple):
    subwords: list[Subword]
    hidden: Tensor  # For each, the number of the language to hide, or -1.
    places: Tensor  # For each phrase, its subwords' places in that list, padded with -1.
    sides: Tensor


class Network(nn.Module):
    def __init__(self, pretrained: Pretrained, neighbours: Neighbours, phrases: Sequence[Example]) -> None:
        super().__init__()
        languages = {phrase.language for phrase in phrases}
        words = {word for phrase in phrases for word in words_and_sides(*phrase.parts)[0]}
        subwords = (subword for word in words for subword in split_subwords(word, pretrained.keys))
        self.ngram_keys = np.unique([key for subword in subwords for key in subword.ngrams]).astype(np.uint32)
        self.pretrained, self.neighbours = pretrained, neighbours
        self.anchors = nn.EmbeddingBag(neighbours.count, WIDTH, mode="sum")
        nn.init.zeros_(self.anchors.weight)
        self._allowed = torch.stack([neighbours.used_by(languages - {one}) for one in [*neighbours.languages, "", ""]])
        self.projection = nn.Linear(pretrained.vectors.shape[1], WIDTH, bias=False)
        nn.init.normal_(self.projection.weight, std=0.2)
        self.ngrams = nn.EmbeddingBag(len(self.ngram_keys) + 1, WIDTH, mode="sum", sparse=True, padding_idx=-1)
        nn.init.zeros_(self.ngrams.weight)
        self.sides = nn.Parameter(torch.zeros(2, WIDTH))
        self.window = nn.Linear(3 * WIDTH, FILTERS)
        self.heads = nn.ModuleDict({head: nn.Linear(2 * FILTERS, len(names)) for head, names in CLASSES.items()})
        self._split = cache(self._subwords)

    def _subwords(self, word: str) -> list[Subword]:
        """With rows in place of the n-grams' keys."""
        subwords = split_subwords(word, self.pretrained.keys)
        return [Subword(row, tuple(rows_of(ngrams, self.ngram_keys))) for row, ngrams in subwords]

    def encode(self, example: Example) -> list[tuple[Subword, int]]:
        words, sides = words_and_sides(*example.parts)
        return [(subword, side) for word, side in zip(words, sides, strict=True) for subword in self._split(word)]

    def forward(self, batch: Batch) -> Tensor:
        """What the heads read of each phrase."""
        vectors = self.meaning(torch.tensor([subword.row for subword in batch.subwords]), batch.hidden)
        vectors = vectors + self._spelling(batch.subwords, batch.hidden < 0)
        row = functional.embedding(batch.places.clamp(min=0), vectors) + functional.embedding(batch.sides, self.sides)
        if self.training:
            weights = self.projection.weight  # As noise of that size on the pretrained vectors would come out.
            spread = torch.linalg.cholesky(weights @ weights.T / weights.shape[1])
            row = row + VECTOR_NOISE * torch.randn_like(row) @ spread.T
        is_there = (batch.places >= 0).unsqueeze(2)
        row = functional.pad(row * is_there, (0, 0, 1, 1))
        found = self.window(torch.cat([row[:, :-2], row[:, 1:-1], row[:, 2:]], dim=2)).relu() * is_there
        pooled = torch.cat([found.max(dim=1).values, found.sum(dim=1) / is_there.sum(dim=1)], dim=1)
        return functional.dropout(pooled, DROPOUT, self.training)

    def meaning(self, rows: Tensor, hidden: Tensor) -> Tensor:
        """A projection of each pretrained vector, plus the learnt vectors of its neighbours. Shipped as a table."""
        nearest, cosines = self.neighbours.nearest[rows], self.neighbours.cosines[rows]
        weights = shares(cosines, self._allowed[hidden.unsqueeze(1), nearest])
        vectors = torch.from_numpy(self.pretrained.vectors[rows.numpy()]).float()
        return self.projection(vectors) + self.anchors(nearest, per_sample_weights=weights)

    def _spelling(self, subwords: list[Subword], is_shown: Tensor) -> Tensor:
        ngrams = [subword.ngrams * shown for subword, shown in zip(subwords, is_shown.tolist(), strict=True)]
        sizes = [len(some) for some in ngrams]
        rows = torch.from_numpy(np.array([row for some in ngrams for row in some], np.int64))
        sums = self.ngrams(rows, torch.tensor([0, *accumulate(sizes[:-1])]))
        return sums / torch.tensor(sizes).clamp(min=1).sqrt().unsqueeze(1)


def train(
    phrases: Sequence[Example], pretrained: Pretrained, neighbours: Neighbours, background: Mapping[str, Sequence[str]]
) -> Network:
    torch.manual_seed(0)
    network = Network(pretrained, neighbours, phrases)
    generator, random = Generator(phrases, pretrained.words, background), Random(0)
    dense = [weights for name, weights in network.named_parameters() if not name.startswith(("ngrams", "anchors"))]
    optimisers = {
        torch.optim.AdamW(dense, weight_decay=DECAY): RATE,
        torch.optim.Adagrad([network.ngrams.weight]): NGRAM_RATE,
        torch.optim.Adagrad([network.anchors.weight]): ANCHOR_RATE,
    }
    for epoch in range(EPOCHS):
        batches = list(_batches(network, list(generator.epoch()), random))
        for step, (examples, batch) in enumerate(random.sample(batches, len(batches))):
            done = (epoch + step / len(batches)) / EPOCHS
            network.zero_grad()
            _loss(network, examples, batch).backward()
            for optimiser, rate in optimisers.items():
                optimiser.param_groups[0]["lr"] = rate * min(0.1 + 20 * done, 1 - done)
                optimiser.step()
    return network.eval()


def _loss(network: Network, examples: list[Example], batch: Batch) -> Tensor:
    pooled, loss = network(batch), torch.zeros(())
    for head, names in CLASSES.items():
        labels = torch.tensor([names.index(each.label) if each.head == head else -1 for each in examples])
        scores = network.heads[head](pooled)
        loss = loss + functional.cross_entropy(scores, labels, ignore_index=-1, reduction="sum", label_smoothing=0.02)
    return loss / BATCH


def _batches(network: Network, examples: list[Example], random: Random) -> Iterator[tuple[list[Example], Batch]]:
    """Phrases of about one length together, so that little is padding."""
    encoded = [(example, tokens) for example in examples if (tokens := network.encode(example))]
    encoded.sort(key=lambda pair: len(pair[1]) + 4 * random.random())
    numbers = {language: number for number, language in enumerate([*network.neighbours.languages, ""])}
    for start in range(0, len(encoded), BATCH):
        chosen, rows = zip(*encoded[start : start + BATCH], strict=True)
        hidden = [numbers[example.language] if random.random() < AS_IF_NEW else -1 for example in chosen]
        yield list(chosen), batch_of(rows, hidden)


def batch_of(rows: Sequence[list[tuple[Subword, int]]], hidden: Sequence[int]) -> Batch:
    known: dict[tuple[Subword, int], int] = {}
    places = np.full((len(rows), max(map(len, rows))), -1)
    sides = np.zeros_like(places)
    for index, row in enumerate(rows):
        places[index, : len(row)] = [known.setdefault((subword, hidden[index]), len(known)) for subword, _ in row]
        sides[index, : len(row)] = [side for _, side in row]
    subwords, languages = zip(*known, strict=True)
    return Batch(list(subwords), torch.tensor(languages), torch.from_numpy(places), torch.from_numpy(sides))
