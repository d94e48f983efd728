"""A trained network as the arrays of the shipped file."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from training.phrases.examples import CLASSES
from training.phrases.network import Network

_SLICES, _CENTROIDS = 16, 256  # One byte for each slice of a vector.
_SAMPLE, _ROUNDS, _CHUNK = 20_000, 8, 20_000


@torch.no_grad()
def arrays_of(network: Network) -> dict[str, NDArray[Any]]:
    chunks = torch.arange(len(network.pretrained.vectors)).split(_CHUNK)
    subwords = torch.cat([network.meaning(rows, torch.full_like(rows, -1)) for rows in chunks])
    tables = {"subword": subwords, "ngram": network.ngrams.weight}
    arrays = {
        "vocabulary": network.pretrained.keys,
        "ngrams": network.ngram_keys,
        "sides": network.sides.detach().numpy(),
    }
    for name, table in tables.items():
        arrays[f"{name}_centroids"], arrays[f"{name}_codes"] = _quantised(table.detach().numpy())
    for name, layer in {"window": network.window, **network.heads}.items():
        arrays[f"{name}_weights"] = np.ascontiguousarray(layer.weight.detach().numpy().T)
        arrays[f"{name}_bias"] = layer.bias.detach().numpy()
    return arrays | {f"{head}_classes": np.array(names) for head, names in CLASSES.items()}


def _quantised(table: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
    """Product quantisation. Long vectors, which are the telling words, are sampled more and so kept more exactly."""
    weights = (table.astype(np.float64) ** 2).sum(axis=1) ** 2
    sample = np.random.default_rng(0).choice(len(table), _SAMPLE, p=weights / weights.sum())
    all_centroids, all_codes = [], []
    for part in np.split(table, _SLICES, axis=1):
        points = part[sample]
        centroids = points[:_CENTROIDS].copy()
        for _ in range(_ROUNDS):
            nearest = _nearest(points, centroids)
            np.add.at(centroids, nearest, points)
            centroids /= 1 + np.bincount(nearest, minlength=_CENTROIDS)[:, None]
            centroids[0] = 0
        all_centroids.append(centroids)
        all_codes.append(_nearest(part, centroids))
    return np.stack(all_centroids), np.stack(all_codes, axis=1)


def _nearest(points: NDArray[np.float32], centroids: NDArray[np.float32]) -> NDArray[np.uint8]:
    offsets = (centroids**2).sum(axis=1) / 2
    chunks = np.array_split(points, len(points) // 1000 + 1)
    return np.concatenate([(chunk @ centroids.T - offsets).argmax(axis=1) for chunk in chunks]).astype(np.uint8)
