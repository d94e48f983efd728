"""Reading Chromium's DOMSnapshot into a Layout."""

from __future__ import annotations

from typing import Any

from stocktake.html.layout import Box, Layout, TextRun

STAMP = "data-stocktake-n"
STYLES = (
    "display",
    "visibility",
    "font-size",
    "font-weight",
    "font-family",
    "color",
    "background-color",
    "text-decoration-line",
    "direction",
    "position",
    "cursor",
)
_TEXT_NODE = 3


def read_layout(snapshot: dict[str, Any]) -> Layout:
    strings, page = snapshot["strings"], snapshot["documents"][0]
    nodes, laid_out = page["nodes"], page["layout"]
    stamps = _stamps(nodes, strings)
    looks: dict[tuple[int, ...], tuple[Any, ...]] = {}
    boxes: dict[int, Box] = {}
    runs = []
    for node, bounds, style in zip(laid_out["nodeIndex"], laid_out["bounds"], laid_out["styles"], strict=True):
        if len(style) != len(STYLES):
            continue
        key = tuple(style)
        if key not in looks:
            looks[key] = _look([strings[index] if index >= 0 else "" for index in style])
        box = Box(*bounds, *looks[key])
        if node in stamps:
            boxes.setdefault(stamps[node], box)  # Chromium clones misnested elements, stamp and all.
        elif nodes["nodeType"][node] == _TEXT_NODE and (value := nodes["nodeValue"][node]) >= 0:
            parent = stamps.get(nodes["parentIndex"][node])
            if parent is not None and strings[value].strip():
                runs.append(TextRun(parent, strings[value], box))
    return Layout(boxes, runs, page.get("contentWidth", 0), page.get("contentHeight", 0))


def _stamps(nodes: dict[str, Any], strings: list[str]) -> dict[int, int]:
    if STAMP not in strings:
        return {}
    name = strings.index(STAMP)
    return {
        node: int(strings[attributes[place + 1]])
        for node, attributes in enumerate(nodes["attributes"])
        for place in range(0, len(attributes), 2)
        if attributes[place] == name and strings[attributes[place + 1]].isdecimal()
    }


def _look(values: list[str]) -> tuple[Any, ...]:
    display, visibility, size, weight, family, color, background, decoration, direction, position, cursor = values
    pixels, boldness = float(size.removesuffix("px") or 0), int(float(weight or 400))
    struck = "line-through" in decoration
    visible = visibility == "visible"
    return display, visible, pixels, boldness, family, color, background, struck, direction, position, cursor
