"""Specifications in the JSON from which a page's scripts would draw them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from stocktake.annotate.specs.families import Family
from stocktake.annotate.specs.runs import Run, SpecPage
from stocktake.annotate.specs.vocabulary import Cue, cue_of, kind_of_name
from stocktake.errors import PageError
from stocktake.extract.specs import pair_rule, read_specs
from stocktake.html.classes import is_generated
from stocktake.html.pairs.model import Pair, Reading
from stocktake.html.tree import xpath_literal
from stocktake.rules.engine import CompiledRule
from stocktake.rules.model import Rule, Selector, xpath
from stocktake.rules.selectors.json import embedded_json

_ASSIGNMENT = re.compile(r"""([A-Za-z_$][\w$.]{2,60}(?:\[["']\w+["']\])?)\s*=\s*(?:JSON\.parse\(|[{\[]\s*["'{\w])""")
_NAME_KEY = re.compile(r"(\w*?_?)(label|display_?name|name|title|key|caption|header|term)", re.I)
_VALUE_KEY = re.compile(r"(\w*?_?)(display_?values?|values?|val|text|content|description|options)", re.I)
_UNIT_KEYS = ("unitText", "unit", "uom")
_CHOICES = re.compile(r"option|variant|variation|offers|menu|form|field|sort|config|setting|i18n|translat|schema", re.I)
_FRAMEWORK_KEYS = frozenset({"props", "pageProps", "params", "attrs", "initialProps"})
_PAGES_SEARCHED, _MOST_RULES, _MOST_NODES, _MOST_ASSIGNMENTS = 6, 12, 30_000, 12

Path = tuple[str | None, ...]  # None stands for any index or generated key.


def embedded_families(pages: Sequence[SpecPage]) -> list[Family]:
    """One family for each place in the pages' JSON that holds pairs, with the rule that reads it."""
    found: dict[str, tuple[Rule, Cue]] = {}
    for page in pages[:: max(1, len(pages) // _PAGES_SEARCHED)]:
        for holder, after, data in _sources(page):
            for path, children, cue in _places(data):
                query = Selector("json", _json_path(path), {"after": after} if after else {})
                rule = Rule("specs", (xpath(holder, query),), children)
                found[repr(rule)] = (rule, cue)
    best = sorted(found.values(), key=lambda entry: -entry[1])[:_MOST_RULES]
    return [family for rule, cue in best if (family := _family(rule, cue, pages)).runs]


def _family(rule: Rule, cue: Cue, pages: Sequence[SpecPage]) -> Family:
    compiled = CompiledRule(rule)
    runs = []
    for page in pages:
        try:
            specs = read_specs(compiled.matches(page.document), page.document)
        except PageError:
            continue
        if specs:
            runs.append(Run(page, page.root, Reading("json", [Pair(s.name, s.value, s.section) for s in specs]), cue))
    constant = len(runs) > 1 and len({run.keys for run in runs}) == 1
    return Family(rule.selectors[0].then[0].value, cue, constant, runs, rule=rule)


def _sources(page: SpecPage) -> Iterator[tuple[str, str, Any]]:
    """Each JSON value of the page: the XPath to its text, what it follows in that text, and the value."""
    document = page.document
    for script in document.root.iter("script"):
        text, kind, name = script.text or "", script.get("type", ""), script.get("id", "")
        if text.lstrip()[:1] in ("{", "["):
            test = f"@id={xpath_literal(name)}" if name and not is_generated(name) else f"@type={xpath_literal(kind)}"
            yield f"//script[{test if kind or name else 'not(@src)'}]", "", embedded_json(text, document)
            continue
        for marker in islice(dict.fromkeys(found[1] for found in _ASSIGNMENT.finditer(text)), _MOST_ASSIGNMENTS):
            yield f"//script[contains(., {xpath_literal(marker)})]", marker, embedded_json(text, document, marker)
    for element in document.root.xpath("//*[@*[starts-with(., '{\"') or starts-with(., '[{')]]")[:50]:
        for name, value in element.items():
            if len(value) > 80 and value[0] in "{[" and re.fullmatch(r"[\w-]+", f"{element.tag}{name}"):
                yield f"//{element.tag}/@{name}", "", embedded_json(value, document)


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
    pairs = Rule("pair", (Selector("json", _json_path((path[-1], None))),), parts)
    return path[:-1], (pairs, _json("section", _json_path((title,)))), cue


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
    units = [_json_path((key,)) for key in _UNIT_KEYS if any(isinstance(e, dict) and e.get(key) for e in entries)]
    separator = ", " if None in to_value else ""
    return _json("name", _json_path((name,))), _json("value", _json_path(to_value), *units[:1], separator=separator)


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


def _json_path(path: Path) -> str:
    steps = (
        "[*]" if key is None else f".{key}" if re.fullmatch(r"[A-Za-z_]\w*", key, re.A) else f"['{key}']"
        for key in path
    )
    return "$" + "".join(steps)
