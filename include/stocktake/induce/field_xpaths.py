"""XPaths that lead to an element, and how likely each is to outlast the shop's next release."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from lxml.html import HtmlElement

from stocktake.html.classes import HOOKS, hints_in, is_generated, is_state, is_styling, stable_prefix
from stocktake.html.tree import xpath_literal
from stocktake.text.availability import parse_availability
from stocktake.text.labels import label

_MEANING_ATTRIBUTES = ("itemprop", "property", *HOOKS, "name")
_PLAIN_TAG = re.compile(r"[a-z][a-z\d-]*")
_ANCESTORS = 7
_POSITION_COST = 2.5
_MAX_LABEL = 40


class Path(NamedTuple):
    cost: float  # About 1 for an id, 2 for a class under a class, 4 and more for a position.
    xpath: str


def paths_to(element: HtmlElement) -> list[Path]:
    """The cheapest first. Each selects the element, but perhaps others too."""
    own = _steps(element)
    bare = Path(0.8 if element.tag == "h1" else 1.6, _tag(element))
    found = [
        Path(step.cost + 0.2, f"//{step.xpath}") for step in [*own, *([bare] if element.tag in ("h1", "h2") else [])]
    ]
    found += _by_label(element)
    if element.tag in ("button", "a") and (test := _label_test(element)):
        found.append(Path(2, f"//{element.tag}[{test.xpath}]"))
    if said := element.get("aria-label"):
        is_name = len(said) < 20 and not parse_availability(said) and not re.search(r"\d", said)
        found += [Path(1.5, f"//{_tag(element)}[@aria-label={xpath_literal(said)}]")] * is_name
    route, anchored = "", 0
    for level, (child, ancestor) in enumerate(
        zip([element, *element.iterancestors()], element.iterancestors(), strict=False)
    ):
        route = _positional_step(child) + route
        steps = [Path(1, ancestor.tag)] if ancestor.tag in ("h1", "main", "body") else _steps(ancestor)[:2]
        for above in steps:
            cost = 0.4 * above.cost + 0.06 * level
            if ancestor.tag != "body":
                found += [Path(cost + step.cost, f"//{above.xpath}//{step.xpath}") for step in [*own[:2], bare]]
            if anchored < 3:
                found.append(
                    Path(cost + 1.7 + _POSITION_COST * ("[" in route) + 0.2 * level, f"//{above.xpath}{route}")
                )
        anchored += bool(steps)
        if anchored >= _ANCESTORS:
            break
    return sorted(found)


def _tag(element: HtmlElement) -> str:
    return tag if _PLAIN_TAG.fullmatch(tag := str(element.tag)) else "*"


def _steps(element: HtmlElement) -> list[Path]:
    tag = _tag(element)
    return sorted(Path(cost, f"{tag}[{test}]") for cost, test in _tests(element))


def _tests(element: HtmlElement) -> Iterator[tuple[float, str]]:
    for name in ("id", *_MEANING_ATTRIBUTES):
        if (value := element.get(name)) and len(value) < 60:
            if not is_generated(value) and not re.search(r"[-_]\d+$", value):
                yield 0.8 + is_state(value), f"@{name}={xpath_literal(value)}"
            elif stem := stable_prefix(value):
                yield 1.4, f"starts-with(@{name}, {xpath_literal(stem)})"
    classes = (element.get("class") or "").split()
    for name in classes[:8]:
        cost = 1.1 + 0.3 * (not hints_in(name)) + 1.5 * is_styling(name) + is_state(name)
        cost += 0.1 * max(0, len(classes) - 4) + 0.3 / len(name)  # A long list mostly describes this one product.
        if not is_generated(name):
            yield cost, f"contains(concat(' ', normalize-space(@class), ' '), {xpath_literal(f' {name} ')})"
        elif stem := stable_prefix(name):
            yield cost + 0.4, f"contains(@class, {xpath_literal(stem)})"
    if len(classes) > 1 and not any(map(is_generated, classes)):
        yield 2.4, f"@class={xpath_literal(element.get('class', ''))}"


def _positional_step(element: HtmlElement) -> str:
    """One parser adds a tbody where another does not, so no path names it."""
    if element.tag == "tbody":
        return ""
    before = sum(1 for _ in element.itersiblings(str(element.tag), preceding=True))
    is_alone = not before and next(element.itersiblings(str(element.tag)), None) is None
    return ("//" if element.tag == "tr" else "/") + _tag(element) + ("" if is_alone else f"[{before + 1}]")


def _by_label(element: HtmlElement) -> Iterator[Path]:
    """By the words that stand before the value: in the element itself, in its parent, or in the element before."""
    below = ""
    for level, holder in enumerate(islice([element, *element.iterancestors()], 3 * (element.tag != "img"))):
        cost = 1.5 + 0.2 * level + _POSITION_COST * ("[" in below)
        if opening := _opening(holder.text):
            yield Path(cost, f"//{_tag(holder)}[starts-with(normalize-space(text()), {opening})]{below}")
        elif len(holder) and not (holder.text or "").strip() and (test := _label_test(holder[0])) and not level:
            yield Path(cost + test.cost, f"//{_tag(holder[0])}[{test.xpath}]/..")
        previous = holder.getprevious()
        if previous is not None and not (previous.tail or "").strip() and (test := _label_test(previous)):
            step = f"following-sibling::{_tag(holder)}[1]"
            yield Path(cost + test.cost, f"//{_tag(previous)}[{test.xpath}]/{step}{below}")
        if previous is not None and not level:
            onward = f"following-sibling::{_tag(holder)}[1]"
            yield from (Path(1.6 + step.cost, f"//{step.xpath}/{onward}") for step in _steps(previous)[:1])
        below = _positional_step(holder) + below


def label_before_text(element: HtmlElement, number: int) -> Iterator[Path]:
    """Paths to the element's text node of this number, by the label in it or just before it."""
    text = element.xpath("text()")[number - 1]
    if opening := _opening(text):
        yield Path(1.5, f"//{_tag(element)}/text()[starts-with(normalize-space(), {opening})]")
    if text.is_tail and (test := _label_test(text.getparent())):
        yield Path(1.5 + test.cost, f"//{_tag(text.getparent())}[{test.xpath}]/following-sibling::text()[1]")


