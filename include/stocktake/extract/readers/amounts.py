"""The amounts in a piece of a page, each with the words and the markup that belong to it."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from stocktake.extract.readers.text_runs import Frame, TextRun, text_runs
from stocktake.html.classes import HINT, hints_in
from stocktake.html.tree import Node, Tree
from stocktake.text.currencies import may_be_alike
from stocktake.text.lexicon import words
from stocktake.text.prices import Amount, find_amounts, holds_price, plain_digits

CLASS_PATTERNS = {
    role: re.compile(pattern)
    for role, pattern in tomllib.loads(Path(__file__).with_name("amount_classes.toml").read_text("utf-8")).items()
}
STRUCK_TAGS = frozenset({"del", "s", "strike"})
NEIGHBOURHOOD = 160  # Characters within which words and other amounts bear on an amount.
_LONGEST_LABEL = 60
_LEVELS = 4  # Of elements above an amount whose names may describe it.
_DIGIT = re.compile(r"\d")
_WITH_CENTS = re.compile(r"[\d ,.']*\d[.,](?:\d\d|[-–])[ *]*(?:[^\x00-\u024f]{1,3})?(?:$|[-–/(])")
_DASH = re.compile(r"\s*[-–—~〜～]\s*")
_CLAUSE_END = re.compile(r"[(（][^)）]*$|(?:[;|·•)）]|,(?!\d)|/\s*$)(?!.*[;|·•(（)）,])")
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|(?:^|\s)(?:hid(?:e|den)|d-none)(?:\s|$)", re.I)
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")


class Label(NamedTuple):
    """The words on one side of an amount, by how surely they are its own."""

    own: str = ""  # In its line.
    near: str = ""  # In the next line, inside an element that holds no other amount.
    loose: str = ""  # Next to it, and as likely to belong to something else.


@dataclass(slots=True)
class ShownAmount:
    amount: Amount
    node: Node  # The smallest element that holds all of it.
    start: int  # In characters of text.
    before: Label = Label()  # noqa: RUF009
    after: Label = Label()  # noqa: RUF009
    gap: str | None = None  # The text since the previous amount, if that is near.
    title: str = ""  # Its column's and row's headings, or the label in an attribute.
    classes: frozenset[str] = frozenset()  # Keys of CLASS_PATTERNS.
    tags: tuple[str, ...] = ()  # Of its element and those above, and its table's heading. Equal along a series.
    choice: str = ""  # checked, unchecked or checkbox, if it labels such an input.
    struck: bool = False
    hidden: bool = False
    selected: bool = False  # By the rule that is being read.

    @property
    def text(self) -> str:
        """The amount with its words, as the page has them."""
        number = f"{self.amount.sign or ''} {self.amount.digits}"
        said = (self.title, self.before.near, self.before.own, number, self.after.own, self.after.near)
        return " ".join(" ".join(said).split())


@dataclass(slots=True)
class _Token:
    """An amount, or the words between two amounts in one text."""

    run: TextRun
    start: int
    text: str
    amount: Amount | None = None
    scope: Frame | None = None  # The largest small element that holds no other amount.

    def owns(self, other: _Token) -> bool:
        return self.scope is not None and self.scope.start <= other.run.start < self.scope.stop


def amounts_in(
    tree: Tree, node: Node, parts: Sequence[Node | str], decimal_mark: str | None = None, selected: Sequence[Node] = ()
) -> list[ShownAmount]:
    """The amounts in `parts`, which are contents of `node`. Zero is how shops write 'no price', so it is left out."""
    tokens = _tokens(tree, text_runs(tree, node, parts), decimal_mark, selected)
    places = [place for place, token in enumerate(tokens) if token.amount]
    _set_scopes([tokens[place] for place in places])
    found = []
    for place, previous in zip(places, [None, *places], strict=False):
        token = tokens[place]
        if token.amount and token.amount.value:
            shown = ShownAmount(token.amount, token.run.frame.node, token.start)
            shown.before, shown.after = _label(tokens, place, -1), _label(tokens, place, 1)
            if previous is not None and token.start - tokens[previous].start < NEIGHBOURHOOD:
                shown.gap = " ".join(between.text for between in tokens[previous + 1 : place])
            shown.selected = _is_selected(token.run, selected)
            _read_markup(tree, token, shown)
            found.append(shown)
    return found


def is_range_mark(text: str) -> bool:
    return bool(_DASH.fullmatch(text) or (0 < len(text) < 8 and words("range_to").fullmatch(text.strip())))


def _tokens(tree: Tree, runs: list[TextRun], decimal_mark: str | None, selected: Sequence[Node]) -> list[_Token]:
    numbers = [find_amounts(" ".join(r.text.split()), decimal_mark) if _DIGIT.search(r.text) else () for r in runs]
    signs = {number.sign for found in numbers for number in found if number.sign and not _may_be_code(number)}
    for place, found in enumerate(numbers if signs else ()):
        if any(map(_may_be_code, found)):  # Among dollars, R12 is no price in rand.
            numbers[place] = tuple(one for one in found if any(may_be_alike(one.sign, sign) for sign in signs))
    signed = [run.start for run, found in zip(runs, numbers, strict=True) if any(number.sign for number in found)]
    tokens = []
    for run, found in zip(runs, numbers, strict=True):
        text, done = plain_digits(run.text) if found else " ".join(run.text.split()), 0
        for number, following in zip(found, [*found[1:], None], strict=False):
            if number.sign or _is_unsigned_amount(tree, run, text, number, following, signed, selected):
                if between := text[done : number.start].strip():
                    tokens.append(_Token(run, run.start + done, between))
                tokens.append(_Token(run, run.start + number.start, "", number))
                done = number.end
        if rest := text[done:].strip():
            tokens.append(_Token(run, run.start + done, rest))
    return tokens


def _may_be_code(number: Amount) -> bool:
    sign = number.sign or ""
    is_one_word = number.end - number.start == len(sign + number.digits)
    return is_one_word and sign.isascii() and sign.isupper() and sign.isalpha() and number.digits.isdecimal()


def _is_unsigned_amount(
    tree: Tree,
    run: TextRun,
    text: str,
    number: Amount,
    following: Amount | None,
    signed: list[int],
    selected: Sequence[Node],
) -> bool:
    """The start of a range, a number with cents and no unit, or the only number in an element named for a price."""
    if following and following.sign and is_range_mark(text[number.end : following.start]):
        return True
    if len(text) > _LONGEST_LABEL:
        return False
    if _WITH_CENTS.match(text, number.start):
        return True
    is_alone = text == number.digits
    is_near_money = any(abs(run.start - start) < NEIGHBOURHOOD for start in signed)
    if is_near_money and not is_alone:
        return False
    frames = [frame for frame in run.frame.lineage() if frame.node is not None][: 1 if is_near_money else _LEVELS - 1]
    names = (tree.attribute(frame.node, name) or "" for frame in frames for name in ("class", "id", "itemprop"))
    return any(frame.node in selected for frame in frames) or any(hints_in(name) & HINT["price"] for name in names)


def _is_selected(run: TextRun, selected: Sequence[Node]) -> bool:
    return bool(selected) and any(frame.node in selected for owner in run.owners for frame in owner.lineage())


def _set_scopes(amounts: list[_Token]) -> None:
    """An amount that is repeated, as for screen readers, counts as one."""
    values = [token.amount and token.amount.value for token in amounts]
    for place, token in enumerate(amounts):
        around = range(max(0, place - _LEVELS), min(len(amounts), place + _LEVELS + 1))
        others = [amounts[other].run.start for other in around if values[other] != values[place]]
        for frame in token.run.frame.lineage():
            if frame.stop - frame.start > NEIGHBOURHOOD or any(frame.start <= start < frame.stop for start in others):
                break
            token.scope = frame


def _label(tokens: list[_Token], place: int, step: int) -> Label:
    """The words before the amount at this place if `step` is -1, or those after it."""
    amount, at = tokens[place], place + step
    beside: list[_Token] = []
    while 0 <= at < len(tokens) and not tokens[at].amount and len(beside) < 2 * _LEVELS:
        beside.append(tokens[at])
        at += step
    rival = tokens[at] if 0 <= at < len(tokens) and tokens[at].amount else None
    own, shared = [], []
    next_line: list[_Token] = []
    for token in beside:
        is_rivals = rival is not None and rival.owns(token) and not amount.owns(token)
        if is_rivals or (_heading_of(token) is not None and _heading_of(token) is not _heading_of(amount)):
            break
        if rival and token.run.line == rival.run.line and not amount.owns(token):
            if token.run.line != amount.run.line:
                break
            shared.append(token.text)
        elif token.run.line == amount.run.line:
            own.append(token.text)
        elif not next_line or token.run.line == next_line[0].run.line:
            next_line.append(token)
    line = " ".join(token.text for token in next_line[::step])
    if next_line and any(frame.tag == "button" for frame in islice(next_line[0].run.frame.lineage(), 3)):
        line = ""
    elif line and (line.endswith((":", "：")) or next_line[0].run.frame.tag == "dt"):  # It announces what follows.
        own += [line] * (step < 0)
        line = ""
    mine, loose = _share(" ".join(shared[::step]), step)
    near, loose = (line, loose) if line and amount.owns(next_line[0]) else ("", loose or line)
    texts = " ".join([*own, mine][::step]).strip(), near, loose
    return Label(*(text[:_LONGEST_LABEL] if step > 0 else text[-_LONGEST_LABEL:] for text in texts))


def _share(text: str, step: int) -> tuple[str, str]:
    """Of the words between two amounts in one line, those that punctuation gives to this one, and those left open."""
    if end := _CLAUSE_END.search(text):
        cut = end.start() if end[0][0] in "(（" else end.end()
    elif text.endswith((":", "：")):
        cut = 0
    else:
        return "", text
    return text[:cut] if step > 0 else text[cut:], ""


def _heading_of(token: _Token) -> Frame | None:
    frame = token.run.frame
    return frame if frame.tag == "h1" else frame.parent if frame.parent and frame.parent.tag == "h1" else None


def _read_markup(tree: Tree, token: _Token, shown: ShownAmount) -> None:
    frames = [frame for frame in token.run.frame.lineage() if frame.node is not None][: _LEVELS + 1]
    shown.tags = tuple(frame.tag for frame in frames)
    for frame in frames:
        node, style = frame.node, tree.attribute(frame.node, "style") or ""
        classes = tree.attribute(node, "class") or ""
        shown.struck |= frame.tag in STRUCK_TAGS or "line-through" in style.lower()
        shown.hidden |= _hides(f"{classes} {style}") or tree.attribute(node, "hidden") is not None
        if token.scope and frame.depth >= token.scope.depth:
            shown.classes |= class_roles(f"{classes} {tree.attribute(node, 'id') or ''}")
            shown.title = shown.title or (tree.attribute(node, "data-label") or "")[:_LONGEST_LABEL]
            if len(frame.inputs) == 1 and not shown.choice:
                shown.choice = _choice(tree, frame.inputs[0])
        elif "old-price" in classes.split():  # Magento's wrapper holds a former price both with and without tax.
            shown.classes |= {"former"}
        if frame.tag == "td" and not shown.title:
            titles = _cell_titles(tree, frame, token.scope)
            shown.title = " ".join(titles)[:_LONGEST_LABEL]
            shown.tags += tuple(title for title in titles if not _DIGIT.search(title))


def _choice(tree: Tree, control: Node) -> str:
    if (tree.attribute(control, "type") or "").lower() == "checkbox":
        return "checkbox"
    return "unchecked" if tree.attribute(control, "checked") is None else "checked"


def _cell_titles(tree: Tree, cell: Frame, scope: Frame | None) -> list[str]:
    """The top of its column, and the start of its row unless that is the amount's own label already."""
    column = len(tree.select(cell.node, "preceding-sibling::*")) + 1
    top = tree.select(cell.node, "(ancestor::table[1]//tr)[1]")
    is_head = top and cell.parent and top[0] != cell.parent.node and not holds_price(tree.text(top[0]))
    titles = tree.select(top[0], f"self::*[count(*) > 2 or not(td)]/*[{column}]") if is_head else []
    if not scope or scope.depth >= cell.depth:
        titles += tree.select(cell.node, "preceding-sibling::*[last()]")
    return [text for title in titles if (text := tree.text(title)) and not holds_price(text)]


@lru_cache(maxsize=4096)
def _hides(classes_and_style: str) -> bool:
    return bool(_HIDING.search(classes_and_style))


@lru_cache(maxsize=4096)
def class_roles(names: str) -> frozenset[str]:
    """The keys of CLASS_PATTERNS that class names or an id match."""
    spelt = " ".join(f"-{_WORD_START.sub('-', name).lower()}-" for name in names.split())
    return frozenset(role for role, pattern in CLASS_PATTERNS.items() if pattern.search(spelt))
