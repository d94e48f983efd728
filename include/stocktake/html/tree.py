"""The HTML parser, behind the few operations that rules need."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import lru_cache
from itertools import dropwhile
from typing import Any

from lxml import etree
from lxml.html import HtmlElement, HTMLParser

from stocktake import limits
from stocktake.errors import PageError

Node = Any  # An element of the tree in use.

UNSHOWN_TAGS = frozenset({"script", "style", "template", "noscript", "head", "svg", "iframe"})
BLOCK_TAGS = frozenset({
    "address", "article", "aside", "blockquote", "body", "br", "button", "caption", "center", "dd", "details", "div",
    "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header",
    "hr", "legend", "li", "main", "nav", "ol", "option", "p", "pre", "section", "select", "summary", "table", "tbody",
    "td", "tfoot", "th", "thead", "tr", "ul",
})  # fmt: skip
_HEAD_TAGS = frozenset({"base", "link", "meta", "noscript", "script", "style", "template", "title"})
_TABLE_FRAME = frozenset({"table", "thead", "tbody", "tfoot", "tr"})
_ONE_CLASS = etree.ElementDefaultClassLookup(element=HtmlElement)  # lxml.html's own calls Python for each element.
_CONTROL_BYTES = bytes([*range(9), 11, 12, *range(14, 32)])
_CONTROL_TO_SPACE = bytes.maketrans(_CONTROL_BYTES, b" " * len(_CONTROL_BYTES))
_NOT_WORD = re.compile(r"[\W_]+")
_INVISIBLE = re.compile("[\u200b\u00ad\ufeff]")


def collapse(text: str) -> str:
    """Text with each run of white space as one space."""
    if not text.isascii():
        text = _INVISIBLE.sub("", text)
    return " ".join(text.split())


def folded(text: str) -> str:
    """Text for comparing: its words in lower case, without punctuation."""
    return _NOT_WORD.sub(" ", text.casefold()).strip()


class Tree(ABC):
    """Code that runs for every page of a catalog reads nodes only through this, so that the parser can change."""

    root: Node

    @abstractmethod
    def select(self, node: Node, xpath: str) -> list[Node | str]:
        """Evaluate XPath 1.0. Attributes, text nodes and scalar results come back as strings."""

    @abstractmethod
    def tag(self, node: Node) -> str: ...

    @abstractmethod
    def attribute(self, node: Node, name: str) -> str | None: ...

    @abstractmethod
    def attributes(self, node: Node) -> list[tuple[str, str]]: ...

    @abstractmethod
    def having(self, *attributes: str) -> list[Node]:
        """The elements that have any of the attributes, in the page's order."""

    @abstractmethod
    def parent(self, node: Node) -> Node | None: ...

    @abstractmethod
    def contents(self, node: Node) -> list[Node | str]:
        """Child elements and the text between them, in order, without comments."""

    @abstractmethod
    def html(self, node: Node) -> str: ...

    def text(self, node: Node) -> str:
        """The words that a reader sees in a node, blocks set apart by a space. Of a script, its source."""
        if self.tag(node) == "script":
            return "".join(part for part in self.contents(node) if isinstance(part, str))
        return self.text_of_parts(self.contents(node))

    def text_of_parts(self, parts: Iterable[Node | str]) -> str:
        pieces = []
        pending = list(parts)[::-1]
        while pending:
            part = pending.pop()
            if isinstance(part, str):
                pieces.append(part)
            elif (tag := self.tag(part)) not in UNSHOWN_TAGS:
                if tag in BLOCK_TAGS:
                    pieces.append(" ")
                    pending.append(" ")
                pending.extend(reversed(self.contents(part)))
        return collapse("".join(pieces))


