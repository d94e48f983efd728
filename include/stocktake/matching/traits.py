"""What a product's title and specifications say about which product it is."""

from __future__ import annotations

import re
from collections.abc import Container, Mapping
from functools import cached_property, lru_cache
from itertools import pairwise

from stocktake.matching import vocabulary
from stocktake.matching.contents import PACK, feature_key, for_quantities, pack_size
from stocktake.text.quantities import Quantity, find_quantities, normalised
from stocktake.text.quantities_units import unaccented

# Other units are too easily a model's suffix, as in 6s or 7A.
_TITLE_UNITS = frozenset({"GB", "mm", "g", "ml", "MP", "W", "V", "mAh", "Hz", "x", "Ω", "lm", "K", "Wh", "m²"})
UNSPACED = "\u3040-\u30ff\u4e00-\u9fff\u0e00-\u0e7f"  # Scripts without spaces are compared by pairs of characters.
_TOKEN = re.compile(rf"([{UNSPACED}]+)|(\d+[.,]\d+(?!\w)|[^\W_{UNSPACED}]+(?:\+(?!\w))?)|([|,;:()\[\]/+•·»!?])")
_UNSPACED_COLOUR = re.compile("|".join(sorted((w for w in vocabulary.COLOURS if w > "\u3040"), key=len, reverse=True)))
_UNSPACED_THINGS = {word: english for word, english in vocabulary.IN_ENGLISH.items() if word > "\u3040"}
_UNSPACED_FOR = [word for word in vocabulary.FOR if word > "\u3040"]
_IN_ONE = re.compile(rf"\b(\d\d?)[ -](?:{vocabulary.any_of('title_in_one')})[ -]1\b", re.IGNORECASE)
# One word each, since a power bank is no edition and a Blu-ray not blue.
_COMPOUND = re.compile(vocabulary.any_of("title_compound"), re.IGNORECASE)
_HAS_DIGIT = re.compile(r"\d").search
_DASH = re.compile(r" [-–—]+ ?|[-–—] |[–—]")
_LONGEST_TITLE = 400
_LONGEST_RUN = 3
_SERIES_LETTERS = 3


@lru_cache(maxsize=1 << 12)
def brand_words(brand: str | None) -> frozenset[str]:
    words = re.findall(r"[^\W_]+", unaccented(normalised(brand or "").casefold()))
    if "".join(words) in vocabulary.NO_BRAND:
        return frozenset()
    words = [word for word in words if word not in vocabulary.COMPANY_FORMS]
    return frozenset([*words, "".join(words)]) - {""}


