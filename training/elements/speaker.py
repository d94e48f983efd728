"""A made-up shop's way with words and class names."""

from __future__ import annotations

import re
from random import Random

from stocktake.text.lexicon import by_language, is_expression
from training.elements.locales import Locale

KNOWN_SHARES = (0.0, 0.8, 0.9, 0.95, 0.95, 0.99, 0.99, 1.0, 1.0, 1.0)  # Of a shop's phrases.
_REWORDED = 0.5
_WORD = re.compile(r"[^\W\d]+")
_COUNT = re.compile(r"#(?! ?%)|(?<![\d.,])\d+(?![\d.,]| ?%)")


class Speaker:
    """Says the lexicon's phrases, or nonsense in their place, as a language or wording that is not known would be."""

    def __init__(self, random: Random, locale: Locale, known: float) -> None:
        self.random, self.locale, self._known = random, locale, known

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def pick(self, *options: str) -> str:
        return self.random.choice(options)

    def nonsense(self, least: int = 1, most: int = 3) -> str:
        return self.locale.phrase(self.random, least, most)

    def say(self, concept: str, count: int | None = None, percent: int | None = None, surely: bool = False) -> str:
        """A phrase with its numbers filled in. `{}` stays where the phrase has an amount."""
        phrases = by_language(concept)
        listed = [entry for entry in phrases.get(self.locale.tag) or phrases["en"] if not is_expression(entry)]
        phrase = self.random.choice(listed).replace("*", "")
        if count:
            phrase = _COUNT.sub(str(count), phrase, count=1)
        phrase = re.sub(r"(?:#|\d+)(?= ?%)", str(percent or self.random.choice((5, 10, 15, 20))), phrase)
        phrase = phrase.replace("#", str(self.random.randint(2, 12)))
        if not surely and not self.chance(self._known):
            phrase = _WORD.sub(lambda _: self.nonsense(1, 1).lower(), phrase)
        elif concept.startswith("role_") and self._known < 1 and self.chance(_REWORDED):
            phrase = _WORD.sub(self._reworded, phrase)
        return phrase[:1].upper() + phrase[1:]

    def _reworded(self, word: re.Match[str]) -> str:
        """The phrase model is sure of the lexicon's phrases, and only half sure of real ones."""
        other = self.nonsense(1, 1).lower()
        return self.pick(word[0], word[0], word[0][:-2] + other[-2:], f"{word[0]} {other}", other)

    def remark(self, concept: str) -> str:
        """A role's words with no amount, as in 'plus shipping'."""
        return self.say(concept).replace("{}", "").strip(" :")
