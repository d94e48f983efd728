"""Strings, numbers, truth values and JSON structures as RDF, and back with their types."""

from __future__ import annotations

import json
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode

from stocktake.errors import InputError
from stocktake.rules.model import Option
from stocktake.semantic.rdf.graph import Graph
from stocktake.semantic.rdf.terms import RDF, ST, UNWRITABLE, XSD, Resource, Term

_INTEGERS = {"integer", "int", "long", "short", "nonNegativeInteger", "positiveInteger"}


def literal(value: Option) -> Literal:
    if isinstance(value, bool):
        return Literal(str(value).lower(), datatype=XSD.boolean)
    if isinstance(value, int):
        return Literal(str(value), datatype=XSD.integer)
    if isinstance(value, float):
        return Literal(repr(float(value)).replace("inf", "INF").replace("nan", "NaN"), datatype=XSD.double)
    if UNWRITABLE.search(value):
        return Literal(value.encode("unicode_escape").decode("ascii"), datatype=ST.escapedText)
    return Literal(value)


def scalar(term: Term) -> Option:
    if isinstance(term, BlankNode):
        raise InputError("a blank node stands where text, a number or an IRI should")
    if isinstance(term, NamedNode):
        return term.value
    datatype = XSD.local(term.datatype)
    try:
        if term.datatype == ST.escapedText:
            return term.value.encode("ascii").decode("unicode_escape")
        if datatype == "boolean":
            return term.value in {"true", "1"}
        if datatype in _INTEGERS:
            return int(term.value)
        return float(term.value) if datatype in {"double", "float", "decimal"} else term.value
    except ValueError:
        raise InputError(f"{term} is not a valid value of its datatype") from None


def string(term: Term) -> str:
    value = scalar(term)
    return value if isinstance(value, str) else term.value


def in_order(graph: Graph, nodes: list[Term]) -> list[Term]:
    """By st:position, and those without one after them, as the file has them."""

    def place(node: Term) -> float:
        position = graph.value(node, ST.position)
        try:
            return float("inf") if position is None else float(position.value)
        except ValueError:
            raise InputError(f"st:position is {position}, not a number") from None

    return sorted(nodes, key=place)


def add_entries(graph: Graph, subject: Resource, predicate: NamedNode, entries: dict[str, Any]) -> None:
    for position, (name, value) in enumerate(entries.items(), 1):
        entry = graph.add_node(subject, predicate)
        graph.add(entry, ST.position, literal(position) if len(entries) > 1 else None)
        graph.add(entry, ST.name, literal(name if isinstance(name, str) else json.dumps(name)))
        graph.add(entry, RDF.value, _term(graph, value))


def add_items(graph: Graph, subject: Resource, predicate: NamedNode, items: list[Any] | tuple[Any, ...]) -> None:
    for position, value in enumerate(items, 1):
        item = graph.add_node(subject, predicate)
        graph.add(item, ST.position, literal(position))
        graph.add(item, RDF.value, _term(graph, value))


def _term(graph: Graph, value: Any) -> Term:
    if value is None:
        return ST.null
    if not isinstance(value, (dict, list, tuple)):
        return literal(value)
    node = BlankNode()
    if isinstance(value, dict):
        graph.add(node, RDF.type, ST.Object)
        add_entries(graph, node, ST.entry, value)
    else:
        graph.add(node, RDF.type, ST.Array)
        add_items(graph, node, ST.item, value)
    return node


def entries(graph: Graph, subject: Term, predicate: NamedNode) -> dict[str, Any]:
    found = in_order(graph, graph.values(subject, predicate))
    return {string(_part(graph, entry, ST.name)): _value(graph, _part(graph, entry, RDF.value)) for entry in found}


def items(graph: Graph, subject: Term, predicate: NamedNode) -> list[Any]:
    return [_value(graph, _part(graph, item, RDF.value)) for item in in_order(graph, graph.values(subject, predicate))]


def _part(graph: Graph, entry: Term, predicate: NamedNode) -> Term:
    if (found := graph.value(entry, predicate)) is None:
        raise InputError(f"an option or entry has no {'st:name' if predicate == ST.name else 'rdf:value'}")
    return found


def _value(graph: Graph, term: Term) -> Any:
    if graph.is_a(term, ST.Object):
        return entries(graph, term, ST.entry)
    if graph.is_a(term, ST.Array):
        return items(graph, term, ST.item)
    return None if term == ST.null else scalar(term)
