"""The current and the former price in a piece of a page."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

from stocktake.html.tree import BLOCK_TAGS, UNSHOWN_TAGS, Node, Tree
from stocktake.text.labels import words
from stocktake.text.prices import Amount, find_amounts, plain_digits
from stocktake.text.tax import LABEL_REACH, without_net

_STRUCK_TAGS = frozenset({"del", "s", "strike"})
_OLD_CLASS = re.compile(
    r"(?:old|was|list|original|previous|before|compare|crossed|retail)(?:[-_]*at)?[-_]*price|strike|line-?through|crossed"
    r"|price[-_]*(?:old|was|original|before|compare|previous)|(?<![a-z])(?:was|old|msrp|rrp|uvp)(?![a-z])|compare[-_]?at"
)
_STATE_CLASS = re.compile(r"(?:^|[-_])(?:has|with|no|show)[-_]")  # has-old-price marks the box around both prices.
_STRUCK_LEVELS = 3
_DEEPEST_CUT = 5
_CENTS = re.compile(r"\s*(€?)(\d\d(?!\d)\s*\D{0,5})")
_WHOLE = re.compile(r"(?<![\d.,])(?:\d{1,3}(?:[.,\s]\d{3})+|\d+)(\s*[$€£]?\s*)$")
_RANGE = re.compile(r"\s*(?:[-–—~〜～]|to|bis|à|a|до)\s*")
_FOOTNOTE = re.compile(r"\d\)?")


def is_struck(tree: Tree, node: Node) -> bool:
    """Whether the node's own tag, style or class marks a price that no longer holds."""
    if tree.tag(node) in _STRUCK_TAGS or "line-through" in (tree.attribute(node, "style") or "").lower():
        return True
    return _names_old_price(tree.attribute(node, "class") or "")


def is_inside_struck(tree: Tree, node: Node) -> bool:
    for _ in range(_STRUCK_LEVELS):
        if is_struck(tree, node):
            return True
        if (node := tree.parent(node)) is None:
            break
    return False


@lru_cache(maxsize=4096)
def _names_old_price(classes: str) -> bool:
    return any(_OLD_CLASS.search(name) and not _STATE_CLASS.search(name) for name in classes.lower().split())


def price_texts(tree: Tree, parts: Iterable[Node | str]) -> tuple[str, str]:
    """The text that is not struck through, and the text that is. Cents in an element of their own get their mark."""
    pieces: tuple[list[str], list[str]] = ([], [])
    pending = [(part, False) for part in parts][::-1]
    while pending:
        part, struck = pending.pop()
        if isinstance(part, str):
            pieces[struck].append(part)
        elif (tag := tree.tag(part)) not in UNSHOWN_TAGS:
            if tag == "sup" and _FOOTNOTE.fullmatch(tree.text(part)):
                continue
            if not struck and is_struck(tree, part):
                struck = True
                pieces[True].append(" ")
            if tag in BLOCK_TAGS:
                pieces[struck].append(" ")
            pending.extend((inner, struck) for inner in reversed(tree.contents(part)))
    return join_pieces(pieces[False]), join_pieces(pieces[True])


def join_pieces(pieces: Iterable[str]) -> str:
    text = ""
    for piece in pieces:
        if (cents := _CENTS.fullmatch(piece)) and "%" not in piece and (whole := _whole_before(text, cents[1])):
            text = f"{text.removesuffix(whole[1])}.{cents[2]} {whole[1].strip() or cents[1]}"
        elif text[-1:].isdigit() and piece[:1].isdigit() and len(piece.strip()) > 1:
            text += " " + piece
        else:
            text += piece
    return " ".join(text.split())


def _whole_before(text: str, sign_before_cents: str) -> re.Match[str] | None:
    """59 and €00 are one price, but €59 and €49 are two."""
    return None if sign_before_cents and sign_before_cents in text else _WHOLE.search(text[-24:])


def current_and_former(text: str, decimal_mark: str | None = None) -> tuple[Amount | None, Amount | None]:
    """Tells prices from savings, instalments and former prices by the words beside them. Of a range, the lowest."""
    amounts = find_amounts(text, decimal_mark)
    if len(amounts) < 2:
        return (amounts[0] if amounts else None), None
    text = plain_digits(text)
    ranged = {one for one, other in pairwise(amounts) if _is_range(text, one, other)}
    priced = [amount for amount in amounts if amount.sign or amount in ranged] or list(amounts)
    priced, gross = without_net(text, priced)
    current: list[Amount] = []
    former, untaxed, start = [], [], 0
    for amount in priced:
        before = text[max(start, amount.start - LABEL_REACH) : amount.start]
        start, after = amount.end, text[amount.end :].lstrip(" (（")
        if words("old_price").search(before):
            former.append(amount)
        elif not (words("side_amount").search(before) or words("rate").match(after)):
            current.append(amount)
            untaxed += [amount] * (amount not in gross and is_untaxed(before, after))
    current = [amount for amount in current if amount not in untaxed] or current
    first = (current or former or priced)[0]
    if len(current) > 1 and first in ranged:
        first = min(current[:2])
    return first._replace(sign=first.sign or priced[-1].sign), former[0] if former and current else None


def struck_amount(text: str, decimal_mark: str | None = None) -> Amount | None:
    """The first amount of a text that is struck through, with tax if it is there both ways."""
    amounts = find_amounts(text, decimal_mark)
    priced = [amount for amount in amounts if amount.sign] or amounts
    return without_net(plain_digits(text), priced)[0][0] if priced else None


def higher_of_pair(text: str, decimal_mark: str | None = None) -> Amount | None:
    """Of just two amounts with nothing between them, as where a stylesheet strikes one through."""
    priced = [amount for amount in find_amounts(text, decimal_mark) if amount.sign]
    if len(priced) != 2:
        return None
    text, (one, other) = plain_digits(text), priced
    low, high = sorted(priced, key=lambda amount: amount.value)
    is_bare = not text[one.end : other.start].strip(" *") and not words("side_amount").search(text[: one.start])
    if not is_bare or words("rate").match(text[other.end :].lstrip(" *(")) or without_net(text, priced)[1]:
        return None
    return high if one.sign == other.sign and low.value < high.value < _DEEPEST_CUT * low.value else None


def is_untaxed(before: str, after: str) -> bool:
    """By the words on either side of an amount. Without a colon, those before it belong to another."""
    return bool(words("untaxed").match(after) or (words("untaxed").search(before) and ":" in before))


def _is_range(text: str, one: Amount, other: Amount) -> bool:
    return bool(other.sign and _RANGE.fullmatch(text[one.end : other.start]))
