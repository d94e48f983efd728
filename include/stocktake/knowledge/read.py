"""A knowledge base from a user's file. Its content tells the format, whatever its name."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from stocktake.errors import InputError
from stocktake.knowledge.base import KnowledgeBase, KnownProduct
from stocktake.knowledge.columns import COLUMN_NAMES, NumberedRow, RowReader
from stocktake.knowledge.merchant import feed_rows
from stocktake.text.spreadsheets import open_bytes, open_text, read_numbered_table

_SPACE = re.compile(r"[\s\ufeff]*")


def read_knowledge(path: Path | str) -> KnowledgeBase:
    return KnowledgeBase(read_products(Path(path)))


def read_products(path: Path) -> Iterator[KnownProduct]:
    """The products of a CSV, XLSX, JSONL, JSON or Parquet file or a Merchant feed, each with an id of its own."""
    rows, row_word = _rows(path)
    ids: Counter[str] = Counter()
    has_features = False
    for number, product in enumerate(RowReader(path, row_word).products(rows), 1):
        given = product.id or str(number)
        ids[given] += 1
        product.id = given if ids[given] == 1 else f"{given}#{ids[given]}"
        product.origin = f"file:{path.name}"
        has_features = has_features or bool(product.features)
        yield product
    if not ids:
        raise InputError(f"{path} holds no products")
    if not has_features:
        raise InputError(f"{path} gives no product any features: add a column for each, or 'feature' and 'value'")


def _rows(path: Path) -> tuple[Iterator[NumberedRow], str]:
    with open_bytes(path) as file:
        start = file.read(1024)
    if start.startswith(b"PAR1"):
        return _parquet_rows(path), "row"
    first = start.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").replace(b"\0", b"")
    if first.startswith(b"<"):
        return feed_rows(path), "line"
    if re.match(rb"\{|\[\s*[{\]]", first) or {".jsonl", ".ndjson", ".json"} & set(map(str.lower, path.suffixes)):
        return _json_rows(path), "line"
    return read_numbered_table(path, COLUMN_NAMES, respell=False), "line"


def _parquet_rows(path: Path) -> Iterator[NumberedRow]:
    import pyarrow
    from pyarrow import parquet

    try:
        with open_bytes(path) as file:
            batches = parquet.ParquetFile(file).iter_batches(batch_size=2048)
            yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)
    except pyarrow.ArrowException as error:
        raise InputError(f"{path} cannot be read as Parquet: {error}") from error


def _json_rows(path: Path) -> Iterator[NumberedRow]:
    for line, value in _json_values(path):
        if isinstance(value, dict) and isinstance(value.get("products"), list):
            value = value["products"]
        for row in value if isinstance(value, list) else [value]:
            if not isinstance(row, dict):
                raise InputError(f"{path}, line {line}: expected an object with 'name' and 'features'")
            yield line, row


def _json_values(path: Path) -> Iterator[tuple[int, object]]:
    """A value from each line; from the first that holds no whole value on, values that run over lines."""
    decoder = json.JSONDecoder(parse_float=str, strict=False)
    with open_text(path) as file:
        for line, text in enumerate(file, 1):
            if not (stripped := text.strip().strip("\ufeff\x1a")):
                continue
            try:
                value = decoder.decode(stripped)
            except (ValueError, RecursionError):
                yield from _spread_values(path, text + file.read(), line, decoder)
            else:
                yield line, value


def _spread_values(path: Path, text: str, line: int, decoder: json.JSONDecoder) -> Iterator[tuple[int, object]]:
    position = 0
    while (start := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", position, start)
        try:
            value, position = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            noticed = line + text.count("\n", start, error.pos)
            where = f"column {error.colno}" if noticed == line else f"noticed at line {noticed}"
            raise InputError(f"{path}, line {line}: not valid JSON ({error.msg}, {where})") from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}, line {line}: the JSON is nested too deeply or holds a huge number") from error
        yield line, value
        line += text.count("\n", start, position)
