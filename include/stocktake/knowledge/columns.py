"""Products from rows, whatever the columns are called: wide or long tables, JSON lines, Merchant feeds."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Any

from stocktake.errors import InputError
from stocktake.knowledge.base import KnownProduct
from stocktake.matching.codes import gtin_key
from stocktake.progress import log
from stocktake.text.private_columns import is_private
from stocktake.text.spreadsheets import column_key

NumberedRow = tuple[int, Mapping[str, Any]]

# Where a table has several of a role's names, the earliest takes the role and the others stay features.
_ROLES = {
    "id": "id productid itemid",
    "name": "productname producttitle title name product itemname produktname bezeichnung "
    "nom nombre nome naam название",
    "brand": "brand brandname manufacturer vendor marke hersteller marque marca merk бренд",
    "mpn": "mpn manufacturerpartnumber partnumber herstellernummer",
    "gtin": "gtin gtins ean ean13 gtin13 gtin14 gtin12 gtin8 upc isbn isbn13 barcode eancode",
    "category": "category producttype googleproductcategory kategorie catégorie categoría categoria",
    "feature": "feature featurename attribute attributename property propertyname spec specname specification key",
    "value": "value featurevalue attributevalue propertyvalue specvalue",
    "unit": "unit",
    "features": "features specs attributes specifications",
}
# What a Google Merchant feed says of the offer, and not of the product.
_OFFER_COLUMN = re.compile(
    r"(?:description|\w*link|availability\w*|\w*price|salepriceeffectivedate|condition|adult|identifierexists|"
    r"itemgroupid|isbundle|expirationdate|customlabel|(?:free)?shipping\w*|tax\w*|ads\w+|promotionid|\w+destination|"
    r"unitpricing\w+|producthighlight|m(?:in|ax)handlingtime|installment|loyalty\w+|costofgoodssold|pause|guid|pubdate|"
    r"updated|summary|googleproductcategory|producttype)\d*"
)
_NO_VALUE = frozenset({"", "-", "–", "—", "n/a", "#n/a", "null", "nan", "\\n"})
_TAG = re.compile(r"</?(?:b|i|p|br|em|strong|span|div|ul|li)\b[^<>]*>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{2,8};")
_SPREADSHEET_NUMBER = re.compile(r"(\d)[.,](\d+)E\+(\d{1,2})", re.IGNORECASE)
COLUMN_NAMES = frozenset(name for names in _ROLES.values() for name in names.split())


class RowReader:
    """Turns one file's rows into products. What it has to leave out, it reports once, with the first line."""

    def __init__(self, path: Path, row_word: str = "line") -> None:
        self._path = path
        self._row_word = row_word
        self._problems: dict[str, list[int]] = {}

    def products(self, rows: Iterable[NumberedRow]) -> Iterator[KnownProduct]:
        long_form: dict[object, KnownProduct] = {}
        last: KnownProduct | None = None
        for line, row in rows:
            roles, others = _layout(tuple(row))
            cells = {role: row[column] for role, column in roles.items()}
            if "name" not in roles and not (last and "id" in roles):
                raise InputError(f"{self._where(line)}: no 'name' or 'title' among {', '.join(list(row)[:12])}")
            if "feature" in roles:
                last = self._add_feature(line, cells, long_form, last)
            elif product := self._product(line, cells):
                nested = self._nested_features(line, cells.get("features"))
                product.features = _features(row, others) if nested is None else nested
                if nested is None and "features" in roles:
                    _add(product.features, roles["features"], _text(cells["features"]))
                yield product
        yield from (product for product in long_form.values() if product.features)
        for problem, lines in self._problems.items():
            more = f" and {len(lines) - 1} more" if len(lines) > 1 else ""
            log.warning("%s%s: %s", self._where(lines[0]), more, problem)

    def _where(self, line: int) -> str:
        return f"{self._path}, {self._row_word} {line}"

    def _add_feature(
        self, line: int, cells: dict[str, Any], products: dict[object, KnownProduct], last: KnownProduct | None
    ) -> KnownProduct | None:
        if not _text(cells["feature"]):
            self._problems.setdefault("the row names no feature", []).append(line)
        key = _text(cells.get("id")) or tuple(_text(cells.get(role)) for role in ("name", "brand", "mpn", "gtin"))
        continues = last is not None and (not any(key) or (key[0] == last.name and not any(key[1:])))  # Merged cells.
        product = last if continues else products.get(key) or self._product(line, cells)
        if product:
            if not continues:
                products[key] = product
            value = _text(cells["value"])
            _add(product.features, _text(cells["feature"]), value and f"{value} {_text(cells.get('unit'))}".strip())
        return product

    def _product(self, line: int, cells: dict[str, Any]) -> KnownProduct | None:
        name, brand, category = (_text(cells.get(role)) for role in ("name", "brand", "category"))
        mpn, gtins = self._code(line, _text(cells.get("mpn"))), self._gtins(line, cells.get("gtin"))
        if not (name or mpn or gtins):
            self._problems.setdefault("left out, for it has no name, MPN or GTIN", []).append(line)
            return None
        name = name or f"{brand} {mpn or gtins[0]}".strip()
        own_id = _text(cells.get("id"))
        return KnownProduct(own_id, name, brand or None, mpn or None, gtins, category or None, {}, None)

    def _code(self, line: int, text: str) -> str:
        """A code as it was before a spreadsheet took it for a number, or nothing if digits were lost."""
        found = _SPREADSHEET_NUMBER.fullmatch(text)
        if not found:
            return text
        if len(found[2]) == int(found[3]):
            return found[1] + found[2]
        problem = "a spreadsheet cut a code to the form 4.00638E+12, so it is ignored; format the column as text"
        self._problems.setdefault(problem, []).append(line)
        return ""

    def _gtins(self, line: int, cell: Any) -> tuple[str, ...]:
        text = self._code(line, _text(cell))
        if whole := gtin_key(re.sub(r"[.,]0+$|(?<=\d)[.,'](?=\d{3}\b)", "", text)):
            return (whole,)
        keys = [gtin_key(code) for code in re.split(r"[,;|/\s]+", text) if code]
        if None in keys:
            self._problems.setdefault("a GTIN with a wrong length or check digit is ignored", []).append(line)
        return tuple(dict.fromkeys(filter(None, keys)))

    def _nested_features(self, line: int, cell: Any) -> dict[str, str] | None:
        """None if the cell is empty or plain text, and so a column like any other."""
        if isinstance(cell, str):
            try:
                cell = json.loads(cell) if cell.startswith(("{", "[")) else None
            except (ValueError, RecursionError):
                cell = None
        if cell is None:
            return None
        features: dict[str, str] = {}
        try:
            for pair in cell.items() if isinstance(cell, dict) else cell:
                if isinstance(pair, str):
                    raise TypeError(pair)
                name, value = (pair["name"], pair["value"]) if isinstance(pair, dict) else pair
                for inner_name, inner_value in value.items() if isinstance(value, dict) else [(name, value)]:
                    _add(features, _text(inner_name), _text(inner_value))
        except (TypeError, ValueError, KeyError) as error:
            raise InputError(f"{self._where(line)}: 'features' must map names to values") from error
        return features


