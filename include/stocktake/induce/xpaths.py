"""Candidate XPaths to an element, each with a cost that says how easily the shop's next release may break it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from lxml.html import HtmlElement

from stocktake.html.classes import HOOKS, hints_in, is_generated, is_state, is_styling, stable_prefix
from stocktake.html.tree import xpath_literal
from stocktake.text.availability import parse_availability
from stocktake.text.lexicon import label


class Cost:
    """What an XPath pays for each thing that it depends on."""

    ID = 0.8  # Or another attribute that names an element.
    CLASS = 1.1
    LABEL = 1.5  # Words before the element.
    TAG = 1.6
    CONTENT = 2.0  # Words inside the element.
    POSITION = 2.5
    # Surcharges.
    VAGUE = 0.3  # The name does not say what the element is for.
    PREFIX = 0.4  # The rest of the name is generated.
    NARROWING = 0.7
    STATE = 1.0
    STYLING = 1.5
    LEVEL = 0.2  # For each step of a route.
    ANCESTOR_SHARE = 0.4  # An ancestor only narrows the search, so it pays this share of its cost.


class Path(NamedTuple):
    cost: float
    xpath: str
    basis: str = ""  # The name that it depends on, or else "label", "content" or "position".


Suits = Callable[[str], object]  # Whether a class or id says what is looked for.

_NAMING_ATTRIBUTES = ("id", "itemprop", "property", *HOOKS, "name")
_PLAIN_TAG = re.compile(r"[a-z][a-z\d-]*")
_ROW_GROUPS = ("tbody", "thead", "tfoot")  # One parser adds these where another does not, so no path names them.
_HEADINGS = ("h2", "h3", "h4", "summary")
_MOST_ANCESTORS, _MOST_ROUTES, _MOST_CLASSES, _MOST_NARROWINGS = 7, 3, 8, 4
_LONGEST_LABEL, _LONGEST_NAME = 40, 60


def paths_to(element: HtmlElement, suits: Suits = hints_in) -> list[Path]:
    """By names, labels and position, the cheapest first. Each selects the element, but perhaps others too."""
    own = steps_to(element, suits)
    bare = Path(Cost.ID if element.tag == "h1" else Cost.TAG, tag_of(element))
    alone = [*own, bare] if element.tag in ("h1", "h2") else own
    found = [Path(step.cost + Cost.LEVEL, f"//{step.xpath}", step.basis) for step in alone]
    return sorted([*found, *_by_label(element), *_by_own_words(element), *_by_ancestors(element, own, bare, suits)])


def tag_of(element: HtmlElement) -> str:
    return tag if _PLAIN_TAG.fullmatch(tag := str(element.tag)) else "*"


def steps_to(element: HtmlElement, suits: Suits = hints_in) -> list[Path]:
    """Single steps that name the element, the cheapest first."""
    return [test._replace(xpath=f"{tag_of(element)}[{test.xpath}]") for test in sorted(_tests(element, suits))]


def _tests(element: HtmlElement, suits: Suits) -> Iterator[Path]:
    for attribute in _NAMING_ATTRIBUTES:
        if (name := element.get(attribute)) and len(name) < _LONGEST_NAME:
            cost = Cost.ID + Cost.VAGUE * (not suits(name)) + Cost.STATE * is_state(name)
            if not is_generated(name) and not re.search(r"[-_]\d+$", name):
                yield Path(cost, f"@{attribute}={xpath_literal(name)}", name)
            elif prefix := stable_prefix(name):
                yield Path(cost + Cost.PREFIX, f"starts-with(@{attribute}, {xpath_literal(prefix)})", prefix)
    classes = (element.get("class") or "").split()
    for name in classes[:_MOST_CLASSES]:
        cost = Cost.CLASS + Cost.VAGUE * (not suits(name)) + Cost.STYLING * is_styling(name)
        cost += Cost.STATE * is_state(name) + Cost.VAGUE / len(name)
        cost += Cost.LEVEL * max(0, len(classes) - 4) / 2  # A long list mostly describes this one product.
        if not is_generated(name):
            yield Path(cost, f"contains(concat(' ', normalize-space(@class), ' '), {xpath_literal(f' {name} ')})", name)
        elif prefix := stable_prefix(name):
            yield Path(cost + Cost.PREFIX, f"contains(@class, {xpath_literal(prefix)})", prefix)
    if len(classes) > 1 and not any(map(is_generated, classes)):
        yield Path(Cost.CLASS + Cost.STYLING, f"@class={xpath_literal(element.get('class', ''))}", classes[0])


def shared_steps(elements: Sequence[HtmlElement], most: int = 3) -> Iterator[str]:
    """Steps that select all of these elements: by a name or by one of up to `most` names, and by the tag alone."""
    tags = set(map(tag_of, elements))
    if len(tags) != 1:
        return
    tag = tags.pop()
    left = [[test.xpath for test in sorted(_tests(each, hints_in)) if test.cost < Cost.POSITION] for each in elements]
    chosen: list[str] = []
    while left and all(left) and len(chosen) < most:
        chosen.append(Counter(test for tests in left for test in tests).most_common(1)[0][0])
        left = [tests for tests in left if chosen[-1] not in tests]
    if not left:
        yield f"{tag}[{' or '.join(chosen)}]"
    yield tag


def lineage(outer: HtmlElement | None, inner: HtmlElement) -> list[HtmlElement]:
    """The elements from below `outer` down to `inner`, without a table's row groups."""
    upwards = takewhile(lambda element: element is not outer, (inner, *inner.iterancestors()))
    return [element for element in upwards if element.tag not in _ROW_GROUPS][::-1]


