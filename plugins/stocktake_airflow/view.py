"""The report inside Airflow's UI."""

from __future__ import annotations

from airflow.api_fastapi.core_api.security import requires_access_dag
from fastapi import Depends, FastAPI, HTTPException, Response

from stocktake.errors import StocktakeError

# A plugin's app is open to all unless it asks for a login itself. This also asks for the right to read DAGs.
app = FastAPI(dependencies=[Depends(requires_access_dag("GET"))], openapi_url=None)


@app.get("/{path:path}")
def report_file(path: str) -> Response:
    from stocktake.browser.render import Renderer
    from stocktake.report.pages import POLICY, Report
    from stocktake_airflow.jobs import airflow_store

    try:
        with Renderer() as renderer:
            content = Report(airflow_store(), renderer).file(path or "index.html")
    except StocktakeError as error:
        raise HTTPException(503, str(error)) from error
    if content is None:
        raise HTTPException(404)
    headers = {"Content-Security-Policy": POLICY, "X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}
    return Response(content, media_type="image/png" if path.endswith(".png") else "text/html", headers=headers)
