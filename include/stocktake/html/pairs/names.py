"""What may be a name, and the text of names and values."""

from __future__ import annotations

import re

from stocktake.html.pairs.cells import BREAK, HEADING_TAGS, Cell, Part, flatten, raw_of, text_of_part
from stocktake.html.pairs.icons import icon_text
from stocktake.html.tree import collapse
from stocktake.text.lexicon import words

LONGEST_NAME = 120
LONGEST_VALUE = 4000
COLONS = ":："
_MARKS = " \u200e\u200f"  # Direction marks, which some shops put around the colon.
_BULLETS = "•·▪●■►▶◆○◦✓✔✅☑★➤→-–—*"
_LETTER = re.compile(r"[^\W\d_]")
_SEPARATOR = re.compile(r"[\s:：=|.…·•»›_\u200e\u200f–—-]+")
_ASIDE = re.compile(r"tool-?tip|hint|popover|help|glossary|question|explan|material-(icons|symbols)", re.I)
_TOOLTIP = re.compile(r"tool-?tip|hint|popover", re.I)
_LONGEST_TERM = 30
_HEADING_CLASS = re.compile(r"head|title|titl|caption|group|section|categ|\btit\b", re.I)


def clean_name(text: str) -> str:
    name = text.rstrip(COLONS + _MARKS).lstrip(_MARKS)
    if name.endswith((" -", " –", " —", "..")):
        name = name.rstrip(" -–—.")
    if name[:1] in _BULLETS and not name[1:2].isdigit():
        name = name.lstrip(_BULLETS + _MARKS + "\ufe0f")
    return name


def clean_value(text: str) -> str:
    return text.lstrip(COLONS + _MARKS).rstrip(_MARKS)


def ends_in_colon(text: str) -> bool:
    return text.rstrip(_MARKS).endswith((":", "："))


def is_name(text: str) -> bool:
    return len(text) <= LONGEST_NAME and _LETTER.search(text) is not None


def is_separator(part: Part) -> bool:
    """A colon or a line of dots in an element of its own."""
    return (isinstance(part, str) or part.size < 200) and _SEPARATOR.fullmatch(text_of_part(part)) is not None


def name_text(part: Part) -> str:
    """The words of a name, without the tooltip that explains it."""
    if isinstance(part, str):
        return collapse(part)
    return flatten(name_raw(part))


def name_raw(cell: Cell) -> str:
    *_, core = cell.chain()
    if len(core.items) < 2:
        return core.raw
    kept = [part for part in core.parts if isinstance(part, str) or not _is_aside(part)]
    if len(kept) == len(core.parts):
        first = core.items[0]
        if isinstance(first, Cell) and all(is_separator(item) for item in core.items[1:]):
            return name_raw(first) + (":" if ends_in_colon(core.text) else "")
        return core.raw
    raw = raw_of(kept)
    return raw if flatten(raw).strip(COLONS) else text_of_part(core.items[0])


def line_count(raw: str) -> int:
    return sum(1 for piece in raw.split(BREAK) if piece.strip()) if BREAK in raw else 1


def _is_aside(cell: Cell) -> bool:
    return bool(cell.size) and bool(
        _ASIDE.search(cell.get("class")) or cell.get("role") == "tooltip" or cell.tag == "button" or cell.text == "?"
    )


def value_text(cell: Cell) -> str:
    """The words of a value, or the word for its tick or cross."""
    if not cell.size or cell.size < 16:
        icon = icon_text(cell.tree, cell.node, cell.text)
        if icon:
            return icon
    *_, core = cell.chain()
    last = core.items[-1] if len(core.items) > 1 else None
    if isinstance(last, Cell) and (_is_toggle(last) or _is_tooltip(last)):
        return flatten(raw_of([part for part in core.parts if part is not last]))
    return cell.text


def _is_toggle(cell: Cell) -> bool:
    return cell.tag in ("a", "button") and (cell.text == "?" or bool(words("show_more").fullmatch(cell.text)))


def _is_tooltip(cell: Cell) -> bool:
    """A sentence. A few words in such an element are the part of the value that the tooltip explains."""
    return cell.size > _LONGEST_TERM and _TOOLTIP.search(f"{cell.get('class')} {cell.get('role')}") is not None


def is_heading(cell: Cell) -> bool:
    """One short line that its markup sets apart."""
    if not 0 < cell.size <= LONGEST_NAME or line_count(cell.raw) > 1:
        return False
    return cell.bold or any(
        inner.tag in HEADING_TAGS or _HEADING_CLASS.search(inner.get("class")) for inner in cell.chain()
    )
