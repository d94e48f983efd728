"""Tonight's rows, each with its witnesses and yesterday's row, streamed so that memory stays flat."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from stocktake.archive.statements import Statement
from stocktake.catalog.engine import working
from stocktake.catalog.records import BATCH_ROWS
from stocktake.quality.evidence import Evidence, testimony_of
from stocktake.record import LIST_FIELDS, SCALAR_FIELDS

CARD, FEED, VARIANTS = "card", "feed", "variants"

_LISTED = pa.schema({"product_id": pa.string(), "said": pa.string()})
_FILLED = ", ".join(
    [f"if({name} IS NOT NULL, '{name}', NULL)" for name in SCALAR_FIELDS]
    + [f"if(len({name}) > 0, '{name}', NULL)" for name in LIST_FIELDS]
)
_READING = f"""digest, seen, name, sku, gtin, price::DOUBLE, regular_price::DOUBLE, currency, availability,
    list_filter([{_FILLED}], lambda f: f IS NOT NULL), len(specs), stale_fields"""


class Reading(NamedTuple):
    """A product as one night read it."""

    digest: str
    seen: bool
    name: str | None
    sku: str | None
    gtin: str | None
    price: float | None
    regular_price: float | None
    currency: str | None
    availability: str | None
    filled: list[str]  # The fields that have a value.
    pairs: int
    stale_fields: list[str]


class VariantReading(NamedTuple):
    variant_id: str
    sku: str | None
    price: float | None
    availability: str | None


@dataclass(slots=True)
class Row:
    product_id: str
    source: str
    page_type: str | None
    error: str | None
    now: Reading
    before: Reading | None
    evidence: Evidence  # Its `said` includes cards, the feed and the variants.
    net_price: float | None
    offer_prices: list[float]
    variants: list[VariantReading]
    upheld: list[list[str]]  # Field, value, witness and its value: the disputes that yesterday's second look settled.


@dataclass(frozen=True)
class RowSource:
    """The FROM items that rows are made of."""

    records: str
    listed: str
    yesterday: str | None
    yesterdays_doubts: str | None

    def rows(self, condition: str = "true") -> Iterator[Row]:
        """The condition may use the columns of the records."""
        with working("verify the rows") as connection:
            result = connection.execute(self._query(condition))
            while batch := result.fetchmany(BATCH_ROWS):
                yield from map(_row, batch)

    def _query(self, condition: str) -> str:
        nothing = "SELECT '' AS product_id, NULL AS {} WHERE false"
        before = self.yesterday and f"SELECT product_id, row({_READING}) AS before FROM {self.yesterday}"
        upheld = self.yesterdays_doubts and (
            "SELECT product_id, list([field, value, witness, witness_value]) AS upheld "
            f"FROM {self.yesterdays_doubts} WHERE outcome IN ('upheld', 'outvoted') GROUP BY product_id"
        )
        return f"""
            SELECT product_id, source, page_type, error, row({_READING}), before, evidence, said, net_price::DOUBLE,
                [o.price::DOUBLE FOR o IN offers IF o.price > 0],
                [(v.variant_id, v.sku, v.price::DOUBLE, v.availability) FOR v IN variants], upheld,
                [e.key FOR e IN map_entries(provenance) IF e.value.origin = '{FEED}']
            FROM (FROM {self.records} WHERE {condition}) LEFT JOIN {self.listed} USING (product_id)
            LEFT JOIN ({before or nothing.format("before")}) USING (product_id)
            LEFT JOIN ({upheld or nothing.format("upheld")}) USING (product_id)"""


def write_listed(path: Path, statements: Iterable[tuple[str, list[Statement]]]) -> None:
    """Store what cards and the feed say of each product, to be joined with the records."""
    rows = ((product_id, json.dumps(_testimonies(found))) for product_id, found in statements if found)
    with pq.ParquetWriter(path, _LISTED) as writer:
        while batch := list(islice(rows, BATCH_ROWS)):
            writer.write_batch(pa.record_batch(list(zip(*batch, strict=True)), schema=_LISTED))


def _testimonies(statements: list[Statement]) -> dict[str, dict[str, Any]]:
    """A product's cards speak as one witness, which states each of their prices."""
    said: dict[str, dict[str, Any]] = {}
    for statement in statements:
        own = testimony_of(statement, [statement.price] if statement.price else [])
        if not statement.price and statement.amounts:
            own["amounts"] = list(map(float, statement.amounts))
        if statement.variants:
            own["variants"] = [[v.sku, v.price and float(v.price), v.availability] for v in statement.variants]
        earlier = said.get(statement.witness, {})
        said[statement.witness] = own | earlier
        if "price" in own and "price" in earlier:
            said[statement.witness]["price"] = sorted({*own["price"], *earlier["price"]})
    return said


def _row(values: tuple[Any, ...]) -> Row:
    *head, now, before, stored, listed, net_price, offer_prices, stored_variants, upheld, from_feed = values
    evidence, variants = Evidence.from_json(stored), list(map(VariantReading._make, stored_variants))
    if "price" in evidence.states:  # Both are read from one box, but either may be misread alone.
        evidence.states["regular_price"] = evidence.states["price"]
    if listed:
        evidence.said |= json.loads(listed)
    if prices := sorted({variant.price for variant in variants if variant.price}):
        evidence.said[VARIANTS] = {"price": prices}
    evidence.routes = dict.fromkeys(from_feed or (), FEED) | evidence.routes
    readings = Reading._make(now), before and Reading._make(before)
    return Row(*head, *readings, evidence, net_price, offer_prices, variants, upheld or [])  # type: ignore[call-arg]
