"""Products in storage: gzipped JSON lines, after a first line that gives the format's version."""

from __future__ import annotations

import gzip
import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from stocktake.knowledge.base import KnownProduct
from stocktake.storage.store import DamagedFileError, StorageError, Store

_FORMAT_VERSION = 1


def write_products(path: Path, products: Iterable[KnownProduct]) -> tuple[str, int]:
    """Returns a digest of the content, and the number of products."""
    digest, count = hashlib.sha256(), 0
    with path.open("wb") as file, gzip.GzipFile("", "wb", 3, file, mtime=0) as packed:
        packed.write(json.dumps({"format_version": _FORMAT_VERSION}).encode() + b"\n")
        for product in products:
            line = json.dumps({name: getattr(product, name) for name in product.__slots__}).encode() + b"\n"
            digest.update(line)
            packed.write(line)
            count += 1
    return digest.hexdigest()[:32], count


def stored_products(store: Store, key: str) -> Iterator[KnownProduct]:
    try:
        with gzip.open(store.local(key), "rt", encoding="utf-8") as lines:
            version = json.loads(next(lines, ""))["format_version"]
            if version > _FORMAT_VERSION:
                raise StorageError(
                    f"{store.location}/{key} was written by a newer Stocktake (format {version}); upgrade"
                )
            for line in lines:
                product = KnownProduct(**json.loads(line))
                product.gtins = tuple(product.gtins)
                yield product
    except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError) as error:
        raise DamagedFileError(store.location, key, error) from error
