"""A product record as schema.org."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from pyoxigraph import BlankNode, Literal, NamedNode

from stocktake.record import Record, Spec, Variant
from stocktake.semantic.rdf.graph import Graph
from stocktake.semantic.rdf.terms import RDF, SCHEMA, ST, XSD, Resource, Term, link, text
from stocktake.semantic.scrapers.values import literal

# Is told each statement, the record's field behind it and, for a list, the words that tell its item from the others.
Witness = Callable[[Resource, NamedNode, Term, str, str | None], None]


def add_record(graph: Graph, record: Record, witness: Witness | None = None) -> None:
    node = link(record.url) or BlankNode()
    if record.page_type == "product":
        _Product(graph, witness).add(node, record)
    else:
        graph.add(node, RDF.type, SCHEMA.CollectionPage if record.page_type == "listing" else SCHEMA.WebPage)


@dataclass
class _Product:
    graph: Graph
    witness: Witness | None

    def add(self, node: Resource, record: Record) -> None:
        graph = self.graph
        graph.add(node, RDF.type, SCHEMA.Product)
        graph.add(node, RDF.type, SCHEMA.ProductGroup if record.variants else None)
        graph.add(node, SCHEMA.url, link(record.url))
        for name in ("name", "sku", "gtin", "mpn", "description"):
            self._state(node, SCHEMA[name], getattr(record, name), name)
        if record.brand:
            self._state(graph.add_node(node, SCHEMA.brand, SCHEMA.Brand), SCHEMA.name, record.brand, "brand")
        for image in record.images:
            self._state(node, SCHEMA.image, link(image), "images", image.rsplit("/", 1)[-1])
        self._state(node, SCHEMA.category, " > ".join(record.breadcrumbs), "breadcrumbs")
        self._offer(node, record, None)
        for spec in record.specs:
            self._property(node, spec, "specs")
        for spec in record.attributes:
            self._property(node, spec, "description")
        for name, value in record.custom.items():
            self._property(node, Spec(name, value), name)
        for variant in record.variants:
            self._variant(node, variant)

    def _state(
        self,
        subject: Resource,
        predicate: NamedNode,
        value: Term | str | Decimal | None,
        field: str,
        item: str | None = None,
    ) -> None:
        if value is None or value == "":
            return
        if isinstance(value, Decimal):
            value = Literal(format(value, "f"), datatype=XSD.decimal)
        term = text(value) if isinstance(value, str) else value
        self.graph.add(subject, predicate, term)
        if self.witness:
            self.witness(subject, predicate, term, field, item)

    def _offer(self, node: Resource, terms: Record | Variant, field: str | None) -> None:
        if terms.price is None and not terms.availability:
            return
        offer = self.graph.add_node(node, SCHEMA.offers, SCHEMA.Offer)
        self._state(offer, SCHEMA.price, terms.price, field or "price")
        self._state(offer, SCHEMA.priceCurrency, terms.currency, field or "currency")
        stock = link(SCHEMA.iri + terms.availability) if terms.availability else None
        self._state(offer, SCHEMA.availability, stock, field or "availability")
        if terms.regular_price is not None:
            regular = self.graph.add_node(offer, SCHEMA.priceSpecification, SCHEMA.UnitPriceSpecification)
            self.graph.add(regular, SCHEMA.priceType, SCHEMA.StrikethroughPrice)
            self._state(regular, SCHEMA.price, terms.regular_price, field or "regular_price")
            self.graph.add(regular, SCHEMA.priceCurrency, text(terms.currency) if terms.currency else None)

    def _property(self, node: Resource, spec: Spec, field: str) -> None:
        graph = self.graph
        pair = graph.add_node(node, SCHEMA.additionalProperty, SCHEMA.PropertyValue)
        graph.add(pair, SCHEMA.name, text(spec.name))
        self._state(pair, SCHEMA.value, spec.value, field, spec.name)
        graph.add(pair, ST.section, text(spec.section) if spec.section else None)
        graph.add(pair, SCHEMA.propertyID, text(spec.canonical_name) if spec.canonical_name else None)
        if spec.number is not None:
            quantity = graph.add_node(pair, SCHEMA.valueReference, SCHEMA.QuantitativeValue)
            graph.add(quantity, SCHEMA.value, literal(float(spec.number)))
            graph.add(quantity, SCHEMA.unitText, text(spec.unit) if spec.unit else None)

    def _variant(self, group: Resource, variant: Variant) -> None:
        node = self.graph.add_node(group, SCHEMA.hasVariant, SCHEMA.Product)
        for name, value in variant.options.items():
            self.graph.add(group, SCHEMA.variesBy, text(name))
            if value is not None:
                self._property(node, Spec(name, value), "variants")
        self._state(node, SCHEMA.sku, variant.sku, "variants")
        self._state(node, SCHEMA.gtin, variant.gtin, "variants")
        self._state(node, SCHEMA.image, link(variant.image), "variants")
        self._state(node, SCHEMA.url, link(variant.url), "variants")
        self._offer(node, variant, "variants")
