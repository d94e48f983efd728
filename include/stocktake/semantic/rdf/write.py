"""Writing a graph. Turtle and JSON-LD are nested here, because pyoxigraph writes them flat and people read them."""

from __future__ import annotations

import json
import re
from typing import Any

import pyoxigraph
from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Triple

from stocktake.errors import InputError
from stocktake.semantic.rdf import formats
from stocktake.semantic.rdf.graph import Graph
from stocktake.semantic.rdf.terms import PREFIXES, RDF, XSD, Term, shorten
from stocktake.semantic.rdf.yarf import write_yarf

_LINE = 100
_BARE = {XSD.integer: r"0|-?[1-9][0-9]{0,17}", XSD.boolean: "true|false"}


def write_graph(graph: Graph, syntax: formats.Format) -> bytes:
    graph = graph.relabelled()
    prefixes = _used_prefixes(graph)
    if syntax is formats.TURTLE:
        return _turtle(graph, prefixes).encode()
    if syntax is formats.YARF:
        return write_yarf(graph, prefixes).encode()
    if syntax is formats.JSON_LD:
        content = {"@context": prefixes, "@graph": node_objects(graph, keep_datatypes=True)}
        return json.dumps(content, indent=2, ensure_ascii=False).encode() + b"\n"
    triples = [Triple(*statement) for statement in graph]
    if syntax is formats.N_TRIPLES:
        return pyoxigraph.serialize(triples, format=RdfFormat.N_TRIPLES) or b""
    return _rdf_xml(triples, prefixes)


def node_objects(graph: Graph, keep_datatypes: bool = False) -> list[dict[str, Any]]:
    """JSON-LD's node objects. For plain JSON, a typed literal is just its value and every property is a list."""
    nested = graph.nestable()

    def plain(term: Term) -> Any:
        if term in nested:
            return described(term)
        if not isinstance(term, Literal):
            return {"@id": _json_name(term, short=False)}
        if not keep_datatypes:
            return json.loads(term.value) if _is_bare(term) else term.value
        if term.language:
            return {"@value": term.value, "@language": term.language}
        return term.value if term.datatype == XSD.string else {"@value": term.value, "@type": _json_name(term.datatype)}

    def described(subject: Term) -> dict[str, Any]:
        node: dict[str, Any] = {} if subject in nested else {"@id": _json_name(subject, short=False)}
        for predicate, values in graph.properties(subject).items():
            classes = predicate == RDF.type and all(isinstance(value, NamedNode) for value in values)
            items = [_json_name(value) if classes else plain(value) for value in values]
            node["@type" if classes else _json_name(predicate)] = (
                items[0] if keep_datatypes and len(items) == 1 else items
            )
        return node

    return [described(subject) for subject in graph.subjects() if subject not in nested]


def _json_name(term: Term, short: bool = True) -> str:
    return str(term) if isinstance(term, BlankNode) else (short and shorten(term.value)) or term.value


def _is_bare(literal: Literal) -> bool:
    return literal.datatype in _BARE and bool(re.fullmatch(_BARE[literal.datatype], literal.value))


def _used_prefixes(graph: Graph) -> dict[str, str]:
    terms = {term.datatype if isinstance(term, Literal) else term for statement in graph for term in statement}
    names = (shorten(term.value) for term in terms - {XSD.string} if isinstance(term, NamedNode))
    used = {name.partition(":")[0] for name in names if name}
    return {prefix: iri for prefix, iri in PREFIXES.items() if prefix in used}


def _turtle(graph: Graph, prefixes: dict[str, str]) -> str:
    nested = graph.nestable()

    def word(term: Term, indent: str) -> str:
        if term in nested:
            parts = statements(term, indent + "    ")
            short = f"[ {' ; '.join(parts)} ]"
            if len(indent) + len(short) <= _LINE and "\n" not in short:
                return short
            return f"[\n{indent}    " + f" ;\n{indent}    ".join(parts) + f"\n{indent}]"
        if isinstance(term, NamedNode):
            return shorten(term.value) or str(term)
        if isinstance(term, Literal) and not term.language and term.datatype != XSD.string:
            return term.value if _is_bare(term) else f"{Literal(term.value)}^^{word(term.datatype, indent)}"
        return str(term)

    def statements(subject: Term, indent: str) -> list[str]:
        parts = []
        for predicate, values in graph.properties(subject).items():
            verb = "a" if predicate == RDF.type else word(predicate, indent)
            words = [word(value, indent) for value in values]
            together = ", ".join(words)
            parts += [f"{verb} {each}" for each in ([together] if len(together) <= _LINE else words)]
        return parts

    blocks = [
        f"{word(subject, '')} " + " ;\n    ".join(statements(subject, "    ")) + " .\n"
        for subject in graph.subjects()
        if subject not in nested
    ]
    return "\n".join(["".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in prefixes.items()), *blocks])


def _rdf_xml(triples: list[Triple], prefixes: dict[str, str]) -> bytes:
    for predicate in {triple.predicate.value for triple in triples}:
        if not re.search(r"[A-Za-z_][\w.-]*$", predicate):
            raise InputError(f"RDF/XML cannot hold the predicate <{predicate}>; choose another format")
    written = pyoxigraph.serialize(triples, format=RdfFormat.RDF_XML, prefixes=prefixes) or b""
    return written.replace(b"\r", b"&#13;") + b"\n"  # An XML parser would turn it into a line feed.