class LxmlTree(Tree):
    def __init__(self, root: HtmlElement | None = None) -> None:
        self.root = root

    def select(self, node: Node, xpath: str) -> list[Node | str]:
        found = compiled_xpath(xpath)(node)
        if isinstance(found, list):
            return [item for item in found if isinstance(item, str) or isinstance(getattr(item, "tag", None), str)]
        return scalar_result(found)

    def tag(self, node: Node) -> str:
        return node.tag

    def attribute(self, node: Node, name: str) -> str | None:
        return node.get(name)

    def attributes(self, node: Node) -> list[tuple[str, str]]:
        return node.items()

    def having(self, *attributes: str) -> list[Node]:
        return self.select(self.root, " | ".join(f"//@{name}/.." for name in attributes))

    def parent(self, node: Node) -> Node | None:
        return node.getparent()

    def contents(self, node: Node) -> list[Node | str]:
        parts: list[Node | str] = [node.text] if node.text else []
        for child in node:
            if isinstance(child.tag, str):
                parts.append(child)
            if child.tail:
                parts.append(child.tail)
        return parts

    def html(self, node: Node) -> str:
        return etree.tostring(node, method="html", encoding="unicode", with_tail=False)


_ANY_LXML_TREE = LxmlTree()


def text_of(element: HtmlElement) -> str:
    """`Tree.text` for an lxml element."""
    return _ANY_LXML_TREE.text(element)


@lru_cache(maxsize=4096)
def compiled_xpath(xpath: str) -> etree.XPath:
    return etree.XPath(xpath, smart_strings=False, regexp=False)


def scalar_result(value: object) -> list[Node | str]:
    """An XPath string, number or truth value as a result list: empty, NaN and false select nothing."""
    if isinstance(value, bool):
        return ["true"] if value else []
    if isinstance(value, float):
        return [] if value != value else [repr(value).removesuffix(".0")]
    return [str(value)] if value else []


def xpath_literal(text: str) -> str:
    """Any text as an XPath 1.0 string expression."""
    if "'" not in text:
        return f"'{text}'"
    if '"' not in text:
        return f'"{text}"'
    return "concat(" + ', "\'", '.join(f"'{piece}'" for piece in text.split("'")) + ")"


def without_controls(html: str) -> str:
    return html.encode("utf-8", "replace").translate(_CONTROL_TO_SPACE).decode()


def has_controls(body: bytes) -> bool:
    import numpy  # Ten times as fast as any method of `bytes`.

    values = numpy.frombuffer(body, numpy.uint8)
    return bool(values.min() < 9 or 11 in body or 12 in body or (values - 14).min() < 32 - 14)


def parse_lxml(html: str) -> HtmlElement:
    parser = HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False)
    parser.set_element_class_lookup(_ONE_CLASS)
    try:
        root = etree.fromstring(html.encode("utf-8", "replace").translate(_CONTROL_TO_SPACE), parser)
    except etree.XMLSyntaxError as error:
        raise PageError(f"the page cannot be parsed: {error}") from error
    if root is None:
        raise PageError("the page is empty")
    if any("depth" in entry.message for entry in parser.error_log.filter_from_fatals()):
        raise PageError(f"elements are nested more than {limits.NESTING_DEPTH} deep")
    _gather_body(root)
    _close_cells(root)
    return root


def _close_cells(root: HtmlElement) -> None:
    """A row or cell ends the one before it. libxml2 nests it there if an inline tag, such as <font>, is still open."""
    for element in list(root.iter("tr", "td", "th")):
        parent = element.getparent()
        if parent is None or parent.tag in _TABLE_FRAME:
            continue
        peers = ("tr",) if element.tag == "tr" else ("td", "th")
        outer = next(element.iterancestors("table", *peers), None)
        if outer is not None and outer.tag != "table":
            for moved in reversed([element, *element.itersiblings()]):
                outer.addnext(moved)


def _gather_body(root: HtmlElement) -> None:
    """Browsers put all content in the body. libxml2 leaves HTML5 elements in the head, and what follows </html> out."""
    head = root.find("head")
    in_head = [] if head is None else list(head)
    early = list(dropwhile(lambda element: element.tag in _HEAD_TAGS, in_head))
    late = list(root.itersiblings("html"))
    if early or late:
        body = root.find("body")
        if body is None:
            root.append(body := root.makeelement("body"))
        if early:
            early[-1].tail, body.text = (early[-1].tail or "") + (body.text or ""), None
            body[:0] = early
        for stray in late:
            stray.tag = "div"
            body.append(stray)
