"""The state of the template on one page: the shape of what the rules read, without the product's own values.

Pages in one state are read alike, so a close look at a few of them speaks for all.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import islice

from stocktake.html.classes import is_generated
from stocktake.html.tree import UNSHOWN_TAGS, Node, Tree
from stocktake.text.prices import find_amounts, find_sign, plain_digits

PRICE, FORMER, OTHER = "<price>", "<former>", "<amount>"

_BOX_LEVELS = 3
_BOX_CHARS = 120
_BOX_NODES = 80
_NEIGHBOURS = 2
_LABEL_CHARS = 20
_WORDING_CHARS = 80
_NAMING_TAGS = frozenset({"a", "h2", "h3", "label", "option", "button"})  # Their words are not an amount's label.
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"[\w.,/-]*\d[\w.,/-]*")
_END = re.compile(rb"</(?:html|body)\s*>", re.IGNORECASE)

Piece = tuple[str, str, str]  # A text, the tag that holds it, and the tags and classes that lead to it.


@dataclass(frozen=True, slots=True)
class PriceBox:
    state: str
    sign: str | None
    is_plain: bool  # It shows no amount but the price.


def price_box(tree: Tree, node: Node, roles: Mapping[Decimal, str], rivals: int) -> PriceBox:
    """Describe the amounts around the price's element. `rivals` counts the other texts that its rule matched."""
    box, pieces = node, _pieces(tree, node) or [(tree.text(node)[:_BOX_CHARS], "", "")]
    for _ in range(_BOX_LEVELS):
        if (parent := tree.parent(box)) is None or (wider := _pieces(tree, parent)) is None:
            break
        box, pieces = parent, wider
    for neighbour in _neighbours(tree, box):
        found = _pieces(tree, neighbour) or []
        if any(amount.sign for amount in find_amounts(" ".join(text for text, _, _ in found))):
            pieces = pieces + found
    shown = [(_masked(text, roles), path) for text, path in _about_amounts(pieces)]
    words = " ".join(text for text, _ in shown)
    shape = zlib.crc32(" ".join(path for _, path in shown).encode("utf-8", "replace"))
    state = f"{words} [{shape:08x}]" + ", and the rule matches elsewhere too" * bool(rivals)
    is_plain = PRICE in words and not (rivals or FORMER in words or OTHER in words)
    return PriceBox(state, find_sign(" ".join(text for text, _, _ in pieces)), is_plain)


def wording(text: str) -> str:
    """A line without its numbers."""
    return _NUMBER.sub("#", text[:_WORDING_CHARS])


def is_closed(body: bytes) -> bool:
    """Whether the page gets as far as its end tags."""
    return bool(_END.search(body, max(0, len(body) - 1024)) or _END.search(body))


def _pieces(tree: Tree, node: Node) -> list[Piece] | None:
    """The node's texts, or None if it is too large for a price's box or holds the heading."""
    pieces: list[Piece] = []
    pending: list[tuple[Node | str, str, str]] = [(node, "", "")]
    chars = nodes = 0
    while pending:
        part, tag, path = pending.pop()
        if isinstance(part, str):
            if text := " ".join(part.split()):
                pieces.append((text, tag, path))
                chars += len(text)
        elif (tag := tree.tag(part)) not in UNSHOWN_TAGS:
            nodes += 1
            path = f"{path}/{tag}{_stable_classes(tree.attribute(part, 'class') or '')}"
            pending += [(inner, tag, path) for inner in reversed(tree.contents(part))]
        if chars > _BOX_CHARS or nodes > _BOX_NODES or tag == "h1":
            return None
    return pieces


def _neighbours(tree: Tree, node: Node) -> Iterator[Node]:
    parent = tree.parent(node)
    siblings = [] if parent is None else [part for part in tree.contents(parent) if not isinstance(part, str)]
    if node in siblings:
        place = siblings.index(node)
        yield from siblings[max(0, place - _NEIGHBOURS) : place]
        yield from islice(siblings, place + 1, place + 1 + _NEIGHBOURS)


def _about_amounts(pieces: list[Piece]) -> Iterator[tuple[str, str]]:
    """The texts that hold a sign or stand next to one with a number, and the short labels beside those."""
    signed = [find_sign(text) is not None for text, _, _ in pieces]
    numeric = [bool(_DIGIT.search(text)) for text, _, _ in pieces]
    has_signs = any(signed)
    kept = [
        signed[place] or (numeric[place] and (not has_signs or any(signed[max(0, place - 2) : place + 3])))
        for place in range(len(pieces))
    ]
    for place, (text, tag, path) in enumerate(pieces):
        is_label = len(text) <= _LABEL_CHARS and tag not in _NAMING_TAGS and any(kept[max(0, place - 1) : place + 2])
        if kept[place] or is_label:
            yield text, path


def _masked(text: str, roles: Mapping[Decimal, str]) -> str:
    """Each amount gives way to its role, and any other number to #."""
    if not _DIGIT.search(text):
        return text
    plain = plain_digits(text)
    for amount in reversed(find_amounts(text)):
        is_whole_text = amount.end - amount.start == len(plain)
        if role := roles.get(amount.value) or (OTHER if amount.sign or is_whole_text else None):
            plain = f"{plain[: amount.start]}{amount.sign or ''}{role}{plain[amount.end :]}"
    return _NUMBER.sub("#", plain)


@lru_cache(maxsize=4096)
def _stable_classes(classes: str) -> str:
    return "".join(f".{name}" for name in sorted(classes.split()) if not (is_generated(name) or _DIGIT.search(name)))
