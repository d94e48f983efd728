"""A fragment's matches as statements, and the links among them."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from pyoxigraph import BlankNode, Literal, NamedNode

from stocktake.html.document import Document
from stocktake.rules.engine import Match
from stocktake.semantic.rdf.graph import Graph
from stocktake.semantic.rdf.terms import OWL, RDF, RDFS, SC, XSD, Resource, Term, exact_iri, link, text
from stocktake.semantic.running.provenance import Sources

NAVIGATION = frozenset({SC.Page.value, SC.Index.value})
UNSTATED = NAVIGATION | {SC.NewUri.value, RDF.Resource.value, RDFS.Resource.value}  # Types that only steer scraping.
_LITERALS = {RDF.Literal.value, RDFS.Literal.value}
_SPELLINGS = {
    "integer": r"[-+]?[0-9]+",
    "decimal": r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)",
    "double": r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?",
    "boolean": r"true|false|1|0",
    "date": r"[0-9]{4}-[0-9]{2}-[0-9]{2}(Z|[-+][0-9:]{5})?",
    "dateTime": r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:]{8}(\.[0-9]+)?(Z|[-+][0-9:]{5})?",
}


@dataclass(frozen=True)
class Link:
    resource: NamedNode
    types: frozenset[str] = frozenset()

    @property
    def url(self) -> str:
        return self.resource.value.partition("#")[0]

    @property
    def continues_page(self) -> bool:
        return SC.Page.value in self.types


@dataclass
class Mapper:
    graph: Graph
    document: Document
    sources: Sources | None = None
    links: list[Link] = field(default_factory=list)

    def add(self, match: Match, parent: Resource | None = None, above: tuple[Match, ...] = ()) -> None:
        rule, trail = match.rule, (*above, match)
        value = self._literal(match) or self._resource(match)
        for relation in filter(None, map(exact_iri, (rule.field, *rule.more_fields))):
            if parent is not None:
                self.graph.add(parent, relation, value)
                if self.sources and isinstance(value, Literal):
                    self.sources.add(parent, relation, value, trail)
        if isinstance(value, Literal):
            return
        types = tuple(name for name in rule.types if name not in UNSTATED)
        for predicate, names in ((RDF.type, types), (OWL.sameAs, rule.same_as), (RDFS.subClassOf, rule.superclasses)):
            for name in names:
                self.graph.add(value, predicate, exact_iri(name))
        for child in match.children:
            self.add(child, value, trail)
        if self.sources and (rule.field or self.graph.properties(value)):
            self.sources.add(value, None, None, trail)

    def _literal(self, match: Match) -> Term | None:
        """Text that is not a value of the datatype asked for stays plain text."""
        types = match.rule.types
        datatype = next((name.removeprefix(XSD.iri) for name in types if name.startswith(XSD.iri)), None)
        if not datatype and _LITERALS.isdisjoint(types):
            return None
        plain = text(match.text(self.document).replace("\xa0", " ").strip())
        if datatype and re.fullmatch(_SPELLINGS.get(datatype, "(?s).*"), plain.value):
            return Literal(plain.value, datatype=XSD[datatype])
        return plain

    def _resource(self, match: Match) -> Resource:
        name = match.identifier
        if name is None or not (resource := link(self.document.absolute(name))):
            return BlankNode()
        followable = getattr(name, "follow", True) and SC.NewUri.value not in match.rule.types
        if followable and resource.value.startswith(("http://", "https://")):
            self.links.append(Link(resource, frozenset(match.rule.types)))
        return resource
