"""What verification needs of a page. It is taken while the page is parsed for extraction, and kept with its record."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import orjson

from stocktake.annotate.markup.statements import SOURCES, statements
from stocktake.html.document import Document
from stocktake.html.tree import Node, Tree
from stocktake.quality.states import FORMER, PRICE, is_closed, price_box, wording
from stocktake.record import Record
from stocktake.rules.engine import CompiledRule, Match
from stocktake.rules.items import Span, is_node
from stocktake.rules.model import Rule, RuleSet
from stocktake.text.availability import MAX_STATEMENT, UNAVAILABLE, parse_availability
from stocktake.text.phrases import buy_wording
from stocktake.text.prices import find_amounts

MARKUP, BUTTON, NO_BUTTON, PAGE = "markup", "button", "no button", "page"

_TRACED = frozenset({"name", "sku", "gtin", "price", "regular_price", "currency", "availability"})
_UNSHOWN = frozenset({"meta", "link", "script", "input"})
_TEXT_STEP = re.compile(r"/+text\(\)(?:\[[^\]]*\])*$")
_CAN_ORDER = "ancestor-or-self::*[self::button or self::input or self::form or @href or @onclick or @role='button']"
_PANEL_LEVELS = 6
_DEAR_SOURCE = "state"


@dataclass(slots=True)
class Evidence:
    said: dict[str, dict[str, Any]] = field(default_factory=dict)  # By witness and field. A price is a list.
    states: dict[str, str] = field(default_factory=dict)  # By field.
    routes: dict[str, str] = field(default_factory=dict)  # The fields that a rule read from MARKUP or the BUTTON.
    is_plain: bool = False  # The price's box shows no other amount.
    is_closed: bool = True
    spec_blocks: int = 0  # The most that one rule for specifications selected.

    def to_json(self) -> str:
        return json.dumps({name: getattr(self, name) for name in self.__slots__}, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str | None) -> Evidence:
        try:
            return cls(**orjson.loads(text or "{}"))
        except orjson.JSONDecodeError:  # Half of a surrogate pair, which a page's own JSON can hold.
            return cls(**json.loads(text or "{}"))


class Observer:
    """Give `trace` to the extractor, then ask for the page's evidence."""

    def __init__(self, rules: RuleSet) -> None:
        self._controls = [CompiledRule(rule) for rule in rules.of("availability") if rule.options.get("buy_control")]
        self._read: dict[str, tuple[Rule, list[Match]]] = {}
        self._stock_line: Match | None = None
        self._spec_blocks = 0

    def start(self) -> None:
        self._read, self._stock_line, self._spec_blocks = {}, None, 0

    def trace(self, rule: Rule, matches: list[Match], value: Any) -> None:
        if rule.field == "specs" and value:
            self._spec_blocks = max(self._spec_blocks, len(matches))
        if rule.field in _TRACED and matches:
            overrules = rule.options.get("last_word") and value != "InStock"
            if value is not None and (overrules or rule.field not in self._read):
                self._read[rule.field] = rule, matches
            is_line = rule.field == "availability" and not rule.options.get("buy_control")
            if is_line and not rule.options.get("only_unavailable") and is_node(matches[0].item):
                self._stock_line = self._stock_line or matches[0]

    def evidence(self, record: Record, document: Document) -> Evidence:
        evidence = Evidence(
            _markup(record, document), is_closed=is_closed(document.page.body), spec_blocks=self._spec_blocks
        )
        nodes = {name: _shown_node(*read, document.tree) for name, read in self._read.items()}
        evidence.routes = {name: MARKUP for name, node in nodes.items() if node is None}
        heading, price = nodes.get("name"), nodes.get("price")
        if heading is None:
            heading = next(iter(document.tree.select(document.tree.root, "(//h1)[1]")), None)
        if price is None and record.price is not None and heading is not None:
            price = _showing(document.tree, heading, record.price)
            if price is not None:
                evidence.said[PAGE] = {"price": [float(record.price)]}
        self._add_price(evidence, record, document, price)
        self._add_stock(evidence, record, document, heading)
        return evidence

    def _add_price(self, evidence: Evidence, record: Record, document: Document, node: Node | None) -> None:
        if record.price is None or node is None:
            evidence.states["price"] = "no price" if record.price is None else "a price that the page does not show"
            return
        others = (record.net_price, record.unit_price, *(offer.price for offer in record.offers))
        roles = {amount: "<other>" for amount in others if amount} | {record.price: PRICE}
        roles |= {record.regular_price: FORMER} if record.regular_price else {}
        matches = self._read["price"][1][:4] if "price" in self._read and "price" not in evidence.routes else []
        rivals = len({match.text(document) for match in matches}) - 1 if len(matches) > 1 else 0
        box = price_box(document.tree, node, roles, rivals)
        evidence.is_plain = box.is_plain and not record.regular_price
        evidence.states["price"] = box.state + f", with a {FORMER}" * bool(record.regular_price)
        evidence.states["currency"] = f"{box.sign or 'no sign'} as {record.currency or 'nothing'}"

    def _add_stock(self, evidence: Evidence, record: Record, document: Document, heading: Node | None) -> None:
        if "availability" in self._read and self._read["availability"][0].options.get("buy_control"):
            evidence.routes["availability"] = BUTTON
        control = self._control(document, heading)
        offered = None if control is None else _offer_of(document.tree, control)
        if control is not None and document.tree.select(control, _CAN_ORDER):  # A panel's title can have its words.
            evidence.said[BUTTON] = {"availability": offered}
        elif control is None and self._controls:
            evidence.said[NO_BUTTON] = {"availability": "OutOfStock"}
        line = wording(self._stock_line.text(document)) if self._stock_line else ""
        button = {"InStock": "a working", "OutOfStock": "a disabled", None: "no"}[offered]
        evidence.states["availability"] = f"{line!r} as {record.availability or 'nothing'}, beside {button} button"

    def _control(self, document: Document, heading: Node | None) -> Node | None:
        """The buy control by the shop's rule, or else the first beside the heading."""
        for rule in self._controls:
            if (matches := rule.matches(document)) and is_node(matches[0].item):
                return matches[0].item
        tree = document.tree
        for panel in _ancestors(tree, heading):
            for control in tree.select(panel, ".//button | .//input[@type='submit']"):
                if buy_wording(_caption(tree, control)[:MAX_STATEMENT]) > 0.5:
                    return control
        return None


