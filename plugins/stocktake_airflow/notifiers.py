"""Failure notices, through the Airflow notifiers that a site file names."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path

from airflow.sdk import BaseNotifier

from stocktake.errors import InputError
from stocktake.sites.model import Site


def notifiers_of(site: Site, path: Path) -> list[BaseNotifier]:
    notifiers = []
    for named in site.airflow.on_failure:
        module, _, name = named.notifier.rpartition(".")
        try:
            kind = getattr(import_module(module), name)
            if not (isinstance(kind, type) and issubclass(kind, BaseNotifier)):
                raise TypeError("it is not an Airflow notifier")
            notifiers.append(kind(**named.arguments))
        except (ImportError, AttributeError, TypeError, ValueError) as error:
            raise InputError(f"{path}: airflow.on_failure: {named.notifier}: {error}") from error
    return notifiers
