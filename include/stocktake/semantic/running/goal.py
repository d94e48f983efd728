"""What a focused scrape is after: resources of a type that meet some conditions."""

from __future__ import annotations

import operator
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

from pyoxigraph import BlankNode, NamedNode

from stocktake.errors import InputError
from stocktake.rules.model import Rule
from stocktake.semantic.rdf.graph import Graph
from stocktake.semantic.rdf.terms import RDF, SC, SCHEMA, Term, expand
from stocktake.semantic.running.mapping import NAVIGATION, UNSTATED, Link
from stocktake.semantic.scrapers.model import Scraper, may_match, with_descendants

_STEP = r"<[A-Za-z][\w+.-]*:[^<>\s]*>|[\w.-]+:[\w.-]+"
_CONDITION = re.compile(rf"\s*((?:{_STEP})(?:/(?:{_STEP}))*)\s*(!=|<=|>=|==?|<|>|~)\s*(.+?)\s*", re.DOTALL)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]{1,3})?")
_PRODUCT_TYPES = {SCHEMA[name].value for name in ("Product", "ProductGroup", "Offer", "Brand", "PropertyValue")}


@dataclass(frozen=True)
class Condition:
    path: tuple[NamedNode, ...]
    comparison: str
    value: str

    @classmethod
    def parse(cls, written: str) -> Condition:
        if not (parts := _CONDITION.fullmatch(written)):
            raise InputError(
                f"cannot read the condition {written!r}; write a property, one of = != < <= > >= ~, and a value, "
                "such as dc:subject=Sport"
            )
        value = re.sub(r"""^(["'])(.*)\1$""", r"\2", parts[3])
        return cls(tuple(map(expand, re.findall(_STEP, parts[1]))), parts[2].replace("==", "="), value)

    def holds(self, graph: Graph, resource: Term) -> bool | None:
        """None while nothing is known that could decide it."""
        terms = [resource]
        for step in self.path:
            terms = [value for term in terms for value in graph.values(term, step)]
        verdicts = {self._compare(term) for term in terms if not isinstance(term, BlankNode) and term.value} - {None}
        if not verdicts:
            return None
        return not any(verdicts) if self.comparison == "!=" else any(verdicts)

    def _compare(self, term: Term) -> bool | None:
        found, wanted = term.value.casefold(), self.value.casefold()
        if self.comparison == "~":
            return wanted in found
        if isinstance(term, NamedNode):
            with suppress(InputError):
                wanted = expand(self.value).value.casefold()
        compare = _ORDERS.get(self.comparison, operator.eq)
        if not _NUMBER.fullmatch(wanted):
            return compare(found, wanted)
        if _NUMBER.fullmatch(found):
            return compare(Decimal(found), Decimal(wanted))
        return None if self.comparison in _ORDERS else False


@dataclass(frozen=True)
class Goal:
    types: frozenset[str] = frozenset()  # Any of them. With none, any resource.
    conditions: tuple[Condition, ...] = ()  # All of them.

    @classmethod
    def parse(cls, types: Sequence[str], conditions: Sequence[str]) -> Goal | None:
        goal = cls(frozenset(expand(name).value for name in types), tuple(map(Condition.parse, conditions)))
        return goal if types or conditions else None

    def is_met_by(self, graph: Graph, resource: Term) -> bool:
        return self._has_type(graph, resource) and all(each.holds(graph, resource) for each in self.conditions)

    def rules_out(self, graph: Graph, link: Link) -> bool:
        """Whether what is known shows that the resource fails. An index only leads to others, so it never does."""
        is_candidate = self._has_type(graph, link.resource) or not graph.values(link.resource, RDF.type)
        if not is_candidate or link.types & NAVIGATION:
            return False
        return any(condition.holds(graph, link.resource) is False for condition in self.conditions)

    def served_by(self, scraper: Scraper, url: str, may_go_deeper: bool, everyone: Sequence[Scraper]) -> bool:
        """Whether the scraper could find a wanted type on that page, or a link that could lead to one."""
        if not self.types:
            return True
        if scraper.reads_products:
            return bool(self.types & _PRODUCT_TYPES)
        roots = [root for each in everyone if not each.reads_products for root in each.rules.rules]
        here = (root for root in scraper.rules.rules if may_match(root, url))
        return any(self._leads_on(root, may_go_deeper, roots, ()) for root in here)

    def _leads_on(self, root: Rule, may_go_deeper: bool, roots: list[Rule], tried: tuple[int, ...]) -> bool:
        rules = list(with_descendants([root]))
        if any(self.types.intersection(rule.types) for rule in rules):
            return True
        for rule in filter(_links_away, rules):
            if may_go_deeper or SC.Page.value in rule.types:
                # A link's type tells which fragments will read its page. If it does not, the page may hold anything.
                readers = [other for other in roots if (set(other.types) - UNSTATED).intersection(rule.types)]
                untried = [other for other in readers if id(other) not in tried]
                after = (*tried, *map(id, readers))
                if not readers or any(self._leads_on(other, True, roots, after) for other in untried):
                    return True
        return False

    def _has_type(self, graph: Graph, resource: Term) -> bool:
        return not self.types or any(kind.value in self.types for kind in graph.values(resource, RDF.type))

    def narrow(self, graph: Graph) -> Graph:
        """The resources that meet the goal and those that they mention, but none of the wanted kind that fails it."""
        wanted: dict[Term, None] = {each: None for each in graph.subjects() if self.is_met_by(graph, each)}
        kinds = self.types or {kind.value for each in wanted for kind in graph.values(each, RDF.type)}
        pending = list(wanted)
        while pending:
            for value in (value for values in graph.properties(pending.pop()).values() for value in values):
                rival = isinstance(value, NamedNode) and any(k.value in kinds for k in graph.values(value, RDF.type))
                if value not in wanted and graph.properties(value) and not rival:
                    wanted[value] = None
                    pending.append(value)
        return Graph(statement for statement in graph if statement[0] in wanted)


def _links_away(rule: Rule) -> bool:
    return SC.NewUri.value not in rule.types and any(each.kind != "base_uri" or each.then for each in rule.identifier)
