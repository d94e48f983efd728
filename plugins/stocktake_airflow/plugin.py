"""What Stocktake adds to Airflow itself. Airflow finds it through the package's entry point."""

from __future__ import annotations

from airflow.plugins_manager import AirflowPlugin

from stocktake_airflow import pools


class StocktakePlugin(AirflowPlugin):
    name = "stocktake"
    listeners = [pools]  # noqa: RUF012
