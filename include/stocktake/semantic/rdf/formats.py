"""The syntaxes, by name, file extension and media type."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import PurePath


@dataclass(frozen=True)
class Format:
    names: tuple[str, ...]  # The first is ours; the others are Scrappy's names and file extensions.
    media_types: tuple[str, ...]  # The first is the one we answer with.

    @property
    def name(self) -> str:
        return self.names[0]


JSON = Format(("json", "ejson"), ("application/json",))
TURTLE = Format(("turtle", "ttl", "n3"), ("text/turtle", "application/x-turtle", "text/n3"))
JSON_LD = Format(("jsonld", "json-ld"), ("application/ld+json",))
N_TRIPLES = Format(("ntriples", "nt", "n-triples"), ("application/n-triples", "text/plain"))
RDF_XML = Format(("rdfxml", "rdf", "xml", "owl"), ("application/rdf+xml", "application/xml", "text/xml"))
YARF = Format(("yarf",), ("text/x-yarf",))

STANDARD = (TURTLE, JSON_LD, N_TRIPLES, RDF_XML)
ALL = (JSON, *STANDARD, YARF)


def format_named(name: str) -> Format | None:
    return next((syntax for syntax in ALL if name.lower() in syntax.names), None)


def format_of_file(path: str | PurePath) -> Format | None:
    return format_named(PurePath(path).suffix[1:])
