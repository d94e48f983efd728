"""Locales, as far as numbers need them, and reading a number in one.

A locale is a BCP 47 tag. Where a shop writes numbers against its language's habit, the tag ends in `-x-point`,
`-x-comma` or, if it does both, `-x-mixed`.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from stocktake.text.lexicon import by_language

_HABITS = {"point": (".", ","), "comma": (",", "."), "mixed": ("", "")}

# Earlier scripts win, since Japanese also uses Chinese characters, and Ukrainian the Russian letters.
_SCRIPTS = (("ja", "[ぁ-ヿ]"), ("ko", "[가-힣]"), ("zh", "[一-鿿]"), ("uk", "[іїєґ]"), ("ru", "[а-я]"), ("el", "[α-ψ]"),
            ("th", "[ก-๛]"), ("he", "[א-ת]"), ("ar", "[ء-ي]"), ("vi", "[ơưđạ-ỹ]"))  # fmt: skip
_CYRILLIC_AND_ARABIC = {"ru": "uk be bg sr mk kk", "uk": "be kk", "ar": "fa ur", "zh": "ja"}
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([., '’])\d{3})(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3}")
_DECIMAL_IN_MEASURE = re.compile(r"(?<![\w.,/])\d+([.,])\d{1,2} ?(?:[^\W\d]|[\"”])")
_MIN_EVIDENCE = 3


@lru_cache(maxsize=256)
def _marks(locale: str | None) -> tuple[str, str]:
    """The locale's decimal and grouping marks, from CLDR. Both are empty if it is unknown."""
    from babel import Locale, localedata

    tag, _, habit = (locale or "").lower().replace("_", "-").partition("-x-")
    language, _, region = tag.partition("-")
    # Shops that write English keep its marks, even where CLDR gives their country's.
    names = [f"{language}_{region.upper()}"] * (language != "en") + [language]
    name = next((name for name in names if localedata.exists(name)), None)
    if habit in _HABITS or not name:
        return _HABITS.get(habit, ("", ""))
    symbols = Locale.parse(name).number_symbols["latn"]
    return symbols["decimal"], symbols["group"]


def read_number(text: str, locale: str | None) -> list[tuple[float, int]]:
    """Each way to read digits and separators, as (value, decimal places): two for "1,200" in no locale."""
    if text.isdecimal():
        return [(float(text), 0)]
    position = max(text.rfind("."), text.rfind(","))
    whole, mark, fraction = text[:position], text[position], text[position + 1 :]
    grouped = [(float(re.sub(r"\D", "", text)), 0)] if _GROUPED.fullmatch(text) else []
    if position < 0 or mark in whole or not fraction.isdecimal():
        return grouped
    if whole and not whole.isdecimal() and not _GROUPED.fullmatch(whole):
        return []
    decimal = [(float(re.sub(r"\D", "", whole) + "." + fraction), len(fraction))]
    if not grouped:
        return decimal
    decimal_mark, grouping_mark = _marks(locale)
    return decimal if mark == decimal_mark else grouped if mark == grouping_mark else decimal + grouped


def guess_locale(lang_attribute: str | None, texts: Iterable[str]) -> str | None:
    """The locale of some names and values. They overrule the attribute, which themes often leave at "en"."""
    text = "\n".join(piece[:200] for piece in islice(texts, 3000)).lower()
    tag = _language(_clean_tag(lang_attribute), text)
    habit = _habit(text)
    if habit and (_HABITS[habit][0] != _marks(tag)[0]):
        return f"{tag or 'und'}-x-{habit}"
    return tag


def _clean_tag(attribute: str | None) -> str | None:
    found = re.match(r"\s*([a-z]{2,3})(?:[-_][a-z]{4})?(?:[-_]([a-z]{2}))?(?![a-z])", (attribute or "").lower())
    if not found or not any(_marks(found[1])):
        return None
    return f"{found[1]}-{found[2].upper()}" if found[2] else found[1]


def _language(declared: str | None, text: str) -> str | None:
    own = (declared or "").partition("-")[0]
    for language, letters in _SCRIPTS:
        if len(re.findall(letters, text)) >= max(_MIN_EVIDENCE, len(text) / 100):
            return declared if own in [language, *_CYRILLIC_AND_ARABIC.get(language, "").split()] else language
    if declared and own != "en":
        return declared
    words = set(re.findall(r"\w+", text))
    votes = Counter({language: len(words.intersection(told)) for language, told in by_language("telling").items()})
    (first, most), (_, next_most) = votes.most_common(2)
    return first if first != own and most >= _MIN_EVIDENCE and most >= 1.5 * next_most else declared


def _habit(text: str) -> str | None:
    marks = Counter(_DECIMAL_IN_MEASURE.findall(text))
    total = marks.total()
    if total < _MIN_EVIDENCE:
        return None
    return "point" if marks["."] >= 0.8 * total else "comma" if marks[","] >= 0.8 * total else "mixed"
