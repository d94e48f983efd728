"""Scores on languages that training did not see."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from statistics import mean
from unittest.mock import patch

from stocktake.extract.readers.amount_roles import MODEL_FILE
from stocktake.model import load_models
from stocktake.text.phrase_model import PhraseModel
from stocktake.text.phrases import likeliest
from training.elements.locales import LOCALES
from training.elements.roles import score_roles
from training.phrases.examples import CLASSES, Example


def answer(model: PhraseModel, example: Example) -> str:
    return likeliest(model.probabilities(example.head, *example.parts))


def of_price_boxes(model: PhraseModel, languages: Collection[str]) -> str:
    """The shipped role model, which weighs structure too, on generated boxes whose words this model reads."""
    locales = [locale._replace(tag=language) for locale in LOCALES for language in languages]
    with patch("stocktake.text.phrase_model.shipped_model", return_value=model):
        return score_roles(load_models(MODEL_FILE), 1, locales)


def report(answered: Iterable[tuple[Example, str]]) -> str:
    """For each head: the mean accuracy over languages, the share given a wrong meaning, and each language."""
    by_language: dict[tuple[str, str], list[tuple[bool, bool]]] = defaultdict(list)
    for example, answer in answered:
        by_language[example.head, example.language].append((answer == example.label, answer == "none"))
    lines = []
    for head in CLASSES:
        results = {language: some for (of, language), some in sorted(by_language.items()) if of == head}
        right = {language: mean(is_right for is_right, _ in some) for language, some in results.items()}
        wrong = mean(mean(not is_right and not is_none for is_right, is_none in some) for some in results.values())
        lines.append(f"{head}: {mean(right.values()):.3f} right, {wrong:.3f} given another meaning")
        lines.append("  " + " ".join(f"{language} {share:.2f}" for language, share in right.items()))
    return "\n".join(lines)
