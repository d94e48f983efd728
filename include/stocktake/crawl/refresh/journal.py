"""Writing a night's pages so that a kill at any moment loses none of them.

Each record, and a line that says what it is, is appended to a spool on this machine at once. Now and then the spool
is sealed: moved to the store, as a WARC file and its journal. A later run seals whatever a killed one left.
"""

from __future__ import annotations

import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import Any

from stocktake import limits
from stocktake.archive.index import to_json
from stocktake.archive.segments import Location, new_name, segment_start
from stocktake.archive.store import Archive
from stocktake.storage.store import StorageError

SEGMENT_BYTES = 64 * limits.MIB
_JOURNAL_BYTES = 4 * limits.MIB
_REMOTE_SECONDS = 60  # What is fetched again if the retry lands on another machine.


class Journal:
    """`attempt` names the work: a run with the same name carries on from it."""

    def __init__(self, archive: Archive, day: date, attempt: str) -> None:
        self._archive, self._store, self._day, self._attempt = archive, archive.store, day, attempt
        self.folder = self._store.workspace(f"crawl/{archive.site_name}")
        self._spool: _Spool | None = None
        with self._disk():
            self.folder.mkdir(parents=True, exist_ok=True)
            for lines in sorted(self.folder.glob("*.jsonl")):
                self._publish(lines)

    def replay(self) -> Iterator[tuple[bool, Any]]:
        """The lines of unfinished runs, each with whether it belongs to this attempt. This attempt's come last."""
        keys = self._store.keys(self._archive.unfinished)
        for ours, key in sorted((key.endswith(f".{self._attempt}.jsonl"), key) for key in keys):
            for line in self._store.read(key).splitlines():
                with suppress(ValueError):  # The kill cut it short.
                    yield ours, json.loads(line)[1]

    def add_record(self, record: bytes) -> Location:
        with self._disk():
            spool = self._open()
            return Location.of(record, spool.name, spool.append_record(record))

    def add_line(self, location: Location, content: Any) -> None:
        with self._disk():
            spool = self._open()
            spool.append_line(to_json([location, content]).encode() + b"\n")
        overdue = self._store.is_remote and time.monotonic() - spool.opened_at > _REMOTE_SECONDS
        if overdue or spool.record_bytes > SEGMENT_BYTES or spool.line_bytes > _JOURNAL_BYTES:
            self.seal()

    def read(self, location: Location) -> bytes | None:
        """A record that is still in the spool."""
        spool = self._spool
        if spool and spool.name == location.segment:
            return os.pread(spool.records.fileno(), location.length, location.offset)
        return None

    def seal(self) -> None:
        spool, self._spool = self._spool, None
        if spool:
            spool.close()
            self._publish(spool.lines_path)

    def close(self) -> None:
        if self._spool:
            self._spool.close()

    def discard(self) -> None:
        """Leave nothing to resume."""
        self.close()
        self._store.delete_folder(self._archive.unfinished)
        shutil.rmtree(self.folder, ignore_errors=True)

    def _open(self) -> _Spool:
        if self._spool is None:
            self._spool = _Spool(self.folder, new_name(self._day), self._attempt)
        return self._spool

    def _publish(self, lines: Path) -> None:
        name = lines.name.partition(".")[0]
        records = self.folder / f"{name}.warc.gz"
        whole = _end_of_last_record(lines, name)
        if whole and records.exists():
            os.truncate(records, min(whole, records.stat().st_size))
            self._copy(records, self._archive.segments.key(name))
        self._copy(lines, f"{self._archive.unfinished}/{lines.name}")
        records.unlink(missing_ok=True)
        lines.unlink()

    def _copy(self, path: Path, key: str) -> None:
        with self._store.writing(key) as target:
            try:
                target.hardlink_to(path)
            except OSError:
                shutil.copyfile(path, target)

    @contextmanager
    def _disk(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StorageError(f"cannot write in {self.folder}: {error.strerror or error}") from error


def _end_of_last_record(lines: Path, name: str) -> int:
    """Whatever lies beyond is half a record."""
    end = 0
    with lines.open("rb") as file:
        for line in file:
            with suppress(ValueError):
                location = json.loads(line)[0]
                if location[0] == name:
                    end = max(end, location[1] + location[2])
    return end


class _Spool:
    def __init__(self, folder: Path, name: str, attempt: str) -> None:
        self.name = name
        self.opened_at = time.monotonic()
        self.lines_path = folder / f"{name}.{attempt}.jsonl"
        self.lines = self.lines_path.open("wb")
        self.records = (folder / f"{name}.warc.gz").open("w+b")
        self.record_bytes = self.line_bytes = 0
        self.append_record(segment_start())

    def append_record(self, record: bytes) -> int:
        offset = self.record_bytes
        self.record_bytes += self.records.write(record)
        self.records.flush()
        return offset

    def append_line(self, line: bytes) -> None:
        self.line_bytes += self.lines.write(line)
        self.lines.flush()

    def close(self) -> None:
        for file in (self.records, self.lines):
            with suppress(OSError):  # All was flushed, or that failure has been reported.
                file.close()
