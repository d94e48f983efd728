from urllib.parse import quote

DAG_FILE = """\
from stocktake_airflow import stocktake_dags

globals().update(stocktake_dags({sites!r}))
"""
DOWNSTREAM = """\
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG
from stocktake_airflow import catalog_asset

with DAG("downstream", schedule=[catalog_asset("demo")]):
    EmptyOperator(task_id="refresh_dashboard")
"""
MANUAL = {"schedule": None, "airflow": {"retries": 0, "shard_pages": 25}, "quality": {"repairs": 1}}


def finish(airflow, run):
    """Waits for a run, and returns its outcome and the states of its tasks."""
    outcome = airflow.wait_for(lambda: airflow.outcome(run), "the run", 400)
    return outcome, {task["task_id"]: task["state"] for task in airflow.tasks(run)}


def logged(airflow, run, task_id, map_index=-1):
    """Our own lines in a task's log, and the number of other libraries' lines."""
    lines = airflow.api("GET", f"{run}/taskInstances/{quote(task_id)}/logs/1?map_index={map_index}")["content"]
    ours = [line["event"] for line in lines if "stocktake" in line.get("logger", "")]
    return "\n".join(ours), len(lines) - len(ours)
