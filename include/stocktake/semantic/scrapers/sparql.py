"""Read-only SPARQL. A query runs in a process of its own, which can be stopped and can open no file or socket."""

from __future__ import annotations

import json
import re
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from stocktake.errors import InputError, StocktakeError
from stocktake.semantic.rdf.terms import PREFIXES, UNWRITABLE

QUERY_SECONDS = 10.0
SOLUTION_TYPES = (
    "application/sparql-results+json",
    "application/sparql-results+xml",
    "text/csv",
    "text/tab-separated-values",
)
GRAPH_TYPES = ("text/turtle", "application/ld+json", "application/n-triples", "application/rdf+xml")

_NOT_KEYWORDS = re.compile(
    r'''"""(?:[^\\]|\\.)*?"""|\'\'\'(?:[^\\]|\\.)*?\'\'\'|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*\''''
    r"""|<[^<>\s"{}|^`]*>|#[^\n]*|[?$@]\w+|(?<![\w-])[\w-]*:[\w:%-]*""",
    re.DOTALL,
)
_UPDATE = re.compile(r"(?i)\b(INSERT|DELETE|LOAD|CLEAR|DROP|CREATE|COPY|MOVE|ADD)\b")
_UNENDED_PATTERN = re.compile(r"(\?\w+[ \t]+\w*:?\w+[ \t]+[?\w:]+)(?=\s+\?\w+[ \t]+\w*:?\w+[ \t]+[?\w:]+)")


class RefusedQuery(InputError):
    """The query would change the store or reach outside it."""


class CostlyQuery(StocktakeError):
    """The query passed the limit on time, memory or result size."""


@dataclass(frozen=True)
class Result:
    media_type: str
    body: bytes


def run_query(
    dataset: bytes,
    query: str,
    solutions_as: str = SOLUTION_TYPES[0],
    graph_as: str = GRAPH_TYPES[0],
    *,
    default_graphs: Sequence[str] = (),
    named_graphs: Sequence[str] = (),
    seconds: float = QUERY_SECONDS,
) -> Result:
    """`dataset` is N-Quads. The usual prefixes, such as `sc:` and `sioc:`, need no declaration."""
    _check(query)
    order = {
        # The paper prints its query without the full stops between its patterns.
        "readings": list(dict.fromkeys([query, _UNENDED_PATTERN.sub(r"\1 .", query)])),
        "prefixes": PREFIXES,
        "solutions_as": solutions_as,
        "graph_as": graph_as,
        "default_graphs": list(default_graphs),
        "named_graphs": list(named_graphs),
        "seconds": seconds,
    }
    return run_confined(order, dataset)


def run_confined(order: dict, dataset: bytes) -> Result:
    command = [sys.executable, "-P", "-m", "stocktake.semantic.scrapers.sparql_worker"]
    given = json.dumps(order).encode() + b"\n" + dataset
    try:
        done = subprocess.run(command, input=given, capture_output=True, timeout=order["seconds"])
    except subprocess.TimeoutExpired:
        raise CostlyQuery(f"the query was stopped after {order['seconds']:g} seconds") from None
    verdict, _, body = done.stdout.partition(b"\n")
    if verdict == b"invalid":
        raise InputError(f"the query is not valid: {body.decode()}")
    if verdict == b"large":
        raise CostlyQuery(f"{body.decode()}; add a LIMIT")
    if done.returncode:
        raise CostlyQuery("the query needs too much memory, or is nested too deep")
    return Result(verdict.decode(), body)


def _check(query: str) -> None:
    """This only names the cause. What keeps a query inside is the worker's confinement."""
    if not query.strip() or UNWRITABLE.search(query):
        raise InputError("the query is empty, or holds a control character")
    keywords = _NOT_KEYWORDS.sub(" ", query)
    if update := _UPDATE.search(keywords):
        raise RefusedQuery(f"{update[1].upper()} is refused: the scraper store is read-only here")
    if "SERVICE" in keywords.upper():
        raise RefusedQuery("SERVICE is refused: a query reads the scraper store and nothing else")