def _markup(record: Record, document: Document) -> dict[str, dict[str, Any]]:
    found = statements(document, record.name, [source for source in SOURCES if source != _DEAR_SOURCE])
    if not any(statement.prices for statement in found.values()):
        found |= statements(document, record.name, [_DEAR_SOURCE])
    return {source: testimony_of(statement, statement.prices) for source, statement in found.items()}


def testimony_of(statement: Any, prices: Any) -> dict[str, Any]:
    """The values of a statement, by field, as plain data."""
    said = {name: getattr(statement, name) for name in ("name", "sku", "gtin", "currency", "availability")}
    said |= {"price": sorted(map(float, prices)), "regular_price": float(statement.regular_price or 0)}
    return {name: value for name, value in said.items() if value}


def _shown_node(rule: Rule, matches: list[Match], tree: Tree) -> Node | None:
    """The element in which a shopper sees what the rule read. None for an attribute, a meta tag or a script."""
    item = matches[0].item
    if isinstance(item, Span):
        item = next((tree.parent(part) for part in item.parts if not isinstance(part, str)), None)
    elif not is_node(item):
        first = rule.selectors[0]
        while first.value.startswith("self::") and first.then:  # A guard, which selects the whole page.
            first = first.then[0]
        holders = tree.select(tree.root, _TEXT_STEP.sub("", first.value) or ".") if first.kind == "xpath" else []
        item = next(filter(is_node, holders), None)
    if item is None or tree.tag(item) in _UNSHOWN or (rule.options.get("machine") and not tree.text(item)):
        return None
    return item


def _showing(tree: Tree, heading: Node, price: Decimal) -> Node | None:
    """The element nearest to the heading that shows this amount."""
    digits = str(int(price))[-3:]
    for panel in _ancestors(tree, heading):
        for node in tree.select(
            panel, f".//*[not(self::script or self::style or self::option)][text()[contains(., '{digits}')]]"
        ):
            if any(amount.value == price for amount in find_amounts(tree.text(node)[:MAX_STATEMENT])):
                return node
    return None


def _ancestors(tree: Tree, node: Node | None) -> list[Node]:
    found: list[Node] = []
    while node is not None and len(found) < _PANEL_LEVELS and tree.tag(node) != "body":
        if (node := tree.parent(node)) is not None:
            found.append(node)
    return found


def _caption(tree: Tree, control: Node) -> str:
    return tree.text(control) or tree.attribute(control, "value") or ""


def _offer_of(tree: Tree, control: Node) -> str:
    disabled = "ancestor-or-self::*[position() < 4][@disabled or @aria-disabled='true']"
    is_off = tree.select(control, disabled) or "disabled" in (tree.attribute(control, "class") or "").split()
    is_off = is_off or parse_availability(_caption(tree, control)[:MAX_STATEMENT]) in UNAVAILABLE
    return "OutOfStock" if is_off else "InStock"
