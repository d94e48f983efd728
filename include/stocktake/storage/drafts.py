"""Folders for files that are being written. Those of killed writers are swept away by the next one."""

from __future__ import annotations

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_MARK = ".alive"  # Its writer holds a lock on this file, which the kernel frees when the writer dies.


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    parent.mkdir(parents=True, exist_ok=True)
    _sweep(parent)
    handle, mark = _new_mark(parent)
    try:
        mark.with_suffix("").mkdir()
        yield mark.with_suffix("")
    finally:
        _remove(mark)
        os.close(handle)


def _new_mark(parent: Path) -> tuple[int, Path]:
    while True:
        handle, name = tempfile.mkstemp(_MARK, dir=parent)
        fcntl.flock(handle, fcntl.LOCK_EX)
        if Path(name).exists():  # Else a sweeper took it before we had the lock.
            return handle, Path(name)
        os.close(handle)


def _sweep(parent: Path) -> None:
    for mark in parent.glob(f"*{_MARK}"):
        with suppress(OSError), mark.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _remove(mark)


def _remove(mark: Path) -> None:
    shutil.rmtree(mark.with_suffix(""), ignore_errors=True)
    mark.unlink(missing_ok=True)
