"""What the refresh needs from every changed page, read without parsing it."""

from __future__ import annotations

import re

_LINK_BYTES = 2000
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
