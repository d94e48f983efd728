"""A scraper as RDF. `from_rdf` gives the same rule set back."""

from __future__ import annotations

from collections.abc import Sequence

from pyoxigraph import BlankNode, NamedNode

from stocktake.rules.located import FORMATS
from stocktake.rules.model import Option, Rule, Selector
from stocktake.rules.selectors.uri import URL_TESTS
from stocktake.semantic.rdf.graph import Graph
from stocktake.semantic.rdf.terms import RDF, RDFS, SC, SCHEMA, ST, Resource, exact_iri
from stocktake.semantic.scrapers import vocabulary
from stocktake.semantic.scrapers.model import Scraper
from stocktake.semantic.scrapers.values import add_entries, add_items, literal

Place = tuple[int, ...]  # A rule's position among its siblings, after those of its ancestors.
_DEFAULT = Rule("")


def scraper_graph(scraper: Scraper, *, mappings: bool = True, named_fragments: bool = False) -> Graph:
    """With `mappings` the paper's shape; without, Scrappy's, in which everything hangs on the fragment."""
    return _Writer(scraper, mappings, named_fragments).write()


def fragment_iri(scraper: Scraper, place: Place) -> NamedNode:
    """The fragment's name in the scraper store and in provenance."""
    start = scraper.identity + ("/" if "#" in scraper.identity else "#")
    return NamedNode(f"{start}fragment-{'.'.join(map(str, place))}")


def add_selectors(graph: Graph, subject: Resource, predicate: NamedNode, selectors: Sequence[Selector]) -> None:
    for position, selector in enumerate(selectors, 1):
        named = vocabulary.CLASS_OF_KIND.get(selector.kind, SC.Selector)
        node = graph.add_node(subject, predicate, named)
        graph.add(node, ST.position, literal(position) if len(selectors) > 1 else None)
        if vocabulary.KIND_OF_CLASS.get(named) != selector.kind:
            graph.add(node, ST.kind, literal(selector.kind))
        if selector.value:
            for value in _repeated(selector.value) if selector.kind in URL_TESTS else [selector.value]:
                graph.add(node, RDF.value, literal(value))
        _add_options(graph, node, selector.options, vocabulary.SELECTOR_OPTIONS)
        add_selectors(graph, node, SC.selector, selector.then)


def _repeated(value: Option) -> Sequence[Option]:
    """One statement a line, where joining them in sorted order gives the value back."""
    lines = value.split("\n") if isinstance(value, str) else []
    return lines if lines and lines == sorted(set(lines)) else [value]


def _add_options(graph: Graph, node: Resource, options: dict[str, Option], known: frozenset[str]) -> None:
    for name, value in options.items():
        if name == "format" and name in known and value in FORMATS:
            graph.add(node, SC.format, SC[str(value)])
        elif name in known:
            for each in _repeated(value) if name in vocabulary.REPEATABLE_OPTIONS else [value]:
                graph.add(node, SC[name], literal(each))
    add_entries(graph, node, ST.option, {name: value for name, value in options.items() if name not in known})


