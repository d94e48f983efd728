"""The words of shops, from one TOML file for each language in which a concept is a key with a list of entries.

An entry is a phrase, matched as whole words in any letter case. In it `*` is the rest of a word, `#` is a number,
`(a|b|)` gives alternatives and `{}` marks the place of an amount. An entry between slashes is a regular expression.
"""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import groupby
from pathlib import Path

_KEY = re.compile(r"\n(?=(\w+) = )")
_ALTERNATIVES = re.compile(r"\(([^()]*\|[^()]*)\)")
_SPACED_LETTER = "[A-Za-zÀ-ÖØ-öø-ɏΆ-ԯԱ-ֆא-תؠ-يٮ-ۓऀ-ൿა-ჿḀ-ỿ]"  # Of the scripts that put spaces between words.
_WORD_EDGE = f"(?-i:(?!(?<={_SPACED_LETTER}){_SPACED_LETTER}))"
_WILDCARDS = {"*": r"\w*", "#": r"\d+(?:[.,]\d+)?", " ": r"\s+", "'": "['’]"}


@cache
def by_language(concept: str) -> Mapping[str, tuple[str, ...]]:
    """The concept's entries in each language that has any, with their alternatives spelt out."""
    if concept not in _sources():
        raise KeyError(f"No file of the lexicon has the concept {concept!r}.")
    return {
        language: tuple(phrase for entry in tomllib.loads(source)[concept] for phrase in spell_out(entry))
        for language, source in _sources()[concept].items()
    }


@cache
def entries(*concepts: str) -> tuple[str, ...]:
    """The concepts' entries in all languages, each once."""
    return tuple(dict.fromkeys(entry for name in concepts for found in by_language(name).values() for entry in found))


def concepts() -> list[str]:
    return sorted(_sources())


@cache
def words(*concepts: str) -> re.Pattern[str]:
    """Matches any entry of the concepts, and the longest of the phrases that start at one place."""
    return re.compile(pattern_of(entries(*concepts)), re.IGNORECASE)


@cache
def label(*concepts: str) -> re.Pattern[str]:
    """Matches a label at the start of a text, with the colon or space after it."""
    ending = r"\s*#?[:：]+\s*|\s*#\s*|\.?\s+(?:[-–]\s+)?|\.?$|(?<=[#.])|(?<=[^\x00-\x7f])(?=[0-9A-Z])"
    return re.compile(rf"[\s(\[|〈【（•*-]*{pattern_of(entries(*concepts))}(?:{ending})", re.IGNORECASE)


def pattern_of(listed: Iterable[str]) -> str:
    """A regular expression for entries, to be compiled without regard to case."""
    expressions, phrases = [], set()
    for entry in listed:
        if is_expression(entry):
            expressions.append(entry[1:-1])
        else:
            phrases.add(entry.replace("İ", "i").lower())
    if phrases:
        expressions.append(_WORD_EDGE + _prefix_tree(sorted(phrases)) + _WORD_EDGE)
    return f"(?:{'|'.join(expressions) or '(?!)'})"


def is_expression(entry: str) -> bool:
    return len(entry) > 2 and entry[0] == entry[-1] == "/"


def spell_out(entry: str) -> Iterator[str]:
    """Each phrase that the entry's alternatives give."""
    if is_expression(entry):
        yield entry
    elif found := _ALTERNATIVES.search(entry):
        for choice in found[1].split("|"):
            yield from spell_out(entry[: found.start()] + choice + entry[found.end() :])
    else:
        yield " ".join(entry.split())


def _prefix_tree(phrases: list[str]) -> str:
    """Sorted phrases as one expression that tests a shared beginning once."""
    branches = [
        (_WILDCARDS.get(first) or re.escape(first)) + _prefix_tree([phrase[1:] for phrase in group])
        for first, group in groupby(filter(None, phrases), key=lambda phrase: phrase[0])
    ]
    branches.sort(key=lambda branch: branch.startswith(_WILDCARDS["*"]))  # A stem would hide a longer phrase.
    if "" in phrases and branches:
        branches.append("")
    return f"(?:{'|'.join(branches)})" if len(branches) > 1 else "".join(branches)


@cache
def _sources() -> dict[str, dict[str, str]]:
    """Each concept's TOML by language. Parsing is slow, so it waits until the concept is asked for."""
    sources: dict[str, dict[str, str]] = {}
    for file in sorted(Path(__file__).parent.glob("*.toml")):
        parts = _KEY.split("\n" + file.read_text("utf-8"))
        for concept, source in zip(parts[1::2], parts[2::2], strict=True):
            sources.setdefault(concept, {})[file.stem] = source
    return sources