def _normalized(text: str) -> str:
    """As XPath's normalize-space, which leaves no-break spaces alone."""
    return re.sub(r"[ \t\r\n]+", " ", text).strip(" ")


def _opening(text: str | None) -> str | None:
    found = re.match(
        rf"[^\d:：#]{{2,{_MAX_LABEL}}}[:：#]|[^\d:：#]{{3,{_MAX_LABEL}}}?(?=\s\S*\d)", _normalized(text or "")
    )
    if not found or not any(map(str.isalpha, found[0])):
        return None
    is_value = not found[0].endswith((":", "：")) and parse_availability(text or "")  # It changes with the stock.
    return None if is_value else xpath_literal(found[0])


def _label_test(element: HtmlElement) -> Path | None:
    """The test, and a cost if the words may only happen to stand there."""
    text = _normalized("".join(islice(element.itertext(), 8)))
    if (
        not 1 < len(text) <= _MAX_LABEL
        or not any(map(str.isalpha, text))
        or element.tag in ("script", "style", "h1", "a")
    ):
        return None
    is_own = _normalized(element.text or "") == text  # Then the string of a large element need not be built.
    is_label = text.rstrip("\xa0").endswith((":", "：")) or element.tag in ("th", "td", "dt", "label")
    is_label = is_label or bool(label("sku", "mpn", "gtin", "brand", "stock", "description", "price").fullmatch(text))
    if not is_label and (re.search(r"\d", text) or parse_availability(text)):  # A value, which will change.
        return None
    return Path(0 if is_label else 2, f"normalize-space({'text()' if is_own else ''})={xpath_literal(text)}")
