"""`catalog.duckdb`: built beside the old one, then swapped in. It holds its own data, so it can be moved or copied."""

from __future__ import annotations

import hashlib
import shutil
import tempfile
import zlib
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

import duckdb

from stocktake.catalog import tables
from stocktake.catalog.comments import add_comments
from stocktake.catalog.conversions import update_conversions
from stocktake.catalog.decisions import Pair, Verdict, read_decisions
from stocktake.catalog.engine import Connection, connect, literal, working
from stocktake.catalog.facets import update_facets
from stocktake.catalog.fired_alerts import batch_keys, load_fired
from stocktake.catalog.manifest import Day, published_sites, read_days
from stocktake.catalog.rates import rates_checksum, stored_rates
from stocktake.catalog.runs import run_keys
from stocktake.catalog.unit_prices import add_unit_prices
from stocktake.errors import InputError
from stocktake.fingerprint import code_digest
from stocktake.storage import open_store
from stocktake.storage.store import StorageError, Store

KEY = "catalog.duckdb"

_RECEIPT = "catalog.json"  # What the database was built from, and its checksum.
_LOGS = (f"{KEY}.wal", f"{KEY}.wal.checkpoint", f"{KEY}.wal.recovery")
_ATTEMPTS = 5
# The oldest format in which a log names its database: before it, an analyst's stale log is replayed into the new file.
# Small row groups keep memory flat when rows are wide.
_FORMAT = "STORAGE_VERSION 'v1.4.0', ROW_GROUP_SIZE 8192"


@dataclass(frozen=True)
class _Sources:
    days: dict[str, list[Day]]
    runs: list[str]
    alerts: list[str]
    decisions: dict[Pair, Verdict]
    rates: int

    @classmethod
    def of(cls, store: Store) -> _Sources:
        days = {site: read_days(store, site) for site in published_sites(store)}
        return cls(days, run_keys(store), batch_keys(store), read_decisions(store), rates_checksum(store))

    def receipt(self) -> dict[str, Any]:
        return {
            "schema": _digest((code_digest(), duckdb.__version__)),
            "sites": {site: _digest(days) for site, days in self.days.items()},
            "runs": _digest(self.runs),
            "alerts": _digest(self.alerts),
            "decisions": _digest(self.decisions),
            "rates": self.rates,
        }


def rebuild(store: Store) -> Path:
    """Bring the database up to date with everything published, and give a local path to it.

    Only sites that changed are loaded. Whoever holds the lock loads them all, so those who waited find nothing to do.
    """
    with store.lock("catalog database"):  # No site's name has a space.
        for attempts_left in reversed(range(_ATTEMPTS)):
            sources = _Sources.of(store)
            try:
                _update(store, sources)
                break
            except (FileNotFoundError, StorageError) as error:
                # A site that publishes twice meanwhile clears away files that we were about to read.
                if not attempts_left or _Sources.of(store).days == sources.days:
                    raise StorageError(f"{KEY} was left as it was: {error}") from error
        return store.local(KEY)


def open_catalog(home: str | Path | Store | None = None) -> Connection:
    """A read-only connection to the catalog as it is now. It never holds up a run."""
    store = home if isinstance(home, Store) else open_store(home)
    if not store.exists(KEY):
        if not published_sites(store):
            raise InputError(f"{store.location} has no catalog yet; `stocktake run SITE` makes one, or give --home")
        rebuild(store)
    connection = connect(bounded=False)
    try:
        _attach(connection, store.local(KEY), "READ_ONLY")
    except duckdb.Error:  # Someone has it open for writing, or left a log that belongs to an older one.
        with tempfile.TemporaryDirectory() as folder:
            try:
                _attach(connection, shutil.copyfile(store.local(KEY), Path(folder, KEY)), "READ_ONLY")
            except duckdb.Error as error:
                raise StorageError(
                    f"cannot open {store.location}/{KEY}; delete it, and it is rebuilt: {error}"
                ) from error
    return connection


def _update(store: Store, sources: _Sources) -> None:
    wanted = sources.receipt()
    held = _held(store)
    if held == wanted:
        _remove_logs(store)
        return
    if held and (held["schema"] != wanted["schema"] or _is_lone_site_changed(held, wanted)):
        held = None
    with store.writing(KEY) as draft:
        if held:
            shutil.copyfile(store.local(KEY), draft)
        with working("build the database") as connection:
            _attach(connection, draft, _FORMAT)
            _build(connection, store, sources, held)
        # Should we die before the swap, the checksum will not fit, and the next build starts afresh.
        store.write_json(_RECEIPT, {**wanted, "checksum": _checksum(draft)})
        _remove_logs(store)


def _is_lone_site_changed(held: dict[str, Any], wanted: dict[str, Any]) -> bool:
    """Then nothing in the old file is worth its copying."""
    return len(wanted["sites"]) <= 1 and held["sites"] != wanted["sites"]


def _build(connection: Connection, store: Store, sources: _Sources, held: dict[str, Any] | None) -> None:
    """Turn what is held, or an empty database, into what the sources say."""
    wanted = sources.receipt()
    if held is None:
        connection.execute(f"BEGIN; {_schema()}")
        add_comments(connection)
        connection.execute("COMMIT")
        held = {"sites": {}, "decisions": None}
    if outdated := [site for site, digest in held["sites"].items() if wanted["sites"].get(site) != digest]:
        tables.remove_sites(connection, outdated)
        connection.execute("CHECKPOINT catalog")  # Frees their space for the new rows.
    for site, days in sources.days.items():
        if wanted["sites"][site] != held["sites"].get(site):
            tables.add_site(connection, store, site, days)
            add_unit_prices(connection, site)
    sites_changed = held["sites"] != wanted["sites"]
    if sites_changed:
        update_facets(connection)
    decisions_changed = held["decisions"] != wanted["decisions"]
    if len(sources.days) > 1 and (sites_changed or decisions_changed or held.get("rates") != wanted["rates"]):
        from stocktake.catalog.matching import store_comparisons, update_matches

        update_matches(connection, sources.decisions, decisions_changed=decisions_changed)
        update_conversions(connection, stored_rates(store))
        store_comparisons(connection)
    tables.update_runs(connection, store, sources.runs)
    if held.get("alerts") != wanted["alerts"]:
        load_fired(connection, store, sources.alerts)
    connection.execute("CHECKPOINT catalog")


def _held(store: Store) -> dict[str, Any] | None:
    """What the present database holds, or None if it is missing, damaged or was written to by someone else."""
    try:
        receipt = store.read_json(_RECEIPT)
        return receipt if receipt and receipt.pop("checksum") == _checksum(store.local(KEY)) else None
    except (FileNotFoundError, StorageError, KeyError):
        return None


def _remove_logs(store: Store) -> None:
    """An analyst who wrote to an older file leaves a log that would keep everyone out of this one."""
    for key in _LOGS:
        store.delete(key)


def _attach(connection: Connection, path: Path, options: str) -> None:
    connection.execute(f"ATTACH {literal(path)} AS catalog (TYPE duckdb, {options}); USE catalog")


def _schema() -> str:
    files = (resources.files(__package__).joinpath(name) for name in ("schema.sql", "comparisons.sql"))
    return "\n".join(file.read_text(encoding="utf-8") for file in files)


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:32]


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
