"""Labelled phrases: those of the lexicon, the same as pages vary and combine them, and unrelated text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import NamedTuple

from stocktake.text import lexicon
from stocktake.text.phrases import ROLES, STATES
from stocktake.text.subwords import split_words

CLASSES = {"role": ROLES, "line": (*STATES, "buy")}
# Concepts whose words say nothing of an amount's role or of stock.
_UNRELATED = ("sku", "brand", "description", "home", "related", "mpn", "gtin", "stock", "yes", "no", "attribute_name",
              "spec_heading", "reviews", "next_page", "show_more", "title_kind", "title_edition",
              "preface_of_stock")  # fmt: skip
# Two states in one line, of which the second decides.
_STATE_PAIRS = (
    ("in_stock", "limited"),
    ("in_stock", "in_stock"),
    ("notify_me", "out_of_stock"),
    ("notify_me", "back_soon"),
    ("out_of_stock", "back_soon"),
    ("out_of_stock", "pre_order"),
    ("out_of_stock", "back_order"),
    ("out_of_stock", "discontinued"),
    ("out_of_stock", "not_orderable"),
    ("back_soon", "pre_order"),
)
_COUNT = re.compile(r"\b(?!(?:0|1|30|100)\b)\d+\b")
_ACCENT = re.compile("[\u0300-\u036f]")


Words = tuple[str, ...]


class Example(NamedTuple):
    head: str
    label: str
    language: str  # Empty for text in no one language.
    text: str  # For the role head, with {} at the amount.

    @property
    def parts(self) -> tuple[str, str | None]:
        before, _, after = self.text.partition("{}")
        return before, after if self.head == "role" else None


def listed() -> list[Example]:
    """The lexicon's own phrases."""
    concepts = [("role", role, f"role_{role}") for role in ROLES] + [("line", s, f"stock_{s}") for s in STATES]
    return [
        Example(head, label, language, text)
        for head, label, concept in [*concepts, ("line", "buy", "buy_button")]
        for language, phrases in lexicon.by_language(concept).items()
        for text in phrases
    ]


def word_sequences(phrases: Sequence[Example], head: str) -> set[Words]:
    """Of the head's phrases that mean something."""
    return {tuple(split_words(each.text)) for each in phrases if each.head == head and each.label != "none"}


def runs_of(words: Words, shortest: int = 1) -> Iterator[Words]:
    return (words[start:end] for start in range(len(words)) for end in range(start + shortest, len(words) + 1))


