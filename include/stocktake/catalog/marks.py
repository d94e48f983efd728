"""What verification decided about each row, as the Parquet file that publishing takes beside the records."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from itertools import islice
from pathlib import Path
from typing import Literal

import pyarrow as pa
import pyarrow.parquet as pq

from stocktake.catalog.records import BATCH_ROWS, columns_of

# held: the value was not published. outvoted: another witness confirms it. upheld: a second look found it on the page.
# dropped: the page is no product's.
Outcome = Literal["held", "outvoted", "upheld", "dropped"]


@dataclass(slots=True)
class Doubt:
    field: str
    value: str | None
    witness: str
    witness_value: str | None
    outcome: Outcome = "held"
    variant_id: str | None = None


@dataclass(slots=True)
class Mark:
    product_id: str
    failure: str | None = None  # Why the page does not count as the product's. The whole row is then held.
    stale_fields: list[str] = field(default_factory=list)
    confirmed_fields: list[str] = field(default_factory=list)
    confirmed_variants: dict[str, list[str]] = field(default_factory=dict)  # Fields by variant id.
    doubts: list[Doubt] = field(default_factory=list)
    is_product: bool = False  # Whatever the record's page type says.


_TEXTS = pa.list_(pa.string())
SCHEMA = pa.schema(
    {
        "product_id": pa.string(),
        "failure": pa.string(),
        "stale_fields": _TEXTS,
        "confirmed_fields": _TEXTS,
        "confirmed_variants": pa.map_(pa.string(), _TEXTS),
        "doubts": pa.list_(pa.struct({column.name: pa.string() for column in fields(Doubt)})),
        "is_product": pa.bool_(),
    }
)


def write_marks(path: Path, marks: Iterable[Mark]) -> None:
    waiting = iter(marks)
    with pq.ParquetWriter(path, SCHEMA, compression="zstd", write_statistics=False) as writer:
        while batch := list(islice(waiting, BATCH_ROWS)):
            writer.write_batch(pa.record_batch(columns_of(batch, SCHEMA), schema=SCHEMA))