def position(element: HtmlElement, tag: str = "*") -> int:
    return 1 + sum(1 for _ in element.itersiblings(tag, preceding=True))


def _positional_step(element: HtmlElement) -> str:
    if element.tag in _ROW_GROUPS:
        return ""
    number = position(element, str(element.tag))
    is_alone = number == 1 and next(element.itersiblings(str(element.tag)), None) is None
    return ("//" if element.tag == "tr" else "/") + tag_of(element) + ("" if is_alone else f"[{number}]")


def _by_ancestors(element: HtmlElement, own: list[Path], bare: Path, suits: Suits) -> Iterator[Path]:
    """Anywhere below a named ancestor, or at the end of a route from it."""
    route, named, child = "", 0, element
    for level, ancestor in enumerate(element.iterancestors()):
        route, child = _positional_step(child) + route, ancestor
        tag = str(ancestor.tag)
        steps = [Path(Cost.CLASS, tag, tag)] if tag in ("h1", "main", "body") else steps_to(ancestor, suits)[:2]
        for above in steps:
            cost = Cost.ANCESTOR_SHARE * (above.cost + Cost.LEVEL * level * 0.75)
            if tag != "body":
                for step in [*own[:2], bare]:
                    yield Path(cost + step.cost, f"//{above.xpath}//{step.xpath}", step.basis or above.basis)
            if named < _MOST_ROUTES:
                cost += Cost.TAG + Cost.POSITION * ("[" in route) + Cost.LEVEL * (level + 0.5)
                yield Path(cost, f"//{above.xpath}{route}", "position")
        named += bool(steps)
        if named >= _MOST_ANCESTORS:
            break


def _by_own_words(element: HtmlElement) -> Iterator[Path]:
    if element.tag in ("button", "a") and (test := _label_test(element)):
        yield Path(Cost.CONTENT, f"//{element.tag}[{test.xpath}]", "content")
    said = element.get("aria-label")
    if said and len(said) < _LONGEST_LABEL / 2 and not _is_value(said):
        yield Path(Cost.LABEL, f"//{tag_of(element)}[@aria-label={xpath_literal(said)}]", "label")


