"""Healing a home: each damaged file is set aside, and what the other files and the archive allow is made again."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import TypeVar

from stocktake.archive.store import Archive
from stocktake.catalog import decisions, rates
from stocktake.catalog.manifest import manifest_key, published_sites, read_days
from stocktake.catalog.mending import mend_days
from stocktake.errors import InputError, StocktakeError
from stocktake.pipeline.job import DaySkippedError, Job
from stocktake.pipeline.rulebook import Rulebook, site_lock
from stocktake.pipeline.sites import remembered_site
from stocktake.storage import Store
from stocktake.storage.damage import copy_aside, damage_of, set_aside
from stocktake.storage.store import DamagedFileError

Result = TypeVar("Result")

_FOLDERS = ("runs", "sites", "knowledge", "matches", "rates", "alerts", "scrapers")
_MOST_ROUNDS = 50


@dataclass
class Mended:
    notes: list[str] = field(default_factory=list)


def with_mending(job: Job, work: Callable[[], Result]) -> Result:
    """Do a step's work. Where a damaged file stops it, mend that and do the work again."""
    met: set[str] = set()
    while True:
        try:
            return work()
        except (InputError, DaySkippedError):
            raise
        except Exception as error:
            keys = set(_blamed(job, error)) - met
            # Only a person can tell whether some of their decisions may be given up.
            if not keys or decisions.KEY in keys or len(met) >= _MOST_ROUNDS:
                raise
            met |= keys
        notes = mend(job.store, keys, running=job)
        job.archive_changed()
        job.keep(Mended([*(job.kept(Mended) or Mended()).notes, *notes]))
        for note in notes:
            job.progress.note(note)


def find_damage(store: Store) -> Iterator[tuple[str, str]]:
    """Read every file of the home, and yield the key of each damaged one with what is wrong."""
    keys = [key for folder in _FOLDERS for key in store.keys(folder) if "/archive/unfinished/" not in key]
    for site in published_sites(store):
        keys.append(manifest_key(site))
        if not damage_of(store, manifest_key(site)):
            keys += [key for day in read_days(store, site) for key in day.files.values()]
    return ((key, wrong) for key in keys if (wrong := damage_of(store, key)))


def is_archived_content(key: str) -> bool:
    """Tell whether these are pages or their index. They stay where they are, since their whole parts still serve."""
    return key.endswith(".gz") and key.split("/")[2:3] == ["archive"]


def mend(store: Store, keys: Collection[str], running: Job | None = None) -> list[str]:
    """Mend these damaged files, and say what was done and what was lost."""
    notes: list[str] = []
    to_redo: set[tuple[str, date]] = set()
    for site in sorted({key.split("/")[1] for key in keys if key.startswith("catalog/")}):
        with site_lock(store, site):
            own = [key for key in keys if key.startswith(f"catalog/{site}/") and damage_of(store, key)]
            to_redo |= {(site, day) for day in mend_days(store, site, own)} if own else set()
        notes += [f"{key} was damaged, and is set aside; the catalog was made whole again." for key in own]
    for key in sorted(keys):
        if not (key.startswith("catalog/") or is_archived_content(key)):
            notes.append(f"{key} was damaged, and is set aside{_mend_file(store, key, to_redo)}.")
    for site, day in sorted(to_redo):
        if not (running and (running.site.name, running.day) == (site, day)):
            notes.append(_redo(store, site, day))
    return notes


def _blamed(job: Job, error: BaseException | None) -> list[str]:
    """Return the keys of the damaged files that may have caused an error."""
    cause = error
    while cause:
        if isinstance(cause, DamagedFileError):
            return [] if is_archived_content(cause.key) else [cause.key]
        cause = cause.__cause__
    # Work in progress is handed to DuckDB and Arrow by path, so their errors carry no key.
    extracted = (key for key in job.store.keys(f"sites/{job.site.name}/extracted") if f"/{job.day}_" in key)
    return [key for key in (*extracted, *job.store.keys(job.folder)) if damage_of(job.store, key)]


def _mend_file(store: Store, key: str, to_redo: set[tuple[str, date]]) -> str:
    """Return what there is to say beyond that it was set aside."""
    match key.split("/"):
        case ["sites", site, "rules", "ledger.json"]:
            copy_aside(store, key)
            Rulebook(store, site).rebuild_ledger()
            return "; the last published rules are current. If any were pinned or rolled back, do that again"
        case _ if key == decisions.KEY:
            copy_aside(store, key)
            return f"; the {decisions.salvage_decisions(store)} decisions that could still be read are kept"
    set_aside(store, key)
    match key.split("/"):
        case ["sites", site, "normal", name]:
            to_redo.add((site, date.fromisoformat(name[:10])))
        case ["sites", _, "extracted", *_]:
            store.delete_folder("/".join(key.split("/")[:4]))
        case ["sites", _, "archive", "days", name]:
            return f"; {name[:10]} can no longer be backfilled"
        case ["knowledge", "content", name]:
            for snapshot in store.keys("knowledge/sources"):
                if name.partition(".")[0].encode() in store.read(snapshot):
                    set_aside(store, snapshot)
            return "; the next run reads its knowledge base again"
        case ["runs", *_]:
            return "; that run is missing from `runs`"
        case ["scrapers", *_]:
            return "; import that scraper again, with `stocktake rdf import`"
        case _ if key == rates.KEY:
            return "; load the rates again, with `stocktake rates FILE`"
    return ""


def _redo(store: Store, site: str, day: date) -> str:
    """Publish a day again from its archive."""
    from stocktake.pipeline.runner import run_job

    if day not in Archive(store, site).days():
        return (
            f"{site} has no archive of {day}. For a price list, run `stocktake load FILE --site {site} --date {day}`."
        )
    try:
        run = run_job(Job(store, remembered_site(store, site), day, uuid.uuid4().hex, backfill=True))
        failure = None if run.details["published"] else run.reason
    except StocktakeError as error:
        failure = str(error)
    if failure:
        return f"{site}'s {day} could not be published again ({failure}); try `stocktake run {site} --date {day}`."
    return f"{site}'s {day} was published again from its archive."
