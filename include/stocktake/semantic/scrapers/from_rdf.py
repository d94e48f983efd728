"""Scrapers out of RDF, in the paper's shape, in Scrappy's, or in a mix of the two."""

from __future__ import annotations

import difflib
import re
from dataclasses import replace
from typing import Any, get_args

from pyoxigraph import Literal, NamedNode

from stocktake.errors import InputError
from stocktake.rules.model import Mode, Option, Origin, Rule, RuleSet, Selector
from stocktake.rules.selectors.uri import URL_TESTS
from stocktake.semantic.rdf.graph import Graph
from stocktake.semantic.rdf.read import BASE
from stocktake.semantic.rdf.terms import RDF, RDFS, SC, ST, Term, shorten
from stocktake.semantic.scrapers import vocabulary
from stocktake.semantic.scrapers.model import Scraper
from stocktake.semantic.scrapers.values import entries, in_order, items, scalar, string

RECURSION = 10  # How many levels deep a fragment that contains itself is followed.
MOST_PARTS = 50_000  # Shared and recursive fragments multiply when they are written out as a tree.

_MAPPING = {"type", "relation", "predicate", "identifier", "sameas", "superclass"}
_FRAGMENT = _MAPPING | {"selector", "subfragment", "mapping", "presentation", "min_cardinality", "max_cardinality"}
_FRAGMENT |= {"tag", "debug"}
_SELECTOR = vocabulary.SELECTOR_OPTIONS | {"selector", "path", "document"}


def scrapers_in(graph: Graph, name: str) -> list[Scraper]:
    """`name` is for a scraper that has none, as in Scrappy's files. Raises InputError if the graph holds no scraper."""
    try:
        return _Reader(graph).scrapers(name)
    except RecursionError:
        raise InputError("its fragments, selectors or values are nested too deep, or contain themselves") from None