@lru_cache(maxsize=256)
def _layout(columns: tuple[str, ...]) -> tuple[dict[str, str], dict[str, str]]:
    """The column of each role, and the feature name of each other column."""
    keys = {column_key(column.removeprefix("g:")): column for column in reversed(columns)}
    roles = {}
    for role, names in _ROLES.items():
        if found := next((keys[name] for name in names.split() if name in keys), None):
            roles[role] = found
    product_names = [keys[name] for name in _ROLES["name"].split() if name in keys and name != "name"]
    if "value" in roles and "feature" not in roles and "name" in keys and product_names:
        roles |= {"name": product_names[0], "feature": keys["name"]}  # product, name, value
    if not ("feature" in roles and "value" in roles):
        roles = {role: column for role, column in roles.items() if role not in {"feature", "value", "unit"}}
    is_feed = "title" in keys and not keys.keys().isdisjoint({"link", "imagelink", "availability"})
    shown = (column for column in columns if column not in roles.values() and not is_private(column))
    others = {column: column.removeprefix("g:") for column in shown}
    if is_feed:
        others = {
            column: re.sub(r"^product[ _]", "", name, flags=re.IGNORECASE).replace("_", " ").capitalize()
            for column, name in others.items()
            if not _OFFER_COLUMN.fullmatch(column_key(name))
        }
    return roles, others


def _features(row: Mapping[str, Any], names: dict[str, str]) -> dict[str, str]:
    features: dict[str, str] = {}
    for column, name in names.items():
        if re.fullmatch(r"Detail(?: ?\(.*)?", name) and column != name:
            for detail_name, value in _details(row[column]):
                _add(features, detail_name, value)
        else:
            _add(features, name, _text(row[column]))
    return features


def _details(cell: Any) -> Iterable[tuple[str, str]]:
    """A Merchant feed's product_detail: pairs, or in delimited text `section:name:value,section:name:value`."""
    if isinstance(cell, list):
        return cell
    part = r'\s*("[^"]*"|[^:,"]*)\s*'
    found = re.findall(rf'(?:^|,){part}:{part}:\s*("[^"]*"|.*?)(?=,[^:,]*:[^:,]*:|$)', _text(cell))
    return [(name.strip('" '), value.strip('" ')) for _, name, value in found]


def _add(features: dict[str, str], name: str, value: str) -> None:
    name = name.rstrip(": ")
    if name and value and features.setdefault(name, value) != value:
        features[name] += f", {value}"


def _text(value: Any) -> str:
    if isinstance(value, str):
        if "<" in value or "&" in value:  # Exports from shops carry their pages' markup.
            value = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _TAG.sub(" ", value))
        text = " ".join(value.split())
        return "" if len(text) < 5 and text.lower() in _NO_VALUE else text
    if isinstance(value, (list, tuple)):
        return ", ".join(filter(None, map(_text, value)))
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, float):
        return _text(f"{Decimal(repr(value)):f}".removesuffix(".0"))
    if isinstance(value, bytes):
        return _text(value.decode(errors="replace"))
    if isinstance(value, dict):
        return _text(value.get("name") or list(value.values()))
    return "" if value is None else str(value)