class Traits:
    """A title as words in segments, with its quantities and pack size taken out and its colours in one language."""

    def __init__(
        self,
        name: str,
        brand: str | None = None,
        specs: Mapping[str, str] | None = None,
        more_colours: Container[str] = (),
    ) -> None:
        self._more_colours = more_colours
        self.name = name
        self.brand = brand_words(brand)
        self.specs = specs or {}
        self.words: list[str] = []
        self.segments: list[int] = []  # For each word. Punctuation and quantities start a new one.
        self.links: dict[str, int] = {}  # The first "for", "with" and "+", each as the index of the word after it.
        self.colours: set[str] = set()
        self.quantities: dict[str, list[Quantity]] = {}
        text, packs = PACK.subn(" | ", _respelt(normalised(name[:_LONGEST_TITLE])))
        self.pack = pack_size(name if packs else None, self.specs)
        self._read_words(self._take_quantities(for_quantities(text)))

    @cached_property
    def runs(self) -> dict[str, range]:
        """Neighbouring words joined, so that "SD 1300 IS" meets "SD1300IS", and where they stand."""
        runs: dict[str, range] = {}
        for start in range(len(self.words)):
            joined = ""
            for end, word in enumerate(self.words[start : start + _LONGEST_RUN], start + 1):
                if joined[-1:].isdigit() and word[0].isdigit() and len(joined + word) < 5:
                    break  # "1 2" is not "12".
                joined += word
                runs.setdefault(joined, range(start, end))
        return runs

    @cached_property
    def codes(self) -> set[str]:
        """The words with a digit."""
        return set(filter(_HAS_DIGIT, self.words))

    @cached_property
    def spelt_codes(self) -> set[str]:
        """The codes, each also joined to the short words beside it, as far as they could be one code."""
        return {
            run
            for run, span in self.runs.items()
            if self.segments[span[0]] == self.segments[span[-1]]
            and all(self.words[index] in self.codes or len(self.words[index]) <= _SERIES_LETTERS for index in span)
            and self.words[span[-1]] in self.codes
            and (len(span) == 1 or self.words[span[0]] not in self.codes)
        }

    @cached_property
    def stated_colours(self) -> set[str]:
        """By the title, or else by the specifications."""
        if self.colours:
            return self.colours
        return _colours_in(colour_value(self.specs))

    @cached_property
    def specified(self) -> dict[str, list[Quantity]]:
        """The quantities in the specifications, by base unit."""
        found: dict[str, list[Quantity]] = {}
        for value in self.specs.values():
            for quantity in _quantities_in(value):
                if quantity.unit:
                    found.setdefault(quantity.unit.base, []).append(quantity)
        return found

    def _take_quantities(self, text: str) -> str:
        for quantity in reversed(find_quantities(text)):
            if quantity.unit and quantity.unit.base in _TITLE_UNITS and not _is_model(text, quantity):
                self.quantities.setdefault(quantity.unit.base, []).append(quantity)
                text = f"{text[: quantity.start]}|{text[quantity.end :]}"
        return text

    def _read_words(self, text: str) -> None:
        segment = 0
        for unspaced, written, mark in _TOKEN.findall(text):
            if mark == "+":
                self.links.setdefault("+", len(self.words))
            segment += bool(mark)
            words = self._unspaced_words(unspaced) if unspaced else self._spaced_words(written) if written else []
            self.words += words
            self.segments += [segment] * len(words)

    def _spaced_words(self, written: str) -> list[str]:
        word = written.casefold()
        is_letter = len(written) == 1 and written.isupper()  # "Vitamin A", not "a".
        if not is_letter and (word in vocabulary.FOR or word in vocabulary.WITH):
            self.links.setdefault("for" if word in vocabulary.FOR else "with", len(self.words))
            return []
        is_initials = len(written) == 2 and written.isupper() and written.isalpha() and not self.name.isupper()
        if (word in vocabulary.FILLERS and not is_initials) or (word in vocabulary.SHORT_WORDS and not is_letter):
            return []
        if word in vocabulary.COLOURS and word not in self.brand:
            return [self._colour_word(vocabulary.COLOURS[word])]
        if word in vocabulary.SHADES_AFTER and self.words and self.words[-1][0] == "#":
            colour = self.words[-1][1:]
            self.colours.discard(colour)
            self.words[-1] = word
            return [self._colour_word(colour)]
        word = plain_word(word)
        if word in self._more_colours and word not in self.brand:
            return [self._colour_word(word)]
        return [word[:-1], "plus"] if word.endswith("+") else [word]

    def _colour_word(self, colour: str) -> str:
        """Marked with "#". It takes in the word before it, if that is a shade or an ornament."""
        before = self.words[-1] if self.words else ""
        is_ornament = before[1:] in vocabulary.FANCY_COLOURS or before[1:] in self._more_colours
        if before in vocabulary.SHADES or (before[:1] == "#" and is_ornament):
            del self.words[-1], self.segments[-1]
            self.colours.discard(before[1:])
            colour = f"{vocabulary.SHADES.get(before, '')} {colour}".strip()
        self.colours.add(colour)
        return f"#{colour}"

    def _unspaced_words(self, run: str) -> list[str]:
        self.colours.update(vocabulary.COLOURS[word] for word in _UNSPACED_COLOUR.findall(run))
        if any(word in run for word in _UNSPACED_FOR):
            self.links.setdefault("for", len(self.words) + len(run) - 1)
        run = _UNSPACED_COLOUR.sub("", run)
        pairs = ["".join(pair) for pair in pairwise(run)] or list(run)
        named = (english for word, english in _UNSPACED_THINGS.items() if word in run)
        return [*pairs, *named]


def _respelt(text: str) -> str:
    text = _COMPOUND.sub(lambda found: re.sub("[ -]", "", found[0]), text)
    return _DASH.sub(" | ", _IN_ONE.sub(r"\1in1", text))


@lru_cache(maxsize=1 << 16)
def plain_word(word: str) -> str:
    """A lower-case word as titles are compared."""
    return vocabulary.IN_ENGLISH.get(word) or unaccented(word).replace(",", ".").removesuffix(".0")


def colour_value(specs: Mapping[str, str]) -> str:
    return next((value for name, value in specs.items() if feature_key(name) in vocabulary.COLOUR_FEATURES), "")


def _is_model(text: str, quantity: Quantity) -> bool:
    """WH-1000X and "CA 35 X" have no zoom, and SRS-10W no watts."""
    written = text[quantity.start : quantity.end].upper()
    after_letters = re.search(r"\b[A-Z]{1,4}-$", text[: quantity.start])
    return written.endswith(" X") or (after_letters is not None and written[-2:-1].isdigit())


@lru_cache(maxsize=1 << 14)
def _quantities_in(value: str) -> list[Quantity]:
    return find_quantities(normalised(value[:_LONGEST_TITLE]))


@lru_cache(maxsize=1 << 12)
def _colours_in(value: str) -> set[str]:
    traits = Traits(value)
    return traits.colours or {word for word in traits.words if word.isalpha() and word not in vocabulary.NO_COLOUR}
