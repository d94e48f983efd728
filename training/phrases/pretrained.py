"""The vocabulary and subword vectors of LaBSE (Apache-2.0), which place words of one meaning close in 109 languages."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from stocktake.text.subwords import AMOUNT, key_of, normalised, split_words

NAME = "sentence-transformers/LaBSE"
REVISION = "836121a0533e5664b21c7aacc5d22951f2b8b25b"


@dataclass(frozen=True)
class Pretrained:
    keys: NDArray[np.uint32]  # Sorted.
    vectors: NDArray[np.float16]  # One for each key, and a last one of zeros for unknown characters.
    words: list[str]  # The subwords that can start a word, the commonest first.


def load(cache: Path) -> Pretrained:
    if not (cache / "words.txt").exists():
        _prepare(cache)
    words = (cache / "words.txt").read_text("utf-8").split()
    return Pretrained(np.load(cache / "keys.npy"), np.load(cache / "vectors.npy", mmap_mode="r"), words)


def _prepare(cache: Path) -> None:
    from huggingface_hub import hf_hub_download
    from safetensors import safe_open

    vocabulary = Path(hf_hub_download(NAME, "vocab.txt", revision=REVISION)).read_text("utf-8").split("\n")
    with safe_open(hf_hub_download(NAME, "model.safetensors", revision=REVISION), "numpy") as weights:
        table = weights.get_tensor("embeddings.word_embeddings.weight")
    commonest: dict[int, tuple[int, str]] = {}  # Of the spellings that differ only in case.
    for row, subword in enumerate(map(normalised, vocabulary)):
        bare = subword.removeprefix("##")
        if bare == AMOUNT or split_words(bare) == [bare]:
            commonest.setdefault(key_of(subword), (row, subword))
    keys = sorted(commonest)
    vectors = table[[commonest[key][0] for key in keys]]
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cache.mkdir(parents=True, exist_ok=True)
    np.save(cache / "keys.npy", np.array(keys, np.uint32))
    np.save(cache / "vectors.npy", np.vstack([vectors.astype(np.float16), np.zeros_like(vectors[:1], np.float16)]))
    words = [subword for _, subword in commonest.values() if subword.isalpha()]
    (cache / "words.txt").write_text("\n".join(words), "utf-8")
