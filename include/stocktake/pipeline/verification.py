"""Verifying an attempt's rows: gathering what the verifier needs from the home."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from stocktake.catalog.engine import scan, text_list
from stocktake.catalog.manifest import Day, read_days
from stocktake.catalog.records import scan_records
from stocktake.pipeline.job import Attempt, Job
from stocktake.pipeline.shards import Extraction
from stocktake.quality.profile import Profile
from stocktake.quality.rows import Row, RowSource, write_listed
from stocktake.quality.trust import learn_trust
from stocktake.quality.verification import Verification, verify_rows, vouched_states
from stocktake.quality.verifier import Rulings, Verifier

_TRUST_ROWS = 2000
_NEARLY_ALL = 0.95
_MOST = 0.8


@dataclass
class Looks:
    """The rulings that hold for each attempt of a run."""

    by_attempt: dict[int, Rulings] = field(default_factory=dict)


def verify(
    job: Job, attempt: Attempt, source: RowSource, normal: Profile | None
) -> tuple[Verification, dict[str, bytearray]]:
    """Verify every row, and store the marks under `marks_key`."""
    step = max(1, len(job.pages) // _TRUST_ROWS)
    is_just_induced = job.attempt(0).induced and attempt.version == job.attempt(0).version
    rendered = job.rules(attempt).learnt_from.get("sample", ()) if is_just_induced else ()
    sample = list(source.rows(f"hash(product_id) % {step} = 0 OR list_contains({text_list(rendered)}, source)"))
    products = [row for row in sample if row.page_type == "product" and row.now.seen]
    verifier = verifier_for(job, attempt, normal)
    verifier.trusts = learn_trust(products, normal.trusts if normal else ())
    closed = sum(row.evidence.is_closed for row in products)
    verifier.pages_close = closed >= _MOST * len(products) or bool(normal and normal.pages_close and closed)
    verifier.known = vouched_states(verifier, products, rendered)
    with job.store.writing(marks_key(job)) as path:
        return verify_rows(verifier, sample if step == 1 else source.rows(), path)


def verifier_for(job: Job, attempt: Attempt, normal: Profile | None, found: Verification | None = None) -> Verifier:
    """With the trust and the states of an earlier verification of this night, if one is given."""
    fields = normal.fields if normal else {}
    verifier = Verifier(
        trusts={},
        known=found.states if found else normal.states if normal else {},
        rulings=rulings_of(job, attempt.number),
        usual={name for name, usual in fields.items() if usual.filled >= max(1, _NEARLY_ALL * usual.products)},
        overridden={override.field for override in job.site.overrides},
        is_first_night=not (normal and normal.states),
        is_same_reader=bool(normal and normal.recipe == Extraction.of(job, attempt).recipe),
        can_fetch=can_fetch(job, normal),
        accepts_changes=job.accept,
    )
    if found:
        trusts = {(trust.witness, trust.field): trust for trust in found.trusts}
        verifier = replace(verifier, trusts=trusts, pages_close=found.pages_close)
    return verifier


def can_fetch(job: Job, normal: Profile | None) -> bool:
    """On a first night every page has just been fetched whole."""
    return normal is not None and job.may_fetch and job.site.source.is_live


def row_source(job: Job, record_keys: Sequence[str]) -> RowSource:
    store, before = job.store, last_published(job)
    listed = f"{job.folder}/listed-{job.pages.manifest['name']}.parquet"
    if not store.exists(listed):
        with store.writing(listed) as path:
            write_listed(
                path, zip((entry.product_id for entry in job.pages.entries()), job.pages.statements(), strict=True)
            )
    doubts = before.keys("doubts") if before else []
    return RowSource(
        scan_records(store, record_keys),
        scan(store, [listed]),
        scan_records(store, before.product_keys) if before else None,
        scan(store, doubts) if doubts else None,
    )


def rows_of(source: RowSource, products: Collection[str]) -> dict[str, Row]:
    return {row.product_id: row for row in source.rows(f"product_id IN (SELECT unnest({text_list(products)}))")}


def last_published(job: Job) -> Day | None:
    """The day that stands for yesterday: an earlier run of the same day if there was one, except in a backfill."""
    days = read_days(job.store, job.site.name)
    return next((day for day in reversed(days) if day.day < job.day or (day.day == job.day and not job.backfill)), None)


def marks_key(job: Job) -> str:
    return f"{job.folder}/marks.parquet"


def rulings_of(job: Job, number: int) -> Rulings:
    return (job.kept(Looks) or Looks()).by_attempt.get(number) or Rulings()


def keep_rulings(job: Job, number: int, rulings: Rulings) -> None:
    earlier = (job.kept(Looks) or Looks()).by_attempt
    job.keep(Looks({n: found for n, found in earlier.items() if n < number} | {number: rulings}))


def places_of_products(job: Job, products: Collection[str]) -> dict[str, int]:
    wanted = set(products)
    entries = job.pages.entries() if wanted else ()
    return {entry.product_id: place for place, entry in enumerate(entries) if entry.product_id in wanted}
