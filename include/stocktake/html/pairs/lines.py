"""Pairs written as text: "Name: value", with or without a bold name, one or several to a line."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from stocktake.html.pairs import names
from stocktake.html.pairs.cells import BREAK, Cell, Part
from stocktake.html.pairs.model import Pair
from stocktake.html.tree import BLOCK_TAGS, collapse

_LONGEST_PLAIN_NAME = 70
# A colon that is no part of a time, a ratio or a URL.
_COLON = re.compile(r"：|(?<!\d):(?!//)|:(?![\d/])")
_NEXT_PAIR = r"(?=[^\W\d][^:：;|,.•]{{0,{}}}[:：](?!//)\s*\S)"
_BETWEEN_PAIRS = re.compile(r"\s*[;；|•]\s*" + _NEXT_PAIR.format(40))
_BETWEEN_CLAUSES = re.compile(r"(?:[,.]\s+|[，。]|\s+[/-]\s+)" + _NEXT_PAIR.format(30))
_DASH = re.compile(r"\s[-–—=]\s|\.{3,}|…+")
_LABEL_TAGS = frozenset({"label", "em", "u", "i"})
_LABEL_CLASS = re.compile(r"label|name|title|key|term", re.I)


@dataclass(slots=True)
class Line:
    """Pieces of text, each with the element that marks it out, if any does."""

    pieces: list[tuple[str, Cell | None]] = field(default_factory=list)

    @property
    def text(self) -> str:
        return collapse("".join(text for text, _ in self.pieces))

    @property
    def marked(self) -> bool:
        return all(mark is not None for text, mark in self.pieces if text.strip())


def split_lines(parts: list[Part]) -> list[Line | Cell]:
    """The lines between `<br>` elements, and the blocks between them."""
    found: list[Line | Cell] = [Line()]
    _gather(parts, None, found)
    return [entry for entry in found if isinstance(entry, Cell) or any(text.strip() for text, _ in entry.pieces)]


def _gather(parts: list[Part], mark: Cell | None, found: list[Line | Cell]) -> None:
    for part in parts:
        line = found[-1]
        assert isinstance(line, Line)
        if isinstance(part, str):
            if line.pieces and (line.pieces[-1][1] is mark or not part.strip()):
                line.pieces[-1] = (line.pieces[-1][0] + part, line.pieces[-1][1])
            else:
                line.pieces.append((part, mark))
        elif part.tag in BLOCK_TAGS or part.blocky:
            found += [part, Line()] if part.size else [Line()]
        elif part.size or BREAK in part.raw:
            _gather(part.parts, mark or (part if _marks_a_label(part) else None), found)
        elif part.raw:
            _gather([" "], mark, found)


def _marks_a_label(cell: Cell) -> bool:
    if cell.own_bold:
        return True
    if len(cell.items) != 1 or cell.size > names.LONGEST_NAME:
        return False
    return cell.tag in _LABEL_TAGS or names.ends_in_colon(cell.text) or bool(_LABEL_CLASS.search(cell.get("class")))


def pairs_in_line(line: Line, alone: bool) -> list[Pair]:
    """The last pair's value is empty if the line ends with a name. A line that is `alone` may be a whole list."""
    pairs = _marked_pairs(line)
    if len(pairs) > 1 or (pairs and pairs[0].declared):
        return pairs
    return _source_lines(line) or _plain_pairs(line.text, alone) or pairs or _dashed_pair(line.text)


def _marked_pairs(line: Line) -> list[Pair]:
    pieces = _joined(line)
    pairs: list[Pair] = []
    for place, (text, mark) in enumerate(pieces):
        following = pieces[place + 1][0].lstrip(" \n\t\r\xa0\u200e\u200f") if place + 1 < len(pieces) else ""
        name = collapse(text)
        if mark is not None and names.is_name(name) and not _COLON.search(names.clean_name(name)):
            declared = names.ends_in_colon(name) or following[:1] in (":", "：")
            if (declared and (not pairs or pairs[-1].value.strip(" :"))) or (not pairs and following):
                pairs.append(Pair(name, "", None, None, mark, [], declared))
                continue
        if pairs:
            pairs[-1].value += text
        elif any(character.isalnum() for character in text):
            return []  # The line starts with something other than a marked name.
    for pair in pairs:
        pair.value = names.clean_value(collapse(pair.value))
        if pair is not pairs[-1]:
            pair.value = pair.value.rstrip(" ;,|•/")
        if not pair.declared:
            pair.value = pair.value.removeprefix("- ").removeprefix("– ").removeprefix("— ")
    return pairs


def _joined(line: Line) -> list[tuple[str, Cell | None]]:
    """Editors break one bold name into several elements."""
    pieces: list[tuple[str, Cell | None]] = []
    for text, mark in line.pieces:
        before, earlier = pieces[-1] if pieces else ("", None)
        if mark and earlier and mark.look == earlier.look and not names.ends_in_colon(before.strip()):
            pieces[-1] = (before + text, earlier)
        elif text.strip() or pieces:
            pieces.append((text, mark))
    return pieces


def _source_lines(line: Line) -> list[Pair]:
    """Text whose line ends only a stylesheet, or `pre`, shows."""
    source = "".join(text for text, _ in line.pieces).strip()
    if "\n" not in source:
        return []
    rows = [text for row in source.split("\n") if (text := collapse(row))]
    pairs = [pair for row in rows if (pair := split_at_colon(row)) and pair.value]
    return pairs if len(pairs) > 1 and 3 * len(pairs) >= 2 * len(rows) else []


def _plain_pairs(text: str, alone: bool) -> list[Pair]:
    if ":" not in text and "：" not in text:
        return []
    for between in (_BETWEEN_PAIRS, _BETWEEN_CLAUSES) if alone else (_BETWEEN_PAIRS,):
        pieces = between.split(text)
        if len(pieces) > (1 if between is _BETWEEN_PAIRS else 2):
            pairs = [pair for piece in pieces if (pair := split_at_colon(piece))]
            if len(pairs) == len(pieces) and pairs[0].value and not _COLON.search(pairs[0].value):
                pairs[-1].value = pairs[-1].value.rstrip(" ;.")
                return pairs
    pair = split_at_colon(text)
    return [pair] if pair else []


def split_at_colon(text: str) -> Pair | None:
    colon = _COLON.search(text, 0, _LONGEST_PLAIN_NAME + 3)
    if colon is None or not names.is_name(name := text[: colon.start()].strip()):
        return None
    return Pair(name, names.clean_value(text[colon.end() :]), declared=True)


def _dashed_pair(text: str) -> list[Pair]:
    dash = _DASH.search(text, 2, _LONGEST_PLAIN_NAME)
    if dash is None or not names.is_name(name := text[: dash.start()].strip()):
        return []
    value = text[dash.end() :].lstrip(" .")
    return [Pair(name, value)] if value else []
