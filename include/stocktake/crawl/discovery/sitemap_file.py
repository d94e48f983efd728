"""One sitemap's entries, whatever its form. The bytes decide, since content types and file names are often wrong.

It is scanned, not parsed as XML: real sitemaps have bare ampersands and cut-off ends, and a scanner has no entities
of the document's own to expand.
"""

from __future__ import annotations

import codecs
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from w3lib.encoding import html_encoding

from stocktake import limits
from stocktake.errors import PageError

_CHUNK = 256 * 1024
_LONGEST = 8 * limits.URL_LENGTH  # An entry that is still open after so many characters is dropped.
_ROOT = re.compile(r"<(?:[\w.-]+:)?(urlset|sitemapindex|rss|feed|html)[\s>]", re.IGNORECASE)
_TOKEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<(?P<tag>[\w.:-]{1,60})(?P<attributes>\s[^<>]*)?>"
    r"(?:\s*<!\[CDATA\[(?P<data>[^<>]*?)\]\]>|(?P<text>[^<]*))",
    re.DOTALL,
)
_HREF = re.compile(r"""\bhref\s*=\s*["']([^"']*)""")
_OTHER_RELATION = re.compile(r"""\brel\s*=\s*["'](?!alternate)""")
_REFERENCE = re.compile(r"&(?:(amp|lt|gt|quot|apos)|#(\d{1,6})|#x([0-9a-fA-F]{1,5}));")
_PREDEFINED = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}


class SitemapEntry(NamedTuple):
    url: str  # As written; it may be relative.
    is_sitemap: bool


def read_sitemap(body: bytes) -> Iterator[SitemapEntry]:
    """Raises PageError for what is no sitemap, and for one that is cut off or too large after giving what it had."""
    chunks = _decoded(_limited(_unpacked(_unpacked(_pieces(body)))))  # Servers do gzip a .gz file once more.
    first = next(chunks, "").removeprefix("\ufeff")
    root = _ROOT.search(first)
    if root and root[1].lower() != "html":
        yield from _xml_entries(chain([first], chunks), root[1].lower())
    elif not root and re.search(r"^\s*https?://", first[:_LONGEST], re.MULTILINE | re.IGNORECASE):
        yield from _text_entries(chain([first], chunks))
    else:
        raise PageError("it is a web page, not a sitemap" if root else "it is not a sitemap")


def _pieces(body: bytes) -> Iterator[bytes]:
    return (body[start : start + _CHUNK] for start in range(0, len(body), _CHUNK))


def _unpacked(chunks: Iterator[bytes]) -> Iterator[bytes]:
    first = next(chunks, b"")
    if not first.startswith(b"\x1f\x8b"):
        yield from chain([first], chunks)
        return
    inflater = zlib.decompressobj(wbits=31)
    try:
        for chunk in chain([first], chunks):
            while not inflater.eof and (piece := inflater.decompress(chunk, _CHUNK)):
                yield piece
                chunk = inflater.unconsumed_tail
    except zlib.error as error:
        raise PageError("its gzip data is damaged") from error
    if not inflater.eof:
        raise PageError("it is cut off")


def _limited(chunks: Iterable[bytes]) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if size > limits.SITEMAP_BYTES:
            raise PageError(f"it is larger than {limits.SITEMAP_BYTES // limits.MIB} MiB")
        yield chunk


def _decoded(chunks: Iterator[bytes]) -> Iterator[str]:
    first = next(chunks, b"")
    return codecs.iterdecode(chain([first], chunks), html_encoding(None, first), "replace")


def _text_entries(chunks: Iterable[str]) -> Iterator[SitemapEntry]:
    rest = ""
    for chunk in chain(chunks, ["\n"]):
        *lines, rest = re.split(r"[\r\n]", rest[:_LONGEST] + chunk)
        for line in map(str.strip, lines):
            if line.lower().startswith(("http://", "https://")):
                yield SitemapEntry(line, line.endswith((".xml", ".xml.gz")))


def _xml_entries(chunks: Iterable[str], root: str) -> Iterator[SitemapEntry]:
    wanted = "link" if root in {"rss", "feed"} else "loc"
    parent, closed = None, False  # The entry whose address is still to come, and its namespace prefix.
    for piece in _whole_pieces(chunks):
        closed = closed or bool(re.search(rf"</(?:[\w.-]+:)?{root}\s*>|<{root}[^<>]*/>", piece, re.IGNORECASE))
        for token in _TOKEN.finditer(piece):
            prefix, _, tag = (token["tag"] or "").lower().rpartition(":")
            if tag in {"url", "sitemap", "item", "entry"}:
                parent = (prefix, tag)
            elif tag == wanted and parent and prefix in {parent[0], "g"} and (url := _address(token)):
                yield SitemapEntry(url, root == "sitemapindex" or parent[1] == "sitemap")
                parent = None
    if not closed:
        raise PageError("it is cut off")


def _whole_pieces(chunks: Iterable[str]) -> Iterator[str]:
    """The text in pieces that end after a closing tag and outside comments, so no address is ever cut in two."""
    rest = ""
    for chunk in chunks:
        text = rest + chunk
        if (comment := text.rfind("<!--")) > text.rfind("-->"):
            yield text[:comment]
            rest = "<!--" + text[max(comment + 4, len(text) - 2) :]
            continue
        end = text.rfind(">") if text.rstrip().endswith("/>") else _last_close(text)
        end = max(end, text.rfind("-->") + 2 if "-->" in text else -1)
        yield text[: end + 1]
        rest = text[end + 1 :][-_LONGEST:]


def _last_close(text: str) -> int:
    start = text.rfind("</", 0, text.rfind(">") + 1)
    return text.find(">", start) if start >= 0 else -1


def _address(token: re.Match[str]) -> str | None:
    attributes = token["attributes"] or ""
    if href := _HREF.search(attributes):
        return None if _OTHER_RELATION.search(attributes) else _REFERENCE.sub(_character, href[1])
    if token["data"] is not None:
        return token["data"].strip()
    return _REFERENCE.sub(_character, token["text"].strip())


def _character(match: re.Match[str]) -> str:
    return _PREDEFINED[match[1]] if match[1] else chr(int(match[2]) if match[2] else int(match[3], 16))
