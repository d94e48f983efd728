"""Local copies of remote files, within a size limit."""

from __future__ import annotations

import hashlib
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from stocktake import limits
from stocktake.errors import InputError
from stocktake.storage.drafts import draft_folder

_DEFAULT_MIB = 8192
_IN_USE_SECONDS = 3600  # A caller may gather many files before it opens the first, so recent ones are never evicted.


class Cache:
    def __init__(self) -> None:
        base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        self.root = Path(os.environ.get("STOCKTAKE_CACHE") or base / "stocktake").expanduser().resolve()
        size = os.environ.get("STOCKTAKE_CACHE_MIB") or str(_DEFAULT_MIB)
        if not size.isdecimal():
            raise InputError(f"STOCKTAKE_CACHE_MIB must be a whole number, not {size!r}")
        self._limit = int(size) * limits.MIB
        self._added_since_trim = self._limit

    def file(self, version: str, name: str, download: Callable[[Path], None]) -> Path:
        """`version` tells this content from any other, so a copy never changes under its reader."""
        path = self.root / "files" / hashlib.sha256(version.encode()).hexdigest()[:32] / name
        with suppress(FileNotFoundError):
            os.utime(path)
            return path
        with draft_folder(self.root / "partial") as folder:
            download(folder / name)
            path.parent.mkdir(parents=True, exist_ok=True)
            (folder / name).replace(path)
        self._added_since_trim += path.stat().st_size
        if self._added_since_trim >= self._limit / 20:
            self._trim()
        return path

    def _trim(self) -> None:
        self._added_since_trim = 0
        copies = []
        for path in (self.root / "files").glob("*/*"):
            with suppress(FileNotFoundError):
                status = path.stat()
                copies.append((status.st_mtime, status.st_size, path))
        excess = sum(size for _, size, _ in copies) - self._limit
        for used_at, size, path in sorted(copies):
            if excess <= 0 or used_at > time.time() - _IN_USE_SECONDS:
                return
            shutil.rmtree(path.parent, ignore_errors=True)
            excess -= size
