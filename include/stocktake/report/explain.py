"""For one page: each value with the rule that gave it, or why there is none."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from dataclasses import field as default
from typing import Any

from lxml.html import HtmlElement

from stocktake.extract.product import Extractor
from stocktake.html.document import Document
from stocktake.html.tree import collapse
from stocktake.quality.estimate import has_value
from stocktake.record import LIST_FIELDS, SCALAR_FIELDS, Record
from stocktake.report.wording import selectors_text
from stocktake.rules.engine import CompiledRule, Match
from stocktake.rules.items import Span
from stocktake.rules.model import Rule, RuleSet, Selector


@dataclass
class Finding:
    field: str
    value: Any
    rules: list[Rule] = default(default_factory=list)  # Those that gave the value.
    elements: list[HtmlElement] = default(default_factory=list)
    why_none: list[str] = default(default_factory=list)


def explain(document: Document, rules: RuleSet, currency: str | None = None) -> tuple[Record, list[Finding]]:
    """`document` must run its rules on lxml's tree, which is the default. Raises PageError for an unreadable page."""
    ran: list[tuple[Rule, list[Match], Any]] = []
    record = Extractor(rules, currency).read(document, lambda *step: ran.append(step))
    findings = []
    for name in dict.fromkeys([*SCALAR_FIELDS, *LIST_FIELDS, *(rule.field for rule in rules.rules)]):
        finding = Finding(name, getattr(record, name) if name in Record.__slots__ else record.custom.get(name))
        for rule, matches, value in ran:
            if rule.field == name and has_value(value) and has_value(finding.value):
                finding.rules.append(rule)
                finding.elements += _elements(rule, matches, document)
            elif rule.field == name:
                finding.why_none.append(_why_not(rule, matches, value, document, rules))
        boxes = [rule for rule in rules.of("price") if name in str(rule.options.get("also", "")).split()]
        if has_value(finding.value):
            finding.why_none = []
            finding.rules = finding.rules or [rule for rule, _, value in ran if rule in boxes and has_value(value)]
        elif boxes and not any(rule.mode in ("set", "exclude") for rule in rules.of(name)):
            finding.why_none.append("the price's box shows none")
        elif not finding.why_none:
            excluded = any(rule.mode == "exclude" for rule in rules.of(name))
            finding.why_none = ["an override excludes it" if excluded else "no rule: the sample did not show it"]
        findings.append(finding)
    return record, findings


def _why_not(rule: Rule, matches: list[Match], value: Any, document: Document, rules: RuleSet) -> str:
    where = selectors_text(rule.selectors)
    if not matches:
        return f"nothing matches {where}"
    if has_value(value):
        return f"{where} gives {value}, which does not fit the page's other values"
    text = collapse(matches[0].text(document))[:60]
    or_excluded = ", or is excluded" if any(other.mode == "exclude" for other in rules.of(rule.field)) else ""
    return f"{where} matches {text!r}, which holds no {rule.field}{or_excluded}"


def _elements(rule: Rule, matches: list[Match], document: Document) -> list[HtmlElement]:
    found = [element for match in matches for element in _shown_by(match)]
    if found or not rule.selectors or rule.selectors[0].kind not in {"xpath", "css"}:
        return found
    return _holders(rule.selectors[0], document)


def _holders(selector: Selector, document: Document) -> list[HtmlElement]:
    """The elements from which a rule that gave strings took them. A number or a truth value has none."""
    if selector.kind == "css":
        return [match.item for match in CompiledRule(Rule("", (replace(selector, then=()),))).matches(document)]
    found = document.root.xpath(selector.value)
    holders = (_holder(item) for item in (found if isinstance(found, list) else []))
    return list(dict.fromkeys(holder for holder in holders if isinstance(holder, HtmlElement)))


def _holder(item: Any) -> Any:
    if not isinstance(item, str):
        return item
    element = item.getparent()  # type: ignore[attr-defined]  # lxml's strings know where they stand.
    return element.getparent() if item.is_tail else element  # type: ignore[attr-defined]


def _shown_by(match: Match) -> Iterator[HtmlElement]:
    parts = match.item.parts if isinstance(match.item, Span) else [match.item]
    inner = [element for pair in match.of("pair") for element in _shown_by(pair)]
    yield from inner or (part for part in parts if isinstance(part, HtmlElement))
