"""JSON inside scripts and attributes, wherever in them it stands."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from stocktake.html.document import Document
from stocktake.rules.items import Data, Item, text_of_item
from stocktake.text import loose_json

_STRICT = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_OPENING = re.compile(r'(?:\[\s*)?\{\s*"')
_STRING_OF_JSON = re.compile(r"""(?:[(=,:]\s*)("(?:[^"\\\n]|\\.){40,}+"|'(?:[^'\\\n]|\\.){40,}+')""")
_MOST_FAILURES = 200  # Reporting one costs a pass over the script.
_MOST_NESTED_STRINGS = 2

Path = tuple[str, ...]


def values_in(item: Item, document: Document, wanted: re.Pattern[str]) -> list[Any]:
    """The JSON values in an item that hold a match of `wanted`, which is a key or a variable's name."""
    if isinstance(item, Data):
        return [item.value]
    text = text_of_item(item, document)
    return document.cached((__name__, wanted, text), lambda: list(_values(text, wanted, 0)))


def _values(text: str, wanted: re.Pattern[str], depth: int) -> Iterator[Any]:
    place, failures, rest = 0, 0, []
    search_from = 0
    while failures < _MOST_FAILURES and (opening := _OPENING.search(text, search_from)):
        try:
            value, end = _STRICT.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            failures, search_from = failures + 1, opening.start() + 1
            continue
        before = text[place : opening.start()]
        name = _name_before(before, wanted)
        if name or wanted.search(text, opening.start(), end):
            yield {name: value} if name else value
        rest.append(before)
        place = search_from = end
    yield from _outside_strict_json("null".join([*rest, text[place:]]), wanted, depth)


def _name_before(text: str, wanted: re.Pattern[str]) -> str | None:
    assignment = re.search(r"""(\w+)["']?\s*[:=]\s*$""", text[-60:])
    return assignment[1] if assignment and wanted.search(f"{assignment[1]}:[") else None


def _outside_strict_json(text: str, wanted: re.Pattern[str], depth: int) -> Iterator[Any]:
    """JSON held in string literals, and JavaScript literals under a wanted name."""
    if not wanted.search(text):
        return
    if depth < _MOST_NESTED_STRINGS:
        for literal in _STRING_OF_JSON.finditer(text):
            if wanted.search(literal[1]):
                yield from _values(loose_json.unescape_string(literal[1][1:-1]), wanted, depth + 1)
    place = 0
    for _ in range(_MOST_FAILURES):
        key = wanted.search(text, place)
        if not key:
            return
        place = key.end()
        if key[0][-1] in "[{" and "\\" not in key[0]:
            value, end = loose_json.read_at(text, key.end() - 1)
            place = max(place, end)
            yield {re.split(r"\W", key[0])[0]: value}


def objects_in(value: Any) -> Iterator[tuple[dict[str, Any], Path]]:
    """Every object in a JSON value, in order, with the keys that lead to it."""
    pending: list[tuple[Any, Path]] = [(value, ())]
    while pending:
        value, path = pending.pop()
        if isinstance(value, dict):
            yield value, path
            inner = [(child, (*path[-7:], key)) for key, child in value.items() if isinstance(child, (dict, list))]
            pending += reversed(inner)
        elif isinstance(value, list):
            pending += [(child, path) for child in reversed(value) if isinstance(child, (dict, list))]
