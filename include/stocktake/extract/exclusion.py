"""Rules that take away."""

from __future__ import annotations

from typing import Any

from stocktake.extract.field_value import read_value
from stocktake.html.document import Document
from stocktake.html.tree import collapse
from stocktake.record import Spec, Variant
from stocktake.rules.engine import CompiledRule
from stocktake.rules.model import Rule, Selector
from stocktake.rules.selectors import compile_selectors


class Exclusion:
    """Removes the values that its selectors find, or those that match its `matching` option, or with neither all."""

    def __init__(self, rule: Rule) -> None:
        pattern = rule.options.get("matching")
        self._matching = compile_selectors([Selector("regex", f"({pattern})")]) if pattern else None
        self._selected = CompiledRule(rule) if rule.selectors else None
        self.takes_all = not (self._matching or self._selected)

    def apply(self, value: Any, document: Document) -> Any:
        values = value if isinstance(value, list) else [value]
        if self._matching:
            values = [item for item in values if not self._matching(_words(item), document)]
        if self._selected:
            values = self._without_selected(values, self._selected, document)
        return values if isinstance(value, list) else next(iter(values), None)

    def _without_selected(self, values: list[Any], selected: CompiledRule, document: Document) -> list[Any]:
        rule, matches = selected.rule, selected.matches(document)
        texts = [text for match in matches if (text := collapse(match.text(document)))]
        unwanted: list[Any] = []
        for match in matches:
            found = read_value(rule, [match], document)
            unwanted += found if isinstance(found, list) else [found]
        if rule.field == "specs":
            pairs = {(spec.name, spec.value) for spec in unwanted}
            rows = {_bare(text) for text in texts}  # A single row or its name may be selected, too.
            return [
                spec
                for spec in values
                if (spec.name, spec.value) not in pairs and not rows & {_bare(spec.name), _bare(spec.name + spec.value)}
            ]
        if rule.field == "description":
            for text in filter(None, unwanted):
                values = [description.replace(text, "").strip() for description in values]
            return values
        return [item for item in values if item not in unwanted]


def _words(value: Any) -> str:
    if isinstance(value, Spec):
        return f"{value.name}: {value.value}"
    if isinstance(value, Variant):
        return " ".join(filter(None, [*value.options.values(), value.sku]))
    return str(value)


def _bare(text: str) -> str:
    return text.replace(":", "").replace(" ", "")
