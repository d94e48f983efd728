"""Answers one query for `sparql.run_confined`: a line of JSON and N-Quads in, a verdict's line and the body out."""

from __future__ import annotations

import io
import json
import math
import resource
import sys
from contextlib import suppress
from typing import Any

from pyoxigraph import NamedNode, QueryResultsFormat, QueryTriples, RdfFormat, Store

from stocktake.limits import MIB

RESULT_BYTES = 32 * MIB
MEMORY_BYTES = 1024 * MIB


class _TooLarge(Exception):
    pass


class _Bounded(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + len(data) > RESULT_BYTES:
            raise _TooLarge
        return super().write(data)


def _confine(seconds: float) -> None:
    # With no descriptor left to open, the kernel refuses every file and socket, whatever the query says.
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, 0))
    wanted = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: math.ceil(seconds) + 1, resource.RLIMIT_DATA: MEMORY_BYTES}
    for limit, most in wanted.items():
        with suppress(ValueError, OSError):  # It is lower already.
            resource.setrlimit(limit, (most, most))


def _evaluate(store: Store, order: dict[str, Any]) -> Any:
    graphs = {"default_graph": order["default_graphs"], "named_graphs": order["named_graphs"]}
    chosen: Any = {key: [NamedNode(iri) for iri in iris] for key, iris in graphs.items() if iris}
    errors = []
    for query in order["readings"]:
        try:
            return store.query(query, prefixes=order["prefixes"], **chosen)
        except SyntaxError as error:
            errors.append(error)
    raise errors[0]


def _answer(store: Store, order: dict[str, Any]) -> tuple[str, bytes]:
    body = _Bounded()
    try:
        found = _evaluate(store, order)
        media_type = order["graph_as" if isinstance(found, QueryTriples) else "solutions_as"]
        found.serialize(
            body, (RdfFormat if isinstance(found, QueryTriples) else QueryResultsFormat).from_media_type(media_type)
        )
    except _TooLarge:
        return "large", f"the result is larger than {RESULT_BYTES // MIB} MiB".encode()
    except (SyntaxError, ValueError, OSError, RuntimeError) as error:
        return "invalid", " ".join(str(error).split())[:300].encode()
    return media_type, body.getvalue()


def main() -> None:
    order = json.loads(sys.stdin.buffer.readline())
    store = Store()
    store.load(sys.stdin.buffer.read(), RdfFormat.N_QUADS)
    _confine(order["seconds"])
    verdict, body = _answer(store, order)
    sys.stdout.buffer.write(verdict.encode() + b"\n" + body)


if __name__ == "__main__":
    main()
