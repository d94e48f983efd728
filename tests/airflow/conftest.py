import os
import tempfile
from contextlib import ExitStack

import pytest

from stocktake_airflow.local import LocalAirflow
from tests.airflow.deployment import DAG_FILE, DOWNSTREAM
from tests.services.databases import find_postgres, postgres

# Importing Airflow makes its home folder, which must not be the developer's own.
_HOME = tempfile.TemporaryDirectory()
os.environ["AIRFLOW_HOME"] = _HOME.name


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Of the site files, with the home in it. An alerts.yaml beside it takes effect."""
    (sites := tmp_path_factory.mktemp("deployment") / "sites").mkdir()
    return sites


@pytest.fixture(scope="module")
def airflow(folder, tmp_path_factory, request):
    dags = tmp_path_factory.mktemp("dags")
    (dags / "sites.py").write_text(DAG_FILE.format(sites=str(folder)))
    (dags / "downstream.py").write_text(DOWNSTREAM)
    settings = {
        "STOCKTAKE_HOME": str(folder / "home"),
        "PYTHONPATH": str(request.config.rootpath),
        "AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "15",
        "AIRFLOW__CORE__AUTH_MANAGER": "tests.airflow.rights.OneDagAuthManager",
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS": "admin:admin,analyst:viewer",
    }
    with ExitStack() as stack:
        if find_postgres():  # On SQLite, a backfill can crash a busy scheduler.
            settings["AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"] = stack.enter_context(postgres())
        yield stack.enter_context(LocalAirflow(tmp_path_factory.mktemp("airflow"), dags, environment=settings))
