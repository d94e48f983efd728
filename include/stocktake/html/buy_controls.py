"""Whether an element puts a product in the cart, going by its words, its names and its form."""

from __future__ import annotations

import re
from functools import lru_cache

from stocktake.html.classes import any_of
from stocktake.html.outline import Outline, Part
from stocktake.text.lexicon import words

_BUY_NAME = re.compile(
    r"add[-_ ]?(?:to|2)?[-_ ]?(?:cart|bag|basket)|buy[-_]?(?:now|button|btn)|(?:btn|button)[-_]*(?:buy|cart)"
    r"|cart[-_/]add|\bbuy\w*\(",
    re.IGNORECASE,
)
_OTHER_LIST = re.compile("wish|compare|favou?rit", re.IGNORECASE)
_LONGEST_LABEL = 60
_LONGEST_BARE_LABEL = 30
_LABELLING = ("value", "alt", "title", "aria-label")
_NAMING = ("id", "class", "name", "src")
_MENU = any_of("nav", "header")


def find_buy_controls(outline: Outline) -> list[Part]:
    """All of the page's, those of other products too. Of nested ones, the innermost."""
    short = (part for part in outline.parts if part.chars <= _LONGEST_LABEL)
    outside_menus = (part for part in short if not (part.link and part.frame and part.inherited & _MENU))
    found = [part for part in outside_menus if _is_buy_control(part, outline)]
    return [part for part, after in zip(found, [*found[1:], None], strict=False) if not (after and part.holds(after))]


def _is_buy_control(part: Part, outline: Outline) -> bool:
    if not _can_be_pressed(part):  # Scripts make a control of any element, so its words alone may tell.
        is_label = not part.children and 1 < part.chars < _LONGEST_BARE_LABEL
        return is_label and _says_only_buy(outline.text_of(part))
    element = part.element
    sources = [element, *(inner.element for inner in outline.inside(part) if inner.tag == "img")]
    labels = [outline.text_of(part), *(source.get(name) for source in sources for name in _LABELLING)]
    if any(label and _says_buy(label) for label in labels):
        return True
    link = element.get("href", "")
    names = [source.get(name, "") for source in sources for name in _NAMING]
    names += [element.get("onclick", "")[:_LONGEST_LABEL], link[:_LONGEST_LABEL] * link.startswith("javascript")]
    if part.tag != "a" and element.get("type") == "submit":
        names += [up.element.get("action", "") for up in part.lineage(6) if up.tag == "form"]
    text = " ".join(names)
    return element.get("name") == "add" or _is_named_buy(text)


def _can_be_pressed(part: Part) -> bool:
    if part.tag == "input":
        return part.element.get("type", "").lower() in ("submit", "image", "button")
    if part.tag in ("button", "a") or "btn" in part.names or "button" in part.names:
        return True
    return part.element.get("role") == "button" or part.element.get("onclick") is not None


@lru_cache(maxsize=8192)
def _is_named_buy(names: str) -> bool:
    return bool(_BUY_NAME.search(names) and not _OTHER_LIST.search(names))


@lru_cache(maxsize=8192)
def _says_buy(label: str) -> bool:
    return len(label) < 2 * _LONGEST_LABEL and bool(words("buy").search(label))


@lru_cache(maxsize=8192)
def _says_only_buy(text: str) -> bool:
    return bool(words("buy").fullmatch(text))
