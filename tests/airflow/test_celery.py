"""The topology of docker-compose.yaml as local processes: Postgres, Redis, S3, and workers that share no folder."""

import shutil
import time
from contextlib import ExitStack, suppress

import psutil
import pytest

from stocktake.demo.shop import DemoShop
from stocktake_airflow.local import LocalAirflow
from tests.airflow.deployment import DAG_FILE, finish
from tests.pipeline.shops import Nights, query
from tests.services.databases import postgres, redis
from tests.services.seaweed import BUCKET, seaweed

pytestmark = [pytest.mark.services, pytest.mark.xdist_group("celery")]

HOME = f"s3://{BUCKET}/home"
LISTS = ("anvil", "broom", "crate", "drill")
VIEWS = {
    "products": "* EXCLUDE (observed_at)",
    "specs": "*",
    "variants": "COLUMNS(lambda c: c <> 'observed_at')",
    "price_history": "site, product_id, variant_id, day, price, regular_price, currency, availability",
}


def start_worker(airflow, name, folder):
    """With its own copy of the site files, and its own Airflow home, cache and temporary files."""
    own = folder / name
    shutil.copytree(folder / "sites", own / "sites")
    (own / "dags").mkdir()
    (own / "dags/sites.py").write_text(DAG_FILE.format(sites=str(own / "sites")))
    environment = {
        "AIRFLOW_HOME": str(own),
        "AIRFLOW__CORE__DAGS_FOLDER": str(own / "dags"),
        "AIRFLOW__CORE__HOSTNAME_CALLABLE": "worker_name.name",
        "PYTHONPATH": f"{own / 'dags'}:{airflow.environment.get('PYTHONPATH', '')}",
        "STOCKTAKE_CACHE": str(own / "cache"),
        "TMPDIR": str(own),
        # As in docker-compose.yaml, it has neither Airflow's database nor its keys.
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": f"sqlite:///{own}/none.db",
        "AIRFLOW__API__SECRET_KEY": "not the key",
        "AIRFLOW__API_AUTH__JWT_SECRET": "not the key",
    }
    (own / "dags/worker_name.py").write_text(f"def name(): return {name!r}\n")
    arguments = ["celery", "worker", "--skip-serve-logs", "--concurrency", "1", "--celery-hostname", name]
    return psutil.Process(airflow.start(name, arguments, environment).pid)


def kill_one_in_mid_extraction(airflow, run, workers):
    def extracting():
        running = (task for task in airflow.tasks(run) if (task["task_id"], task["state"]) == ("extract", "running"))
        return {task["hostname"] for task in running}

    def signal(processes, how):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                how(process)

    while True:
        assert not airflow.outcome(run), airflow.tasks(run)
        for name in extracting():
            family = [workers[name], *workers[name].children(recursive=True)]
            signal(family, psutil.Process.suspend)  # So that the task cannot end between the look and the kill.
            if name in extracting():
                return signal(family, psutil.Process.kill)
            signal(family, psutil.Process.resume)
        psutil.wait_procs(workers.values(), timeout=0.3)


def test_more_sites_than_slots_publish_and_a_killed_worker_changes_nothing(tmp_path, monkeypatch):
    with ExitStack() as stack:
        database, broker = stack.enter_context(postgres()), stack.enter_context(redis())
        for name, value in stack.enter_context(seaweed(tmp_path / "s3")).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("STOCKTAKE_CACHE", str(tmp_path / "cache"))
        shop = stack.enter_context(DemoShop())
        for folder in ("sites", "dags"):
            (tmp_path / folder).mkdir()
        settings = {"retries": 1, "retry_seconds": 1, "shard_pages": 14}
        alone = Nights(shop, tmp_path / "sites", schedule=None, airflow=settings, quality={"repairs": 0})
        for name in LISTS:
            (tmp_path / f"sites/{name}.csv").write_text(f"name,price\nThe {name},1.00\n")
            (tmp_path / f"sites/{name}.yaml").write_text(
                f"name: {name}\nsource: {{price_list: {name}.csv}}\ncurrency: EUR\nschedule:\n"
            )
        (tmp_path / "dags/sites.py").write_text(DAG_FILE.format(sites=str(tmp_path / "sites")))
        environment = {
            "STOCKTAKE_HOME": HOME,
            "AIRFLOW__CORE__EXECUTOR": "CeleryExecutor",
            "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": database,
            "AIRFLOW__CELERY__BROKER_URL": broker,
            "AIRFLOW__CELERY__RESULT_BACKEND": broker.removesuffix("0") + "1",
            "AIRFLOW__CORE__PARALLELISM": "2",
            "AIRFLOW__SCHEDULER__TASK_QUEUED_TIMEOUT": "40",
            "AIRFLOW__SCHEDULER__TASK_QUEUED_TIMEOUT_CHECK_INTERVAL": "2",
            "AIRFLOW__CELERY__SYNC_PARALLELISM": "1",
            "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "25",
            "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT_DETECTION_INTERVAL": "2",
        }
        airflow = stack.enter_context(LocalAirflow(tmp_path / "airflow", tmp_path / "dags", environment=environment))
        workers = {name: start_worker(airflow, name, tmp_path) for name in ("first", "second")}
        due = [airflow.trigger(f"stocktake_{name}") for name in LISTS]
        while not all(map(airflow.outcome, due)):
            handed_out = airflow.api("GET", "/dags/~/dagRuns/~/taskInstances?state=queued&state=running")
            assert handed_out["total_entries"] <= len(workers)
            time.sleep(1)
        assert query(HOME, "SELECT site FROM products ORDER BY site") == [(name,) for name in sorted(LISTS)]

        run = airflow.trigger("stocktake_demo")
        kill_one_in_mid_extraction(airflow, run, workers)
        assert alone.next() == 0
        outcome, states = finish(airflow, run)
        assert outcome == "success", states
        assert [task["task_id"] for task in airflow.tasks(run) if task["try_number"] > 1] == ["extract"]

        alone.assert_right()
        for view, columns in VIEWS.items():
            sql = f"SELECT {columns} FROM {view} WHERE site = 'demo' ORDER BY ALL"
            assert query(HOME, sql) == query(alone.home, sql) != []
