"""The scraping API, Scrappy's `/{format}/{url}` and the proxy."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Sequence
from typing import Annotated, Any
from urllib.parse import unquote

from fastapi import APIRouter, HTTPException, Path, Query, Request, Response

from stocktake import limits
from stocktake.crawl.http.scope import parse_url
from stocktake.html.page import Page
from stocktake.semantic.rdf import formats
from stocktake.semantic.running.crawl import Harvest, Scrape
from stocktake.semantic.running.goal import Goal
from stocktake.semantic.running.output import write_harvest, write_page
from stocktake.semantic.running.reader import PageReader
from stocktake.semantic.service.gate import PROXY_PATH, PROXY_TARGET, raw_target
from stocktake.semantic.service.negotiation import choose_format
from stocktake.semantic.service.state import Running, Service, read_body

MOST_PAGES = 200
MOST_DEPTH = 5
SCRAPE_SECONDS = 300

_STATUS_OF_OUTCOME = {"disallowed": 403, "refused": 403, "gone": 404, "unreadable": 422, "not_a_page": 422}
_ANSWERS: dict[int | str, dict[str, Any]] = {
    200: {"description": "The data", "content": {syntax.media_types[0]: {} for syntax in formats.ALL}},
    400: {"description": "A parameter is wrong"},
    403: {"description": "The host is not allowed, or the crawler's rules forbid the URL"},
    404: {"description": "The page is gone"},
    406: {"description": "No accepted type is offered"},
    422: {"description": "The page cannot be read as HTML"},
    502: {"description": "The site failed or turned us away"},
}
_HTML_BODY = {"requestBody": {"required": True, "content": {"text/html": {"schema": {"type": "string"}}}}}

Url = Annotated[str, Query(description="The page's address")]
FormatName = Annotated[
    str | None,
    Query(alias="format", description=f"In place of Accept: {', '.join(syntax.name for syntax in formats.ALL)}"),
]
ScraperName = Annotated[str | None, Query(description="Use only this site's rules or this imported scraper")]
WantsProvenance = Annotated[bool, Query(description="Say where each value came from")]
PathFormat = Annotated[str, Path(description=", ".join(syntax.name for syntax in formats.ALL))]
PathUrl = Annotated[str, Path(description="The page's address, with its own query. Without a scheme, http")]

api = APIRouter(responses=_ANSWERS)
catch_all = APIRouter(responses=_ANSWERS)


@api.get("/scrape", summary="Fetch a page and give its data")
async def scrape_url(
    request: Request,
    service: Running,
    url: Url,
    name: FormatName = None,
    scraper: ScraperName = None,
    provenance: WantsProvenance = False,
) -> Response:
    return await _one_page(request, service, _checked(url), name, scraper, provenance)


@api.post("/scrape", summary="Give the data of the posted HTML", openapi_extra=_HTML_BODY)
async def scrape_html(
    request: Request,
    service: Running,
    url: Annotated[
        str | None, Query(description="Where the page is from. It picks the rules and is not fetched")
    ] = None,
    name: FormatName = None,
    scraper: ScraperName = None,
    provenance: WantsProvenance = False,
) -> Response:
    if not (page := await _posted(request, _checked(url) if url else None)):
        raise HTTPException(400, "the body is empty; post the page's HTML, or use GET to have the page fetched")
    return await _one_page(request, service, page, name, scraper, provenance)


@api.get("/crawl", summary="Follow the resources of a page to their own pages")
async def crawl(
    request: Request,
    service: Running,
    url: Annotated[list[str], Query(description="Where to start; may be repeated")],
    depth: Annotated[int, Query(ge=0, le=MOST_DEPTH, description="How many links away")] = 1,
    max_pages: Annotated[int, Query(ge=1, le=MOST_PAGES, description="How many pages at most")] = 50,
    types: Annotated[Sequence[str], Query(alias="type", description="The goal's type, such as sioc:Post")] = (),
    where: Annotated[Sequence[str], Query(description="The goal's conditions, such as dc:subject=Sport")] = (),
    name: FormatName = None,
    scraper: ScraperName = None,
    provenance: WantsProvenance = False,
) -> Response:
    syntax = choose_format(request.headers.get("accept"), name)
    goal = Goal.parse([each for each in types if each], [each for each in where if each])
    reader = await _reader(request, service, scraper, provenance)
    scrape = Scrape(service.web, reader, depth=depth, max_pages=max_pages, goal=goal)
    harvest = await _harvest(service, scrape, [_checked(each) for each in url])
    failed = sum(visit.outcome != "ok" for visit in harvest.visits)
    report = f"read={len(harvest.visits) - failed}, failed={failed}, cut-short=?{harvest.is_cut_short:d}"
    return _response(await asyncio.to_thread(write_harvest, harvest, syntax), syntax, {"Stocktake-Pages": report})


@api.api_route(PROXY_PATH, methods=["GET", "HEAD"], include_in_schema=False)
async def proxy(request: Request, service: Running) -> Response:
    if PROXY_TARGET not in request.scope:
        raise HTTPException(404, "the proxy has no path: give this service's address to your client as its HTTP proxy")
    return await _one_page(request, service, _checked(request.scope[PROXY_TARGET]))


@catch_all.get("/{format}/{url:path}", summary="A page's data, addressed as in Scrappy")
async def scrappy_get(request: Request, service: Running, format: PathFormat, url: PathUrl) -> Response:
    return await _one_page(request, service, _url_in_path(request, format), format)


@catch_all.post(
    "/{format}/{url:path}", summary="The same, of the posted HTML if there is any", openapi_extra=_HTML_BODY
)
async def scrappy_post(request: Request, service: Running, format: PathFormat, url: PathUrl) -> Response:
    address = _url_in_path(request, format)
    return await _one_page(request, service, await _posted(request, address) or address, format)


def _url_in_path(request: Request, name: str) -> str:
    if not formats.format_named(name):
        names = ", ".join(syntax.name for syntax in formats.ALL)
        raise HTTPException(404, f"no such path or format; the formats are {names}, and /docs lists the paths")
    written = raw_target(request.scope).split("/", 2)[-1]
    if re.match(r"(?i)https?%3A", written):  # The client encoded the whole URL.
        written = unquote(written)
    return _checked(re.sub(r"(?i)^(https?):/(?!/)", r"\1://", written))


def _checked(url: str) -> str:
    url = url.strip()
    whole = url if re.match(r"[A-Za-z][\w+.-]*:(?!\d+(/|$))", url) else f"http://{url}"
    try:
        return str(parse_url(whole))
    except ValueError as error:
        raise HTTPException(400, f"{url[:200]!r}: {error}") from error


async def _posted(request: Request, url: str | None) -> Page | None:
    declared = request.headers.get("content-type", "").lower()
    if declared.startswith(("multipart/", "application/json")):
        raise HTTPException(415, "post the HTML itself as the body, as `curl --data-binary @page.html` does")
    body = await read_body(request, limits.PAGE_BYTES)
    # curl calls any body a form, so only the charset is believed.
    return Page(url or "posted page", url, body, "text/html;" + declared.partition(";")[2]) if body.strip() else None


async def _one_page(
    request: Request,
    service: Service,
    start: str | Page,
    name: str | None = None,
    scraper: str | None = None,
    provenance: bool = False,
) -> Response:
    syntax = choose_format(request.headers.get("accept"), name)
    scrape = Scrape(service.web, await _reader(request, service, scraper, provenance))
    harvest = await _harvest(service, scrape, start if isinstance(start, Page) else [start])
    return _response(await asyncio.to_thread(write_page, harvest, syntax), syntax, {})


async def _reader(request: Request, service: Service, scraper: str | None, provenance: bool) -> PageReader:
    library = await service.library()
    preferred = "provenance" in request.headers.get("prefer", "").lower()
    return PageReader(library, service.renderer, [library.named(scraper)] if scraper else (), provenance or preferred)


async def _harvest(service: Service, scrape: Scrape, start: Page | list[str]) -> Harvest:
    try:
        async with asyncio.timeout(SCRAPE_SECONDS), service.scrapes:
            harvest = await (scrape.from_page(start) if isinstance(start, Page) else scrape.from_urls(start))
    except TimeoutError:
        raise HTTPException(504, f"no result within {SCRAPE_SECONDS} seconds; ask for fewer pages") from None
    if all(visit.outcome != "ok" for visit in harvest.visits):
        first = harvest.visits[0]
        status = _STATUS_OF_OUTCOME.get(first.outcome, 502)
        raise HTTPException(status, f"{first.url or 'the page'}: {first.error}")
    return harvest


def _response(body: bytes, syntax: formats.Format, headers: dict[str, str]) -> Response:
    # The body holds a stranger's text, which no browser may take for a page of ours.
    safe = {"X-Content-Type-Options": "nosniff", "Content-Security-Policy": "sandbox", "Vary": "Accept, Prefer"}
    return Response(body, media_type=syntax.media_types[0], headers=safe | headers)
