"""Loading the exchange rates that a site file names."""

from __future__ import annotations

from pathlib import Path

from stocktake.catalog.rates import read_rates, save_rates
from stocktake.errors import InputError
from stocktake.pipeline.job import Job, today


def load_site_rates(job: Job) -> list[str]:
    """Return warnings for the run. Rates that cannot be read cost only the comparisons that need them."""
    if job.site.rates and not job.backfill:
        try:
            save_rates(job.store, read_rates(Path(job.site.rates), today()))
        except InputError as error:
            return [f"the exchange rates were not loaded: {error}"]
    return []
