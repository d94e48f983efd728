"""Stretches that a shop's pages repeat byte for byte, such as menus. Leaving them out spares most of the parsing."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import turbohtml
from turbohtml import Element

_SHORTEST = 1000
_MOST = 60
_HEAD_LENGTHS = (40, 120, 400)
_MISSES_IN_A_ROW = 4  # Each costs a search of the whole page, which then has another template.
# What readers look for across the page, beyond what the rules select.
_SOUGHT = re.compile(
    r"<(?:script|meta|base|select|link)\b|itemprop|itemscope|typeof=|<h1|<slot|<template\s", re.IGNORECASE
)


@dataclass(frozen=True)
class Stretch:
    """An element's start tag and content. The element itself stays, so no position changes."""

    source: bytes
    head: bytes  # A beginning that stands only once in the page.
    start_tag: int  # Its length.


def repeated_stretches(bodies: Sequence[bytes], html: str) -> list[Stretch]:
    """The outermost that are in all the bodies, in the page's order. `html` is the first of them, decoded."""
    lines = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", html))]

    def within(element: Element) -> Iterator[Stretch]:
        if (place := element.source_location) and (closing := place.end_tag):
            opening = place.start_tag
            start, content = (
                lines[opening.start_line - 1] + opening.start_col,
                lines[opening.end_line - 1] + opening.end_col,
            )
            end = lines[closing.start_line - 1] + closing.start_col
            if end - content < _SHORTEST:
                return
            source = html[start:end].encode("utf-8", "replace")
            if all(source in body for body in bodies) and not _SOUGHT.search(html, start, end):
                heads = (source[:length] for length in _HEAD_LENGTHS)
                if head := next((head for head in heads if all(body.count(head) == 1 for body in bodies)), None):
                    yield Stretch(source, head, len(html[start:content].encode("utf-8", "replace")))
                    return
        for child in element:
            if type(child) is Element:
                yield from within(child)

    root = turbohtml.parse(html, source_locations=True).root
    found = list(within(root)) if root else []
    longest = set(sorted(found, key=lambda stretch: -len(stretch.source))[:_MOST])
    return [stretch for stretch in found if stretch in longest]


def without(stretches: Sequence[Stretch], body: bytes) -> bytes:
    """The page with those of the stretches emptied that it holds unchanged."""
    kept, done, misses = [], 0, 0
    for stretch in stretches:
        start = body.find(stretch.head, done)
        if (
            start >= 0
            and body.startswith(stretch.source, start)
            and body.startswith(b"</", start + len(stretch.source))
        ):
            kept.append(body[done : start + stretch.start_tag])
            done, misses = start + len(stretch.source), 0
        elif start < 0 and (misses := misses + 1) == _MISSES_IN_A_ROW:
            break
    return b"".join([*kept, body[done:]])
