"""A page that has not changed is not extracted twice by the same rules."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from stocktake.archive.store import Entry
from stocktake.catalog.records import BATCH_ROWS, SCHEMA


def copy_unchanged(earlier: Sequence[Path], entries: Iterable[tuple[Entry, str]], out: Path) -> list[int]:
    """Write the earlier records whose content digest still holds, with today's sighting. Returns the other places."""
    waiting = {
        (entry.product_id, content): (place, entry.observed_at, entry.seen)
        for place, (entry, content) in enumerate(entries)
    }
    with pq.ParquetWriter(out, SCHEMA, compression="zstd", write_statistics=False) as writer:
        for path in earlier:
            with pq.ParquetFile(path) as file:
                for group in range(file.num_row_groups):
                    table = file.read_row_group(group, SCHEMA.names, use_threads=False)
                    columns = (table[name].to_pylist() for name in ("product_id", "digest", "error"))
                    found = [
                        None if error else waiting.pop((id_, digest), None)
                        for id_, digest, error in zip(*columns, strict=True)
                    ]
                    if sightings := [sighting for sighting in found if sighting]:
                        table = table.filter([sighting is not None for sighting in found])
                        _, observed_at, seen = zip(*sightings, strict=True)
                        table = _with_column(_with_column(table, "observed_at", observed_at), "seen", seen)
                        writer.write_table(table.cast(SCHEMA), BATCH_ROWS)
    return sorted(place for place, _, _ in waiting.values())


def _with_column(table: pa.Table, name: str, values: Sequence[object]) -> pa.Table:
    field = SCHEMA.field(name)
    return table.set_column(SCHEMA.get_field_index(name), field, pa.array(values, field.type))
