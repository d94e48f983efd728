"""Dated, immutable snapshots of knowledge-base sources.

knowledge/sources/SOURCE/DAY.NUMBER.json    a snapshot: when it was taken, and the digest of its content
knowledge/content/DIGEST.jsonl.gz           the products, stored once however many snapshots hold them
"""

from __future__ import annotations

import hashlib
import json
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime
from itertools import chain
from pathlib import Path
from typing import Any

from stocktake.errors import StocktakeError
from stocktake.knowledge.base import KnowledgeBase, KnownProduct
from stocktake.knowledge.contributions import contribute, contributed
from stocktake.knowledge.packed import stored_products, write_products
from stocktake.knowledge.read import read_products
from stocktake.progress import log
from stocktake.sites.model import KnowledgeSource
from stocktake.sites.secrets import Secrets, from_environment
from stocktake.storage.store import Store

__all__ = ["contribute", "load_knowledge", "snapshot_for", "source_name", "take_snapshot"]


def source_name(source: KnowledgeSource) -> str:
    """A name, fit for keys and DAG ids, that sites with the same source share. Credentials are no part of it."""
    if source.icecat:
        settings = source.icecat
        choice = [sorted(map(str.casefold, texts)) for texts in (settings.categories, settings.brands)]
        label = f"icecat-{settings.language.lower()}"
        identity = json.dumps([settings.base_url.rstrip("/"), label, choice, settings.max_products])
    else:
        path = Path(source.file or "").expanduser().absolute()
        label, identity = path.name, str(path)
    digest = hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:10]
    return f"{re.sub(r'[^A-Za-z0-9]+', '-', label)[:40].strip('-') or 'file'}-{digest}"


def take_snapshot(
    store: Store, source: KnowledgeSource, day: date, secrets: Secrets = from_environment, *, strict: bool = False
) -> str:
    """Read the source as it is now, and return the key of the snapshot that holds it.

    An unchanged source adds nothing. If the source cannot be read, the last snapshot stands and a warning says why;
    the error is raised only if there is none, or if `strict`. A day before the latest snapshot is past: it gets
    the snapshot of its time, since today's content must not be given an old date.
    """
    with store.lock(f"knowledge-{source_name(source)}"):
        keys = _snapshot_keys(store, source)
        if keys and day.isoformat() < _day_of(keys[-1]):
            return _as_of(keys, day)
        try:
            return _add_snapshot(store, source, day, secrets, keys)
        except StocktakeError as error:
            if strict or not keys:
                raise
            log.warning("The knowledge base stays as it was on %s: %s", _day_of(keys[-1]), error)
            return keys[-1]


def snapshot_for(store: Store, source: KnowledgeSource, day: date) -> str | None:
    """The key of the last snapshot up to that day, or of the earliest for a day before any."""
    keys = _snapshot_keys(store, source)
    return _as_of(keys, day) if keys else None


def load_knowledge(store: Store, sources: Iterable[KnowledgeSource], day: date, *, exclude_site: str) -> KnowledgeBase:
    """The sources as of that day, then what shops other than `exclude_site` had contributed by then."""
    parts = []
    for source in dict.fromkeys(sources):
        if key := snapshot_for(store, source, day):
            parts.append(_products(store, key))
        else:
            log.warning("The knowledge base %s has no snapshot yet, and is left out", source.file or "Icecat")
    return KnowledgeBase(chain(*parts, contributed(store, day, exclude_site)))


def _add_snapshot(store: Store, source: KnowledgeSource, day: date, secrets: Secrets, keys: list[str]) -> str:
    last = (store.read_json(keys[-1]) or {}) if keys else {}
    is_intact = bool(last) and store.exists(_content_key(last["digest"]))
    details: dict[str, Any] = {}
    products: Iterable[KnownProduct]
    if source.icecat:
        from stocktake.knowledge.icecat.sync import fetch_products

        earlier = _products(store, keys[-1]) if is_intact else ()
        products, details["updated"] = fetch_products(source.icecat, secrets, earlier, last.get("updated", {}))
    else:
        products, details["file"] = read_products(Path(source.file or "").expanduser()), source.file
    digest, count = _store_content(store, products)
    if last.get("digest") == digest and last.get("updated") == details.get("updated"):
        return keys[-1]
    key = f"{_folder(source)}/{day.isoformat()}.{1 + sum(_day_of(key) == day.isoformat() for key in keys):04}.json"
    taken_at = datetime.now(UTC).isoformat(timespec="seconds")
    store.write_json(key, {"taken_at": taken_at, "digest": digest, "products": count, **details})
    return key


def _store_content(store: Store, products: Iterable[KnownProduct]) -> tuple[str, int]:
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "products")
        digest, count = write_products(draft, products)
        if not store.exists(_content_key(digest)):
            with store.writing(_content_key(digest)) as path:
                shutil.move(draft, path)
    return digest, count


def _products(store: Store, snapshot_key: str) -> Iterator[KnownProduct]:
    return stored_products(store, _content_key((store.read_json(snapshot_key) or {})["digest"]))


def _folder(source: KnowledgeSource) -> str:
    return f"knowledge/sources/{source_name(source)}"


def _content_key(digest: str) -> str:
    return f"knowledge/content/{digest}.jsonl.gz"


def _snapshot_keys(store: Store, source: KnowledgeSource) -> list[str]:
    return [key for key in store.keys(_folder(source)) if key.endswith(".json")]


def _day_of(key: str) -> str:
    return key.rpartition("/")[2][:10]


def _as_of(keys: list[str], day: date) -> str:
    return next((key for key in reversed(keys) if _day_of(key) <= day.isoformat()), keys[0])
