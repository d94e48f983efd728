"""A page that has not changed is not extracted twice by the same rules."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from stocktake.record import Provenance

if TYPE_CHECKING:
    import pyarrow as pa

    from stocktake.archive.store import Entry

_REFRESHED_FIELDS = ("price", "availability")
_ROUTES = ("listing", "feed")


class _Sighting(NamedTuple):
    place: int
    observed_at: datetime
    seen: bool
    route: str | None  # What stood in for the page.


def with_route(provenance: dict[str, Provenance], route: str | None) -> dict[str, Provenance]:
    """Say that price and stock come by way of a listing or the feed, if one stood in for the page."""
    fields = [name for name in _REFRESHED_FIELDS if name in provenance]
    return (
        provenance | {name: Provenance(route, provenance[name].confidence) for name in fields} if route else provenance
    )


def copy_unchanged(earlier: Sequence[Path], entries: Iterable[tuple[Entry, str]], out: Path) -> list[int]:
    """Write the earlier records whose content digest still holds, with today's sighting. Returns the other places."""
    import pyarrow.parquet as pq

    from stocktake.catalog.records import BATCH_ROWS, SCHEMA

    waiting = {
        (entry.product_id, content): _Sighting(place, entry.observed_at, entry.seen, entry.refreshed_by)
        for place, (entry, content) in enumerate(entries)
    }
    with pq.ParquetWriter(out, SCHEMA, compression="zstd", write_statistics=False) as writer:
        for path in earlier:
            with pq.ParquetFile(path) as file:
                for group in range(file.num_row_groups):
                    table = _renewed(file.read_row_group(group, SCHEMA.names, use_threads=False), waiting)
                    if table.num_rows:
                        writer.write_table(table.cast(SCHEMA), BATCH_ROWS)
    return sorted(sighting.place for sighting in waiting.values())


def _renewed(table: pa.Table, waiting: dict[tuple[str, str], _Sighting]) -> pa.Table:
    """The rows that still hold, which are taken from `waiting`."""
    columns = (table[name].to_pylist() for name in ("product_id", "digest", "error", "provenance"))
    kept, sightings, provenances = [], [], []
    for product_id, digest, error, provenance in zip(*columns, strict=True):
        sighting = None if error else waiting.get((product_id, digest))
        was_refreshed = any(name in _REFRESHED_FIELDS and each["origin"] in _ROUTES for name, each in provenance)
        kept.append(sighting is not None and (bool(sighting.route) or not was_refreshed))  # Else its origin is lost.
        if sighting and kept[-1]:
            sightings.append(waiting.pop((product_id, digest)))
            routed = {"origin": sighting.route} if sighting.route else {}
            provenances.append(
                [(name, each | routed if name in _REFRESHED_FIELDS else each) for name, each in provenance]
            )
    table = _with_column(table.filter(kept), "provenance", provenances)
    table = _with_column(table, "observed_at", [sighting.observed_at for sighting in sightings])
    return _with_column(table, "seen", [sighting.seen for sighting in sightings])


def _with_column(table: pa.Table, name: str, values: Sequence[object]) -> pa.Table:
    import pyarrow as pa

    field = table.schema.field(name)
    return table.set_column(table.schema.get_field_index(name), field, pa.array(values, field.type))