def _by_label(element: HtmlElement) -> Iterator[Path]:
    """By the words that stand before the value: in the element itself, in its parent, or in the element before."""
    below = ""
    for level, holder in enumerate(islice([element, *element.iterancestors()], 3 * (element.tag != "img"))):
        cost = Cost.LABEL + Cost.LEVEL * level + Cost.POSITION * ("[" in below)
        if opening := _opening(holder.text):
            yield Path(cost, f"//{tag_of(holder)}[starts-with(normalize-space(text()), {opening})]{below}", "label")
        elif len(holder) and not (holder.text or "").strip() and (test := _label_test(holder[0])) and not level:
            yield Path(cost + test.cost, f"//{tag_of(holder[0])}[{test.xpath}]/..", "label")
        previous, onward = holder.getprevious(), f"following-sibling::{tag_of(holder)}[1]"
        if previous is not None and not (previous.tail or "").strip() and (test := _label_test(previous)):
            yield Path(cost + test.cost, f"//{tag_of(previous)}[{test.xpath}]/{onward}{below}", "label")
        if previous is not None and not level:
            for step in steps_to(previous)[:1]:
                yield Path(Cost.TAG + step.cost, f"//{step.xpath}/{onward}", "position")
        below = _positional_step(holder) + below


def paths_to_text(element: HtmlElement, number: int) -> Iterator[Path]:
    """To the element's text node of this number, by the label in it or just before it."""
    text = element.xpath("text()")[number - 1]
    if opening := _opening(text):
        yield Path(Cost.LABEL, f"//{tag_of(element)}/text()[starts-with(normalize-space(), {opening})]", "label")
    if text.is_tail and (test := _label_test(before := text.getparent())):
        yield Path(Cost.LABEL + test.cost, f"//{tag_of(before)}[{test.xpath}]/following-sibling::text()[1]", "label")


def paths_under(heading: HtmlElement, test: str, element: HtmlElement, suits: Suits) -> Iterator[Path]:
    """To a block, from the heading above it, which passes `test`. They leave room for new wrappers."""
    start = f"//{tag_of(heading)}[{test}]"
    if element in heading.iterancestors():
        yield Path(Cost.LABEL, f"{start}/ancestor::{_nth_above(heading, element)}", "label")
        return
    around = set(element.iterancestors())
    levels = sum(1 for _ in takewhile(lambda above: above not in around, heading.iterancestors()))
    is_rare = element.tag in ("table", "dl", "ul")
    for step in [*[Path(0, tag_of(element))] * is_rare, *steps_to(element, suits)[:2]]:
        ways = (
            f"{start}/ancestor::*[position() <= {levels + 3}][.//{step.xpath}][1]//{step.xpath}",
            f"//{step.xpath}[preceding::{tag_of(heading)}[1][{test}]]",
            f"{start}/following::{step.xpath}[1]",
            f"{start}{'/..' * levels}/following-sibling::*/descendant-or-self::{step.xpath}",
        )
        for rank, way in enumerate(ways):
            yield Path(max(Cost.LABEL, step.cost) + Cost.LEVEL * rank / 2, way, "label")


def paths_around(heading: HtmlElement, test: str, element: HtmlElement) -> Iterator[Path]:
    """To an element that holds the block, from the heading above the block."""
    start, tag, around = f"//{tag_of(heading)}[{test}]", tag_of(element), set(element.iterancestors())
    levels = sum(1 for _ in takewhile(lambda above: above not in around, heading.iterancestors()))
    yield Path(Cost.LABEL, f"{start}/ancestor::*[position() <= {levels + 3}][.//{tag}/{tag}][1]", "label")
    yield Path(Cost.LABEL + Cost.LEVEL, f"{start}{'/..' * (levels + 1)}", "label")
    yield Path(Cost.POSITION, f"{start}{'/..' * levels}/following-sibling::*[1]", "label")


