"""The engine that runs every rule."""

from __future__ import annotations

from dataclasses import dataclass

from stocktake.html.document import Document
from stocktake.rules.items import Item, Select, text_of_item
from stocktake.rules.model import Rule
from stocktake.rules.selectors import compile_selectors


@dataclass(slots=True)
class Match:
    """One result of a rule."""

    rule: Rule
    item: Item
    children: list[Match]  # The results of the rule's children, in the children's order.
    identifier: str | None = None

    def text(self, document: Document) -> str:
        return text_of_item(self.item, document)

    def of(self, field: str) -> list[Match]:
        return [child for child in self.children if child.rule.field == field]


class CompiledRule:
    """A rule made ready once, for many pages. Raises InputError if a selector is invalid."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self._select: Select | None = compile_selectors(rule.selectors) if rule.selectors else None
        self._identify: Select | None = compile_selectors(rule.identifier) if rule.identifier else None
        self._children = [CompiledRule(child) for child in rule.children]
        self._is_plain = not (rule.children or rule.identifier) and rule.min_count is rule.max_count is None

    def matches(self, document: Document, within: Item = None) -> list[Match]:
        """The rule's results on the page, or inside one item of it."""
        context = document.tree.root if within is None else within
        items = self._select(context, document) if self._select else [context]
        if not self._children and not self._identify:
            return [Match(self.rule, item, []) for item in items]
        return [match for item in items if (match := self._complete(item, document))]

    def _complete(self, item: Item, document: Document) -> Match | None:
        match = Match(self.rule, item, [])
        if self._identify:
            names = self._identify(item, document)
            if not names:
                return None
            match.identifier = text_of_item(names[0], document)
        for child in self._children:
            if child._is_plain and child._select:  # As a pair's name and value are, for every row of every page.
                for found_item in child._select(item, document):
                    match.children.append(Match(child.rule, found_item, []))
                continue
            found = child.matches(document, item)
            least, most = child.rule.min_count, child.rule.max_count
            if (least is not None and len(found) < least) or (most is not None and len(found) > most):
                return None
            match.children += found
        return match
