DAG_FILE = """\
from stocktake_airflow import stocktake_dags

globals().update(stocktake_dags({sites!r}))
"""


def finish(airflow, run):
    """Waits for a run, and returns its outcome and the states of its tasks."""
    outcome = airflow.wait_for(lambda: airflow.outcome(run), "the run", 400)
    return outcome, {task["task_id"]: task["state"] for task in airflow.tasks(run)}
