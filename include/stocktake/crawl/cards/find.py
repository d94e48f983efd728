"""Finding the cards of known products on a page, and cutting each into texts."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Container, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from lxml.html import HtmlElement

from stocktake.html.classes import any_of, hints_of, is_generated, is_state
from stocktake.html.document import Document
from stocktake.html.tree import BLOCK_TAGS, UNSHOWN_TAGS, collapse, text_of
from stocktake.text.prices import find_amounts, find_sign

# Slots of parts that are no text of the card. Any other slot is a short path of tags and classes.
NAME = "@name"
STATE = "@state"  # A class that may tell the product's state.
DISABLED = "@disabled"
STRUCK = "del "  # Begins the slot of a text that is struck through.

_MOST_LINKS = 5000
_CARD_LEVELS = 8
_CARD_ELEMENTS = 300
_TEXT_LENGTH = 200
_MOSTLY_AMOUNT = 0.5
_BUTTON_REPEATS = 3  # Link texts that so many products share are no names.
_SLOT_LEVELS = 2
_PAGE_TAGS = frozenset({"html", "body", "main"})
_STRUCK_TAGS = frozenset({"del", "s", "strike"})
_HIDDEN = re.compile(r"display\s*:\s*none")
_WHOLE_UNITS = re.compile(r"(?<![\d.,])\d+(?:[., ']\d{3})*([.,]?)(?: ?([^\w\s.,]))?$")
_CENTS = re.compile(r"([.,]?) ?(\d\d)(?![\d%.,])( ?\D{0,4})")


class Card(NamedTuple):
    product: int  # What `product_at` gave for its link.
    parts: list[tuple[str, str]]  # Each text after its slot.


def find_cards(document: Document, product_at: Callable[[str], int | None]) -> Iterator[Card]:
    """A card is the largest element around a product's link that holds nothing of another product."""
    links: list[tuple[HtmlElement, int]] = []
    owners: dict[HtmlElement, int | None] = {}  # None: it holds links to several products.
    for link in islice(document.root.iterfind(".//a[@href]"), _MOST_LINKS):
        url = document.absolute(link.get("href", ""))
        if url and (product := product_at(url)) is not None:
            links.append((link, product))
            for element in (link, *link.iterancestors()):
                if element in owners and owners[element] in {product, None}:
                    break
                owners[element] = None if element in owners else product
    roots = {_root(link, owners): product for link, product in links}
    texts = Counter(text for text, _ in {(text_of(link), product) for link, product in links})
    button_texts = {text for text, products in texts.items() if products >= _BUTTON_REPEATS}
    for root, product in roots.items():
        if _is_card(root) and not any(outer in roots for outer in root.iterancestors()):
            own_links = [link for link in root.iter("a") if owners.get(link) == product]
            yield Card(product, _parts(root, _name(root, own_links, button_texts)))


def _root(link: HtmlElement, owners: dict[HtmlElement, int | None]) -> HtmlElement:
    root = link
    for parent in islice(link.iterancestors(), _CARD_LEVELS):
        if owners[parent] is None or parent.tag in _PAGE_TAGS or _has_a_like_neighbour(root, owners):
            break
        inside = [element.tag for element in islice(parent.iter(), _CARD_ELEMENTS)]
        if len(inside) == _CARD_ELEMENTS or "h1" in inside:
            break
        root = parent
    return root


def _is_card(root: HtmlElement) -> bool:
    """A link in a menu or a sentence is none: a card has a picture or a title, or is a row of a table."""
    return root.tag == "tr" or any(each.tag in {"img", "picture"} or _is_title(each) for each in root.iterdescendants())


def _has_a_like_neighbour(element: HtmlElement, owners: dict[HtmlElement, int | None]) -> bool:
    """Whether it stands beside the card of a product that we do not know."""
    near = (*islice(element.itersiblings(), 2), *islice(element.itersiblings(preceding=True), 2))
    return any(
        other not in owners
        and (other.tag, _first_class(other)) == (element.tag, _first_class(element))
        and next(other.iter("a"), None) is not None
        and find_sign(text_of(other)) is not None
        for other in near
    )


def _first_class(element: HtmlElement) -> list[str]:
    return (element.get("class") or "").split()[:1]


