"""Single WARC records: writing ours, and reading anyone's."""

from __future__ import annotations

import base64
import hashlib
import re
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from stocktake import limits
from stocktake.archive.compression import GZIP_MAGIC, DamagedError, decode_content, gunzip, gzip

_HEAD_BYTES = limits.MIB
_BLANK_LINE = re.compile(rb"\r?\n\r?\n")
_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,8})[^\r\n]*\r?\n")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f]")


@dataclass(frozen=True, slots=True)
class WarcRecord:
    fields: dict[str, str]  # Names are in lower case, here and in `headers`.
    headers: dict[str, str]
    body: bytes

    @property
    def date(self) -> datetime | None:
        return parse_date(self.fields.get("warc-date"))


def payload_digest(body: bytes) -> str:
    return "sha1:" + base64.b32encode(hashlib.sha1(body, usedforsecurity=False).digest()).decode()


def parse_date(text: str | None) -> datetime | None:
    try:
        date = datetime.fromisoformat(text or "")
    except ValueError:
        return None
    return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)


def response_record(url: str, date: datetime, headers: Mapping[str, str], body: bytes, digest: str) -> bytes:
    """One gzip member. The body is stored decoded, and the headers say so."""
    head = b"HTTP/1.1 200 OK\r\n" + _head({**headers, "Content-Length": str(len(body))})
    fields = {
        "WARC-Target-URI": url.replace(" ", "%20"),
        "WARC-Payload-Digest": digest,
        "Content-Type": "application/http;msgtype=response",
    }
    return _record("response", date, fields, head, body)


def info_record(date: datetime, about: Mapping[str, str]) -> bytes:
    return _record("warcinfo", date, {"Content-Type": "application/warc-fields"}, b"", _head(about)[:-2])


def read_record(raw: bytes, limit: int = limits.DECOMPRESSED_BYTES) -> WarcRecord:
    """Raises PageError for a record that is damaged or too large."""
    if raw.startswith(GZIP_MAGIC):
        raw = gunzip(raw, limit + _HEAD_BYTES)
    if not raw.startswith(b"WARC/"):
        raise DamagedError("no WARC record starts here")
    fields, start = _read_head(raw, 0, len(raw))
    length = fields.get("content-length", "")
    if not (length.isascii() and length.isdigit()) or (end := start + int(length)) > len(raw):
        raise DamagedError("the WARC record is cut short")
    if fields.get("warc-type") == "resource" or not raw.startswith(b"HTTP/", start):
        return WarcRecord(fields, {"content-type": fields.get("content-type", "")}, raw[start:end])
    headers, start = _read_head(raw, start, end)
    body = raw[start:end]
    if "chunked" in headers.get("transfer-encoding", "").lower():
        body = _unchunk(body)
    return WarcRecord(fields, headers, _decoded(body, headers.get("content-encoding")))


def _decoded(body: bytes, content_encoding: str | None) -> bytes:
    try:
        return decode_content(body, content_encoding)
    except DamagedError:
        if (
            body[:64].lstrip().startswith(b"<")
        ):  # Tools that record a browser store the decoded body under the old header.
            return body
        raise


def _record(kind: str, date: datetime, fields: Mapping[str, str], head: bytes, body: bytes) -> bytes:
    mandatory = {
        "WARC-Type": kind,
        "WARC-Record-ID": f"<urn:uuid:{uuid.uuid4()}>",
        "WARC-Date": date.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z"),
        "Content-Length": str(len(head) + len(body)),
    }
    return gzip(b"".join((b"WARC/1.1\r\n", _head({**mandatory, **fields}), head, body, b"\r\n\r\n")))


def _head(fields: Mapping[str, str]) -> bytes:
    lines = "".join(f"{name}: {_CONTROLS.sub('', value)}\r\n" for name, value in fields.items())
    return lines.encode("utf-8", "replace") + b"\r\n"


def _read_head(raw: bytes, start: int, end: int) -> tuple[dict[str, str], int]:
    blank = _BLANK_LINE.search(raw, start, min(end, start + _HEAD_BYTES))
    if not blank:
        raise DamagedError("the WARC record is cut short in its headers")
    lines = (line.partition(":") for line in raw[start : blank.start()].decode("utf-8", "replace").split("\n")[1:])
    return {name.strip().lower(): value.strip() for name, _, value in lines}, blank.end()


def _unchunk(body: bytes) -> bytes:
    chunks: list[bytes] = []
    position = 0
    while found := _CHUNK_SIZE.match(body, position):
        size = int(found[1], 16)
        if size == 0:
            return b"".join(chunks)
        position = found.end() + size
        chunks.append(body[found.end() : position])
    if chunks:
        raise DamagedError("the chunked body is cut short")
    return body  # Already joined by the tool that wrote it.
