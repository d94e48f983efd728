"""Google Merchant feeds in RSS or Atom, as rows."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from stocktake.errors import InputError
from stocktake.knowledge.columns import NumberedRow
from stocktake.knowledge.xml import stream_elements
from stocktake.text.spreadsheets import open_bytes


def feed_rows(path: Path) -> Iterator[NumberedRow]:
    with open_bytes(path) as file:
        file.seek(_leading_space(file.read(1024)))
        try:
            for item in stream_elements(file, "item", "entry"):
                yield item.sourceline, _row(item)
        except etree.XMLSyntaxError as error:
            raise InputError(f"{path} is not well-formed XML: {error.msg}") from error
        except InputError as error:
            raise InputError(f"{path}: {error}") from error


def _leading_space(start: bytes) -> int:
    """Shop plug-ins often print an empty line before the XML declaration, where XML allows none."""
    rest = start.removeprefix(b"\xef\xbb\xbf").lstrip()
    return len(start) - len(rest) if rest.startswith(b"<?") else 0


def _row(item: Any) -> dict[str, Any]:
    row: dict[str, Any] = {"title": [], "link": [], "product_detail": []}
    for child in item.iterchildren("*"):
        name = etree.QName(child).localname.lower()
        if name == "product_detail":
            pair = (_text(child.find("{*}attribute_name")), _text(child.find("{*}attribute_value")))
            row[name].append(pair)
        elif name in {"id", "title"}:  # Atom has its own beside Google's.
            if child.prefix or not row.get(name):
                row[name] = _text(child)
        elif child.find("*") is None:
            row.setdefault(name, []).append(_text(child))
    return row


def _text(element: Any) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())
