"""A catalog in figures, computed by DuckDB. The profile of the last good run is the normal for the next."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from stocktake.catalog.records import connect
from stocktake.quality.checks import Check
from stocktake.quality.trust import Trust
from stocktake.record import LIST_FIELDS, SCALAR_FIELDS

FIELDS = (*SCALAR_FIELDS, *LIST_FIELDS)
_PANEL_PRODUCTS = 1000  # Chosen by the hash of their id, so mostly the same ones every night.


@dataclass
class FieldProfile:
    filled: int = 0
    products: int = 0
    panel: dict[str, Any] = field(default_factory=dict)  # Product id -> its value, or only whether it has one.
    items: int = 0  # Of a list field, over all products.
    score: float | None = None  # Agreement with the evidence; for specifications, F1.


@dataclass
class Estimate:
    """What a second annotation of some pages says of the rules."""

    checks: list[Check]
    scores: dict[str, float] = field(default_factory=dict)
    precision: float | None = None  # Only where a knowledge base supports it.
    recall: float | None = None
    evidence: str | None = None  # In words.
    evidence_pages: int = 0
    failing: list[str] = field(default_factory=list)  # Product ids, the worst first.
    warnings: list[str] = field(default_factory=list)
    basis: str = ""  # The rules, thresholds and knowledge that it was made with.
    changed_since: int = 0  # Pages.


@dataclass
class Profile:
    pages: int
    errors: int
    products: int
    first_error: str | None
    fields: dict[str, FieldProfile]
    examples: dict[str, str] = field(default_factory=dict)  # What each example's page gave.
    recipe: str = ""  # Names the rules and the code that read the pages.
    states: dict[str, list[str]] = field(default_factory=dict)  # By field, those that the rules read rightly.
    trusts: list[Trust] = field(default_factory=list)
    pages_close: bool = False
    estimate: Estimate | None = None
    met: list[str] = field(default_factory=list)  # The keys of the checks that passed.

    def keeping(self, stale_fields: Collection[str], normal: Profile | None) -> Profile:
        """A stale field's normal stays what it was."""
        fresh = {name: figures for name, figures in self.fields.items() if name not in stale_fields}
        kept = {name: figures for name, figures in (normal.fields if normal else {}).items() if name in stale_fields}
        examples = (normal.examples if normal else {}) | self.examples
        return replace(self, fields=fresh | kept, examples=examples, estimate=None if stale_fields else self.estimate)


def profile_records(files: Sequence[Path], custom_fields: Sequence[str] = ()) -> Profile:
    sizes = {name: f"({name} IS NOT NULL)::INT" for name in SCALAR_FIELDS}
    sizes |= {name: f"coalesce(len({name}), 0)" for name in LIST_FIELDS}
    sizes |= {name: f"(custom[($custom)[{n}]] IS NOT NULL)::INT" for n, name in enumerate(custom_fields, 1)}
    columns = ", ".join(f"{size} AS size_{n}" for n, size in enumerate(sizes.values()))
    parameters = {"files": list(map(str, files))} | ({"custom": list(custom_fields)} if custom_fields else {})
    with connect() as database:
        database.execute(
            f"""CREATE TEMP TABLE pages AS SELECT product_id, source, error, price::DOUBLE AS price, currency,
                regular_price::DOUBLE AS regular_price, coalesce(page_type = 'product', false) AS is_product, {columns}
                FROM read_parquet($files)""",
            parameters,
        )
        totals = database.sql(
            "SELECT count(*), count(error), count(*) FILTER (is_product), min(source || ': ' || error) FROM pages"
        ).fetchall()[0]
        products = database.sql("FROM pages WHERE is_product")
        panel = products.order("md5(product_id)").limit(_PANEL_PRODUCTS).to_arrow_table().to_pylist()
        fields = {}
        for n, name in enumerate(sizes):
            filled, items = products.aggregate(f"count(*) FILTER (size_{n} > 0), sum(size_{n})").fetchall()[0]
            values = {row["product_id"]: _kept_value(name, row, row[f"size_{n}"]) for row in panel}
            fields[name] = FieldProfile(filled, totals[2], values, int(items or 0))
    pages, errors, product_count, first_error = totals
    return Profile(pages, errors, product_count, first_error, fields)


def _kept_value(name: str, row: dict[str, Any], size: int) -> Any:
    return row[name] if name in {"price", "regular_price", "currency"} else min(size, 1) or None
