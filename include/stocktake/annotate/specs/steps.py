"""XPath steps that name one element, each with a cost that says how easily a small change breaks it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from stocktake.annotate.specs.vocabulary import Cue, cue_of
from stocktake.html.pairs.cells import Cell
from stocktake.html.tree import xpath_literal

MEANINGFUL, NAMED, HEADING, CONTENT, STYLING, PATH, POSITION, GENERATED = 0.0, 1.0, 1.5, 3.0, 4.0, 5.0, 8.0, 10.0

_TAG = re.compile(r"[a-z][a-z0-9-]*")
_HOOKS = ("itemprop", "data-testid", "data-test", "data-test-id", "data-qa", "data-role", "data-tab", "data-component",
          "data-section-type", "data-auto", "data-cy", "aria-label")  # fmt: skip
_BUILT = re.compile(r"(css|sc|jsx|svelte|emotion|styled|tw|ng-tns|astro|elementor-element)-\w|jss\d|_ng|:r|radix-")
_MODULE = re.compile(r"(.*[A-Za-z]{3}.*?(?:__+|--|_|-sc-|-))(?=[\w-]*[\dA-Z])([A-Za-z0-9_-]{5,8}(?:-\d)?)")
_STYLING = re.compile(
    r"[mp][trblxyse]?-|(col|row|grid|flex|gap|space|text|font|bg|border|rounded|shadow|w|h|min|max|d|justify|align|items"
    r"|float|pull|overflow|divide|list|large|medium|small|span|table|is|has|js)(-|\d|$)|.*[:\[/]"
    r"|(active|open|show|fade|in|hidden|hide|clearfix|clear|odd|even|first|last|left|right|block|relative|container"
    r"|wrapper|inner|collapse|selected|current|column|columns)$"
)
_STATE = re.compile(r"[-_](active|open|opened|selected|current|visible|hidden|expanded|collapsed)$")


def tag_of(cell: Cell) -> str:
    return cell.tag if _TAG.fullmatch(cell.tag) else "*"


def is_generated(token: str) -> bool:
    """Made by a build tool, so the next build may change it."""
    if _BUILT.match(token):
        return True
    return any(_is_hash(piece) for piece in re.split(r"[-_]+", token))


def _is_hash(piece: str) -> bool:
    if len(piece) < 5 or piece.isdigit():
        return len(piece) > 2 and piece.isdigit()
    if re.search(r"\d[A-Za-z]", piece) or re.search(r"\d{3}", piece):
        return True
    humps = re.findall(r"[A-Z]+[a-z]*|[a-z]+", piece)
    return (len(humps) > 2 and len(piece) < 3 * len(humps)) or (
        piece.isascii() and not re.search("[aeiouy]", piece.lower())
    )


def _cost(token: str) -> float:
    if is_generated(token):
        return GENERATED
    if _STYLING.match(token) or _STATE.search(token):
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
        if is_generated(token) and (module := _MODULE.fullmatch(token)) and not is_generated(module[1]):
            token = module[1]  # The part of a CSS module's class that its author wrote.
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
