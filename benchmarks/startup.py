"""Parsing 500 site files into DAGs, and `stocktake --help`, each beside the least that it could cost."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SITES = 500
PARSE = f"""
import time
from airflow.dag_processing.dagbag import DagBag
started = time.perf_counter()
bag = DagBag("dags", safe_mode=False)
assert len(bag.dags) == {SITES}, bag.import_errors
print(time.perf_counter() - started)
"""
OURS = "from stocktake_airflow import stocktake_dags\n\nglobals().update(stocktake_dags('sites'))\n"
EMPTY_TASKS = f"""
from airflow.sdk import DAG, BaseOperator, chain
for number in range({SITES}):
    with DAG(f"dag_{{number}}"):
        chain(*(BaseOperator(task_id=f"task_{{task}}") for task in range(12)))
"""


def parse_seconds(dag_file: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        for name in ("sites", "dags"):
            Path(folder, name).mkdir()
        for number in range(SITES):
            Path(folder, f"sites/{number}.yaml").write_text(f"name: shop-{number}\nsource: https://{number}.example/\n")
        Path(folder, "dags/all.py").write_text(dag_file)
        environment = os.environ | {"AIRFLOW_HOME": folder, "AIRFLOW__CORE__LOAD_EXAMPLES": "False"}
        said = subprocess.check_output([sys.executable, "-c", PARSE], cwd=folder, env=environment, text=True)
    return float(said.split()[-1])


def command_seconds(*command: str | Path) -> float:
    times = []
    for _ in range(9):
        started = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def main() -> None:
    ours, empty = parse_seconds(OURS), parse_seconds(EMPTY_TASKS)
    print(f"{SITES} site files into a DagBag: {ours:.1f} s. As many DAGs of 12 empty tasks: {empty:.1f} s.")
    helping = command_seconds(Path(sys.executable).with_name("stocktake"), "--help")
    print(f"stocktake --help: {helping:.3f} s. Python alone: {command_seconds(sys.executable, '-c', ''):.3f} s.")


if __name__ == "__main__":
    main()
