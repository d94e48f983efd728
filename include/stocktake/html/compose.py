"""A page's HTML as a browser would put it together: shadow roots, React's streamed blocks and Next.js's pushed data.

This is done to the text, before parsing, so that both parsers and the renderer see the same page.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

import turbohtml
from turbohtml import Comment, Element

from stocktake.text import loose_json

_SPECIAL_TEMPLATE = re.compile(r"""<template\s[^>]{0,300}?(?:(?i:shadowroot)|\bid=["']?[\w-]*[BP]:)""")
_PLACEHOLDER_ID = re.compile(r"(.*)[BP](:\w+)")
_COMPLETION = re.compile(r"""\$R[A-Z]\(\s*["']([^"']+)["']\s*,\s*["']([^"']+)["']""")
_HOST_SELECTOR = re.compile(r":host(?:\(([^()]*)\))?(?![\w-])")
_UNDRAWN = frozenset({"script", "meta", "link", "input"})

_PUSH = re.compile(r'__next_f\b[^"<]{0,20}\.push\(\[\s*1\s*,\s*(?=")')
_BETWEEN_PUSHES = re.compile(r'"\]\);?</script>\s*<script[^>]{0,200}>self\.__next_f\.push\(\[1, ?"')
_SCRIPT_PUSH = re.compile(r"__next_s\b[^\"<]{0,20}\.push\((?=\[)")
# JSON-LD is a script element's text, a row of text of its own, or an object that a component will write.
_JSON_LD = re.compile(
    r'"(?:__html|children)":\s*(?="(?:\s|\\n)*[\[{])|:T[\da-f]+,\s*(?=[\[{])|(?=\{\s*"@context"\s*:)',
)


def composed(html: str) -> str:
    if _SPECIAL_TEMPLATE.search(html):
        document = turbohtml.parse(html, allow_declarative_shadow_roots=False)
        _place_streamed_blocks(document, html)
        for template in reversed(document.select("template[shadowrootmode], template[shadowroot]")):
            _flatten_shadow_root(template)
        html = document.html
    return _with_pushed_json_ld(html) if "self.__next_" in html else html


def _place_streamed_blocks(document: Any, html: str) -> None:
    """React leaves a <template> where content is late, and sends that in a hidden block for a script to move."""
    by_id = {element.attr("id"): element for element in document.select('template[id], [id*=":"], [hidden][id]')}
    blocks = {name: f"{found[1]}S{found[2]}" for name in by_id if (found := _PLACEHOLDER_ID.fullmatch(name))}
    for name, block_name in (blocks | dict(_COMPLETION.findall(html))).items():
        if name in by_id and block_name in by_id and by_id[name].tag == "template":
            placeholder, block = by_id.pop(name), by_id.pop(block_name)
            if block not in placeholder.ancestors:
                for fallback in _fallback_after(placeholder):
                    fallback.extract()
                _replace(placeholder, list(block))
                block.extract()


def _fallback_after(placeholder: Element) -> list[Any]:
    """What is shown while waiting, with the comments that enclose it and its placeholder. Those may nest."""
    opening = placeholder.previous_sibling
    if not (isinstance(opening, Comment) and opening.data in ("$?", "$~")):
        return []
    nodes: list[Any] = [opening]
    depth = 0
    for node in placeholder.next_siblings:
        if isinstance(node, Comment):
            depth += node.data.startswith("$") - (node.data == "/$")
        nodes.append(node)
        if depth < 0:
            return nodes
    return []


def _flatten_shadow_root(template: Any) -> None:
    """The host gets the shadow root's content as its children, with its former children in their slots."""
    host, content = template.parent, template.children[0]
    if not isinstance(host, Element):
        return
    assigned: dict[str, list[Any]] = {}
    for child in [child for child in host if child != template]:
        if isinstance(child, Element) and child.tag in _UNDRAWN and not child.attr("slot"):
            continue
        assigned.setdefault((child.attr("slot") if isinstance(child, Element) else None) or "", []).append(child)
        child.extract()
    for style in [child for child in content if isinstance(child, Element) and child.tag == "style"]:
        rules = _HOST_SELECTOR.sub(lambda found: f":scope{found[1] or ''}", style.text)
        style.set_text(f"@scope {{{rules}}}")  # So that it styles the host's content alone.
    for slot in content.select("slot"):
        nodes = assigned.pop(slot.attr("name") or "", [])
        is_filled = any(isinstance(node, Element) or node.text.strip() for node in nodes)
        _replace(slot, nodes if is_filled else list(slot))
    _replace(template, list(content))


def _replace(old: Element, nodes: list[Any]) -> None:
    for node in nodes:
        old.insert_before(node)
    old.extract()


def _with_pushed_json_ld(html: str) -> str:
    """Next.js cuts its data into strings at any point, and writes some JSON-LD only from there."""
    html = _BETWEEN_PUSHES.sub("", html)
    pushed = "".join(str(loose_json.read_at(html, push.end())[0] or "") for push in _PUSH.finditer(html))
    pushed += "".join(json.dumps(loose_json.read_at(html, push.end())[0]) for push in _SCRIPT_PUSH.finditer(html))
    texts = dict.fromkeys(_json_ld_in(pushed) if "@context" in pushed else ())
    safe = (text.replace("<", "\\u003c") for text in texts if f">{text}</script>" not in html)
    scripts = "".join(f'<script type="application/ld+json">{text}</script>' for text in safe)
    end = html.rfind("</body>") if scripts else 0
    return html + scripts if end < 0 else html[:end] + scripts + html[end:]


def _json_ld_in(pushed: str) -> Iterator[str]:
    place = 0
    while opening := _JSON_LD.search(pushed, place):
        value, end = loose_json.read_at(pushed, opening.end())
        text = value if isinstance(value, str) else pushed[opening.end() : end]
        place = max(end, opening.end() + 1)
        if '"@context"' in text:
            yield text
