"""Scores ridge regression on other vectors of the same phrases, with each language left out in turn.

python -m training.phrases.rivals ngrams
python -m training.phrases.rivals sentence-transformers/LaBSE
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from stocktake.text.subwords import key_of, split_words
from training.phrases.examples import CLASSES, Example, listed
from training.phrases.scoring import report

_BUCKETS, _BATCH, _PENALTY = 2048, 128, 0.5


def ngram_vectors(texts: Sequence[str]) -> NDArray[np.float32]:
    vectors = np.zeros((len(texts), _BUCKETS), np.float32)
    for vector, text in zip(vectors, texts, strict=True):
        line = f" {' '.join(split_words(text))} "
        vector[[key_of(line[at : at + size]) % _BUCKETS for size in (3, 4) for at in range(len(line))]] = 1
    return vectors


@torch.no_grad()
def encoder_vectors(name: str, texts: Sequence[str]) -> NDArray[np.float32]:
    from transformers import AutoModel, AutoTokenizer

    tokenizer, encoder = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name, dtype=torch.bfloat16)
    vectors = torch.zeros(len(texts), encoder.config.hidden_size)
    for rows in torch.tensor([len(text) for text in texts]).argsort().split(_BATCH):
        batch = tokenizer([texts[row] for row in rows], padding=True, return_tensors="pt")
        output = encoder(**batch)
        summed = (output.last_hidden_state * batch["attention_mask"].unsqueeze(2)).sum(dim=1)
        pooled = output.pooler_output if name.endswith("LaBSE") else summed / batch["attention_mask"].sum(1, True)
        vectors[rows] = pooled.float()
    return vectors.numpy()


def left_out(phrases: Sequence[Example], vectors: NDArray[np.float32]) -> Iterator[tuple[Example, str]]:
    """Each phrase with the answer of a fit on all other languages."""
    for head, names in CLASSES.items():
        rows = [row for row, phrase in enumerate(phrases) if phrase.head == head]
        inputs = vectors[rows] - vectors[rows].mean(axis=0)
        inputs /= np.linalg.norm(inputs, axis=1, keepdims=True)
        targets = np.eye(len(names), dtype=np.float32)[[names.index(phrases[row].label) for row in rows]]
        languages = np.array([phrases[row].language for row in rows])
        gram, moments = inputs.T @ inputs + _PENALTY * np.eye(inputs.shape[1], dtype=np.float32), inputs.T @ targets
        for language in np.unique(languages):
            [out] = np.nonzero(languages == language)
            weights = np.linalg.solve(gram - inputs[out].T @ inputs[out], moments - inputs[out].T @ targets[out])
            for place, best in zip(out, (inputs[out] @ weights).argmax(axis=1), strict=True):
                yield phrases[rows[place]], names[best]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rival", help="ngrams, or the name of a sentence encoder on Hugging Face")
    rival, phrases = parser.parse_args().rival, listed()
    texts = [phrase.text.replace("{}", "$20").lower() for phrase in phrases]
    print(report(left_out(phrases, ngram_vectors(texts) if rival == "ngrams" else encoder_vectors(rival, texts))))


if __name__ == "__main__":
    main()
