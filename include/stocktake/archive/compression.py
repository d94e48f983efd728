"""Undoing compression, without letting a small input become a huge output."""

from __future__ import annotations

import sys

from isal import isal_zlib

from stocktake import limits
from stocktake.errors import PageError

GZIP_MAGIC = b"\x1f\x8b"
_GZIP, _ZLIB, _RAW_DEFLATE = 31, 15, -15


class TooLargeError(PageError):
    def __init__(self, limit: int, when: str = "") -> None:
        super().__init__(f"the page is larger than {limit // limits.MIB} MiB {when}".strip())


class DamagedError(PageError):
    """Compressed data is cut short or corrupt."""


def gzip(data: bytes) -> bytes:
    return isal_zlib.compress(data, 2, _GZIP)


def gunzip(data: bytes, limit: int = limits.DECOMPRESSED_BYTES) -> bytes:
    """All members of a gzip stream. Their checksums are verified."""
    body, rest = _inflate(data, _GZIP, limit, limit)
    members, room = [body], limit - len(body)
    while rest.startswith(GZIP_MAGIC):
        body, rest = _inflate(rest, _GZIP, room, limit)
        if not body:  # Else a stream of empty members would take quadratic time.
            break
        members.append(body)
        room -= len(body)
    return b"".join(members)


def decode_content(body: bytes, content_encoding: str | None, limit: int = limits.DECOMPRESSED_BYTES) -> bytes:
    """Undo a Content-Encoding. Labels that name no compression, such as `utf-8`, change nothing."""
    if not content_encoding or not body:
        return body
    for coding in reversed(content_encoding.lower().replace(" ", "").split(",")[:4]):
        if coding in {"gzip", "x-gzip"} and body.startswith(GZIP_MAGIC):
            body = gunzip(body, limit)
        elif coding == "deflate":
            wrapped = body[:1] != b"" and body[0] & 0x0F == 8 and int.from_bytes(body[:2]) % 31 == 0
            body = _inflate(body, _ZLIB if wrapped else _RAW_DEFLATE, limit, limit)[0]
        elif coding == "br":
            body = _unbrotli(body, limit)
        elif coding == "zstd":
            body = _unzstd(body, limit)
    return body


def _inflate(data: bytes, window: int, room: int, limit: int) -> tuple[bytes, bytes]:
    stream = isal_zlib.decompressobj(window)
    try:
        body = stream.decompress(data, room + 1)
    except isal_zlib.error as error:  # type: ignore[misc]  # Its stub lacks the base class.
        raise DamagedError(f"the compressed data is corrupt ({error})") from error
    return _whole(body, stream.eof, room, limit), stream.unused_data


def _unbrotli(data: bytes, limit: int) -> bytes:
    import brotli

    stream = brotli.Decompressor()
    try:
        body = stream.process(data, output_buffer_limit=limit + 1)
    except brotli.error as error:
        raise DamagedError("the compressed data is corrupt (brotli)") from error
    return _whole(body, stream.is_finished(), limit, limit)


def _unzstd(data: bytes, limit: int) -> bytes:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    frames, room = [], limit
    while data:
        stream = zstd.ZstdDecompressor()
        try:
            frames.append(_whole(stream.decompress(data, room + 1), stream.eof, room, limit))
        except zstd.ZstdError as error:
            raise DamagedError("the compressed data is corrupt (zstd)") from error
        room -= len(frames[-1])
        data = stream.unused_data if frames[-1] else b""
    return b"".join(frames)


def _whole(body: bytes, finished: bool, room: int, limit: int) -> bytes:
    if len(body) > room:
        raise TooLargeError(limit, "when decompressed")
    if not finished:
        raise DamagedError("the compressed data is cut short")
    return body