class _Writer:
    def __init__(self, scraper: Scraper, mappings: bool, named_fragments: bool) -> None:
        self.scraper, self.mappings, self.named_fragments = scraper, mappings, named_fragments
        self.graph = Graph()
        self.node = NamedNode(scraper.identity)
        self.announced = {name for rule in scraper.rules.rules for name in rule.types} | {RDF.Literal.value}

    def write(self) -> Graph:
        graph, node, rules = self.graph, self.node, self.scraper.rules
        graph.add(node, RDF.type, SC.Scraper)
        graph.add(node, RDFS.label, literal(self.scraper.name))
        graph.add(node, ST.formatVersion, literal(vocabulary.FORMAT_VERSION))
        graph.add(node, ST.locale, None if rules.locale is None else literal(rules.locale))
        graph.add(node, ST.parser, None if rules.parser == "lxml" else literal(rules.parser))
        graph.add(node, ST.needsRendering, literal(True) if rules.needs_rendering else None)
        if self.scraper.reads_products:
            self._rules(self._product_page(), SC.subfragment, rules.rules, ())
        else:
            self._rules(node, SC.extracts, rules.rules, ())
        add_items(graph, node, ST.knownSlip, rules.known_slips)
        add_entries(graph, node, ST.canonicalName, rules.canonical_names)
        add_entries(graph, node, ST.learntFrom, rules.learnt_from)
        return graph

    def _product_page(self) -> Resource:
        """The fragment that stands for the record which product rules fill."""
        page = self._fragment(self.node, SC.extracts, (0,))
        self.graph.add(page, RDF.type, ST.ProductPage)
        add_selectors(self.graph, page, SC.selector, [Selector("uri_pattern", value) for value in self.scraper.pages])
        mapping = self._mapping(page)
        self.graph.add(mapping, SC.type, SCHEMA.Product)
        add_selectors(self.graph, mapping, SC.identifier, [Selector("base_uri")])
        return page

    def _fragment(self, parent: Resource, predicate: NamedNode, place: Place) -> Resource:
        node = fragment_iri(self.scraper, place) if self.named_fragments else BlankNode()
        self.graph.add(parent, predicate, node)
        self.graph.add(node, RDF.type, SC.Fragment)
        return node

    def _mapping(self, fragment: Resource) -> Resource:
        return self.graph.add_node(fragment, SC.mapping, SC.Mapping) if self.mappings else fragment

    def _rules(self, parent: Resource, predicate: NamedNode, rules: Sequence[Rule], above: Place) -> None:
        for position, rule in enumerate(rules, 1):
            place = (*above, position)
            node = self._fragment(parent, predicate, place)
            self.graph.add(node, ST.position, literal(position) if len(rules) > 1 else None)
            self._describe(node, rule, top=not above)
            if not self.announced.issuperset(rule.types):  # The paper's query looks no deeper than sc:extracts.
                self.announced.update(rule.types)
                self.graph.add(self.node, SC.extracts, node)
            self._rules(node, SC.subfragment, rule.children, place)

    def _describe(self, node: Resource, rule: Rule, top: bool) -> None:
        graph = self.graph
        relations = (rule.field, *rule.more_fields) if rule.field or rule.more_fields else ()
        if rule.field and not exact_iri(rule.field):
            graph.add(node, ST.field, literal(rule.field))
            relations = rule.more_fields
        add_selectors(graph, node, SC.selector, rule.selectors)
        ends_in = vocabulary.RELATION_OF_FIELD.get(rule.field) if top and not relations else None
        if ends_in or relations or rule.types or rule.identifier or rule.same_as or rule.superclasses:
            mapping = self._mapping(node)
            graph.add(mapping, ST.endsIn, ends_in)
            self._iris(mapping, "type", rule.types)
            self._iris(mapping, "relation", relations)
            self._iris(mapping, "sameas", rule.same_as)
            self._iris(mapping, "superclass", rule.superclasses)
            add_selectors(graph, mapping, SC.identifier, rule.identifier)
        for predicate, count in ((SC.min_cardinality, rule.min_count), (SC.max_cardinality, rule.max_count)):
            graph.add(node, predicate, None if count is None else literal(count))
        for name in ("mode", "origin", "confidence"):
            default = self._default_origin if name == "origin" else getattr(_DEFAULT, name)
            graph.add(node, ST[name], None if getattr(rule, name) == default else literal(getattr(rule, name)))
        add_entries(graph, node, ST.option, rule.options)
        if rule.presentation:
            looks = graph.add_node(node, SC.presentation, SC.Presentation)
            _add_options(graph, looks, rule.presentation, vocabulary.PRESENTATION)

    @property
    def _default_origin(self) -> str:
        return "induced" if self.scraper.reads_products else "imported"

    def _iris(self, mapping: Resource, name: str, values: Sequence[str]) -> None:
        """RDF keeps neither the order of values nor repeats, so several are also listed, as in st:typeOrder."""
        for value in values:
            self.graph.add(mapping, SC[name], exact_iri(value) or literal(value))
        if len(values) > 1 or (values and not exact_iri(values[0])):
            add_items(self.graph, mapping, ST[f"{name}Order"], tuple(values))
