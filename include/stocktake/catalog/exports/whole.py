"""JSONL and Parquet: whole records, with nothing flattened or left out."""

from __future__ import annotations

import json
from pathlib import Path

from stocktake.catalog.engine import literal, one, working
from stocktake.catalog.exports.selection import Selection, Tally
from stocktake.catalog.records import scan_records, variant_ids


def write_jsonl(selection: Selection, path: Path) -> Tally:
    tally = Tally()
    with path.open("w", encoding="utf-8") as file:
        for site, day, observation in selection:
            record = observation.record.to_dict()
            for variant, key in zip(record["variants"], variant_ids(observation.record.variants), strict=True):
                variant["variant_id"] = key
            line = {
                "site": site,
                "day": day.isoformat(),
                "product_id": observation.product_id,
                "observed_at": observation.observed_at.isoformat(),
                "seen": observation.seen,
                **record,
                "stale_fields": observation.stale_fields,
            }
            print(json.dumps(line, ensure_ascii=False), file=file)
            tally.written += 1
    return tally


def write_parquet(selection: Selection, path: Path) -> Tally:
    sites = " UNION ALL BY NAME ".join(
        f"SELECT {literal(site)} AS site, DATE '{day.day}' AS day, * EXCLUDE (digest) "
        f"FROM {scan_records(selection.store, day.product_keys)}"
        for site, day in selection.days.items()
    )
    options = "FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 8192, USE_TMP_FILE false"
    with working(f"write {path}") as connection:
        connection.execute(f"SET max_expression_depth = {1000 + 2 * len(selection.days)}")
        return Tally(one(connection, f"COPY ({sites}) TO {literal(path.absolute())} ({options})"))
