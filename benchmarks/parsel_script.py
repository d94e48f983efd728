"""What a person would write with parsel, given a site's XPaths. It cleans and checks far less than Stocktake."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from urllib.parse import urljoin

import parsel

from stocktake.rules.model import Rule, RuleSet, Selector

_AMOUNT = re.compile(r"\d[\d.,]*")
# Where a rule names a layout in place of XPaths: the rows, and a row's name and value.
_ROWS = {
    "table": (".//tr[*[2]]", "*[last() - 1]", "*[last()]"),
    "terms": (".//dt", ".", "following-sibling::dd[1]"),
    "rows": ("*[*[2]]", "*[1]", "*[last()]"),
    "alternating": ("*[position() mod 2 = 1]", ".", "following-sibling::*[1]"),
}


def scrape(body: bytes, url: str | None, rules: RuleSet) -> dict:
    page = parsel.Selector(text=body.decode("utf-8", "replace"))
    record: dict = {"url": url}
    for rule in rules.rules:
        if not record.get(rule.field) or rule.mode == "add":
            found = _value(rule, _select(rule.selectors, page), url or "")
            record[rule.field] = record[rule.field] + found if record.get(rule.field) else found
    return record


def _select(selectors: tuple[Selector, ...], item) -> list:
    found = []
    for selector in selectors:
        results = _apply(selector, item)
        found += [last for one in results for last in _select(selector.then, one)] if selector.then else results
    return found


def _apply(selector: Selector, item) -> list:
    if selector.kind == "constant":
        return [selector.value]
    if selector.kind == "xpath":
        return item.xpath(selector.value) if isinstance(item, parsel.Selector) else []
    if selector.kind == "regex":
        return re.findall(selector.value, _text(item))
    if selector.kind == "json":
        with suppress(ValueError, LookupError, TypeError):
            value = item if isinstance(item, dict | list) else json.loads(_text(item), strict=False)
            for key in re.findall(r"\w+", selector.value):
                value = value[int(key) if key.isdigit() else key]
            return [value]
        return []
    return [item]


def _value(rule: Rule, items: list, url: str):
    if rule.field == "specs":
        return [pair for block in items for child in rule.children for pair in _pairs(child, block)]
    if rule.field in {"images", "breadcrumbs", "variants"}:
        nodes = [item for item in items if isinstance(item, parsel.Selector) and not isinstance(item.root, str)]
        inside = "descendant-or-self::img/@src" if rule.field == "images" else ".//text()[normalize-space()]"
        texts = [text for node in nodes for text in node.xpath(inside).getall()] or map(_text, items)
        return [urljoin(url, text) if rule.field == "images" else text.strip() for text in texts]
    text = _text(items[0]) if items else None
    return (found := _AMOUNT.search(text)) and found[0] if text and rule.field.endswith("price") else text


def _pairs(rule: Rule, block) -> list[dict]:
    if rule.field != "pair":
        return []
    if rule.selectors[0].kind != "pairs":
        return [
            {part.field: " ".join(map(_text, _select(part.selectors, row))) for part in rule.children}
            for row in _select(rule.selectors, block)
        ]
    layout = next((name for name in rule.selectors[0].value.split() if name in _ROWS), None)
    if layout:
        rows, name, value = _ROWS[layout]
        return [
            {"name": row.xpath(f"normalize-space({name})").get(), "value": row.xpath(f"normalize-space({value})").get()}
            for row in block.xpath(rows)
        ]
    lines = (re.sub(r"<[^>]*>", "", line).partition(":") for line in re.split(r"<(?:br|li|p)\b[^>]*>", block.get()))
    return [{"name": name.strip(), "value": value.strip()} for name, _, value in lines if value.strip()]


def _text(item) -> str:
    if not isinstance(item, parsel.Selector):
        return str(item)
    return item.root.strip() if isinstance(item.root, str) else item.xpath("normalize-space()").get()
