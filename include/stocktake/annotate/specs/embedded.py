"""Specifications in the JSON from which a page's scripts would draw them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from stocktake.annotate.specs.blocks import Block, SpecPage
from stocktake.annotate.specs.groups import BlockGroup
from stocktake.annotate.specs.vocabulary import Cue, cue_of, kind_of_name
from stocktake.errors import PageError
from stocktake.extract.specs import pair_rule, read_specs
from stocktake.html.json_paths import json_path
from stocktake.html.pairs.model import Pair, PairList
from stocktake.html.scripts import selectable_json
from stocktake.rules.engine import CompiledRule
from stocktake.rules.model import Rule, Selector, xpath

_NAME_KEY = re.compile(r"(\w*?_?)(label|display_?name|name|title|key|caption|header|term)", re.I)
_VALUE_KEY = re.compile(r"(\w*?_?)(display_?values?|values?|val|text|content|description|options)", re.I)
_UNIT_KEYS = ("unitText", "unit", "uom")
_CHOICES = re.compile(r"option|variant|variation|offers|menu|form|field|sort|config|setting|i18n|translat|schema", re.I)
_FRAMEWORK_KEYS = frozenset({"props", "pageProps", "params", "attrs", "initialProps"})
_PAGES_SEARCHED, _MOST_RULES, _MOST_NODES, _SHORTEST_JSON = 6, 12, 30_000, 80

Path = tuple[str | None, ...]  # None stands for any index or generated key.


def embedded_groups(pages: Sequence[SpecPage]) -> list[BlockGroup]:
    """One group for each place in the pages' JSON that holds pairs, with the rule that reads it."""
    found: dict[str, tuple[Rule, Cue]] = {}
    for page in pages[:: max(1, len(pages) // _PAGES_SEARCHED)]:
        for source in selectable_json(page.document, page.root.tree, lambda text, _: len(text) > _SHORTEST_JSON):
            for path, children, cue in _places(source.value):
                query = Selector("json", json_path(path), {"after": source.after} if source.after else {})
                rule = Rule("specs", (xpath(source.holder, query),), children)
                found[repr(rule)] = (rule, cue)
    best = sorted(found.values(), key=lambda entry: -entry[1])[:_MOST_RULES]
    return [group for rule, cue in best if (group := _group(rule, cue, pages)).blocks]


def _group(rule: Rule, cue: Cue, pages: Sequence[SpecPage]) -> BlockGroup:
    compiled = CompiledRule(rule)
    blocks = []
    for page in pages:
        try:
            specs = read_specs(compiled.matches(page.document), page.document)
        except PageError:
            continue
        if specs:
            blocks.append(
                Block(page, page.root, PairList("json", [Pair(s.name, s.value, s.section) for s in specs]), cue)
            )
    return BlockGroup(blocks, len(blocks) > 1 and len({block.keys for block in blocks}) == 1, rule=rule)


def _places(data: Any) -> Iterator[tuple[Path, tuple[Rule, ...], Cue]]:
    pending: list[tuple[Path, Any, Any]] = [((), data, None)]
    for path, value, parent in islice(pending, _MOST_NODES):
        keys = [key for key in path if key and key not in _FRAMEWORK_KEYS]
        if keys and (cue_of(keys[-1]) == Cue.AGAINST or _CHOICES.search(keys[-1])):
            continue
        named = any(key == "additionalProperty" or cue_of(key) == Cue.STRONG for key in keys[-2:])
        cue = Cue.STRONG if named else Cue.NONE
        if isinstance(value, list):
            if parts := _parts_of_entries(value):
                yield _with_section(path, parent, parts, cue)
            pending += [((*path, None), entry, None) for entry in value[:50] if isinstance(entry, dict | list)]
        elif isinstance(value, dict):
            if named and _is_map_of_attributes(value):
                yield path, (pair_rule(nested=False),), cue
            elif named and (parts := _parts_of_entries(list(value.values()))):
                yield _with_section(path, parent, parts, cue)
            for key, inner in value.items():
                if isinstance(inner, dict | list):
                    pending.append(((*path, None if re.search(r"\d\d|['\\]|[:(/]", key) else key), inner, value))


def _json(field: str, *paths: str, separator: str = "") -> Rule:
    options: dict[str, Any] = {"separator": separator} if separator else {}
    return Rule(field, tuple(Selector("json", path) for path in paths), options=options)


def _with_section(path: Path, parent: Any, parts: tuple[Rule, ...], cue: Cue) -> tuple[Path, tuple[Rule, ...], Cue]:
    """In a list of groups, each group's name is the section of its pairs."""
    grouped = len(path) > 2 and path[-2] is None and cue_of(path[-3] or "") > 0
    title = _key(parent, _NAME_KEY, str) if grouped and isinstance(parent, dict) else None
    if title is None:
        return path, (Rule("pair", (Selector("json", "$[*]"),), parts),), cue
    pairs = Rule("pair", (Selector("json", json_path((path[-1], None))),), parts)
    return path[:-1], (pairs, _json("section", json_path((title,)))), cue


def _parts_of_entries(entries: list[Any]) -> tuple[Rule, ...]:
    """How to read a list of objects that have a name and a value each."""
    if entries and all(isinstance(e, list) and len(e) == 2 and isinstance(e[0], str) for e in entries):
        return _json("name", "$[0]"), _json("value", "$[1]")
    first = entries[0] if entries else None
    if not isinstance(first, dict) or len(first) > 15:
        return ()
    name, value = _key(first, _NAME_KEY, str), _key(first, _VALUE_KEY, str | int | float | list | dict)
    if name is None or value is None:
        return ()
    inner = first[value][0] if isinstance(first[value], list) and first[value] else first[value]
    to_value: Path = (value,)
    if isinstance(inner, dict):
        text, label = _key(inner, _VALUE_KEY, str | int | float), _key(inner, _NAME_KEY, str)
        if not (text or label) or (text and label and "value" in text.lower() and "value" not in value.lower()):
            return ()
        to_value = (value, *([None] if isinstance(first[value], list) else []), text or label)
    units = [json_path((key,)) for key in _UNIT_KEYS if any(isinstance(e, dict) and e.get(key) for e in entries)]
    separator = ", " if None in to_value else ""
    return _json("name", json_path((name,))), _json("value", json_path(to_value), *units[:1], separator=separator)


def _key(entry: dict[str, Any], pattern: re.Pattern[str], kinds: Any) -> str | None:
    """The key that fits the pattern's earliest word."""
    words = pattern.pattern.partition(")(")[2].rstrip(")").split("|")
    ranks: dict[int, list[str]] = defaultdict(list)
    for key, value in entry.items():
        if isinstance(value, kinds) and (found := pattern.fullmatch(key)):
            ranks[next(n for n, word in enumerate(words) if re.fullmatch(word, found[2], re.I))].append(key)
    return min(ranks[min(ranks)], key=len) if ranks else None


def _is_map_of_attributes(value: dict[str, Any]) -> bool:
    names = [key for key, inner in value.items() if isinstance(inner, str | int | float)]
    known = sum(kind_of_name(name) == "attribute" and not name.lower().endswith("type") for name in names)
    return len(names) > 0.7 * len(value) and known >= max(2, len(names) / 4)
