"""Namespaces, and RDF terms made from text that may hold anything."""

from __future__ import annotations

import re
from urllib.parse import quote

from pyoxigraph import BlankNode, Literal, NamedNode

from stocktake.errors import InputError

Resource = NamedNode | BlankNode
Term = NamedNode | BlankNode | Literal

PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "dcterms": "http://purl.org/dc/terms/",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "geo": "http://www.w3.org/2003/01/geo/wgs84_pos#",
    "loc": "http://www.daml.org/experiment/ontology/location-ont#",
    "schema": "https://schema.org/",
    "sioc": "http://rdfs.org/sioc/ns#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "sc": "http://lab.gsi.dit.upm.es/scraping.rdf#",
    "st": "urn:stocktake:terms#",
}
# XML cannot hold these, even escaped, and UTF-8 cannot hold the surrogates.
UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Namespace:
    """`SC.selector` or `SC["selector"]` is that term."""

    def __init__(self, prefix: str) -> None:
        self.iri = PREFIXES[prefix]

    def __getitem__(self, name: str) -> NamedNode:
        return NamedNode(self.iri + name)

    def __getattr__(self, name: str) -> NamedNode:
        if name.startswith("_"):
            raise AttributeError(name)
        term = self.__dict__[name] = self[name]
        return term

    def local(self, term: Term) -> str | None:
        """The term's name here, if it belongs here."""
        inside = isinstance(term, NamedNode) and term.value.startswith(self.iri)
        return term.value.removeprefix(self.iri) if inside else None


RDF, RDFS, OWL, XSD, SCHEMA, SC, ST = map(Namespace, ("rdf", "rdfs", "owl", "xsd", "schema", "sc", "st"))


def text(value: str) -> Literal:
    """A page's text as a literal that every syntax can hold."""
    return Literal(UNWRITABLE.sub("\ufffd", value))


def exact_iri(value: str) -> NamedNode | None:
    try:
        return NamedNode(value)
    except ValueError:
        return None


def link(url: str | None) -> NamedNode | None:
    """A page's link as an IRI, with the characters that no IRI may hold percent-encoded."""
    if not url or (iri := exact_iri(url)):
        return iri if url else None
    start, rest = re.match(r"([^:/?#]*:(?://[^/?#]*)?|)(.*)", url, re.DOTALL).groups()  # type: ignore[union-attr]
    pieces = re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", rest).split("#", 1)
    return exact_iri(start + "#".join(quote(piece, "%/?:@!$&'()*+,;=", errors="replace") for piece in pieces))


def expand(name: str, prefixes: dict[str, str] = PREFIXES) -> NamedNode:
    """A term as a user writes it: `sioc:Post`, or a whole IRI with or without angle brackets."""
    prefix, colon, rest = name.partition(":")
    if name.startswith("<") and name.endswith(">"):
        whole = name[1:-1]
    elif colon and prefix in prefixes and not rest.startswith("//"):
        whole = prefixes[prefix] + rest
    elif rest.startswith("//") or prefix in {"urn", "mailto", "tag"}:
        whole = name
    else:
        raise InputError(f"{name!r} has no known prefix; write a whole IRI or use one of {', '.join(prefixes)}")
    if iri := exact_iri(whole):
        return iri
    raise InputError(f"{name!r} is not a valid IRI")


def shorten(iri: str) -> str | None:
    """The IRI as `prefix:name`, if it has a known prefix and a simple name."""
    for prefix, start in PREFIXES.items():
        if iri.startswith(start) and re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]*", name := iri[len(start) :]):
            return f"{prefix}:{name}"
    return None
