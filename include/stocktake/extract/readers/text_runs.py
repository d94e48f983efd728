"""A piece of a page as a flat list of texts, in which an amount that several elements spell is one text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from stocktake.html.tree import BLOCK_TAGS, UNSHOWN_TAGS, Node, Tree
from stocktake.text.prices import find_amounts, find_sign

_SKIPPED = UNSHOWN_TAGS | {"select", "textarea", "title"}
_SETS_AMOUNTS_APART = frozenset({"del", "s", "strike", "td", "li", "p"})
_FOOTNOTE = re.compile(r"\d\)?")
_CENTS = re.compile(r"\s*(€?)(\d\d(?!\d)\s*\D{0,5})")
_WHOLE = re.compile(r"(?<![\d.,])(?:\d{1,3}(?:[.,\s]\d{3})+|\d+)(\s*[$€£]?\s*)$")
_MARK = re.compile(r"\s*[.,'][-–]?\s*")
_DIGIT = re.compile(r"\d")
_LONGEST_AMOUNT = 24  # Characters, with its sign.


class Frame:
    """An element, and where its text starts and stops."""

    __slots__ = ("depth", "inputs", "node", "parent", "start", "stop", "tag")

    def __init__(self, node: Node, tag: str, parent: Frame | None, start: int) -> None:
        self.node, self.tag, self.parent = node, tag, parent
        self.depth: int = parent.depth + 1 if parent else 0
        self.start = self.stop = start
        self.inputs: tuple[Node, ...] = ()  # The radio buttons and check boxes in it, or the one that it labels.

    def lineage(self) -> Iterator[Frame]:
        """This frame, then its ancestors."""
        frame: Frame | None = self
        while frame:
            yield frame
            frame = frame.parent

    def shared_with(self, other: Frame) -> Frame:
        one = self
        while one is not other:
            if one.depth < other.depth:
                one, other = other, one
            one = one.parent or other
        return one


@dataclass(slots=True)
class TextRun:
    text: str
    frame: Frame  # The smallest that holds all of the text.
    line: int
    start: int
    owners: tuple[Frame, ...]  # Of each text node that was joined.


def text_runs(tree: Tree, node: Node, parts: Sequence[Node | str]) -> list[TextRun]:
    """The texts of `parts`, which are contents of `node`. Offsets count characters without runs of white space."""
    return _with_amounts_joined(_walk(tree, node, parts))


def _walk(tree: Tree, node: Node, parts: Sequence[Node | str]) -> list[TextRun]:
    frame = root = Frame(node, "" if node is None else tree.tag(node), None, 0)
    runs: list[TextRun] = []
    line = length = 0
    pending: list[Node | str | None] = list(parts)[::-1]
    just_before: tuple[Node, ...] = ()
    while pending:
        part = pending.pop()
        if part is None:
            frame.stop = length
            line += frame.tag in BLOCK_TAGS
            frame = frame.parent or root
        elif isinstance(part, str):
            if words := part.split():
                runs.append(TextRun(part, frame, line, length, (frame,)))
                length += sum(map(len, words)) + len(words)
                just_before = ()
            elif runs:
                runs[-1].text += " "
        elif (tag := tree.tag(part)) == "input":
            if (tree.attribute(part, "type") or "").lower() in ("radio", "checkbox"):
                just_before = (part,)
                for above in frame.lineage():
                    above.inputs = (*above.inputs[:1], part)
        elif tag not in _SKIPPED and not (tag == "sup" and _FOOTNOTE.fullmatch(tree.text(part))):
            frame = Frame(part, tag, frame, length)
            if tag == "label":
                frame.inputs = just_before
            line += tag in BLOCK_TAGS
            pending.append(None)
            pending += tree.contents(part)[::-1]
    root.stop = length
    return runs


def _with_amounts_joined(runs: list[TextRun]) -> list[TextRun]:
    """Join neighbours in the tree first, so that a sign goes to the number that it was written with."""
    with_digits = [place for place, run in enumerate(runs) if _DIGIT.search(run.text)]
    edges = {edge for place in with_digits for edge in (place - 1, place) if 0 <= edge < len(runs) - 1}
    shared = {edge: runs[edge].frame.shared_with(runs[edge + 1].frame) for edge in edges}
    first = list(range(len(runs)))  # For each run, an earlier one that it was joined to, or itself.
    for edge in sorted(edges, key=lambda edge: (-shared[edge].depth, edge)):
        place = edge
        while first[place] != place:
            place = first[place]
        left, right = runs[place], runs[edge + 1]
        if _may_join(left, right, shared[edge]) and (text := _one_amount(left.text, right.text)):
            frame = left.frame.shared_with(right.frame)
            runs[place] = TextRun(text, frame, right.line, left.start, left.owners + right.owners)
            first[edge + 1] = place
    return [run for place, run in enumerate(runs) if first[place] == place]


def _may_join(left: TextRun, right: TextRun, shared: Frame) -> bool:
    if left.line != right.line and shared.stop - shared.start > _LONGEST_AMOUNT:
        return False
    between = (up for run in (left, right) for up in run.frame.lineage() if up.depth > shared.depth)
    return not any(frame.tag in _SETS_AMOUNTS_APART for frame in between)


@lru_cache(maxsize=4096)
def _one_amount(left: str, right: str) -> str | None:
    """The two texts as one, if that completes an amount."""
    tail, head = left[-2 * _LONGEST_AMOUNT :], right[: 2 * _LONGEST_AMOUNT]
    if not (tail.rstrip()[-1:].isdigit() or head.lstrip()[:1].isdigit() or _DIGIT.search(head[:3]) or find_sign(head)):
        return None
    if _MARK.fullmatch(right):
        return left.rstrip() + right.strip()
    apart, together = (*find_amounts(tail), *find_amounts(head)), find_amounts(_joined(tail, head))
    signs_gained = sum(bool(amount.sign) for amount in together) - sum(bool(amount.sign) for amount in apart)
    is_whole = signs_gained > 0 or (signs_gained == 0 and 0 < len(together) < len(apart))
    return _joined(left, right) if is_whole else None


def _joined(left: str, right: str) -> str:
    """Cents in an element of their own get their decimal mark. 59 and €00 are one price, but €59 and €49 are two."""
    cents = _CENTS.fullmatch(right)
    is_cents = cents and "%" not in right and not (cents[1] and cents[1] in left)
    if cents and is_cents and (whole := _WHOLE.search(left[-_LONGEST_AMOUNT:])):
        return f"{left.removesuffix(whole[1])}.{cents[2]} {whole[1].strip() or cents[1]}"
    if left[-1:].isdigit() and right[:1].isdigit() and len(right.strip()) > 1:
        return f"{left} {right}"
    return left.rstrip() + right.lstrip() if right.lstrip()[:1] in ".," else left + right
