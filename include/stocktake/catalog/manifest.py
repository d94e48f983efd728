"""Which files make up a site's published days. Replacing the manifest is what publishes."""

from __future__ import annotations

import uuid
from dataclasses import asdict, dataclass, field
from datetime import date

from stocktake.storage.store import Store

FOLDER = "catalog"


@dataclass(slots=True)
class Day:
    """`files` has a key for each of these kinds that has rows, and always one for `complete`.

    complete, incomplete: the products as extracted, without and with an error or a stale field. The record.
    filled: the incomplete ones, with their gaps filled from the day before.
    offers, contents, changes: how the day differs from the day before.
    doubts: what witnesses disputed. reread: pages of the day before, as this day's rules read them.
    known: the features that the knowledge base has and the products lack.
    costs: a price list's private columns, kept apart from the products so that no export reads them.
    """

    day: date
    rules_version: str | None
    products: int = 0
    files: dict[str, str] = field(default_factory=dict)

    def keys(self, *kinds: str) -> list[str]:
        return [self.files[kind] for kind in kinds if kind in self.files]

    @property
    def product_keys(self) -> list[str]:
        return self.keys("complete", "filled")


def published_sites(store: Store) -> list[str]:
    return [name for name in store.children(FOLDER) if store.exists(manifest_key(name))]


def read_days(store: Store, site: str) -> list[Day]:
    """Oldest first."""
    content = store.read_json(manifest_key(site)) or {"days": []}
    return [Day(**{**entry, "day": date.fromisoformat(entry["day"])}) for entry in content["days"]]


def write_days(store: Store, site: str, days: list[Day]) -> None:
    """Commit, and clear away files that neither this manifest nor the one before it names.

    The one before may be in the hands of a reader at this moment.
    """
    kept = {key for day in (*read_days(store, site), *days) for key in day.files.values()}
    save_days(store, site, days)
    for key in store.keys(f"{FOLDER}/{site}"):
        if key.endswith(".parquet") and key not in kept:
            store.delete(key)


def save_days(store: Store, site: str, days: list[Day]) -> None:
    if days:
        store.write_json(manifest_key(site), {"days": [{**asdict(day), "day": day.day.isoformat()} for day in days]})
    else:
        store.delete(manifest_key(site))


def kind_of(key: str) -> str:
    return key.rpartition("/")[2].partition("-")[0]


def new_key(site: str, day: date, kind: str) -> str:
    """No file is ever rewritten, so a key also stands for its content."""
    return f"{FOLDER}/{site}/{day}/{kind}-{uuid.uuid4().hex[:12]}.parquet"


def manifest_key(site: str) -> str:
    return f"{FOLDER}/{site}/manifest.json"
