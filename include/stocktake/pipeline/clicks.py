"""The step that clicks through variant controls, for sites that turn it on."""

from __future__ import annotations

import asyncio
import json
from dataclasses import replace
from decimal import Decimal

from stocktake.errors import PageError
from stocktake.extract.product import Extractor
from stocktake.pipeline.fetch import fetch_lock
from stocktake.pipeline.job import Job
from stocktake.record import Provenance, Record, Variant

_CLICKED_CONFIDENCE = 0.9
_SAVED_EVERY = 25  # Products. At most so many are clicked again after a kill.


def click_through(job: Job) -> int:
    """Archive the variants of products that embed none. Returns how many products have some."""
    if not (job.site.variants.click and job.site.source.is_live and job.may_fetch):
        return 0
    with fetch_lock(job):
        found = asyncio.run(_click_all(job))
    job.archive_changed()
    return found


def apply_clicked_variants(record: Record, variants_json: str) -> None:
    variants = [Variant(**variant) for variant in json.loads(variants_json)]
    for variant in variants:
        variant.price, variant.regular_price = (
            None if amount is None else Decimal(amount) for amount in (variant.price, variant.regular_price)
        )
    if variants and not record.variants:
        record.variants = variants
        record.provenance["variants"] = Provenance("clicks", _CLICKED_CONFIDENCE)
        record.price = min((variant.price for variant in variants if variant.price is not None), default=record.price)


async def _click_all(job: Job) -> int:
    from stocktake.archive.store import Archive
    from stocktake.crawl.browser import LiveBrowser
    from stocktake.crawl.clicks.explore import click_variants
    from stocktake.crawl.http.client import Fetcher

    rules = job.rules(job.attempt(0))
    whole = Extractor(rules, job.site.currency)
    state = Extractor(replace(rules, rules=tuple(r for r in rules.rules if r.field != "specs")), job.site.currency)
    wanted = [
        (entry.product_id, entry.url, bool(entry.variants_json))
        for place, entry in enumerate(job.pages.entries())
        if entry.seen
        and entry.url
        and entry.product_id not in job.pages.saved_variants
        and not whole.extract(job.pages[place]).variants
    ]
    if not wanted:
        return 0
    found: dict[str, str] = {}

    async def click(product_id: str, url: str, clicked_before: bool) -> None:
        try:
            variants = await click_variants(browser, url, state.extract, job.site.variants.max_combinations)
            found[product_id] = json.dumps(Record("", variants=variants).to_dict()["variants"])
        except PageError as error:
            outcome = "keeps its earlier variants" if clicked_before else "has no variants tonight"
            job.progress.note(f"{url} {outcome}: {error}")
        job.progress.advance()

    job.progress.start("Clicking through variants", len(wanted))
    async with Fetcher(wanted[0][1], job.site.crawl, job.secrets) as fetcher, LiveBrowser(fetcher) as browser:
        for start in range(0, len(wanted), _SAVED_EVERY):  # The browser itself bounds the tabs that are open.
            await asyncio.gather(*(click(*product) for product in wanted[start : start + _SAVED_EVERY]))
            Archive(job.store, job.site.name).save_variants(job.day, found)
    return sum(variants != "[]" for variants in found.values())
