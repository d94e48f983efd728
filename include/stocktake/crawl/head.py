"""A page's canonical link and meta refresh, read without parsing the page."""

from __future__ import annotations

import html
import re

from stocktake.html.document import join_url

_HEAD_BYTES = 256 * 1024
_STUB_BYTES = 4096
_CANONICAL = re.compile(rb"""rel\s?=\s?["']?canonical\b""")
_HREF = re.compile(rb"""\shref\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.IGNORECASE)
_REFRESH = re.compile(
    rb"""<meta\s(?=[^>]*http-equiv\s*=\s*["']?refresh)[^>]*?=\s*["']\s*[0-5]\s*;\s*url\s*=\s*'?([^"'>]+)""", re.I
)


def canonical_url(body: bytes, url: str | None) -> str | None:
    found = _CANONICAL.search(body, 0, _HEAD_BYTES)
    if not found:
        return None
    start, end = body.rfind(b"<", 0, found.start()), body.find(b">", found.end())
    href = _HREF.search(body, start, end) if body[start : start + 5].lower() == b"<link" else None
    return _absolute(href[href.lastindex or 0], url) if href else None


def refresh_target(body: bytes, url: str) -> str | None:
    """Where a page that is nothing but a redirect leads. Static sites have no other way to move a page."""
    found = _REFRESH.search(body) if len(body) < _STUB_BYTES and b"<noscript" not in body.lower() else None
    return _absolute(found[1], url) if found else None


def _absolute(link: bytes, base: str | None) -> str | None:
    text = link.decode("utf-8", "replace").replace("&amp;", "&")
    text = html.unescape(text) if "&#" in text else text
    return (text if text.startswith(("https://", "http://")) else join_url(base, text)) or None
