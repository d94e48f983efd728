"""The HTML pages in a WARC file, whichever tool wrote it."""

from __future__ import annotations

import contextlib
import io
import os
import shutil
import tempfile
import weakref
import zlib
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from stocktake import limits
from stocktake.archive.compression import GZIP_MAGIC, DamagedError, TooLargeError
from stocktake.archive.warc import WarcRecord, parse_date, read_record
from stocktake.errors import InputError, PageError
from stocktake.html.page import Page, PageSet

_HTML_TYPES = {"text/html", "application/xhtml+xml"}
_VAGUE_TYPES = {"", "application/octet-stream"}
_PEEK_BYTES = 4096
_RECORD_BYTES = limits.DECOMPRESSED_BYTES + limits.MIB


def peek(path: Path) -> bytes:
    """How the file starts, after gzip if it has that."""
    with path.open("rb") as file:
        start = file.read(16 * _PEEK_BYTES)
    if start.startswith(GZIP_MAGIC):
        with contextlib.suppress(zlib.error):
            return zlib.decompressobj(31).decompress(start, _PEEK_BYTES)
    return start[:_PEEK_BYTES]


class _Capture(NamedTuple):
    url: str
    date: str | None
    offset: int
    length: int
    error: str | None = None


class WarcPages(PageSet):
    """Each successful HTML capture, in the file's order. Damage shows as a page with an error."""

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self._pages: list[_Capture] = []
        self._stylesheets: dict[str, _Capture] = {}
        self.is_damaged = False  # Then it may have held more pages than it gives.
        if not self._scan(path.name):
            self._unpack()
            self._scan(path.name)
        if not self._pages:
            raise InputError(f"{path} holds no HTML page that was fetched successfully")

    def __len__(self) -> int:
        return len(self._pages)

    def __getitem__(self, index: int) -> Page:
        capture = self._pages[index]
        url = capture.url if "://" in capture.url else None
        try:
            record = self._read(capture)
        except (OSError, PageError) as error:
            return Page(capture.url, url, b"", error=str(error))
        return Page(capture.url, url, record.body, record.headers.get("content-type"), parse_date(capture.date))

    def stylesheet(self, url: str) -> bytes | None:
        try:
            return self._read(self._stylesheets[unquote(url)]).body
        except (KeyError, OSError, PageError):
            return None

    def _read(self, capture: _Capture) -> WarcRecord:
        if capture.error:
            raise PageError(capture.error)
        if capture.length > _RECORD_BYTES:
            raise TooLargeError(limits.DECOMPRESSED_BYTES)
        with self._path.open("rb", buffering=0) as file:
            return read_record(os.pread(file.fileno(), capture.length, capture.offset))

    def _scan(self, name: str) -> bool:
        """False if the file was gzipped as a whole, so that records cannot be reached by offset."""
        from warcio.archiveiterator import WARCIterator

        self._pages.clear()
        originals: dict[str, _Capture] = {}
        size, start, last = self._path.stat().st_size, 0, None
        with self._path.open("rb") as file, contextlib.redirect_stderr(io.StringIO()):  # warcio prints its warnings.
            while start < size:
                file.seek(start)
                records, reached = WARCIterator(file), start
                try:
                    for record in records:
                        last = self._note(record, records, originals)
                        reached = max(reached, records.offset)
                except Exception as error:  # warcio raises whatever it runs into.
                    if "non-chunked gzip" in str(error) and start == 0:
                        return False
                if reached >= size or not os.pread(file.fileno(), _PEEK_BYTES, reached).strip(b"\r\n\0 "):
                    break
                start = _next_record(file.fileno(), reached + 1, size)
                self._note_damage(name, reached, start)
        if last and start < size and self._is_cut_short(last):  # warcio does not notice.
            self.is_damaged = True
            if last not in self._pages[-1:]:
                self._note_damage(name, last.offset, size)
        return True

    def _note_damage(self, name: str, start: int, end: int) -> None:
        self.is_damaged = True
        damage = f"{name} is damaged or cut short from byte {start} to {end}"
        self._pages.append(_Capture(f"{name}#{start}", None, start, 0, damage))

    def _is_cut_short(self, capture: _Capture) -> bool:
        try:
            self._read(capture)
        except PageError as error:
            return isinstance(error, DamagedError)
        return False

    def _note(self, record: Any, records: Any, originals: dict[str, _Capture]) -> _Capture:
        fields, http = record.rec_headers, record.http_headers
        url = (fields.get_header("WARC-Target-URI") or "").strip("<>")
        kind = _kind(record) if url.lower().startswith(("http://", "https://")) else None
        capture = _Capture(
            url, fields.get_header("WARC-Date"), records.get_record_offset(), records.get_record_length()
        )
        digest = fields.get_header("WARC-Payload-Digest")
        if record.rec_type == "revisit":
            original = originals.get(digest) or originals.get(fields.get_header("WARC-Refers-To-Target-URI") or url)
            if original and (not http or http.get_statuscode() in {"200", "304"}):
                self._pages.append(original._replace(url=url, date=capture.date))
            elif kind == "page":
                self._pages.append(capture._replace(error="the page is a revisit of a record in another WARC file"))
        elif kind == "stylesheet":
            self._stylesheets[unquote(url)] = capture
        elif kind == "page":
            if reason := fields.get_header("WARC-Truncated"):
                capture = capture._replace(error=f"the crawler that wrote the WARC cut this page short ({reason})")
            self._pages.append(capture)
            originals[digest or url] = originals[url] = capture
        return capture

    def _unpack(self) -> None:
        import gzip

        handle, name = tempfile.mkstemp(suffix=".warc")
        weakref.finalize(self, _remove, Path(name), os.getpid())
        damage = contextlib.suppress(EOFError, zlib.error, gzip.BadGzipFile)  # The scan reports where it ends.
        with os.fdopen(handle, "wb") as plain, gzip.open(self._path) as packed, damage:
            shutil.copyfileobj(packed, plain, 8192)
        self._path = Path(name)


def _remove(path: Path, owner: int) -> None:
    if os.getpid() == owner:
        path.unlink(missing_ok=True)


def _kind(record: Any) -> str | None:
    http = record.http_headers
    if record.rec_type in {"response", "revisit"} and http and http.get_statuscode() in {"200", "203"}:
        declared = http.get_header("Content-Type")
    elif record.rec_type == "resource":
        declared = record.content_type
    else:
        return None
    media_type = (declared or "").partition(";")[0].strip().lower()
    if media_type in _VAGUE_TYPES:
        start = record.content_stream().read(1024).lower()
        return "page" if b"<html" in start or b"<!doctype html" in start else None
    return "page" if media_type in _HTML_TYPES else "stylesheet" if media_type == "text/css" else None


def _next_record(handle: int, start: int, size: int) -> int:
    """Where reading can go on after damage."""
    gzipped = os.pread(handle, 2, 0) == GZIP_MAGIC
    marker = GZIP_MAGIC + b"\x08" if gzipped else b"WARC/1."
    while start < size:
        window = os.pread(handle, limits.MIB, start)
        found = window.find(marker)
        if found < 0:
            start += max(1, len(window) - len(marker))
            continue
        start += found
        with contextlib.suppress(zlib.error):
            if not gzipped or zlib.decompressobj(31).decompress(os.pread(handle, _PEEK_BYTES, start), 5) == b"WARC/":
                return start
        start += 1
    return size
