"""The view's routes. Every address in a page is relative, so the application can be mounted anywhere."""

import hmac
import io
import tempfile
from collections.abc import Callable
from datetime import date
from typing import Annotated, Any, Literal
from urllib.parse import quote, urlencode

from fastapi import APIRouter, BackgroundTasks, Depends, FastAPI, Form, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import RedirectResponse, StreamingResponse
from starlette.exceptions import HTTPException as AnyHTTPException

from stocktake.alerts.run import last_problems
from stocktake.browser.render import Renderer
from stocktake.catalog.database import rebuild
from stocktake.catalog.decisions import decide, pair_of, read_decisions
from stocktake.catalog.exports.cells import result_rows, write_rows, write_workbook
from stocktake.errors import InputError, StocktakeError
from stocktake.report.pages import Report
from stocktake.report.templating import POLICY, render
from stocktake.report.view.catalog import Catalog
from stocktake.report.view.listings import LISTINGS, Selection
from stocktake.report.view.product import Product
from stocktake.report.view.viewer import Viewer
from stocktake.storage import Store

_HEADERS = {
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_LAST_NIGHT = ("changes", "alerts", "undercuts", "doubts")

routes = APIRouter()


def create_app(viewer_of: Callable[..., Viewer]) -> FastAPI:
    """Return the application. `viewer_of` is a FastAPI dependency, which raises for someone who may not look."""
    app = FastAPI(openapi_url=None)
    app.include_router(routes)
    app.dependency_overrides[_viewer] = viewer_of
    for kind in (AnyHTTPException, RequestValidationError, StocktakeError):
        app.add_exception_handler(kind, _error_page)
    return app


def loopback_app(store: Store) -> FastAPI:
    """Return the application with no login, for the one user of this machine."""
    app = create_app(lambda: Viewer(store))
    # A web page can point its own name at 127.0.0.1, but cannot make a browser send our name.
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
    return app


def _viewer() -> Viewer:
    """Stands for the dependency that `create_app` is given."""
    raise HTTPException(401)


def _catalog(viewer: Annotated[Viewer, Depends(_viewer)]) -> Catalog:
    return Catalog(viewer)


Readable = Annotated[Catalog, Depends(_catalog)]
Field = Annotated[str, Form()]


def _posted(request: Request, catalog: Readable, token: Field = "") -> Catalog:
    """Refuse a form that one of our own pages did not send."""
    is_own = request.headers.get("sec-fetch-site", "same-origin") == "same-origin"
    if not (is_own and hmac.compare_digest(token.encode(), catalog.viewer.form_token.encode())):
        raise HTTPException(403, "This form did not come from the view, or is out of date. Reload the page.")
    return catalog


Posted = Annotated[Catalog, Depends(_posted)]


@routes.get("/")
@routes.get("/index.html")
def last_night(catalog: Readable) -> Response:
    lists = [Selection(catalog, name, last_night=True) for name in _LAST_NIGHT]
    problems = last_problems(catalog.store) if catalog.sees_all else []
    report = Report(catalog.store, None, catalog.sites)
    return _html(report.file("index.html", lists=lists, problems=problems, **_common(catalog)))


@routes.get("/sites/{path:path}")
def site_file(catalog: Readable, path: str, queued: bool = False) -> Response:
    with Renderer() as renderer:
        content = Report(catalog.store, renderer, catalog.sites).file(
            f"sites/{path}", queued=queued, **_common(catalog)
        )
    if content is None:
        raise HTTPException(404, "There is no such page, or it is of a site that you may not read.")
    return Response(content, media_type="image/png", headers=_HEADERS) if path.endswith(".png") else _html(content)


def _product(catalog: Readable, site: str, product_id: Annotated[str, Query(alias="id")]) -> Product:
    if not (product := Product(catalog, site, product_id)).row:
        raise HTTPException(404, "There is no such product, or it is of a site that you may not read.")
    return product


@routes.get("/product")
def product_page(product: Annotated[Product, Depends(_product)]) -> Response:
    return _html(render("product.html", product=product, root="", **_common(product.catalog)))


@routes.get("/picture.png")
def product_picture(product: Annotated[Product, Depends(_product)], day: date) -> Response:
    pages = product.pages_of(day)
    if not (pages and (page := pages.page_of(product.product_id))):
        raise HTTPException(404, f"The archive has no page of this product on {day}.")
    with Renderer() as renderer:
        return Response(pages.picture(page, renderer), media_type="image/png", headers=_HEADERS)


@routes.get("/{file}")
def listing(
    catalog: Readable,
    file: str,
    q: str = "",
    site: str = "",
    sort: str = "",
    page: Annotated[int, Query(ge=1, le=10**7)] = 1,
) -> Response:
    name, _, ending = file.partition(".")
    if name not in LISTINGS or ending not in {"", "csv", "xlsx"} or (ending and not catalog.exists):
        raise HTTPException(404, "There is no such page.")
    selection = Selection(catalog, name, q, site, sort, page)
    if ending:
        return _download(selection, ending)
    decided = read_decisions(catalog.store) if name == "review" else {}
    return _html(
        render("listing.html", selection=selection, decided=decided, pair_of=pair_of, root="", **_common(catalog))
    )


@routes.post("/match")
def decide_match(
    catalog: Posted,
    background: BackgroundTasks,
    site: Field,
    product_id: Field,
    other_site: Field,
    other_product_id: Field,
    verdict: Annotated[Literal["confirmed", "rejected", "forget"], Form()],
    back: Field = "",
) -> Response:
    one, other = _product(catalog, site, product_id), _product(catalog, other_site, other_product_id)
    if one.site == other.site:
        raise InputError("A match is between two shops.")
    if not catalog.viewer.editable([site, other_site]):
        raise HTTPException(403, "Deciding a match takes the right to edit the DAG of one of its two sites.")
    decide(
        catalog.store,
        pair_of((site, product_id), (other_site, other_product_id)),
        None if verdict == "forget" else verdict,
    )
    background.add_task(rebuild, catalog.store)
    own_page = f"product?{urlencode({'site': site, 'id': product_id})}#rivals"
    return RedirectResponse(back if back.partition("?")[0] == "review" else own_page, 303)


@routes.post("/accept")
def accept_change(catalog: Posted, site: Field) -> Response:
    if site not in catalog.sites or not catalog.viewer.editable([site]):
        raise HTTPException(403, "Accepting a change takes the right to edit the site's DAG.")
    is_done = catalog.viewer.accept_change(site)
    return RedirectResponse(f"sites/{quote(site)}/index.html{'' if is_done else '?queued=1'}", 303)


def _download(selection: Selection, ending: str) -> Response:
    query, parameters = selection.query()
    file = tempfile.TemporaryFile()  # noqa: SIM115  The response reads it after we return, and then drops it.
    with selection.catalog.result(query, *parameters) as result:
        if ending == "xlsx":
            write_workbook(file, result_rows(result), selection.listing.title)
        else:
            text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
            write_rows(text, result_rows(result))
            text.detach()
    file.seek(0)
    headers = _HEADERS | {"Content-Disposition": f'attachment; filename="{selection.name}.{ending}"'}
    blocks = iter(lambda: file.read(1 << 20), b"")
    return StreamingResponse(blocks, media_type=_XLSX if ending == "xlsx" else "text/csv", headers=headers)


def _common(catalog: Catalog) -> dict[str, Any]:
    return {"viewer": catalog.viewer, "site_names": catalog.sites, "listings": LISTINGS}


def _html(content: bytes | None, status: int = 200) -> Response:
    return Response(content, status, _HEADERS, media_type="text/html")


def _error_page(request: Request, error: Exception) -> Response:
    if isinstance(error, AnyHTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        status, message = 400, "; ".join(f"{cause['loc'][-1]}: {cause['msg']}" for cause in error.errors())
    else:
        status, message = 400 if isinstance(error, InputError) else 503, str(error)
    path = request.scope["path"].removeprefix(request.scope.get("root_path", ""))
    return _html(render("error.html", message=message, root="../" * (path.count("/") - 1)), status)
