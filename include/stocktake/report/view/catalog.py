"""The catalog as one viewer may read it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import Any

from stocktake.catalog.comments import RELATIONS
from stocktake.catalog.database import KEY, open_catalog, rebuild
from stocktake.catalog.engine import Connection, literal
from stocktake.report.view.viewer import Viewer
from stocktake.storage import open_store

Row = dict[str, Any]


class Catalog:
    def __init__(self, viewer: Viewer) -> None:
        self.viewer, self.store = viewer, viewer.store
        every = {*self.store.children("runs"), *self.store.children("catalog")}
        self.sites = sorted(viewer.readable(every))
        self.sees_all = len(self.sites) == len(every)

    @cached_property
    def exists(self) -> bool:
        return self.store.exists(KEY)

    def readable(self, *columns: str) -> str:
        """Return the SQL condition that these columns name sites which the viewer may read."""
        names = ", ".join(map(literal, self.sites)) or "NULL"
        return " AND ".join(f"{column} IN ({names})" for column in columns) if not self.sees_all else "true"

    def rows(self, query: str, *parameters: Any) -> Sequence[Row]:
        """Return a short answer. It is remembered until the catalog is built again."""
        return _rows(self._build, query, parameters) if self.exists else ()

    @contextmanager
    def result(self, query: str, *parameters: Any) -> Iterator[Connection]:
        with _cursor(self._build) as cursor:
            yield cursor.execute(query, parameters)

    @cached_property
    def _build(self) -> tuple[str, int, int]:
        status = self.store.local(KEY).stat()
        return self.store.location, status.st_ino, 0 if self.store.is_remote else status.st_mtime_ns


@lru_cache(maxsize=256)
def _rows(build: tuple[str, int, int], query: str, parameters: tuple[Any, ...]) -> Sequence[Row]:
    with _cursor(build) as cursor:
        columns = [column[0] for column in cursor.execute(query, parameters).description]
        return [dict(zip(columns, row, strict=True)) for row in cursor.fetchall()]


def _cursor(build: tuple[str, int, int]) -> Connection:
    return _connection(build).cursor().execute("USE catalog")


@lru_cache(maxsize=1)
def _connection(build: tuple[str, int, int]) -> Connection:
    """Keep the database open between requests, so that its blocks stay in memory."""
    store = open_store(build[0])
    with open_catalog(store) as first:
        present = {name for (name,) in first.execute("SHOW TABLES").fetchall()}
    if not present.issuperset(RELATIONS):  # An earlier release built it.
        rebuild(store)
    return open_catalog(store)
