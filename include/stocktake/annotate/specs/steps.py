"""XPath steps that name one element, each with a cost that says how easily a small change breaks it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from stocktake.annotate.specs.vocabulary import Cue, cue_of
from stocktake.html.classes import HOOKS, is_generated, is_state, is_styling, stable_prefix
from stocktake.html.pairs.cells import Cell
from stocktake.html.tree import xpath_literal

MEANINGFUL, NAMED, HEADING, CONTENT, STYLING, PATH, POSITION, GENERATED = 0.0, 1.0, 1.5, 3.0, 4.0, 5.0, 8.0, 10.0

_TAG = re.compile(r"[a-z][a-z0-9-]*")
_HOOKS = ("itemprop", *HOOKS, "aria-label")


def tag_of(cell: Cell) -> str:
    return cell.tag if _TAG.fullmatch(cell.tag) else "*"


def _cost(token: str) -> float:
    if is_generated(token):
        return GENERATED
    if is_styling(token) or is_state(token):
        return STYLING
    return MEANINGFUL if cue_of(token) == Cue.STRONG else NAMED


def tests_for(cell: Cell) -> Iterator[tuple[str, float]]:
    """Predicates that the element passes."""
    if identifier := cell.get("id"):
        yield f"@id={xpath_literal(identifier)}", _cost(identifier) + 0.3 * bool(re.search(r"\d", identifier))
        stem = max(re.split(r"\d+", identifier), key=len)
        if stem != identifier and len(stem) > 4:
            yield f"contains(@id, {xpath_literal(stem)})", _cost(stem) + 0.2
    for token in cell.get("class").split()[:6]:
        if is_generated(token):
            token = stable_prefix(token) or token
        yield f"contains(@class, {xpath_literal(token)})", _cost(token) + 0.1
    for hook in _HOOKS:
        if 0 < len(value := cell.get(hook)) < 60:
            yield f"@{hook}={xpath_literal(value)}", _cost(value) + 0.1


def whole_class_tests(expression: str) -> str:
    """The same expression, where a class no longer matches longer ones that contain it."""
    return re.sub(
        r"contains\(@class, '([^' ]*[^' _-])'\)",
        r"contains(concat(' ', normalize-space(@class), ' '), ' \1 ')",
        expression,
    )


def steps_for(cell: Cell) -> list[tuple[str, float]]:
    return [(f"{tag_of(cell)}[{test}]", cost) for test, cost in tests_for(cell)]


def path_between(outer: Cell, inner: Cell) -> list[Cell]:
    """The elements from below `outer` down to `inner`."""
    path = []
    for cell in (inner, *inner.ancestors()):
        if cell is outer:
            break
        path.append(cell)
    return path[::-1]


def lazy_path(cells: Iterable[Cell], positions: bool = False) -> str:
    """Tags alone, each after a slash. A table's row groups are passed over, since parsers disagree on them."""
    steps = []
    for cell in cells:
        if cell.tag not in ("tbody", "thead", "tfoot"):
            slash = "//" if cell.tag == "tr" else "/"
            steps.append(slash + (f"{tag_of(cell)}[{position(cell)}]" if positions else tag_of(cell)))
    return "".join(steps)


def position(cell: Cell, any_tag: bool = False) -> int:
    siblings = cell.parent.children if cell.parent else [cell]
    return 1 + [sibling for sibling in siblings if any_tag or sibling.tag == cell.tag].index(cell)


def text_test(cell: Cell) -> str:
    """A predicate on the element's own words."""
    words = cell.tree.select(cell.node, "normalize-space()")
    return f"normalize-space()={xpath_literal(str(words[0]) if words else '')}"
