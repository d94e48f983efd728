"""The faster parser. It builds a browser's tree, which differs from lxml's where markup is malformed."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from operator import attrgetter
from typing import Any

import turbohtml
from turbohtml import Element, Text

from stocktake.errors import PageError
from stocktake.html.tree import BLOCK_TAGS, UNSHOWN_TAGS, Node, Tree, collapse, scalar_result

# A search of the whole page by one attribute, with which most rules begin. No test of position may follow.
_SEARCH = re.compile(
    r"""(?P<open>(?:count)?\(|)//(?P<tag>[a-z][a-z0-9]*|\*)(?P<test>\[(?:
        @(?P<equal>[a-z][a-z-]*)='(?P<whole>[\w :./+-]+)'
        |contains\(@(?P<holder>[a-z][a-z-]*),\ '(?P<part>[\w :./+-]+)'\)
        |contains\(concat\('\ ',\ (?:normalize-space\(@class\)|@class),\ '\ '\),\ '\ (?P<word>[\w:./+-]+)\ '\)
    )\])(?!\s*\[(?!\.//\w+\](?!\s*\[)))""",
    re.VERBOSE,
)
_FORMATTING_TAGS = ("b", "big", "em", "font", "i", "s", "small", "strike", "strong", "u")
_WRAPPED_BLOCKS = BLOCK_TAGS - {"br"}
_SETTING_TEXT_APART = BLOCK_TAGS | UNSHOWN_TAGS


class Html5Tree(Tree):
    def __init__(self, html: str) -> None:
        self._document = turbohtml.parse(html, allow_declarative_shadow_roots=False)
        self.root = self._document.root
        self._has_comments = True
        self._found: dict[str, list[Node | str]] = {}

    def slips(self) -> set[str]:
        """The elements that the parser moved out of a table, or reopened around blocks. lxml does neither."""
        starts, moved = set(), []
        for element in self.root.iter_elements(("table", *_FORMATTING_TAGS)):
            start = element.position
            if element.tag == "table":
                before = next((node for node in element.previous_siblings if type(node) is Element), None)
                if before is not None and (before.position or start) > start:
                    moved.append(before)
            elif start in starts and any(inner.tag in _WRAPPED_BLOCKS for inner in element.iter_elements()):
                moved.append(element)
            starts.add(start)
        return {f"{_label(element.parent)} > {_label(element)}" for element in moved}

    def select(self, node: Node, xpath: str) -> list[Node | str]:
        is_absolute = xpath.startswith(("//", "(//")) and node == self.root
        if is_absolute and xpath in self._found:  # Price and currency, for one, share their element.
            return list(self._found[xpath])
        evaluate, counts_text_nodes = _compiled(xpath)
        if counts_text_nodes and self._has_comments:
            self._drop_comments()
        try:
            found = evaluate(node, self.root)
        except (ValueError, TypeError) as error:
            raise PageError(f"the XPath {xpath!r} failed: {error}") from error
        if isinstance(found, list):
            found = [item for item in found if type(item) is Element or type(item) is str]
        else:
            found = scalar_result(found)
        if is_absolute:
            self._found[xpath] = list(found)
        return found

    # Called for nearly every node, so with no Python frame in between.
    tag: Any = staticmethod(attrgetter("tag"))
    attribute: Any = staticmethod(Element.attr)

    def attributes(self, node: Node) -> list[tuple[str, str]]:
        return [(name, node.attr(name) or "") for name in node.attrs]

    def having(self, *attributes: str) -> list[Node]:
        return self._document.select(", ".join(f"[{name}]" for name in attributes))

    def parent(self, node: Node) -> Node | None:
        return parent if type(parent := node.parent) is Element else None

    def contents(self, node: Node) -> list[Node | str]:
        parts: list[Node | str] = []
        for child in node:
            if type(child) is Element:
                parts.append(child)
            elif type(child) is Text:
                if parts and type(parts[-1]) is str:
                    parts[-1] += child.data
                else:
                    parts.append(child.data)
        return parts

    def html(self, node: Node) -> str:
        self._drop_comments()
        return node.html

    def text(self, node: Node) -> str:
        if node.tag == "script":
            return node.text
        for inner in node.iter_elements():
            if inner.tag in _SETTING_TEXT_APART:
                return self.text_of_parts(node)
        return collapse(node.text)

    def text_of_parts(self, parts: Iterable[Node | str]) -> str:
        pieces: list[str] = []
        _gather_text(parts, pieces)
        return collapse("".join(pieces))

    def _drop_comments(self) -> None:
        """As lxml does, so that `text()[1]` is the same text in both."""
        if self._has_comments and (comments := _COMMENTS(self.root)):
            for comment in comments:
                comment.extract()
            self.root.normalize()
        self._has_comments = False


_COMMENTS: Any = turbohtml.XPath(".//comment()")


def _label(node: Node) -> str:
    return ".".join([node.tag, *(node.attr("class") or "").split()[:1]]) if type(node) is Element else ""


def _gather_text(parts: Iterable[Node | str], pieces: list[str]) -> None:
    """The parser nests at most 512 deep, which recursion can follow."""
    for part in parts:
        kind = type(part)
        if kind is Text:
            pieces.append(part.data)  # type: ignore[union-attr]
        elif isinstance(part, str):
            pieces.append(part)
        elif kind is Element and (tag := part.tag) not in UNSHOWN_TAGS:
            edge = " " if tag in BLOCK_TAGS else ""
            pieces.append(edge)
            _gather_text(part, pieces)
            pieces.append(edge)


@lru_cache(maxsize=4096)
def _compiled(xpath: str) -> tuple[Callable[[Node, Node], Any], bool]:
    counts_text_nodes = "text()" in xpath or "node()" in xpath
    try:
        plain = turbohtml.XPath(xpath)
    except ValueError as error:
        raise PageError(f"the XPath {xpath!r} failed: {error}") from error
    if not (search := _SEARCH.match(xpath)):
        return lambda node, root: plain(node), counts_text_nodes
    # CSS finds the candidates several times faster. The XPath's own test then decides.
    value = search["whole"] or search["part"] or search["word"]
    css = f'{search["tag"]}[{search["equal"] or search["holder"] or "class"}{"" if search["equal"] else "*"}="{value}"]'
    among = turbohtml.XPath(f"{search['open']}$candidates{search['test']}{xpath[search.end() :]}")

    def evaluate(node: Node, root: Node) -> Any:
        return among(node, candidates=root.parent.select(css))

    return evaluate, counts_text_nodes
