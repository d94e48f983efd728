"""Extracted records as Parquet."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from decimal import Decimal
from functools import cache
from itertools import accumulate, chain
from operator import attrgetter
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import pyarrow.parquet as pq

from stocktake.catalog.engine import connect, scan
from stocktake.record import Offer, Provenance, Record, Spec, Variant
from stocktake.storage.store import StorageError, Store

__all__ = ["Observation", "RecordWriter", "connect", "read_observations", "scan_records"]

FORMAT_VERSION = 2
BATCH_ROWS = 1024

_TEXT = pa.string()
_PRICE = pa.decimal128(18, 4)
_PRICE_STEP = Decimal("0.0001")
_PRICE_CEILING = Decimal(10**14 - 1)
_CENT = Decimal("0.01")


_AMOUNTS = ("price", "regular_price", "net_price", "unit_price", "shipping")


def _struct(kind: type, **types: pa.DataType) -> list[tuple[str, pa.DataType]]:
    types = dict.fromkeys(_AMOUNTS, _PRICE) | types
    return [(field.name, types.get(field.name, _TEXT)) for field in fields(kind)]


_SPECS = pa.list_(pa.struct(_struct(Spec, number=pa.float64(), boolean=pa.bool_())))
_VARIANT = _struct(Variant, options=pa.map_(_TEXT, _TEXT))
_RECORD = _struct(
    Record,
    rating=pa.float64(),
    review_count=pa.int64(),
    offers=pa.list_(pa.struct(_struct(Offer, min_quantity=pa.int64()))),
    images=pa.list_(_TEXT),
    breadcrumbs=pa.list_(_TEXT),
    specs=_SPECS,
    attributes=_SPECS,
    variants=pa.list_(pa.struct([("variant_id", _TEXT), *_VARIANT])),
    custom=pa.map_(_TEXT, _TEXT),
    provenance=pa.map_(_TEXT, pa.struct(_struct(Provenance, confidence=pa.float64()))),
)
_SIGHTING = [("product_id", _TEXT), ("observed_at", pa.timestamp("us", "UTC")), ("seen", pa.bool_()), ("digest", _TEXT)]
_EVIDENCE = ("evidence", _TEXT)
SCHEMA = pa.schema([*_SIGHTING, *_RECORD, _EVIDENCE], metadata={"format_version": str(FORMAT_VERSION)})
# A published row has these in the place of its evidence.
_MARKS = {"stale_fields": "VARCHAR[]", "confirmed_fields": "VARCHAR[]", "confirmed_variants": "MAP(VARCHAR, VARCHAR[])"}
RECORD_COLUMNS = tuple(name for name, _ in (*_SIGHTING, *_RECORD))
PUBLISHED_COLUMNS = (*RECORD_COLUMNS, *_MARKS)


@dataclass(slots=True)
class Observation:
    product_id: str
    record: Record
    observed_at: datetime
    seen: bool  # False: carried from an earlier day without a visit.
    digest: str
    stale_fields: Sequence[str] = ()  # Set by publishing, never by the writer.
    evidence: str | None = None  # What verification needs of the page, as JSON. It is not published.


class RecordWriter:
    """Writes in batches, so a record must not be changed once it is added."""

    def __init__(self, path: str | Path) -> None:
        self._file = pq.ParquetWriter(path, SCHEMA, compression="zstd", write_statistics=False)
        self._waiting: list[Observation] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        with self._file:
            if error_type is None and self._waiting:
                self._flush()

    def add(self, observation: Observation) -> None:
        self._waiting.append(observation)
        if len(self._waiting) >= BATCH_ROWS:
            self._flush()

    def _flush(self) -> None:
        records = [observation.record for observation in self._waiting]
        columns = [_attribute(self._waiting, name, kind) for name, kind in _SIGHTING]
        columns += [_attribute(records, name, kind) for name, kind in _RECORD]
        columns.append(_attribute(self._waiting, *_EVIDENCE))
        self._file.write_batch(pa.record_batch(columns, schema=SCHEMA))
        self._waiting = []


def read_observations(path: str | Path) -> Iterator[Observation]:
    try:
        with pq.ParquetFile(path) as file:
            version = int((file.metadata.metadata or {}).get(b"format_version", FORMAT_VERSION))
            if version > FORMAT_VERSION:
                raise StorageError(f"{path} was written by a newer Stocktake (format {version}); upgrade")
            for group in range(file.num_row_groups):  # One by one: Arrow would otherwise read far ahead.
                for batch in file.iter_batches(BATCH_ROWS, [group], use_threads=False):
                    yield from map(_observation, batch.to_pylist())
    except pa.ArrowInvalid as error:
        raise StorageError(f"{path} is damaged: {error}") from error


def scan_records(store: Store, keys: Iterable[str], options: str = "") -> str:
    """Return the FROM item that reads files of records, of any format version, with all of today's columns."""
    types = _column_types() | _MARKS
    absent = ", ".join(f"NULL::{kind} AS {name}" for name, kind in types.items())
    # A list that an older format lacks is empty, as it would be written today.
    lists = ", ".join(f"coalesce({name}, [])::{kind} AS {name}" for name, kind in types.items() if kind.endswith("[]"))
    rows = f"FROM {scan(store, keys, options)} UNION ALL BY NAME SELECT {absent} WHERE false"
    return f"(SELECT * REPLACE ({lists}) FROM ({rows}))"