class Generator:
    """Varies listed phrases. A variation uses words of its phrase's language only, or unrelated ones."""

    def __init__(
        self, phrases: Sequence[Example], words: Sequence[str], background: Mapping[str, Sequence[str]]
    ) -> None:
        self._phrases, self._words, self._background, self._random = phrases, words, background, Random(0)
        self._stock_lines = word_sequences(phrases, "line")
        self._texts: dict[tuple[str, str, str], list[str]] = {}
        for head, label, language, text in phrases:
            self._texts.setdefault((head, label, language), []).append(text)
        for concept in _UNRELATED:
            for language, entries in lexicon.by_language(concept).items():
                plain = [re.sub("[*#]", "", entry) for entry in entries if not lexicon.is_expression(entry)]
                self._texts.setdefault(("other", "any", language), []).extend(plain)
                self._texts[("other", concept, language)] = plain

    def epoch(self) -> Iterator[Example]:
        """Each phrase as listed and twice varied, and as many unrelated texts. Some stock lines come in pieces too."""
        for phrase in self._phrases:
            vary = self._vary_role if phrase.head == "role" else self._vary_line
            yield phrase
            yield from (varied._replace(text=self._respelt(varied.text)) for varied in (vary(phrase), vary(phrase)))
            yield self._unrelated(phrase)
            if phrase.head == "line" and self._random.random() < 0.5:
                yield self._fragment(phrase)

    def _vary_role(self, phrase: Example) -> Example:
        text, chance = phrase.text, self._random.random()
        before, after = text.split("{}")
        if chance < 0.2 and phrase.label not in ("net", "gross", "none"):  # A note on tax leaves the role as it is.
            note = self._pick("role", "gross", phrase).partition("{}")[2]
            return phrase._replace(
                text=f"{text} {note}", label="gross" if note and phrase.label == "price" else phrase.label
            )
        if chance > 0.92 and phrase.label != "saving":
            return phrase._replace(text=f"{text} {self._saving(phrase)}")
        if chance < 0.4 and not before and phrase.label != "none":
            text = self._pick("role", "price", phrase).partition("{}")[0] + text
        elif chance < 0.55 and phrase.label not in ("price", "range", "none"):  # The words may stand on either side.
            text = f"{after} {{}}" if not before else f"{{}} {before}" if not after and len(before) > 12 else text
        elif chance < 0.8:
            text = f"{self._noise(3)} {text}" if self._random.random() < 0.5 else f"{text} {self._noise(3)}"
        return phrase._replace(text=text)

    def _vary_line(self, phrase: Example) -> Example:
        text, chance = phrase.text, self._random.random()
        weaker = [first for first, second in _STATE_PAIRS if second == phrase.label]
        if phrase.label in ("none", "buy"):
            return phrase._replace(text=f"{text} {self._noise(2)}" if chance < 0.5 else text)
        if self._random.random() < 0.35:
            text = f"{self._pick('other', 'preface_of_stock', phrase)} {text}"
        if chance < 0.03:
            return phrase._replace(text=f"{self._noise(2)} {text}?", label="none")
        if chance < 0.25:
            return phrase._replace(text=f"{self._pick('other', 'stock', phrase)}: {text}")
        if chance < 0.45 and weaker:
            other = self._pick("line", self._random.choice(weaker), phrase)
        elif chance < 0.55:
            other = self._pick("role", "shipping", phrase).replace("{}", "20")
        else:
            other = self._noise(3) if chance < 0.8 else ""
        return phrase._replace(text=" - ".join(self._random.sample([text, other], 2)))

    def _fragment(self, phrase: Example) -> Example:
        """Too little of a stock line to mean anything, as "supplier" is of "ordered from the supplier"."""
        words = split_words(phrase.text)
        size = self._random.randint(1, max(1, len(words) // 2))
        start = self._random.randint(0, len(words) - size) if words else 0
        kept = tuple(words[start : start + size])
        if len(words) < 2 or not self._stock_lines.isdisjoint(runs_of(kept)):
            return self._unrelated(phrase)
        parts = [" ".join(kept), self._random_words(3) * (self._random.random() < 0.7)]
        return phrase._replace(label="none", text=" ".join(self._random.sample(parts, 2)))

    def _unrelated(self, phrase: Example) -> Example:
        """Text that the other head is for, another concept's words, random words, or a line of a real page."""
        chance, language = self._random.random(), phrase.language
        head = "line" if self._random.random() < 0.7 else "role"
        if chance < 0.15:
            head, text = ("line" if phrase.head == "role" else "role"), phrase.text.replace("{}", "20")
        elif chance < 0.17:
            return Example("role", "none", language, f"{{}} {self._saving(phrase)}")
        elif chance < 0.23:
            text = self._pick("other", "any", phrase)
        elif chance < 0.4:
            text, language = self._random_words(6), ""
        else:
            text, language = self._random.choice(self._background[head]).replace("{}", ""), ""
        if head == "role":
            text = self._random.choice([f"{text} {{}}", f"{{}} {text}", f"{text} {{}} {self._noise(3)}"])
        return Example(head, "none", language, text)

    def _saving(self, like: Example) -> str:
        """A saving in per cent, whose words are not those of the amount before it."""
        return self._pick("role", "saving", like).replace("{}", "20%")

    def _pick(self, head: str, label: str, like: Example) -> str:
        return self._random.choice(self._texts.get((head, label, like.language)) or [""])

    def _noise(self, most: int) -> str:
        """Words that may stand beside a phrase, such as the end of a product's name."""
        if self._random.random() < 0.4:
            return self._random_words(most)
        words = self._random.choice(self._background["role"]).replace("{}", "").split()
        return " ".join(words[-self._random.randint(1, 2 * most) :])

    def _random_words(self, most: int) -> str:
        """Up to `most` random words and numbers, the common words more often."""
        random = self._random
        return " ".join(
            self._words[int(len(self._words) * random.random() ** 3)]
            if random.random() < 0.85
            else random.choice(["1", "2", "10", "30", "100", "0", "10%", "2 x 10", "10 kg", "100 ml", "10 cm", "/"])
            for _ in range(random.randint(1, random.randint(1, most)))
        )

    def _respelt(self, text: str) -> str:
        """With other counts, and sometimes without accents, as in capitals and on old keyboards."""
        if self._random.random() < 0.3:
            text = _COUNT.sub(lambda _: self._random.choice(["2", "10"]), text)
        if self._random.random() < 0.15:
            text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", text)))
        return text
