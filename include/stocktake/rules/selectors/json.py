"""JSONPath over a script, an attribute or the result of another JSON selector."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from stocktake.errors import PageError
from stocktake.html.document import Document
from stocktake.html.scripts import embedded_json
from stocktake.rules.items import Builder, Data, Item, Select, text_of_item
from stocktake.rules.model import Selector

Step = Callable[[Any], list[Any]]

_QUOTED = r"'([^'\\]*)'"
_STEP = re.compile(
    rf"\.([A-Za-z_]\w*)|\[{_QUOTED}\]|\[(-?\d+)\]|(\[\*\]|\.\*)|\[\?@\[{_QUOTED}\] ?== ?{_QUOTED}\]", re.ASCII
)


def _json(selector: Selector) -> Select:
    """With the option `after`, the JSON is what follows that text in a script, as in `window.state = {…}`."""
    query = _plain_path(selector.value or "$") or _full_path(selector.value)
    after = str(selector.options.get("after", ""))

    def select(item: Item, document: Document) -> list[Item]:
        value = item.value if isinstance(item, Data) else embedded_json(text_of_item(item, document), document, after)
        return [] if value is None else [_as_item(found) for found in query(value) if found is not None]

    return select


def _as_item(value: Any) -> Item:
    if isinstance(value, (dict, list)):
        return Data(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _plain_path(path: str) -> Step | None:
    """Names, indexes, wildcards and equality filters, which are all that induced rules use, without the library."""
    if not path.startswith("$"):
        return None
    steps, place = [], 1
    while place < len(path):
        found = _STEP.match(path, place)
        if not found:
            return None
        steps.append(_step(*found.groups()))
        place = found.end()

    def query(root: Any) -> list[Any]:
        values = [root]
        for step in steps:
            values = [inner for value in values for inner in step(value)]
        return values

    return query


def _step(bare: str | None, quoted: str | None, index: str | None, star: str | None, key: str, wanted: str) -> Step:
    if star:
        return _members
    if index:
        place = int(index)
        return lambda value: [value[place]] if isinstance(value, list) and -len(value) <= place < len(value) else []
    if (name := bare or quoted) is not None:
        return lambda value: [value[name]] if isinstance(value, dict) and name in value else []
    return lambda value: [inner for inner in _members(value) if isinstance(inner, dict) and inner.get(key) == wanted]


def _members(value: Any) -> list[Any]:
    return list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []


def _full_path(path: str) -> Step:
    import jsonpath

    try:
        compiled = jsonpath.compile(path)
    except jsonpath.JSONPathError as error:
        raise ValueError(str(error).splitlines()[0]) from error

    def query(root: Any) -> list[Any]:
        try:
            return compiled.findall(root) if isinstance(root, (dict, list)) else []
        except (jsonpath.JSONPathError, RecursionError) as error:
            raise PageError(f"the JSONPath {path!r} failed: {error}") from error

    return query


KINDS: dict[str, Builder] = {"json": _json}