def _parts(root: HtmlElement, name: str | None) -> list[tuple[str, str]]:
    parts = [(NAME, name)] if name else []
    for slot, text in _joined(_texts(root, (), False)):
        if text != name:
            parts.append((slot, text[:_TEXT_LENGTH]))
    for element in root.iter():
        parts += [(STATE, state) for state in _states(element.get("class") or "")]
        if element.get("disabled") is not None:
            parts.append((DISABLED, str(element.tag)))
    return list(dict.fromkeys(parts))


def _name(root: HtmlElement, links: list[HtmlElement], button_texts: Container[str]) -> str | None:
    """A title that goes with the product's link, else a link's own words, else any title, else a picture's."""
    titles = [each for each in root.iterdescendants() if _is_title(each)]
    titles = [each for each in titles if not any(map(_is_title, each.iterdescendants()))]
    linked = [each for each in titles if any(link in links for link in (*each.iterancestors("a"), *each.iter("a")))]
    plain = [
        text for text in map(text_of, links) if " " in text and text not in button_texts and not _amount_share(text)
    ]
    texts = [*map(text_of, linked), *plain, *map(text_of, titles)]
    texts += [collapse(image.get("alt") or "") for link in links for image in link.iter("img")]
    return next((text for text in texts if text and _amount_share(text) < _MOSTLY_AMOUNT), None)


def _is_title(element: HtmlElement) -> bool:
    return bool(hints_of(element) & any_of("name", "h2", "h3"))


def _amount_share(text: str) -> float:
    return sum(amount.end - amount.start for amount in find_amounts(text[:_TEXT_LENGTH]) if amount.sign) / len(text)


def _texts(element: HtmlElement, path: tuple[str, ...], struck: bool) -> Iterator[tuple[str, str]]:
    """The shown texts in order, with an empty one at each edge of a block."""
    style = element.get("style") or ""
    if element.tag in UNSHOWN_TAGS or element.get("hidden") is not None or _HIDDEN.search(style):
        return
    struck = struck or element.tag in _STRUCK_TAGS or "line-through" in style + (element.get("class") or "")
    if step := _step(str(element.tag), element.get("class") or ""):
        path = (*path, step)[-_SLOT_LEVELS - 1 :]
    slot = STRUCK * struck + " ".join(path[1:] or path)  # The card's own element varies, so it is left out.
    edge = [(slot, "")] if element.tag in BLOCK_TAGS else []
    yield from edge
    if text := collapse(element.text or ""):
        yield slot, text
    for child in element:
        yield from _texts(child, path, struck)
        if text := collapse(child.tail or ""):
            yield slot, text
    yield from edge


@lru_cache(maxsize=4096)
def _step(tag: str, classes: str) -> str:
    names = sorted(name for name in classes.split() if not is_generated(name) and not is_state(name))
    return ".".join([tag, *names[:3]])


@lru_cache(maxsize=4096)
def _states(classes: str) -> list[str]:
    return [name for name in classes.split() if is_state(name) or "sold" in name or "disabled" in name]


def _joined(texts: Iterator[tuple[str, str]]) -> list[tuple[str, str]]:
    """The texts, with the pieces of one amount put together: its sign, its whole units and its cents."""
    joined: list[tuple[str, str]] = []
    is_open = False
    for slot, text in texts:
        if text and is_open and (whole := _continued(joined[-1][1], text)):
            joined[-1] = (joined[-1][0] if any(map(str.isdigit, joined[-1][1])) else slot, whole)
        elif text:
            joined.append((slot, text))
        is_open = bool(text)
    return joined


def _continued(before: str, text: str) -> str | None:
    if text[0].isdigit() and (sign := find_sign(before)) and before.endswith(sign) and not re.search(r"\d", before):
        return before + text
    if before[-1].isdigit() and (text in {".", ","} or (find_sign(text) == text and not find_sign(before))):
        return before + text if text in {".", ","} else f"{before} {text}"
    if (units := _WHOLE_UNITS.search(before)) and (cents := _CENTS.fullmatch(text)):
        digits = before[: units.start(1)]
        mark = units[1] or cents[1] or ("," if "." in units[0] else ".")
        return f"{digits}{mark}{cents[2]}{units[2] or ''}{cents[3]}"
    return None
