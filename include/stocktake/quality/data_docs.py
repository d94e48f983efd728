"""Data Docs that load nothing from elsewhere. As built, they call third-party hosts for scripts, styles and images."""

from __future__ import annotations

from collections.abc import Sequence

import lxml.html
from lxml.html import builder

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2330; max-width: 70rem; margin: 1.5rem auto; padding: 0 1rem }
table { border-collapse: collapse; width: 100%; margin: .5rem 0 1.5rem }
th, td { border-bottom: 1px solid #d9dde5; padding: .35rem .6rem; text-align: left; vertical-align: top }
.badge { background: #eef1f6; border-radius: 4px; padding: 0 .35rem }
.fa-check-circle::before { content: "✔"; color: #17803d; font-style: normal }
.fa-times::before { content: "✘"; color: #c0262d; font-style: normal }
.unknown { background: #fff4d6; border-left: 4px solid #d99a00; padding: .5rem 1rem }
.breadcrumb, .nav { list-style: none; display: flex; flex-wrap: wrap; gap: 0 1rem; padding: 0 }
"""
_REMOVED = (
    "//script | //link | //style | //img | //iframe | //footer | //button | //input | //meta[@http-equiv]"
    " | //*[contains(concat(' ', @class, ' '), ' modal ')] | //*[contains(@class, 'ge-actions')]"
)


def self_contained(html: str, unknown: Sequence[str]) -> bytes:
    """The page without outside references, headed by what could not be judged."""
    root = lxml.html.document_fromstring(html)
    for element in root.xpath(_REMOVED):
        element.drop_tree()
    for element in root.iter("*"):
        for name, value in list(element.attrib.items()):
            if name.startswith("on") or "//" in value:
                del element.attrib[name]
    policy = {"http-equiv": "Content-Security-Policy", "content": "default-src 'none'; style-src 'unsafe-inline'"}
    head, body = root.head, root.body
    assert head is not None and body is not None
    head[:0] = [builder.META(charset="utf-8"), builder.META(policy), builder.STYLE(_STYLE)]
    body[:0] = [builder.P({"class": "unknown"}, f"Unknown, not passed: {says}.") for says in unknown]
    return lxml.html.tostring(root, doctype="<!DOCTYPE html>", encoding="utf-8")