@cache
def _column_types() -> dict[str, str]:
    with connect() as connection:
        return dict(zip(SCHEMA.names, map(str, connection.from_arrow(SCHEMA.empty_table()).types), strict=True))


def plain_price(amount: Decimal | None) -> Decimal | None:
    """A stored price without its padding: 499.9000 is 499.90, and 0.1250 is 0.125."""
    if amount is None:
        return None
    cents = amount.quantize(_CENT)
    return cents if cents == amount else amount.normalize()


def variant_ids(variants: Sequence[Variant]) -> list[str]:
    """Keys that last from night to night: the SKU where it tells the variant apart, else its options."""
    skus = Counter(variant.sku for variant in variants)
    taken: Counter[str] = Counter()
    ids = []
    for variant in variants:
        if variant.sku and skus[variant.sku] == 1:
            key = variant.sku
        else:
            key = "; ".join(f"{name}={value or '*'}" for name, value in sorted(variant.options.items()))
            key = key or variant.gtin or variant.url or "variant"
        taken[key] += 1
        ids.append(key if taken[key] == 1 else f"{key} #{taken[key]}")
    return ids


def columns_of(owners: list[Any], schema: pa.Schema) -> list[pa.Array]:
    """The objects' attributes that the schema names, as its columns."""
    return [_attribute(owners, column.name, column.type) for column in schema]


def _attribute(owners: list[Any], name: str, kind: pa.DataType) -> pa.Array:
    values = list(map(attrgetter(name), owners))
    if name != "variants":
        return _array(values, kind)
    variants = list(chain.from_iterable(values))
    ids = [key for group in values if group for key in variant_ids(group)]
    children = [_array(ids, _TEXT), *(_attribute(variants, *column) for column in _VARIANT)]
    structs = pa.StructArray.from_arrays(children, fields=list(kind.value_type))
    return pa.ListArray.from_arrays(_offsets(values), structs)


def _array(values: list[Any], kind: pa.DataType) -> pa.Array:
    """Nested values are converted a flat column at a time, which is several times faster than row by row."""
    if pa.types.is_map(kind):
        keys = _array(list(chain.from_iterable(values)), kind.key_type)
        items = _array(list(chain.from_iterable(map(dict.values, values))), kind.item_type)
        return pa.MapArray.from_arrays(_offsets(values), keys, items)
    if pa.types.is_list(kind):
        return pa.ListArray.from_arrays(_offsets(values), _array(list(chain.from_iterable(values)), kind.value_type))
    if pa.types.is_struct(kind):
        return pa.StructArray.from_arrays([_attribute(values, f.name, f.type) for f in kind], fields=list(kind))
    try:
        return pa.array(values, kind, from_pandas=False)
    except (pa.ArrowInvalid, UnicodeEncodeError, TypeError):
        return pa.array([_storable(value) for value in values], kind, from_pandas=False)


def _offsets(groups: list[Any]) -> pa.Array:
    return pa.array(list(accumulate(map(len, groups), initial=0)), pa.int32())


def _storable(value: Any) -> Any:
    """One odd page must not fail its whole batch."""
    if isinstance(value, str):
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, Decimal):
        return value.quantize(_PRICE_STEP) if value.is_finite() and abs(value) <= _PRICE_CEILING else None
    return value


def _observation(row: dict[str, Any]) -> Observation:
    sighting = {name: row.pop(name) for name, _ in _SIGHTING}
    marks = {name: row.pop(name, None) for name in _MARKS}
    sighting |= {"stale_fields": tuple(marks["stale_fields"] or ()), "evidence": row.pop("evidence", None)}
    for variant in row["variants"]:
        del variant["variant_id"]
        variant["options"] = dict(variant["options"])
    offers = row.get("offers") or []
    for priced in (row, *row["variants"], *offers):
        priced |= {name: plain_price(priced[name]) for name in _AMOUNTS if name in priced}
    row["offers"] = [Offer(**offer) for offer in offers]
    row["specs"] = [Spec(**spec) for spec in row["specs"]]
    row["attributes"] = [Spec(**spec) for spec in row["attributes"]]
    row["variants"] = [Variant(**variant) for variant in row["variants"]]
    row["custom"] = dict(row["custom"])
    row["provenance"] = {name: Provenance(**origin) for name, origin in row["provenance"]}
    return Observation(record=Record(**row), **sighting)
