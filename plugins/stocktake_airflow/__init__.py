"""Stocktake in Airflow. `stocktake_dags` is all that a DAG file needs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stocktake_airflow.factory import catalog_asset, stocktake_dags

__all__ = ["catalog_asset", "stocktake_dags"]


def __getattr__(name: str) -> Any:
    # Importing Airflow reads its settings and makes its folder, which the launcher must do only after setting them.
    if name in __all__:
        from stocktake_airflow import factory

        return getattr(factory, name)
    raise AttributeError(name)
