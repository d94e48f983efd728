"""Making a site's published days whole again, from those of their files that are left. The caller holds its lock."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from datetime import date

from stocktake.catalog.engine import working
from stocktake.catalog.manifest import FOLDER, Day, kind_of, manifest_key, read_days, save_days
from stocktake.catalog.price_list import RULES_VERSION as PRICE_LIST
from stocktake.catalog.publish import DayWriter
from stocktake.catalog.runs import read_run, run_keys
from stocktake.storage.damage import copy_aside, damage_of, set_aside
from stocktake.storage.store import Store

_DERIVED = {"filled", "offers", "contents", "changes", "known"}
_PRODUCTS = {"complete", "incomplete"}


def mend_days(store: Store, site: str, damaged: Collection[str]) -> list[date]:
    """Set damaged files aside, and derive what can be derived. Returns the days that lost what cannot."""
    if manifest_key(site) in damaged:
        copy_aside(store, manifest_key(site))  # With no manifest, publishing would take every file for a leftover.
        days = _days_from_files(store, site)
        outdated = set(range(len(days)))
    else:
        days, outdated = read_days(store, site), set()
    outdated |= {number for number, day in enumerate(days) if set(day.files.values()) & set(damaged)}
    kept: list[Day] = []
    lost = []
    with working(f"mend the catalog of {site}") as connection:
        writer, follows_change = DayWriter(connection, store, site), False
        for number, day in enumerate(days):
            if number not in outdated and not follows_change:
                kept.append(day)
                continue
            gone = _without_damaged(store, day)
            lost += [day.day] * bool(gone - _DERIVED)
            if gone & _PRODUCTS:
                for key in day.files.values():
                    copy_aside(store, key)
                follows_change = True
            else:
                follows_change = writer.derive(day, kept[-1] if kept else None)
                kept.append(day)
    save_days(store, site, kept)
    return lost


def _without_damaged(store: Store, day: Day) -> set[str]:
    """Take the day's damaged files out of it, and return their kinds."""
    gone = {kind for kind, key in day.files.items() if damage_of(store, key)}
    for kind in gone:
        set_aside(store, day.files.pop(kind))
    return gone


def _days_from_files(store: Store, site: str) -> list[Day]:
    """A day that was published twice may have two sets of files. The later starts at the newest `complete`."""
    files: dict[str, list[tuple[float, str]]] = defaultdict(list)
    for key in store.keys(f"{FOLDER}/{site}"):
        if key.endswith(".parquet") and kind_of(key) not in _DERIVED:
            files[key.split("/")[2]].append((store.modified(key), key))
    versions, days = _rules_versions(store, site), []
    for name, written in sorted(files.items()):
        if start := max((when for when, key in written if kind_of(key) == "complete"), default=None):
            own = {kind_of(key): key for when, key in sorted(written) if when >= start or kind_of(key) == "costs"}
            version = versions.get(name) or (None if store.children(f"sites/{site}/rules") else PRICE_LIST)
            days.append(Day(date.fromisoformat(name), version, files=own))
    return days


def _rules_versions(store: Store, site: str) -> dict[str, str]:
    runs = (read_run(store, key) for key in run_keys(store, site) if not damage_of(store, key))
    published = sorted((run for run in runs if run and run.details.get("published")), key=lambda r: str(r.finished_at))
    return {str(run.day): str(run.rules_version) for run in published}
