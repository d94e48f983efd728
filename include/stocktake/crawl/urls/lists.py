"""Lists of URLs as people save them: text, CSV, a spreadsheet or JSON lines, in any encoding."""

from __future__ import annotations

import io
import re
from dataclasses import dataclass
from pathlib import Path

from stocktake.crawl.urls.normal import is_file, normalise
from stocktake.errors import InputError
from stocktake.text.decode import decode
from stocktake.text.spreadsheets import csv_rows, open_workbook

_URL = re.compile(r"(?:https?://|www\.)\S.*", re.IGNORECASE)
_BARE = re.compile(r"(?:[\w-]+\.)+[a-z]{2,}(?::\d+)?/\S*", re.IGNORECASE)  # shop.example/page
_WRAPPED = re.compile(r"""["'<(](https?://[^\s"<>]+?)["'>)<](?=[\s,;})\]/]|$)""", re.IGNORECASE)
_NEXT_CELL = re.compile(r"\s+#.*|[,;|\s]+https?://.*|[,;\s]+$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class UrlList:
    urls: list[str]  # As written, in order, repeats included.
    skipped: list[str]  # Lines with no URL, other than comments and the headings before the first URL.


def read_url_file(path: str | Path) -> UrlList:
    try:
        return parse_url_list(Path(path).read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def parse_url_list(content: bytes, name: str) -> UrlList:
    rows = _sheet_rows(content, name) if content.startswith(b"PK\x03\x04") else _text_rows(content, name)
    urls, skipped = [], []
    for cells in rows:
        found = [url for url in map(_url_in, cells) if url]
        text = " ".join(cells).strip()
        if found:
            urls.append(next((url for url in found if not is_file(url)), found[0]))
        elif text and (urls or "/" in text):
            skipped.append(text)
    if not urls:
        raise InputError(f"{name} lists no URL; write one on each line, such as https://shop.example/product")
    return UrlList(urls, skipped)


def with_scheme(url: str) -> str:
    return url if re.match(r"[a-z][a-z0-9+.-]*://", url, re.IGNORECASE) else "https://" + url


def _url_in(cell: str) -> str | None:
    text = cell.strip().strip("\ufeff\u200b")
    if _URL.match(text) or _BARE.fullmatch(text):
        url = _NEXT_CELL.sub("", text)
    elif found := _WRAPPED.search(text.replace("\\/", "/")) or re.search(r"\s(https?://\S+)", text):
        url = found[1]
    else:
        return None
    return url if normalise(with_scheme(url[:2000])) else None


def _text_rows(content: bytes, name: str) -> list[list[str]]:
    lines = re.split(r"\r\n?|\n", decode(content).rstrip("\x1a"))
    lines = ["" if line.lstrip().startswith("#") else line for line in lines]
    separator = _separator([line for line in lines if line.strip()])
    return [cells for _, cells in csv_rows(lines, separator, name)] if separator else [[line] for line in lines]


def _separator(lines: list[str]) -> str | None:
    """URLs may hold commas and semicolons, so those part cells only where something shows that this is a table."""
    sample = lines[:200]
    if any(re.search(r"\thttp|://\S*\t+\S", line.strip()) for line in sample):
        return "\t"
    if any(line.lstrip().startswith(("{", "[")) for line in sample[:1]):
        return None
    return next((separator for separator in ";,|" if _parts_cells(separator, sample)), None)


def _parts_cells(separator: str, lines: list[str]) -> bool:
    holding = [line.strip() for line in lines if separator in line]
    if len(holding) < len(lines) / 2:
        return False
    if any(separator in _URL.split(line)[0] or f'"{separator}' in line for line in holding):
        return True
    # With no heading, `url,Blue lamp` and `url,19.90` are told from `/lamp,12.html` by what follows the separator.
    last_cells = [line.rpartition(separator)[2] for line in holding]
    if separator != ",":
        return not any("=" in cell or "/" in cell for cell in last_cells)
    return len(holding) == len(lines) and any(re.fullmatch(r"|[^#]* [^#]*|\d+\.\d+|[A-Za-z]+", c) for c in last_cells)


def _sheet_rows(content: bytes, name: str) -> list[list[str]]:
    with open_workbook(io.BytesIO(content), name, with_links=True) as book:
        rows = (row for sheet in book.worksheets for row in sheet.iter_rows())
        return [[str((cell.hyperlink and cell.hyperlink.target) or cell.value or "") for cell in row] for row in rows]