class _Reader:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.parts = 0
        self.inner = {o for s, p, o in graph if p == SC.subfragment and o != s}

    def scrapers(self, name: str) -> list[Scraper]:
        declared = [node for node in self.graph.subjects() if self.graph.values(node, SC.extracts)]
        found = [self._scraper(node, name, alone=len(declared) == 1) for node in declared]
        taken = self.inner | {root for node in declared for root in self.graph.values(node, SC.extracts)}
        loose = [self._rule(node, "imported") for node in self.graph.instances(SC.Fragment) if node not in taken]
        roots = [rule for rule in loose if any(each.kind in {*URL_TESTS, "visual"} for each in rule.selectors)]
        if roots:
            found.append(Scraper(name, RuleSet(tuple(roots))))
        if not found:
            raise InputError(
                "it holds no scraper: neither an sc:Scraper that sc:extracts a fragment, "
                "nor an sc:Fragment with a URI or visual selector"
            )
        if len(names := [scraper.name for scraper in found]) != len(set(names)):
            raise InputError(f"its scrapers need different names, and have {', '.join(names)}; give each an rdfs:label")
        return found

    def _scraper(self, node: Term, file_name: str, alone: bool) -> Scraper:
        graph = self.graph
        if (version := self._whole(node, ST.formatVersion) or 1) > vocabulary.FORMAT_VERSION:
            raise InputError(f"st:formatVersion is {version}, and this Stocktake reads 1; upgrade it")
        roots = in_order(graph, [root for root in graph.values(node, SC.extracts) if root not in self.inner])
        if not roots:
            raise InputError("every fragment that the scraper sc:extracts is a subfragment of another")
        rules: list[Rule] = []
        pages: list[str] = []
        for root in roots:
            if graph.is_a(root, ST.ProductPage):
                rules += self._rule(root, "induced").children
                pages += [selector.value for selector in self._selectors(graph.values(root, SC.selector))]
            else:
                rules.append(self._rule(root, "imported"))
        rule_set = RuleSet(
            tuple(rules),
            locale=self._text(node, ST.locale),
            parser="html5" if self._text(node, ST.parser) == "html5" else "lxml",
            known_slips=tuple(map(str, items(graph, node, ST.knownSlip))),
            needs_rendering=self._text(node, ST.needsRendering) in {"true", "1"},
            canonical_names=entries(graph, node, ST.canonicalName),
            learnt_from=entries(graph, node, ST.learntFrom),
        )
        named = isinstance(node, NamedNode)
        own_name = re.split(r"[#/:]", node.value.rstrip("/#"))[-1] if named and not alone else file_name
        label = graph.value(node, RDFS.label)
        iri = node.value if named and not node.value.startswith((BASE, "urn:stocktake:")) else None
        return Scraper(own_name if label is None else string(label), rule_set, tuple(pages), iri)

    def _rule(self, node: Term, origin: str, above: tuple[Term, ...] = ()) -> Rule:
        graph = self.graph
        self._check(node, "fragment", _FRAGMENT)
        for mapping in graph.values(node, SC.mapping):
            self._check(mapping, "mapping", _MAPPING)
        holders = [node, *graph.values(node, SC.mapping)]
        relations = self._iris(holders, "relation") + self._iris(holders, "predicate")
        if (field := self._text(node, ST.field)) is not None:
            relations = (field, *relations)
        inner = [each for each in graph.values(node, SC.subfragment) if (*above, node).count(each) < RECURSION]
        looks = graph.value(node, SC.presentation)
        return Rule(
            field=relations[0] if relations else "",
            selectors=self._selectors(graph.values(node, SC.selector)),
            children=tuple(self._rule(child, origin, (*above, node)) for child in in_order(graph, inner)),
            identifier=self._selectors([each for holder in holders for each in graph.values(holder, SC.identifier)]),
            types=self._iris(holders, "type"),
            min_count=self._whole(node, SC.min_cardinality),
            max_count=self._whole(node, SC.max_cardinality),
            mode=self._choice(node, ST.mode, get_args(Mode), "fallback"),
            origin=self._choice(node, ST.origin, get_args(Origin), origin),
            confidence=self._confidence(node),
            options=self._options(node, frozenset()),
            more_fields=relations[1:],
            same_as=self._iris(holders, "sameas"),
            superclasses=self._iris(holders, "superclass"),
            presentation={} if looks is None else self._options(looks, vocabulary.PRESENTATION),
        )

    def _iris(self, holders: list[Term], name: str) -> tuple[str, ...]:
        stated = [value for holder in holders for value in self.graph.values(holder, SC[name])]
        order = [value for holder in holders for value in items(self.graph, holder, ST[f"{name}Order"])]
        values = [string(value) for value in stated]
        for term, value in zip(stated, values, strict=True):
            if isinstance(term, Literal) and value not in order:
                raise InputError(f"sc:{name} is the text {term}; write it as an IRI, without quotes")
        return tuple([value for value in order if value in values] + [value for value in values if value not in order])

    def _selectors(self, nodes: list[Term]) -> tuple[Selector, ...]:
        return tuple(selector for node in in_order(self.graph, nodes) for selector in self._selector(node))

    def _selector(self, node: Term) -> list[Selector]:
        """One for each argument that the node has."""
        self._check(node, "selector", _SELECTOR)
        options = self._options(node, vocabulary.SELECTOR_OPTIONS)
        then = self._selectors(self.graph.values(node, SC.selector))
        if self.graph.is_a(node, SC.UnivocalSelector):
            element = Selector("scrappy_xpath", self._text(node, SC.path) or "/*", options, then)
            document = self._text(node, SC.document)
            return [Selector("uri", document, then=(element,)) if document else element]
        selector = Selector(self._kind(node), "", options, then)
        values = [string(value) for value in self.graph.values(node, RDF.value)] or [""]
        if selector.kind in URL_TESTS:
            values = ["\n".join(sorted(values))]
        return [replace(selector, value=value) for value in values]

    def _kind(self, node: Term) -> str:
        if (kind := self._text(node, ST.kind)) is not None:
            return kind
        classes = self.graph.values(node, RDF.type)
        for known, kind in vocabulary.KIND_OF_CLASS.items():
            if known in classes:
                return kind
        found = f"the class {_name(classes[0])}" if classes else "no rdf:type"
        raise InputError(f"a selector has {found}; the classes are {', '.join(map(_name, vocabulary.KIND_OF_CLASS))}")

    def _options(self, node: Term, known: frozenset[str]) -> dict[str, Option]:
        options: dict[str, Option] = {}
        for predicate, terms in self.graph.properties(node).items():
            if (name := SC.local(predicate)) and name in known:
                if len(terms) > 1 and name not in vocabulary.REPEATABLE_OPTIONS:
                    raise InputError(f"sc:{name} is given {len(terms)} times, and takes one value")
                first = next(iter(terms))
                options[name] = SC.local(first) or scalar(first)
                if len(terms) > 1:
                    options[name] = "\n".join(sorted(map(string, terms)))
        options |= entries(self.graph, node, ST.option)
        for name, value in options.items():
            if not isinstance(value, (str, int, float)):
                raise InputError(f"the option {name!r} is not text, a number or a truth value")
        return options

    def _check(self, node: Term, role: str, known: frozenset[str] | set[str]) -> None:
        """A misspelt property or name would otherwise just make the scraper give less."""
        self.parts += 1
        if self.parts > MOST_PARTS:
            raise InputError(f"its fragments and selectors come to more than {MOST_PARTS:,} when written out")
        if not self.graph.properties(node):
            shown = "a blank node" if str(node).startswith("_:") else _name(node)
            raise InputError(f"{shown} is used as a {role}, but the file says nothing about it")
        for name in filter(None, map(SC.local, self.graph.properties(node))):
            if name not in known:
                close = difflib.get_close_matches(name, known, 1)
                raise InputError(f"a {role} takes no sc:{name}" + (f"; is sc:{close[0]} meant?" if close else ""))

    def _text(self, node: Term, predicate: NamedNode) -> str | None:
        return None if (value := self.graph.value(node, predicate)) is None else string(value)

    def _whole(self, node: Term, predicate: NamedNode) -> int | None:
        try:
            return None if (value := self._text(node, predicate)) is None else int(value)
        except ValueError:
            raise InputError(f"{_name(predicate)} is {value!r}, not a whole number") from None

    def _confidence(self, node: Term) -> float:
        try:
            return float((value := self._text(node, ST.confidence)) or 1)
        except ValueError:
            raise InputError(f"st:confidence is {value!r}, not a number") from None

    def _choice(self, node: Term, predicate: NamedNode, choices: tuple[str, ...], default: str) -> Any:
        if (value := self._text(node, predicate) or default) not in choices:
            raise InputError(f"{_name(predicate)} is {value!r}; it takes {', '.join(choices)}")
        return value


def _name(term: Term) -> str:
    return (isinstance(term, NamedNode) and shorten(term.value)) or str(term)