def step_up(inner: HtmlElement, outer: HtmlElement) -> str:
    """What leads from an element to an ancestor, whatever wrappers of other tags come between them."""
    return "" if inner is outer else f"/ancestor::{_nth_above(inner, outer)}"


def _nth_above(inner: HtmlElement, outer: HtmlElement) -> str:
    return f"{tag_of(outer)}[{1 + sum(each.tag == outer.tag for each in lineage(outer, inner)[:-1])}]"


def narrowed(path: Path, wanted: Iterable[HtmlElement], unwanted: Iterable[HtmlElement]) -> list[Path]:
    """The path with a further test, which all wanted elements pass and some unwanted ones fail."""
    innocent = {test for element in wanted for test in _traits(element)}
    counts = Counter(test for element in unwanted for test in dict.fromkeys(_traits(element)) if test not in innocent)
    start = f"({path.xpath})" if path.xpath.endswith("..") else path.xpath
    return [
        Path(path.cost + Cost.NARROWING, f"{start}[not({test})]", path.basis)
        for test, _ in counts.most_common(_MOST_NARROWINGS)
    ]


def _traits(element: HtmlElement) -> Iterator[str]:
    """Tests that the element passes, the most lasting first."""
    around = [element, *islice(element.iterancestors(), _MOST_ANCESTORS)]
    steps = sorted(step for each in around for step in steps_to(each) if step.cost < Cost.POSITION)
    yield from (f"ancestor-or-self::{step.xpath}" for step in steps)
    yield from (f"ancestor::{each.tag}" for each in around[1:] if each.tag in ("label", "li", "del", "s", "form", "a"))
    for tag in _HEADINGS:
        heading = f"normalize-space(preceding::{tag}[1])"
        if words := element.xpath(heading):
            yield f"{heading}={xpath_literal(words)}"
    first = next(filter(None, map(_normalized, element.itertext())), "")
    if opening := _opening(first) or (first and not _is_value(first) and xpath_literal(first[:_LONGEST_LABEL])):
        yield f"starts-with(normalize-space(), {opening})"


def text_test(element: HtmlElement) -> str:
    return f"normalize-space()={xpath_literal(element.xpath('normalize-space()'))}"


def _normalized(text: str) -> str:
    """As XPath's normalize-space, which leaves no-break spaces alone."""
    return re.sub(r"[ \t\r\n]+", " ", text).strip(" ")


def _is_value(text: str) -> bool:
    """Whether the words will change with the product or its stock."""
    return bool(re.search(r"\d", text) or parse_availability(text))


def _opening(text: str | None) -> str | None:
    """The label with which a text starts, as an XPath literal."""
    most = _LONGEST_LABEL
    found = re.match(rf"[^\d:：#]{{2,{most}}}[:：#]|[^\d:：#]{{3,{most}}}?(?=\s\S*\d)", _normalized(text or ""))
    if not found or not any(map(str.isalpha, found[0])):
        return None
    is_value = not found[0].endswith((":", "：")) and parse_availability(text or "")
    return None if is_value else xpath_literal(found[0])


def _label_test(element: HtmlElement) -> Path | None:
    """A test of the element's words, which costs something if they may only happen to stand there."""
    text = _normalized("".join(islice(element.itertext(), 8)))
    is_short = 1 < len(text) <= _LONGEST_LABEL and any(map(str.isalpha, text))
    if not is_short or element.tag in ("script", "style", "h1", "a"):
        return None
    is_label = text.rstrip("\xa0").endswith((":", "：")) or element.tag in ("th", "td", "dt", "label")
    is_label = is_label or bool(label("sku", "mpn", "gtin", "brand", "stock", "description", "price").fullmatch(text))
    if not is_label and _is_value(text):
        return None
    is_own = _normalized(element.text or "") == text  # Then the string of a large element need not be built.
    return Path(0 if is_label else Cost.CONTENT, f"normalize-space({'text()' * is_own})={xpath_literal(text)}")
