"""The mini regular expressions: what one component of a URL looks like, and the id in it."""

from __future__ import annotations

import re
from typing import NamedTuple

from stocktake.crawl.urls.path_words import any_of

ANY = "[^/]+"
NUMBER = r"\d+"

_EXTENSION = re.compile(r"\.(?:[sxp]?html?|php\d?|aspx?|jsp|cfm|cgi|do|jpe?g|png|gif|webp|pdf|xml|css|js)$", re.I)
_LONGEST = 300  # Characters. An id stands at one end of a component.
_WHOLE = (
    (re.compile(r"\d+(?:[_,.-]\d+)*"), NUMBER),
    (re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}|[0-9a-f]{24}", re.I), "[0-9a-f-]+"),
)
_MARKED = re.compile(r"([A-Za-z]{1,10}[_-]?)(\d+)")  # p123, item-123
# Words by which shops name a kind of page. They only keep clusters apart: samples say what each holds.
_KINDS = any_of("page_kind_path")
_KIND = re.compile(rf"{_KINDS}(?:[_-](?:{_KINDS}|{any_of('detail_path')}))?|[pc]|dp", re.IGNORECASE)
_KIND_START = re.compile(rf"(?:{_KINDS})[_,-]", re.IGNORECASE)  # product-shoe
_KIND_END = re.compile(r"[_,-](?:[pcs]|details?|reviews?)$")  # shoe-p
_MARKED_END = re.compile(rf"([_,.-](?:[A-Za-z]{{1,3}}|{_KINDS})[_,.-]?)(\d+(?:_\d+)*)$")  # shoe-p-123
_BARE_END = re.compile(r"([_,-]|:+)(\d+)$")
_START = re.compile(rf"([A-Za-z]{{0,2}}|(?:[A-Za-z]|{_KINDS})[_,-]?)(\d+)([_,-])")  # 123-shoe, p-123-shoe


class Shape(NamedTuple):
    regex: str
    id: str


def split_extension(component: str) -> tuple[str, str]:
    found = _EXTENSION.search(component[-8:]) if "." in component else None
    return (component[: -len(found[0])], found[0].lower()) if found else (component, "")


def shapes_of(stem: str) -> list[Shape]:
    """The expressions short of ANY that fit, the most telling first."""
    if len(stem) > 2 * _LONGEST:
        stem = stem[:_LONGEST] + "x" + stem[-_LONGEST:]
    for expression, regex in _WHOLE:
        if expression.fullmatch(stem):
            return [Shape(regex, stem)]
    shapes = []
    if found := _MARKED.fullmatch(stem):
        shapes.append(Shape(literal(found[1]) + NUMBER, found[2]))
    if stem[-1:].isdigit():
        for expression in (_MARKED_END, _BARE_END):
            if found := expression.search(stem[-60:]):
                shapes.append(Shape(ANY + literal(found[1]) + NUMBER, found[2]))
    if found := _START.match(stem):
        shapes.append(Shape(found[1] + NUMBER + found[3] + ANY, found[2]))
    return shapes


def marks_of(stem: str) -> list[Shape]:
    """`shapes_of`, and then the expressions that name a kind of page but hold no id."""
    shapes = shapes_of(stem)
    if found := _KIND_START.match(stem):
        shapes.append(Shape(found[0] + ANY, stem))
    if found := _KIND_END.search(stem[-10:]):
        shapes.append(Shape(ANY + found[0], stem))
    return shapes


def names_a_kind(component: str) -> bool:
    return bool(_KIND.fullmatch(component))


def literal(text: str) -> str:
    """`re.escape`, but leaving hyphens readable."""
    return re.sub(r"[.^$*+?()\[\]{}|\\]", r"\\\g<0>", text)
