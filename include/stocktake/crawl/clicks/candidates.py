"""Everything on a page that offers a choice: selects, radio groups, and rows of things to press."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal
from urllib.parse import urlsplit

from lxml.html import HtmlElement

from stocktake.crawl.clicks.wording import choice_label, control_name, is_prompt
from stocktake.html.document import Document
from stocktake.html.landmarks import Landmarks
from stocktake.html.outline import Part

NUMBER = "data-stocktake-n"
HIDDEN = "data-stocktake-hidden"
_POINTER = "data-stocktake-pointer"

_PRESSABLE_ROLES = frozenset({"button", "radio", "option", "menuitemradio"})
_VALUE_ATTRIBUTES = ("onclick", "data-value", "data-option-value", "data-option-id", "data-option-label")
_SELECTED = re.compile(r"(?:^|\s|--|__|\bis-|swatch-|option-)(?:selected|active|checked|current|chosen|on)(?:\s|$)")
_STRUCK_OUT = re.compile(
    r"(?<![\w:\[=-])[\w-]*(?:disabled|un-?available|not-?available|unselectable|sold-?_?out|out-?of-?stock)(?![\w\]:=-])"
)
_SELECTED_STATES = ("aria-checked", "aria-pressed", "aria-selected", "aria-current", "data-selected", "data-state")
_LONGEST_LABEL = 80
_WRAPPERS = 6

Kind = Literal["select", "radio", "buttons"]


@dataclass(frozen=True, slots=True)
class Choice:
    label: str
    element: HtmlElement
    selected: bool
    disabled: bool  # It cannot be pressed.
    struck_out: bool  # It is marked as unavailable, which may mean sold out or impossible.


@dataclass(slots=True)
class Control:
    kind: Kind
    part: Part  # The element that holds all its choices.
    name: str | None
    choices: list[Choice]

    def choice(self, label: str) -> Choice | None:
        return next((choice for choice in self.choices if choice.label == label), None)

    @property
    def chosen(self) -> str | None:
        return next((choice.label for choice in self.choices if choice.selected), None)


def find_candidates(marks: Landmarks) -> list[Control]:
    parts = [part for part in marks.outline.parts if not marks.in_frame(part)]
    groups = [*_selects(parts), *_radios(parts), *_rows(parts, marks.outline.document)]
    controls = []
    for kind, holder, members in groups:
        choices = [_choice(member, wrapper) for member, wrapper in members]
        distinct = {choice.label: choice for choice in reversed(choices) if choice.label}
        choices = [choice for choice in choices if distinct.get(choice.label) is choice]
        if choices and 2 * len(choices) > len(members) and all(len(c.label) <= _LONGEST_LABEL for c in choices):
            name = control_name(holder.element, members[0][0], [choice.label for choice in choices])
            controls.append(Control(kind, holder, name, choices))
    return sorted(controls, key=lambda control: control.part.index)


Group = tuple[Kind, Part, list[tuple[HtmlElement, HtmlElement]]]  # Each member with the element that wraps it alone.


def _selects(parts: list[Part]) -> Iterator[Group]:
    for part in parts:
        if part.tag == "select" and part.element.get("multiple") is None:
            options = [
                option for place, option in enumerate(part.element.iter("option")) if not is_prompt(option, place)
            ]
            yield "select", part, [(option, option) for option in options if option.get("hidden") is None]


def _radios(parts: list[Part]) -> Iterator[Group]:
    groups: dict[object, list[Part]] = defaultdict(list)
    for part in parts:
        if part.tag == "input" and (part.element.get("type") or "").lower() == "radio":
            groups[part.element.get("name") or part.path, next(part.element.iterancestors("form"), None)].append(part)
    for radios in groups.values():
        holder = _holder(radios)
        yield "radio", holder, [(radio.element, _wrapper(radio, holder, radios)) for radio in radios]


def _holder(members: list[Part]) -> Part:
    above_last = set(_ancestors(members[-1]))
    return next(part for part in _ancestors(members[0]) if part in above_last)


def _ancestors(part: Part) -> Iterator[Part]:
    return islice(part.lineage(), 1, None)


def _wrapper(member: Part, holder: Part, members: list[Part]) -> HtmlElement:
    shared = {above for other in members if other is not member for above in _ancestors(other)} | {holder}
    while member.parent and member.parent not in shared:
        member = member.parent
    return member.element


def _rows(parts: list[Part], document: Document) -> Iterator[Group]:
    """Pressable things at the same depth under one element, each in a wrapper of its own or in none."""
    pressables: dict[Part, None] = {}
    for part in parts:
        if _is_pressable(part, document) and not any(above in pressables for above in _ancestors(part)):
            pressables[part] = None
    inside: dict[Part, int] = defaultdict(int)
    for part in pressables:
        for above in _ancestors(part):
            inside[above] += 1
    rows: dict[tuple[Part, int], list[tuple[HtmlElement, HtmlElement]]] = defaultdict(list)
    for part in pressables:
        wrapper = part
        for _ in range(_WRAPPERS):
            outer = wrapper.parent
            if not outer or inside[outer] > 1 or outer.tag in {"ul", "ol"} or _says_more(outer, part):
                break
            wrapper = outer
        if wrapper.parent:
            rows[wrapper.parent, part.path].append((part.element, wrapper.element))
    for (holder, _), members in rows.items():
        yield "buttons", holder, members


def _says_more(wrapper: Part, part: Part) -> bool:
    return wrapper.tag != "li" and wrapper.chars > part.chars + 2


def _is_pressable(part: Part, document: Document) -> bool:
    element = part.element
    if part.tag == "a" and part.link:
        return _changes_only_the_query(element.get("href") or "", document)
    if part.link or part.tag in {"label", "option", "select", "input", "summary"} or part.chars > _LONGEST_LABEL:
        return False
    by_nature = part.tag in {"button", "a"} or element.get("role") in _PRESSABLE_ROLES
    by_attribute = any(name in element.attrib for name in (*_VALUE_ATTRIBUTES, _POINTER))
    if not (by_nature or by_attribute or (part.tag != "ul" and len(element) < 2 and part.names.endswith("swatch"))):
        return False
    if next(element.iterancestors("label"), None) is not None:
        return False
    return by_nature or next(element.iterdescendants("input", "select", "button", "a", "li"), None) is None


def _changes_only_the_query(href: str, document: Document) -> bool:
    """A link to another path leads to another product."""
    target = document.absolute(href) if "?" in href else None
    try:
        return target is not None and urlsplit(target)[:3] == urlsplit(document.url or "")[:3]
    except ValueError:
        return False


def _choice(element: HtmlElement, wrapper: HtmlElement) -> Choice:
    layers = [element, wrapper] if element.tag != "option" else [element]
    names = " ".join(layer.get("class") or "" for layer in layers).lower()
    if element.tag in {"option", "input"}:
        selected = element.get("selected" if element.tag == "option" else "checked") is not None
    else:
        states = {layer.get(name) for layer in layers for name in _SELECTED_STATES}
        selected = bool(_SELECTED.search(names)) or not states.isdisjoint({"true", "checked", "on", "active", "page"})
    disabled = element.get("disabled") is not None or (
        element.tag == "option" and "disabled" in _parent(element).attrib
    )
    hidden = element.tag != "input" and wrapper.get(HIDDEN) is not None and _parent(wrapper).get(HIDDEN) is None
    label, noted = choice_label(element)
    marked = noted or bool(_STRUCK_OUT.search(names)) or any(layer.get("aria-disabled") == "true" for layer in layers)
    return Choice(label, element, selected, disabled or hidden, marked)


def _parent(element: HtmlElement) -> HtmlElement:
    parent = element.getparent()
    return element if parent is None else parent
