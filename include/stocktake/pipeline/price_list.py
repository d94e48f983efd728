"""The night of a site whose source is a price list."""

from __future__ import annotations

from datetime import UTC, datetime
from pathlib import Path

from stocktake.catalog.database import rebuild
from stocktake.catalog.price_list import RULES_VERSION, PriceList, load_price_list
from stocktake.catalog.runs import Run, save_run
from stocktake.pipeline.job import DaySkippedError, Job, today
from stocktake.pipeline.rates import load_site_rates
from stocktake.pipeline.run_record import run_of
from stocktake.pipeline.sites import remember_site


def load_prices(job: Job) -> Run:
    """Publish the site's price list as the job's day, and record the run. Safe to repeat."""
    if job.backfill or (today() - job.day).days > 1:
        raise DaySkippedError("the list holds today's prices; load an older one with `stocktake load --date`")
    started_at, site = datetime.now(UTC), job.site
    remember_site(job.store, site)
    form = site.price_list
    price_list = PriceList(Path(site.source.price_list or ""), site.currency, form.decimal_mark, form.columns)
    job.progress.start("Loading the price list")
    products = load_price_list(job.store, site.name, job.day, price_list)
    warnings = [*price_list.remarks(), *load_site_rates(job)]
    run = run_of(job, "passed", None)
    run.rules_version, run.products, run.started_at = RULES_VERSION, products, started_at
    run.details |= {"published": True, "columns": price_list.layout.described(), "warnings": warnings}
    save_run(job.store, run)
    rebuild(job.store)
    return run
