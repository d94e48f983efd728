"""What `make run` and `make airflow` do, from the project's root."""

from __future__ import annotations

import argparse
import signal
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from stocktake.catalog.runs import list_runs
from stocktake.cli import main as stocktake
from stocktake.demo.shop import DemoShop
from stocktake.errors import InputError, StocktakeError
from stocktake.pipeline.summary import summary_lines
from stocktake.sites.files import default_sites_folder, dump_site, is_url, load_site, site_files, site_for_url
from stocktake.storage import Store, open_store
from stocktake_airflow.local import USER, LocalAirflow
from stocktake_airflow.names import site_dag_id

_DEMO_PORT = 8470  # As in include/sites/demo.yaml.
_FOLDER, _DAGS = Path(".airflow"), Path("dags")
_SHOWN = (
    "SELECT name, price, currency, availability FROM products WHERE site = '{}' ORDER BY name LIMIT 8",
    "SELECT product_id, section, name, value FROM specs WHERE site = '{}' ORDER BY product_id LIMIT 8",
)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m stocktake_airflow", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("run", help="run one site's DAG").add_argument("site", nargs="?", default="demo")
    commands.add_parser("ui", help="run Airflow until interrupted").add_argument("--port", type=int, default=8080)
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return _run(arguments.site or "demo", open_store()) if arguments.command == "run" else _ui(arguments.port)
    except StocktakeError as error:
        print(f"stocktake: {error}", file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        return 0 if arguments.command == "ui" else 130


def _ui(port: int) -> int:
    environment = {"STOCKTAKE_HOME": open_store().location, "STOCKTAKE_SITES": str(default_sites_folder().resolve())}
    with ExitStack() as stack:
        _serve_demo(stack)
        print("Starting Airflow…")
        airflow = stack.enter_context(LocalAirflow(_FOLDER, _DAGS, port, environment))
        print(f"Open {airflow.url} and log in as {USER} with the password {airflow.password}. Ctrl-C stops it.")
        return airflow.wait_for(lambda: 0, "Ctrl-C")


def _run(given: str, store: Store) -> int:
    path = _site_file(given)
    name = load_site(path).name
    environment = {
        "STOCKTAKE_HOME": store.location,
        "STOCKTAKE_SITES": str(path.resolve()),
        "AIRFLOW__SCHEDULER__USE_JOB_SCHEDULE": "False",  # Unpausing would also start the last night's run.
    }
    with ExitStack() as stack:
        if name == "demo":
            _serve_demo(stack)
        print("Starting Airflow…")
        airflow = stack.enter_context(LocalAirflow(_FOLDER, _DAGS, environment=environment))
        run = airflow.trigger(site_dag_id(name))
        print(f"Running the DAG {site_dag_id(name)}; its logs are in {_FOLDER}/logs")
        outcome = _follow(airflow, run)
        run_id = airflow.api("GET", run)["dag_run_id"]
    for recorded in list_runs(store, name):
        if recorded.run_id == run_id:
            print("\n".join(summary_lines(recorded)))
    if outcome != "success":
        return 1
    return max(stocktake(["sql", "--home", store.location, query.format(name)]) for query in _SHOWN)


def _follow(airflow: LocalAirflow, run: str) -> str:
    told: set[tuple[str, str]] = set()

    def outcome() -> str | None:
        ended = airflow.outcome(run)
        for task in sorted(airflow.tasks(run), key=lambda task: task["start_date"] or ""):
            news = task["task_id"], task["state"]
            if task["state"] in {"success", "failed", "up_for_retry"} and news not in told:
                told.add(news)
                print("  {}: {}".format(*news))
        return ended

    return airflow.wait_for(outcome, "the run")


def _site_file(given: str) -> Path:
    """For a bare address, a site file is written, so that the shop has a DAG from then on."""
    folder = default_sites_folder()
    if Path(given).is_file():
        return Path(given)
    site = site_for_url(given) if is_url(given) else None
    for path in site_files(folder):
        with suppress(InputError):
            if (not site and path.stem == given) or load_site(path).name == (site.name if site else given):
                return path
    if not site:
        raise InputError(f"{given} is no address, no site file, and no site in {folder}")
    path = folder / f"{site.name}.yaml"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(dump_site(site), encoding="utf-8")
        print(f"Wrote {path}")
    return path


def _serve_demo(stack: ExitStack) -> None:
    try:
        stack.enter_context(DemoShop(port=_DEMO_PORT))
    except (OSError, StocktakeError):
        print(f"Port {_DEMO_PORT} is taken, so the demo shop is not started. It may be running already.")


if __name__ == "__main__":
    sys.exit(main())
