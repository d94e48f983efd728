"""The service as an application, and running it."""

from __future__ import annotations

import asyncio
import socket
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from importlib import resources

import jinja2
import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.exceptions import HTTPException

from stocktake import __version__
from stocktake.errors import InputError, StocktakeError
from stocktake.semantic.running.web import Web
from stocktake.semantic.scrapers.sparql import QUERY_SECONDS, CostlyQuery, RefusedQuery
from stocktake.semantic.service import scrape_routes, store_routes
from stocktake.semantic.service.gate import Gate, error_response, is_loopback_name
from stocktake.semantic.service.state import Service
from stocktake.storage import Store

TOKEN_VARIABLE = "STOCKTAKE_TOKEN"
SHORTEST_TOKEN = 16

_DESCRIPTION = (
    "A page's data as JSON or RDF, and the scrapers that extract it. "
    "This port is also an HTTP proxy that answers with a page's data in place of its HTML."
)
_STATUS_OF_ERROR = ((RefusedQuery, 403), (InputError, 400), (CostlyQuery, 503), (StocktakeError, 500))
_HEAD_BYTES = 128 * 1024
_CONNECTIONS = 128
_THREADS = 32


def create_app(
    store: Store, allowed: Sequence[str] = (), token: str | None = None, query_seconds: float = QUERY_SECONDS
) -> FastAPI:
    service = Service(store, Web(allowed), query_seconds)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        # Threads that wait for the renderer must not use up those that resolve names for its stylesheets.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
        async with service.web:
            yield
            await asyncio.to_thread(service.renderer.close)

    app = FastAPI(
        title="Stocktake",
        version=__version__,
        description=_DESCRIPTION,
        docs_url=None,  # FastAPI's own pages load their scripts from a CDN.
        redoc_url=None,
        redirect_slashes=False,
        lifespan=lifespan,
        exception_handlers=dict.fromkeys((HTTPException, RequestValidationError, StocktakeError), _explain),
    )
    app.state.service = service
    app.add_middleware(Gate, token=token)
    for path in ("/", "/docs"):
        app.add_api_route(path, _docs, include_in_schema=False)
    for router in (scrape_routes.api, store_routes.api, scrape_routes.catch_all):
        app.include_router(router)
    return app


async def _docs(request: Request) -> HTMLResponse:
    source = resources.files(__package__).joinpath("docs.html").read_text(encoding="utf-8")
    page = jinja2.Template(source, autoescape=True).render(request.app.openapi())
    return HTMLResponse(page, headers={"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"})


async def _explain(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return error_response(error.status_code, error.detail, dict(error.headers or {}))
    if isinstance(error, RequestValidationError):
        return error_response(400, "; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors()))
    return error_response(next(status for kind, status in _STATUS_OF_ERROR if isinstance(error, kind)), str(error))


def listen(host: str, port: int, token: str | None) -> socket.socket:
    """Refuses, before binding, to be reachable from elsewhere without a token."""
    if not token and not is_loopback_name(host):
        raise InputError(f"{host} can be reached from other machines, so set {TOKEN_VARIABLE} to a secret first")
    if token and len(token) < SHORTEST_TOKEN:
        raise InputError(f"{TOKEN_VARIABLE} is too easy to guess; use at least {SHORTEST_TOKEN} characters")
    try:
        return socket.create_server((host.strip("[]"), port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise StocktakeError(f"cannot listen on {host} port {port}: {error.strerror}; try another --port") from error


def make_server(app: FastAPI, log_requests: bool = True) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        http="h11",  # It passes on a proxy request's whole target; httptools keeps only the path.
        ws="none",
        loop="asyncio",
        proxy_headers=False,
        server_header=False,
        log_level="info" if log_requests else "warning",
        limit_concurrency=_CONNECTIONS,
        h11_max_incomplete_event_size=_HEAD_BYTES,
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(config)
