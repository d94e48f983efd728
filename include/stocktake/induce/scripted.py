"""Telling a shop whose scripts draw its prices or specifications from one that has none."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from lxml.html import HtmlElement

from stocktake.annotate.specs.blocks import SpecPage
from stocktake.annotate.specs.features import share, some
from stocktake.annotate.specs.vocabulary import fold, says_specifications
from stocktake.html.classes import any_of, hints_of
from stocktake.html.outline import has_scripts, is_shell
from stocktake.text.lexicon import words

_BINDING = re.compile(r"(v-|x-|ng-|:|hx-|data-(bind|ng-|url|src|remote|endpoint|ajax|load|fetch)|aria-busy)")
_PLACEHOLDER = re.compile(r"\{\{|\$\{")
_OFFER, _ELSEWHERE = any_of("price", "buy"), any_of("nav", "header", "footer", "popup", "related")
_LONGEST_PLACEHOLDER, _FEWEST_VALUES = 200, 3


def scripts_draw_specs(pages: Sequence[SpecPage]) -> bool:
    """For pages in whose HTML and JSON no specification was found."""
    known = [page for page in pages if page.product]
    return share(known, _values_only_in_scripts) > 0.5 or _most_wait_for_scripts(pages, _awaits_specifications)


def scripts_draw_prices(pages: Sequence[SpecPage]) -> bool:
    """For pages on which no price was found."""
    return _most_wait_for_scripts(pages, _awaits_price)


def _most_wait_for_scripts(pages: Sequence[SpecPage], awaits: Callable[[SpecPage], bool]) -> bool:
    return (
        share(some(pages), lambda page: is_shell(page.document) or (has_scripts(page.document) and awaits(page))) > 0.5
    )


def _awaits_specifications(page: SpecPage) -> bool:
    """An element named for specifications is empty, and something shows that a script will fill it."""
    for element in page.document.root.iter("div", "section", "table", "tbody", "dl", "ul"):
        if says_specifications(f"{element.get('id', '')} {element.get('class', '')}"):
            text = _words_in(element, page)
            is_empty = not text or (len(text) < 40 and says_specifications(text))
            if _is_placeholder(text) or (is_empty and _is_bound(element)):
                return True
    return False


def _awaits_price(page: SpecPage) -> bool:
    """An element is empty that is named for the offer, is a custom element, or has an id that a script mentions."""
    for element in page.document.root.iterfind("body//*"):
        tag, text = str(element.tag), _words_in(element, page)
        if "-" not in tag and tag not in ("div", "span", "p", "section", "b", "strong"):
            continue
        if hints_of(element) & _OFFER:
            is_waiting = not any(map(str.isalpha, text)) and not re.search("[1-9]", text)
        else:
            is_waiting = not text and not len(element) and ("-" in tag or _is_bound(element))
        if (is_waiting or _is_placeholder(text)) and not any(hints_of(up) & _ELSEWHERE for up in _around(element)):
            return True
    return False


def _around(element: HtmlElement) -> list[HtmlElement]:
    """Its ancestors, without those whose classes describe the whole page."""
    return [above for above in element.iterancestors() if above.find(".//h1") is None]


def _words_in(element: HtmlElement, page: SpecPage) -> str:
    cell = page.cells.get(element)
    return "" if cell is None else cell.text[: _LONGEST_PLACEHOLDER + 1]


def _is_placeholder(text: str) -> bool:
    return len(text) <= _LONGEST_PLACEHOLDER and bool(_PLACEHOLDER.search(text) or words("loading").match(text))


def _is_bound(element: HtmlElement) -> bool:
    name, scripts = element.get("id"), element.getroottree().iter("script")
    has_binding = any(_BINDING.match(key) for inner in element.iter("*") for key in inner.attrib)
    return has_binding or bool(name and any(name in (script.text or "") for script in scripts))


def _values_only_in_scripts(page: SpecPage) -> bool:
    assert page.product
    shown = fold(page.root.text)
    scripts = " ".join(script.text or "" for script in page.document.root.iter("script"))
    hidden = [value for value in page.product.features.values() if len(value) > 3 and fold(value) not in shown]
    return sum(value in scripts for value in hidden) >= _FEWEST_VALUES
