"""Turning the states that a page went through into variants. What changes from state to state is the variant's."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import TypeVar

from lxml import etree
from lxml.html import HtmlElement

from stocktake.crawl.clicks.candidates import HIDDEN, NUMBER
from stocktake.crawl.clicks.controls import Survey
from stocktake.errors import PageError
from stocktake.html.classes import HINT, any_of
from stocktake.html.document import Document
from stocktake.html.outline import Outline, Part
from stocktake.html.page import Page
from stocktake.html.tree import text_of
from stocktake.record import Record, Variant
from stocktake.text.availability import UNAVAILABLE, parse_availability
from stocktake.text.lexicon import label, words
from stocktake.text.prices import parse_price

T = TypeVar("T")

_UNSEEN = etree.XPath("//script | //meta[@property or @itemprop] | //link[@itemprop] | //*[@itemprop][@content]")
_BEFORE_HEADING, _AFTER_BUY = 200, 300
_LINE, _STOCK_LINE = 140, 60  # Characters. A SKU may spell out its whole category.

Place = tuple[int, str, int]  # An element's tag path, its first class, and its rank among those that share both.


@dataclass(slots=True)
class State:
    options: dict[str, str]
    page: Page
    prices: dict[Place, Decimal]  # Those shown beside the controls and not struck through.
    sku: str | None
    stock: str | None
    can_buy: bool | None
    is_denied: bool  # The buy button says that there is no such thing.


def state_of(options: dict[str, str], survey: Survey) -> State:
    outline, buy = survey.marks.outline, survey.buy
    start = survey.marks.anchor.start - _BEFORE_HEADING
    end = (
        max([part.stop for part in (buy, *(control.part for control in survey.controls.values())) if part]) + _AFTER_BUY
    )
    shown = [part for part in outline.parts if start <= part.start <= end and part.element.get(HIDDEN) is None]
    lines = [(part, outline.text_of(part)) for part in shown if 0 < part.chars < _LINE]
    visible = set(shown)
    broken = [line.text for line in outline.lines if line.owner in visible]
    short = [(part, text) for part, text in lines if len(text) < _STOCK_LINE]
    caption = "" if buy is None else text_of(buy.element) or buy.element.get("value") or ""
    can_buy = None if buy is None else not _is_disabled(buy)
    stocks = [
        caption,
        *(text for part, text in short if part.hints & HINT["stock"] and not _in_control(part, survey)),
    ]
    return State(
        options,
        survey.document.page,
        dict(_prices(survey, start, end)),
        _shown_sku([*broken, *(text for _, text in lines)], lines),
        next(filter(None, map(parse_availability, stocks)), None),
        can_buy,
        can_buy is False and bool(words("no_such_variant").search(caption)),
    )


def _is_disabled(buy: Part) -> bool:
    element = buy.element
    return "disabled" in element.attrib or element.get("aria-disabled") == "true" or "disabled" in buy.names.split()


def _in_control(part: Part, survey: Survey) -> bool:
    choices = {choice.element for control in survey.controls.values() for choice in control.choices}
    labels = next(part.element.iterancestors("label"), None) is not None or part.tag == "label"
    return labels or not choices.isdisjoint([part.element, *part.element.iterancestors()])


def _prices(survey: Survey, start: int, end: int) -> Iterator[tuple[Place, Decimal]]:
    ranks = Counter[tuple[int, str]]()
    for amount, part, offset in survey.marks.outline.prices:
        is_shown = start <= offset < end and part.element.get(HIDDEN) is None
        if is_shown and not (part.link or _is_old(part) or _in_control(part, survey)):
            box = _price_box(part, survey.marks.outline)
            kind = (box.path, box.names.partition(" ")[0])
            ranks[kind] += 1
            whole = None if box is part else parse_price(text_of(box.element)).amount
            yield (*kind, ranks[kind]), whole or amount.value


def _price_box(part: Part, outline: Outline) -> Part:
    """The sign or the cents may stand in elements of their own."""
    while (
        (up := part.parent)
        and up.chars < 16
        and sum(up.start <= price.start < up.stop for price in outline.prices) == 1
    ):
        part = up
    return part


def _is_old(part: Part) -> bool:
    layers = [part.element, *part.element.iterancestors()][:4]
    struck = any(layer.tag in {"del", "s", "strike"} or "data-stocktake-struck" in layer.attrib for layer in layers)
    return struck or bool(part.hints & any_of("old", "extra"))


def _shown_sku(lines: list[str], parts: list[tuple[Part, str]]) -> str | None:
    labels = (found for line in lines if (found := label("sku").match(line)) and re.search("[:#]", found[0]))
    labelled = (code for found in labels if (code := found.string[found.end() :]) and " " not in code)
    named = (text for part, text in parts if part.hints & HINT["sku"] and " " not in text and text[-1] != ":")
    return next(labelled, None) or next(named, None)


def variants_of(states: Sequence[State], read: Callable[[Page], Record]) -> list[Variant]:
    """Impossible combinations are left out."""
    any_priced = any(state.prices for state in states)
    possible = [s for s in states if not s.is_denied and (s.prices or s.can_buy or not any_priced)]
    records = [read(page) for page in _without_stale_markup([state.page for state in possible])]
    if failed := next((record.error for record in records if record.error), None):
        raise PageError(failed)
    prices = _own_prices([record.price for record in records], _shown_prices(possible))
    skus = _varying([record.sku for record in records], [state.sku for state in possible])
    stocks = _varying([record.availability for record in records], [_stock(state) for state in possible])
    own_gtins = len({record.gtin for record in records}) > 1
    own_urls = len({state.page.url for state in possible}) == len(possible)
    return [
        Variant(
            dict(state.options),
            sku=sku,
            gtin=record.gtin if own_gtins else None,
            price=price,
            regular_price=record.regular_price if price == record.price else None,
            currency=record.currency,
            availability=stock,
            image=next(iter(record.images), None),
            url=state.page.url if own_urls else None,
        )
        for state, record, price, sku, stock in zip(possible, records, prices, skus, stocks, strict=True)
    ]


def _varying(by_rules: list[T | None], shown: list[T | None]) -> list[T | None]:
    """The site's rules were learnt before any click, so they may read a place that clicks do not change."""
    if len(set(by_rules) - {None}) <= 1 < len(set(shown) - {None}):
        return shown
    return [own if own is not None else other for own, other in zip(by_rules, shown, strict=True)]


