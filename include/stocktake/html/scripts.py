"""The JSON in a page's scripts and attributes. Each text is parsed once for a page."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from stocktake.html.classes import is_generated
from stocktake.html.document import Document
from stocktake.html.json_paths import Located
from stocktake.html.tree import Tree, xpath_literal
from stocktake.text import loose_json

_STRICT = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_OPENING = re.compile(r'(?:\[\s*)?\{\s*"')
_STRING_OF_JSON = re.compile(r"""(?:[(=,:]\s*)("(?:[^"\\\n]|\\.){40,}+"|'(?:[^'\\\n]|\\.){40,}+')""")
_VALUE_START = re.compile(r"""[\s=:(]*(?:JSON\.parse\(\s*(?:"((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)'))?""", re.DOTALL)
_LITERAL = re.compile(r"""[=(]\s*(?:JSON\.parse\(|[{\[]\s*["'{\w])""")
_NAME_AT_END = re.compile(r"""(?<![\w$.])((?:var |let |const )?[A-Za-z_$][\w$.]{2,60}(?:\[["']\w+["']\])?)\s*$""")
_MOST_FAILURES = 200  # Reporting one costs a pass over the script.
_MOST_NESTED_STRINGS = 2
_MOST_ASSIGNMENTS = 12  # In one script.
_MOST_ATTRIBUTES = 50


def embedded_json(text: str, document: Document, after: str = "") -> Any | None:
    """The JSON in a text, or the literal that follows `after` in it."""
    return document.cached(("json", after, text), lambda: _after(text, after) if after else loose_json.loads(text))


def _after(text: str, marker: str) -> Any | None:
    place = text.find(marker)
    while place >= 0:
        start = _VALUE_START.match(text, place + len(marker))
        assert start  # The pattern matches the empty string.
        if literal := start[1] or start[2]:
            return loose_json.loads(loose_json.unescape_string(literal))
        if text[start.end() : start.end() + 1] in ("{", "[") and (value := loose_json.read_at(text, start.end())[0]):
            return value
        place = text.find(marker, start.end())
    return None


def selectable_json(document: Document, tree: Tree, wanted: Callable[[str, str], bool]) -> Iterator[Located]:
    """The values that a rule can select: whole scripts, literals that scripts assign or pass, and attributes.

    `wanted` is asked first about each text and its script's type, since parsing is dear.
    """
    for script in tree.select(tree.root, "//script"):
        text, kind, name = tree.text(script), tree.attribute(script, "type") or "", tree.attribute(script, "id")
        if not wanted(text, kind.lower()):
            continue
        if "json" in kind.lower() or text.lstrip()[:1] in ("{", "["):
            test = f"@type={xpath_literal(kind)}" if kind else "not(@src)"
            test = f"@id={xpath_literal(name)}" if name and not is_generated(name) else test
            yield Located(embedded_json(text, document), f"//script[{test}]")
            continue
        for marker in dict.fromkeys(islice(_assigned_names(text), _MOST_ASSIGNMENTS)):
            yield Located(
                embedded_json(text, document, marker), f"//script[contains(., {xpath_literal(marker)})]", marker
            )
    attributes = (
        (name, text)
        for node in tree.select(tree.root, "//@*[starts-with(., '{') or starts-with(., '[{')]/..")
        for name, text in tree.attributes(node)
        if text.startswith(("{", "[{")) and re.fullmatch(r"[a-z][\w-]*", name) and wanted(text, "")
    )
    for name, text in islice(attributes, _MOST_ATTRIBUTES):
        yield Located(embedded_json(text, document), f"//@{name}")


def _assigned_names(text: str) -> Iterator[str]:
    for literal in _LITERAL.finditer(text):
        if (name := _NAME_AT_END.search(text, max(literal.start() - 100, 0), literal.start())) is not None:
            yield name[1]


def find_json(text: str, document: Document, wanted: re.Pattern[str]) -> list[Any]:
    """The values anywhere in a script, even inside its strings, that hold a match of a key or a variable's name."""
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
