"""What a night's fetch is told of the catalog and the rules so far."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache

import pyarrow as pa
import pyarrow.parquet as pq

from stocktake.catalog.manifest import read_days
from stocktake.crawl.refresh.published import Published, Terms, is_buyable, read_alone
from stocktake.errors import InputError, StocktakeError
from stocktake.extract.product import Extractor
from stocktake.html.page import Page
from stocktake.pipeline.job import Job
from stocktake.pipeline.overrides import with_overrides
from stocktake.record import Record
from stocktake.storage import Store

_COLUMNS = ["product_id", "seen", "price", "regular_price", "currency", "availability"]
_VARIANT_COLUMNS = ["variants.list.element.price", "variants.list.element.availability"]


def last_published(job: Job) -> Published:
    @cache
    def reader() -> Callable[[Page], Record]:
        with suppress(InputError):  # Damaged rules are dealt with where they are chosen.
            if current := job.rulebook.ledger().current:
                return Extractor(with_overrides(job.rulebook.load(current), job.site), job.site.currency).extract
        return read_alone

    def read(page: Page) -> Record:
        return reader()(page)

    days = [day for day in read_days(job.store, job.site.name) if day.day <= job.day]
    return Published(days[-1].day, _terms(job.store, days[-1].keys("complete")), read) if days else Published(read=read)


def _terms(store: Store, keys: Sequence[str]) -> Iterator[tuple[str, Terms]]:
    """A product that a damaged file leaves out has its page opened."""
    for key in keys:
        with suppress(OSError, pa.ArrowException, StocktakeError), pq.ParquetFile(store.local(key)) as file:
            for batch in file.iter_batches(1024, columns=_COLUMNS + _VARIANT_COLUMNS, use_threads=False):
                yield from ((row["product_id"], _terms_in(row)) for row in batch.to_pylist() if row["seen"])


def _terms_in(row: dict) -> Terms:
    variants = tuple((each["price"], is_buyable(each["availability"])) for each in row["variants"] or ())
    return Terms(row["price"], row["regular_price"], row["currency"], row["availability"], variants)
