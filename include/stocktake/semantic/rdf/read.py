"""Reading an RDF file. Nothing in a file can make this open another file or a URL."""

from __future__ import annotations

import json
import re
from typing import Any

import pyoxigraph
from lxml import etree
from pyoxigraph import RdfFormat, Triple

from stocktake.errors import InputError
from stocktake.semantic.rdf import formats
from stocktake.semantic.rdf.graph import Graph
from stocktake.semantic.rdf.yarf import read_yarf
from stocktake.text.decode import decode

BASE = "urn:stocktake:file"  # For relative IRIs such as <#news>; the file's own path would leak into shared scrapers.


def read_graph(data: bytes, hint: formats.Format | None = None) -> Graph:
    """The content decides the syntax; the hint, from a file's name, only where the content leaves it open."""
    source = decode(data).rstrip("\x1a\0")
    if not source.strip():
        raise InputError("it is empty")
    syntax = _syntax(source, hint)
    if syntax is formats.YARF:
        return read_yarf(source)
    if syntax is formats.RDF_XML:
        return _parsed(_plain_xml(source), RdfFormat.RDF_XML)
    if syntax is formats.JSON_LD:
        _check_json_ld(source)
        return _parsed(source.encode(), RdfFormat.JSON_LD)
    return _parsed(source.encode(), RdfFormat.TURTLE)  # N-Triples is a part of Turtle.


def _syntax(source: str, hint: formats.Format | None) -> formats.Format:
    start = re.sub(r"\A(\s*#[^\r\n]*)*\s*", "", source)
    if re.match(r"<[?!]|<[\w:.-]+\s[^>]*xmlns", start):
        return formats.RDF_XML
    if re.match(r"\{|\[\s*\{", start):
        return formats.JSON_LD
    if re.match(r"(?i)@?(prefix|base)\s", start):
        return formats.TURTLE
    if hint is formats.YARF or re.match(r"[\w.-]+:[ \t]+\S+[ \t]*[\r\n]|\S+:[ \t]*[\r\n]", start):
        return formats.YARF
    return formats.JSON_LD if hint in {formats.JSON_LD, formats.JSON} else formats.TURTLE


def _parsed(data: bytes, syntax: RdfFormat) -> Graph:
    graph = Graph()
    try:
        for quad in pyoxigraph.parse(data, syntax, base_iri=BASE):
            if not isinstance(quad.subject, Triple) and not isinstance(quad.object, Triple):
                graph.add(quad.subject, quad.predicate, quad.object)
    except (SyntaxError, ValueError, MemoryError) as error:
        raise InputError(f"not valid {syntax.name}: {getattr(error, 'msg', error)}") from error
    return graph


def _plain_xml(source: str) -> bytes:
    """The document with its own entities filled in, under libxml2's limit on their growth, and no DTD left."""
    if re.search(r"<!ENTITY\s+(%\s+)?\S+\s+(SYSTEM|PUBLIC)\b", source):
        raise InputError("it declares an external XML entity, and those are never read; write the text in the file")
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities="internal", load_dtd=False, no_network=True, remove_comments=True
    )
    try:
        return etree.tostring(etree.fromstring(source.lstrip().encode(), parser), encoding="utf-8")
    except etree.XMLSyntaxError as error:
        raise InputError(f"not valid RDF/XML: {error.msg}") from error


def _check_json_ld(source: str) -> None:
    def refuse_remote(node: dict[str, Any]) -> None:
        context = node.get("@context", node.get("@import"))
        for part in context if isinstance(context, list) else [context]:
            if isinstance(part, str):
                raise InputError(f"its @context is at {part}, and those are never fetched; write it in the file")

    try:
        json.loads(source, object_hook=lambda node: refuse_remote(node) or node)  # type: ignore[func-returns-value]
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON-LD: {error}") from error
