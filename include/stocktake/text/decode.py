"""Bytes to text as a browser does it: by byte-order mark, HTTP header, declaration, and last the bytes themselves."""

from __future__ import annotations

from w3lib.encoding import html_to_unicode


def decode(body: bytes, content_type: str | None = None, url: str | None = None) -> str:
    """The text of a page or a file. The URL's country domain helps where no encoding is declared."""
    return html_to_unicode(content_type, body, url=url)[1]
