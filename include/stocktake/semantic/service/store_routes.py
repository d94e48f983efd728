"""The scraper store over HTTP: its listing, each scraper as RDF, and the SPARQL 1.1 query protocol."""

from __future__ import annotations

import asyncio
from typing import Annotated, Any
from urllib.parse import parse_qs

from fastapi import APIRouter, HTTPException, Path, Query, Request, Response

from stocktake.errors import InputError
from stocktake.semantic.rdf import formats
from stocktake.semantic.rdf.write import write_graph
from stocktake.semantic.scrapers.sparql import GRAPH_TYPES, SOLUTION_TYPES, RefusedQuery, run_query
from stocktake.semantic.scrapers.to_rdf import scraper_graph
from stocktake.semantic.service.negotiation import best_type
from stocktake.semantic.service.state import Running, Service, read_body
from stocktake.text.decode import decode

QUERY_BYTES = 64 * 1024

_ANSWERS: dict[int | str, dict[str, Any]] = {
    200: {"description": "The result", "content": {name: {} for name in (*SOLUTION_TYPES, *GRAPH_TYPES)}},
    400: {"description": "The query is not valid"},
    403: {"description": "An update, or SERVICE"},
    503: {"description": "The query passed the limit on time, memory or result size"},
}
_QUERY_BODY = {
    "requestBody": {
        "required": True,
        "content": {
            "application/sparql-query": {"schema": {"type": "string"}},
            "application/x-www-form-urlencoded": {
                "schema": {"type": "object", "properties": {"query": {"type": "string"}}}
            },
        },
    }
}
_ALIASES = {"application/json": SOLUTION_TYPES[0], "application/xml": SOLUTION_TYPES[1]}

api = APIRouter()


@api.get("/scrapers", summary="List the sites' rules and the imported scrapers")
async def list_scrapers(service: Running) -> list[dict[str, Any]]:
    library = await service.library()
    return [{"name": each.name, "iri": each.identity, "extracts": each.types} for each in library.scrapers]


@api.get(
    "/scrapers/{name:path}",
    summary="One scraper as RDF",
    responses={200: {"description": "The scraper", "content": {name: {} for name in GRAPH_TYPES}}},
)
async def get_scraper(
    request: Request, service: Running, name: Annotated[str, Path(description="A name from /scrapers")]
) -> Response:
    try:
        scraper = (await service.library()).named(name)
    except InputError as error:
        raise HTTPException(404, str(error)) from error
    if not (media_type := best_type(request.headers.get("accept"), GRAPH_TYPES)):
        raise HTTPException(406, f"accept one of {', '.join(GRAPH_TYPES)}")
    syntax = next(each for each in formats.STANDARD if media_type in each.media_types)
    return Response(write_graph(scraper_graph(scraper), syntax), media_type=media_type, headers={"Vary": "Accept"})


@api.get("/sparql", summary="Query the scraper store", responses=_ANSWERS)
async def query_by_get(
    request: Request,
    service: Running,
    query: Annotated[str | None, Query(description="SELECT, ASK, CONSTRUCT or DESCRIBE")] = None,
) -> Response:
    return await _answer(request, service, parse_qs(request.url.query))


@api.post("/sparql", summary="The same, with the query in the body", responses=_ANSWERS, openapi_extra=_QUERY_BODY)
async def query_by_post(request: Request, service: Running) -> Response:
    body = decode(await read_body(request, QUERY_BYTES))
    declared = request.headers.get("content-type", "").lower()
    form = {} if "sparql" in declared else parse_qs(body)
    if "query" not in form and "update" not in form:
        form = {"update" if "sparql-update" in declared else "query": [body]}
    return await _answer(request, service, parse_qs(request.url.query) | form)


async def _answer(request: Request, service: Service, fields: dict[str, list[str]]) -> Response:
    if "update" in fields:
        raise RefusedQuery("updates are refused: the scraper store is read-only here")
    if len(queries := fields.get("query", [])) != 1:
        raise HTTPException(400, "give one query, as in /sparql?query=SELECT...")
    if len(queries[0]) > QUERY_BYTES:
        raise HTTPException(413, f"the query is longer than {QUERY_BYTES:,} characters")
    accept = request.headers.get("accept")
    solutions_as = best_type(accept, SOLUTION_TYPES) or _ALIASES.get(best_type(accept, list(_ALIASES)) or "")
    graph_as = best_type(accept, GRAPH_TYPES)
    if not solutions_as and not graph_as:
        raise HTTPException(406, f"accept one of {', '.join((*SOLUTION_TYPES, *GRAPH_TYPES))}")
    library = await service.library()
    async with service.queries:
        result = await asyncio.to_thread(
            lambda: run_query(
                library.dataset,
                queries[0],
                solutions_as or SOLUTION_TYPES[0],
                graph_as or GRAPH_TYPES[0],
                default_graphs=fields.get("default-graph-uri", ()),
                named_graphs=fields.get("named-graph-uri", ()),
                seconds=service.query_seconds,
            )
        )
    return Response(result.body, media_type=result.media_type, headers={"Vary": "Accept"})
