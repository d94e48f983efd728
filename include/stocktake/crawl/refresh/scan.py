"""What the refresh needs from every changed page, read without parsing it."""

from __future__ import annotations

import re
from typing import NamedTuple

_LINK_BYTES = 2000
_END_BYTES = 8192  # Caches and trackers write after the page's end.
_CONTAINERS = (b"div", b"main", b"section", b"table")
_TITLE = re.compile(rb"<title[^>]{0,200}>([^<]{0,500})")
_HEADING = re.compile(rb"<h1[^>]{0,500}>(.{0,2000}?)</h1", re.DOTALL)
_TAG = re.compile(rb"<[^>]*>")
_END = re.compile(rb"</(?:html|body)", re.IGNORECASE)
_TAGS_ONLY = re.compile(rb"(?:<(?!/[aA]>)[^>]*>\s*)+")
_HEADING_START = re.compile(rb"<h1[^>]*>\s*([A-Za-z0-9]+(?: [A-Za-z0-9]+){0,7})?")


def may_link_to_own_name(body: bytes) -> bool:
    """False if no link's text begins as the page's heading does, and so none leads to a page of its variants."""
    heading = _HEADING_START.search(body)
    if not (heading and heading[1]):
        return True
    place = body.find(heading[1])
    while place >= 0:
        link = max(body.rfind(opening, max(place - _LINK_BYTES, 0), place) for opening in (b"<a", b"<A"))
        if link >= 0 and _TAGS_ONLY.fullmatch(body, link, place):
            return True
        place = body.find(heading[1], place + 1)
    return False


class Shape(NamedTuple):
    names: tuple[bytes, ...]  # The title and the first heading, as written.
    elements: int
    unclosed: int  # Containers that are opened and never closed.
    is_ended: bool


def shape_of(body: bytes) -> Shape:
    found = (pattern.search(body) for pattern in (_TITLE, _HEADING))
    names = tuple(b" ".join(_TAG.sub(b" ", each[1]).split()) for each in found if each)
    unclosed = sum(body.count(b"<" + tag) - body.count(b"</" + tag) for tag in _CONTAINERS)
    return Shape(names, body.count(b"<"), unclosed, bool(_END.search(body, max(len(body) - _END_BYTES, 0))))
