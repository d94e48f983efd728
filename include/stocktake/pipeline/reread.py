"""Reading yesterday's pages with today's rules, so that a difference which we caused is not taken for the shop's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from email.utils import parsedate_to_datetime

from stocktake.archive.store import Archive, ArchivedDay
from stocktake.catalog.engine import scan, working
from stocktake.catalog.manifest import Day, read_days
from stocktake.catalog.records import Observation, RecordWriter, scan_records
from stocktake.pipeline.baseline import normal_of
from stocktake.pipeline.job import Attempt, Job
from stocktake.pipeline.shards import Extraction, content_of
from stocktake.pipeline.verification import marks_key
from stocktake.record import Record

_TRACKED = "hash(price, currency, availability, variants, specs, custom)"


def reread_yesterday(job: Job, attempt: Attempt, keys: Sequence[str]) -> str | None:
    """Return the key of the records, or None if yesterday was read by the same rules and code, or is not archived."""
    before = next((day for day in reversed(read_days(job.store, job.site.name)) if day.day < job.day), None)
    archive, extraction = Archive(job.store, job.site.name), Extraction.of(job, attempt)
    normal = normal_of(job, before.day) if before else None
    if not before or before.day not in archive.days() or (normal and normal.recipe == extraction.recipe):
        return None
    pages, differing = archive.day(before.day), _differing(job, before, keys)
    places = [
        place
        for place, entry in enumerate(pages.entries())
        if entry.product_id in differing and differing[entry.product_id][1] in {None, content_of(entry)}
    ]
    key = f"{job.folder}/reread.parquet"
    with job.store.writing(key) as path, RecordWriter(path) as writer:
        for observation in replace(extraction, pages=pages).observations(places):
            digest, _, is_listed = differing.pop(observation.product_id, ("", None, False))
            if is_listed and observation.record.name and observation.record.price:  # As verification took it today.
                observation.record.page_type = "product"
            writer.add(replace(observation, digest=digest or ""))
        new = {product for product, (digest, *_) in differing.items() if digest is None}
        for observation in _there_before(job.pages, new, before.day):
            writer.add(observation)
    return key


def _differing(job: Job, before: Day, keys: Sequence[str]) -> dict[str, tuple[str | None, str | None, bool]]:
    """The products that came, went or changed along with their page.

    Each has the digest of yesterday's row; that again if the row was held, and so may not be from yesterday's page;
    and whether it is in today's catalog.
    """
    rows = f"SELECT product_id, digest, seen, {_TRACKED} AS tracked FROM"
    products = f"(FROM {scan(job.store, [marks_key(job)])} WHERE is_product OR failure IS NOT NULL)"
    query = f"""
        SELECT product_id, a.digest, if(a.seen, NULL, a.digest), b.digest IS NOT NULL
        FROM ({rows} {scan_records(job.store, before.product_keys)}) a
        FULL JOIN ({rows} {scan_records(job.store, keys)} SEMI JOIN {products} USING (product_id)) b USING (product_id)
        WHERE a.tracked IS DISTINCT FROM b.tracked AND a.digest IS DISTINCT FROM b.digest"""
    with working("compare the rows with yesterday's") as connection:
        return {row[0]: row[1:] for row in connection.execute(query).fetchall()}


def _there_before(pages: ArchivedDay, products: set[str], yesterday: date) -> Iterator[Observation]:
    """Those of the newly found products whose pages the shop dates before yesterday: we had overlooked them."""
    for place, entry in enumerate(pages.entries() if products else ()):
        if entry.product_id in products and (capture := pages.row(place).page) and capture.last_modified:
            with suppress(ValueError):
                if parsedate_to_datetime(capture.last_modified).date() < yesterday:
                    record = Record(entry.url or entry.product_id, page_type="product")
                    yield Observation(entry.product_id, record, entry.observed_at, False, "")