def _own_prices(by_rules: list[Decimal | None], shown: list[Decimal | None]) -> list[Decimal | None]:
    """A fixed price is the first or the cheapest variant's. If it is nobody's, what changes is some other amount."""
    fixed = set(by_rules) - {None}
    return by_rules if len(fixed) == 1 and fixed.isdisjoint(shown) else _varying(by_rules, shown)


def _shown_prices(states: Sequence[State]) -> list[Decimal | None]:
    """From the first place whose price changes; where none does, the first price."""
    places = dict.fromkeys(place for state in states for place in state.prices)
    changing = [place for place in places if len({state.prices.get(place) for state in states}) > 1]
    return [next((s.prices[place] for place in (*changing, *places) if place in s.prices), None) for s in states]


def _stock(state: State) -> str | None:
    if state.can_buy is False and state.stock not in UNAVAILABLE:
        return "OutOfStock"
    return state.stock or ("InStock" if state.can_buy else None)


def _without_stale_markup(pages: Sequence[Page]) -> Iterator[Page]:
    """Markup that no click changed describes the page as it was loaded, not the chosen variant."""
    counts = Counter(key for page in pages for key in {_markup_key(found) for found in _UNSEEN(Document(page).root)})
    for page in pages:
        root = Document(page).root
        for element in _UNSEEN(root):
            if counts[_markup_key(element)] == len(pages) and element.get("itemprop") != "priceCurrency":
                _silence(element)
        html = etree.tostring(root, method="html", encoding="unicode")
        yield Page.from_html(re.sub(rf' {NUMBER}="\d+"', "", html), page.url)


def _markup_key(element: HtmlElement) -> tuple[str | None, ...]:
    text = element.text if element.tag == "script" else None
    return (text, *map(element.get, ("property", "itemprop", "content", "href")))


def _silence(element: HtmlElement) -> None:
    if element.tag == "script":
        element.text = None
    elif "currency" not in (element.get("property") or ""):
        for name in ("content", "href"):
            element.attrib.pop(name, None)
