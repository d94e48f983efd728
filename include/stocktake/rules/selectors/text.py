"""Selectors that work on an item's text."""

from __future__ import annotations

import re

from stocktake import limits
from stocktake.errors import PageError
from stocktake.html.document import Document
from stocktake.rules.items import Builder, Item, Select, text_of_item
from stocktake.rules.model import Selector


def _regex(selector: Selector) -> Select:
    """Each match's first group, or the whole match. With the option `source`, it reads the page's HTML."""
    import regex  # Unlike `re`, it can be given a deadline.

    try:
        pattern = regex.compile(selector.value)
    except regex.error as error:
        raise ValueError(error) from error
    group = min(pattern.groups, 1)
    reads_source = bool(selector.options.get("source"))

    def select(item: Item, document: Document) -> list[Item]:
        text = document.html if reads_source else text_of_item(item, document)
        try:
            return [match[group] for match in pattern.finditer(text, timeout=limits.REGEX_SECONDS) if match[group]]
        except TimeoutError as error:
            raise PageError(f"the pattern {selector.value!r} ran for over {limits.REGEX_SECONDS:g} s") from error

    return select


def _slice(selector: Selector) -> Select:
    """Piece `index` of the text split at the argument, trimmed, unless it is empty."""
    index = int(selector.options.get("index", 0))
    if not selector.value:
        raise ValueError("the separator is empty")

    def select(item: Item, document: Document) -> list[Item]:
        pieces = text_of_item(item, document).split(selector.value)
        piece = pieces[index].strip() if -len(pieces) <= index < len(pieces) else ""
        return [piece] if piece else []

    return select


def _constant(selector: Selector) -> Select:
    return lambda item, document: [selector.value]


KINDS: dict[str, Builder] = {"regex": _regex, "slice": _slice, "constant": _constant}


def between(before: str, after: str) -> str:
    """A pattern for what stands between these words. Only the nearest two on each side are kept."""
    opening, closing = (r"\s*".join(map(re.escape, words)) for words in (before.split()[-2:], after.split()[:2]))
    return rf"{opening or '^'}\s*(\S.*?)\s*{closing or '$'}"
