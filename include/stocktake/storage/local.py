"""A store in a folder."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from stocktake.errors import InputError
from stocktake.storage.drafts import draft_folder
from stocktake.storage.store import LOCK_WAIT_SECONDS, StorageError, Store, checked_key

_SCRATCH = ".partial"


class LocalStore(Store):
    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().resolve()
        self.location = str(self.root)
        if self.root.exists() and not self.root.is_dir():
            raise InputError(f"the home {root} is a file, not a folder")

    def read(self, key: str) -> bytes:
        return self._path(key).read_bytes()

    def read_range(self, key: str, offset: int, length: int) -> bytes:
        with self._path(key).open("rb", buffering=0) as file:
            return os.pread(file.fileno(), length, offset)

    @contextmanager
    def writing(self, key: str) -> Iterator[Path]:
        target = self._path(key)
        try:
            with draft_folder(self.root / _SCRATCH) as folder:
                draft = folder / target.name
                yield draft
                with draft.open("rb") as file:
                    os.fsync(file.fileno())
                target.parent.mkdir(parents=True, exist_ok=True)
                draft.replace(target)
        except OSError as error:
            raise StorageError(f"cannot write {target}: {error.strerror or error}") from error

    def local(self, key: str) -> Path:
        path = self._path(key)
        if not path.is_file():
            raise FileNotFoundError(path)
        return path

    def exists(self, key: str) -> bool:
        return self._path(key).is_file()

    def modified(self, key: str) -> float:
        return self._path(key).stat().st_mtime

    def keys(self, folder: str) -> list[str]:
        found = (Path(parent, name) for parent, _, names in os.walk(self._path(folder)) for name in names)
        return sorted(path.relative_to(self.root).as_posix() for path in found)

    def children(self, folder: str) -> list[str]:
        try:
            return sorted(path.name for path in self._path(folder).iterdir())
        except (FileNotFoundError, NotADirectoryError):
            return []

    def delete(self, key: str) -> None:
        self._path(key).unlink(missing_ok=True)

    def delete_folder(self, folder: str) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self._path(folder))

    @contextmanager
    def lock(self, name: str, wait: float = LOCK_WAIT_SECONDS) -> Iterator[None]:
        from filelock import FileLock, Timeout  # It imports asyncio, which commands that only read do without.

        path = self.root / "locks" / quote(name, safe="")
        try:
            held = FileLock(path, thread_local=False).acquire(wait)  # The kernel frees it when its holder dies.
        except Timeout:
            raise StorageError(f"another run still holds the lock {name!r} after {wait:g} s") from None
        except OSError as error:
            raise StorageError(f"cannot write {path}: {error.strerror}") from error
        with held:
            yield

    def workspace(self, name: str) -> Path:
        return self._path(f".work/{name}")

    def _path(self, key: str) -> Path:
        return self.root / checked_key(key)
