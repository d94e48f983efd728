"""What the rest of the library asks of storage."""

from __future__ import annotations

import json
import shlex
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from stocktake.errors import StocktakeError

LOCK_WAIT_SECONDS = 6 * 3600


class StorageError(StocktakeError):
    """Storage refused, is full, or holds something that cannot be read."""


class DamagedFileError(StorageError):
    """A stored file is not as it was written."""

    def __init__(self, location: str, key: str, cause: object) -> None:
        super().__init__(location, key, str(cause))
        self.key = key

    def __str__(self) -> str:
        location, key, cause = self.args
        return f"{location}/{key} is damaged ({cause}); run `stocktake doctor --mend --home {shlex.quote(location)}`"


def checked_key(key: str) -> str:
    if key.startswith("/") or ".." in key.split("/"):
        raise ValueError(f"the key {key!r} leaves the store")
    return key


class Store(ABC):
    """Files under keys such as `sites/acme/rules/current.json`. A write lands whole or not at all.

    A store can be pickled. Reading a missing key raises FileNotFoundError.
    """

    location: str  # `open_store(location)` opens it again, from any working directory.
    is_remote = False  # Each read is a request, so reads are worth making in parallel.

    @abstractmethod
    def read(self, key: str) -> bytes: ...

    @abstractmethod
    def read_range(self, key: str, offset: int, length: int) -> bytes: ...

    @abstractmethod
    def writing(self, key: str) -> AbstractContextManager[Path]:
        """A local path, not yet existing. The file made there becomes `key` if the block ends without an error."""

    @abstractmethod
    def local(self, key: str) -> Path:
        """A local file with the key's present content, to be read only."""

    @abstractmethod
    def exists(self, key: str) -> bool: ...

    @abstractmethod
    def modified(self, key: str) -> float:
        """When the key was last written, in seconds since 1970."""

    @abstractmethod
    def keys(self, folder: str) -> list[str]:
        """Every key below the folder, sorted."""

    @abstractmethod
    def children(self, folder: str) -> list[str]:
        """The names of the files and folders directly in the folder, sorted."""

    @abstractmethod
    def delete(self, key: str) -> None:
        """Remove a key if it is there."""

    @abstractmethod
    def lock(self, name: str, wait: float = LOCK_WAIT_SECONDS) -> AbstractContextManager[None]:
        """Exclude other threads, processes and machines. Not re-entrant. A dead holder's lock expires."""

    @abstractmethod
    def workspace(self, name: str) -> Path:
        """A folder on this machine for work in progress. It outlives the process, but other machines may not see it."""

    def write(self, key: str, data: bytes) -> None:
        with self.writing(key) as path:
            path.write_bytes(data)

    def delete_folder(self, folder: str) -> None:
        for key in self.keys(folder):
            self.delete(key)

    def write_json(self, key: str, content: dict[str, Any], version: int = 1) -> None:
        self.write(key, json.dumps({"format_version": version, **content}, indent=1).encode())

    def read_json(self, key: str, version: int = 1) -> dict[str, Any] | None:
        """What `write_json` stored, or None if the key is missing. `version` is the newest that the caller reads."""
        try:
            content = json.loads(self.read(key))
            found = int(content.pop("format_version"))
        except FileNotFoundError:
            return None
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise DamagedFileError(self.location, key, error) from error
        if found > version:
            raise StorageError(f"{self.location}/{key} was written by a newer Stocktake (format {found}); upgrade")
        return content
