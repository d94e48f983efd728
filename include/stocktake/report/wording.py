"""Rules in words, and the difference between two sets of them."""

from __future__ import annotations

import difflib
import json
from collections.abc import Iterator, Sequence

from stocktake.rules.model import Rule, RuleSet, Selector


def rule_lines(rule: Rule, depth: int = 0) -> Iterator[str]:
    marks: list[str] = [str(rule.origin)] * (rule.origin != "induced") + [str(rule.mode)] * (rule.mode != "fallback")
    marks += [f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in rule.options.items()]
    said = f"  ({', '.join(marks)})" if marks else ""
    yield f"{'  ' * depth}{rule.field}: {selectors_text(rule.selectors)}{said}"
    for child in rule.children:
        yield from rule_lines(child, depth + 1)


def selectors_text(selectors: Sequence[Selector]) -> str:
    return " + ".join(map(_selector_text, selectors))


def ruleset_lines(rules: RuleSet) -> list[str]:
    by_field = sorted(rules.rules, key=lambda rule: rule.field)
    lines = [f"locale: {rules.locale or 'unknown'}", *["pages need rendering"] * rules.needs_rendering]
    lines += [line for rule in by_field for line in rule_lines(rule)]
    return lines + [f"canonical name: {name} = {known}" for name, known in sorted(rules.canonical_names.items())]


def diff_lines(old: RuleSet, new: RuleSet, old_name: str, new_name: str) -> list[str]:
    return list(difflib.unified_diff(ruleset_lines(old), ruleset_lines(new), old_name, new_name, lineterm="", n=1))


def _selector_text(selector: Selector) -> str:
    text = selector.value if selector.kind == "xpath" else f"{selector.kind} {selector.value}".strip()
    if selector.options:
        text += " " + json.dumps(selector.options, ensure_ascii=False)
    return f"{text} → {selectors_text(selector.then)}" if selector.then else text
