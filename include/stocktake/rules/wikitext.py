"""A node as MediaWiki markup, for Scrappy's `sc:WikiText` format."""

from __future__ import annotations

import re

from stocktake.errors import PageError
from stocktake.html.document import Document
from stocktake.html.tree import BLOCK_TAGS, UNSHOWN_TAGS, Node

_HEADINGS = {f"h{level}": "=" * level for level in range(1, 7)}


def wikitext(node: Node, document: Document) -> str:
    try:
        return re.sub(r" *\n[ \n]*(?![^<]*</pre>)", "\n", _markup(node, document, 0)).strip()
    except RecursionError:
        raise PageError("elements are nested too deep to be written as wiki text") from None


def _markup(part: Node | str, document: Document, level: int) -> str:
    if isinstance(part, str):
        return re.sub(r"\s+", " ", part)
    tree = document.tree
    tag = tree.tag(part)
    if tag in UNSHOWN_TAGS:
        return ""
    if tag == "a" and (link := tree.attribute(part, "href")):
        return document.absolute(link) or link
    if tag in {"pre", "code"}:
        return f"<pre>{''.join(tree.select(part, './/text()'))}</pre>"
    inner = "".join(_markup(child, document, level + (tag == "li")) for child in tree.contents(part))
    if tag in _HEADINGS:
        return f"\n{_HEADINGS[tag]} {inner.strip()} {_HEADINGS[tag]}\n"
    if tag in {"b", "strong"}:
        return f"'''{inner.strip()}'''"
    if tag in {"table", "tr", "td", "th"}:
        return f"<{tag}>{inner.strip()}</{tag}>"
    if tag == "li":
        return f"\n{'*' * (level + 1)} {inner.strip()}\n"
    return f"\n{inner}\n" if tag in BLOCK_TAGS else inner
