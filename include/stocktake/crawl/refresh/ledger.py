"""The products that a shop is known to have had, and what became of each tonight."""

from __future__ import annotations

import hashlib
import json
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from stocktake.archive.index import Row
from stocktake.crawl.urls.normal import normalise, page_key

Origin = Literal["known", "new", "retired"]  # On the previous day: a product, unheard of, or no longer a product.
# With the last five, the row is no product of this day.
Status = Literal[
    "fetched", "unchanged", "failed", "blocked", "unvisited", "gone", "disallowed", "duplicate", "variant", "dormant"
]  # fmt: skip
_CURRENT = "status NOT IN ('gone', 'disallowed', 'duplicate', 'variant', 'dormant')"
_BATCH = 200
_SCHEMA = """
CREATE TABLE products (number INTEGER PRIMARY KEY, origin TEXT, status TEXT, listed INTEGER, row TEXT,
                       id TEXT, key TEXT, tried_at REAL, digest TEXT, final_key TEXT, canonical_key TEXT,
                       earlier_digest TEXT);
CREATE INDEX by_id ON products (id);
CREATE INDEX by_key ON products (key);
"""


@dataclass(slots=True)
class Product:
    number: int | None  # Its place in the day's order.
    origin: Origin
    status: Status
    listed: bool  # Tonight's source names it.
    row: Row


@lru_cache(maxsize=1024)
def key_of(address: str) -> str:
    """Equal for spellings of one URL."""
    normal = normalise(address)
    return page_key(normal) if normal else address


class Ledger:
    """Kept in a scratch database, so that memory does not grow with the shop."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._db = database
        self._db.executescript(_SCHEMA)
        self._source_is_authority = False

    def add(self, product: Product) -> None:
        values = _columns(product)
        earlier = product.row.page.digest if product.row.page else None
        product.number = self._db.execute(
            f"INSERT INTO products VALUES (NULL{', ?' * 11})", (*values, earlier)
        ).lastrowid

    def save(self, product: Product) -> None:
        names = "origin, status, listed, row, id, key, tried_at, digest, final_key, canonical_key"
        statement = f"UPDATE products SET ({names}) = (?{', ?' * 9}) WHERE number = ?"
        self._db.execute(statement, (*_columns(product), product.number))

    def list_known(self, address: str) -> Product | None:
        """Note that the source lists this address, if some product has it."""
        product = self.at(address)
        if product:
            self._list(product, address)
        return product

    def list_new(self, address: str, product_id: str, may_have_moved: bool = True) -> Product:
        """For an address that no product has. Call it only after `list_known` for all, since an id may have moved."""
        if product := self.list_known(address):
            return product
        product = self.with_id(product_id)
        if product and may_have_moved and not product.listed:
            self._list(product, address)
            return product
        if product:
            product_id = _id_beside(product_id, address)
        product = Product(None, "new", "unvisited", True, Row(product_id, address))
        self.add(product)
        return product

    def undo_move(self, product: Product, old_address: str) -> Product:
        """The product goes back, unlisted. Returns the new product that is at the address to which it had moved."""
        row = product.row
        newcomer = Product(None, "new", "unvisited", True, Row(_id_beside(row.product_id, row.address), row.address))
        row.address, product.listed = old_address, False
        product.status = "gone" if self._source_is_authority else "unvisited"
        self.save(product)
        self.add(newcomer)
        return newcomer

    def with_id(self, product_id: str) -> Product | None:
        return self._one("id = ?", product_id)

    def at(self, address: str) -> Product | None:
        return self._one("key = ?", key_of(address))

    def drop_unlisted(self) -> None:
        """For a source that is the authority on what the shop has."""
        self._source_is_authority = True
        self._db.execute("UPDATE products SET status = 'gone' WHERE status = 'unvisited' AND NOT listed")

    def plan(self, watched: Sequence[str], budget: int | None, unlisted_first: bool) -> int:
        """Choose tonight's visits: watched products, then the stalest. Returns how many they are."""
        self._db.execute("CREATE TEMP TABLE watched (name TEXT PRIMARY KEY)")
        names = {name for watch in watched for name in (watch, key_of(watch))}
        self._db.executemany("INSERT INTO watched VALUES (?)", [(name,) for name in names])
        # A night's pages are fetched, and so stored, in the day's order, unless a budget makes us choose.
        staleness = "CASE WHEN listed OR NOT :unlisted THEN tried_at ELSE 0 END," if budget else ""
        self._db.execute(
            f"""CREATE TEMP TABLE plan AS SELECT number FROM products WHERE status = 'unvisited'
                ORDER BY (id IN watched OR key IN watched) DESC, {staleness} number LIMIT :budget""",
            {"unlisted": unlisted_first, "budget": budget or -1},
        )
        return self._db.execute("SELECT count(*) FROM plan").fetchone()[0]

    def planned(self, status: Status) -> Iterator[Product]:
        place = 0
        while batch := self._db.execute(
            """SELECT plan.rowid, number, origin, status, listed, row FROM plan CROSS JOIN products USING (number)
               WHERE plan.rowid > ? AND status = ? ORDER BY plan.rowid LIMIT ?""",
            (place, status, _BATCH),
        ).fetchall():
            place = batch[-1][0]
            yield from (_product(values[1:]) for values in batch)

    def batches(self, condition: str) -> Iterator[list[Product]]:
        """Products may be saved while this is read. `condition` is SQL of our own, never a page's or user's text."""
        number = 0
        while batch := self._db.execute(
            f"SELECT number, origin, status, listed, row FROM products WHERE number > ? AND ({condition}) "
            "ORDER BY number LIMIT ?",
            (number, _BATCH),
        ).fetchall():
            number = batch[-1][0]
            yield [_product(values) for values in batch]

    def where(self, condition: str) -> Iterator[Product]:
        return (product for batch in self.batches(condition) for product in batch)

    def count(self, condition: str) -> int:
        return self._db.execute(f"SELECT count(*) FROM products WHERE {condition}").fetchone()[0]

    def current(self) -> Iterator[Product]:
        """The day's products. A new one counts once it has been visited."""
        return self.where(f"{_CURRENT} AND (origin = 'known' OR status != 'unvisited')")

    def retired(self) -> Iterator[Product]:
        return self.where(f"NOT {_CURRENT} OR (origin = 'retired' AND status = 'unvisited')")

    def sharing(self, column: Literal["final_key", "canonical_key"], most: int) -> Iterator[list[Product]]:
        """Groups of the day's products that agree in a column."""
        self._db.execute(
            f"""CREATE TEMP TABLE same_{column} AS SELECT json_group_array(number) FROM products
                WHERE {_CURRENT} AND {column} IS NOT NULL GROUP BY {column} HAVING count(*) BETWEEN 2 AND ?""",
            (most,),
        )
        for (numbers,) in self._db.execute(f"SELECT * FROM same_{column}"):
            yield [product for number in sorted(json.loads(numbers)) if (product := self.numbered(number))]

    def numbered(self, number: int) -> Product | None:
        return self._one("number = ?", number)

    def freshest_unvisited(self) -> Product | None:
        query = (
            "SELECT number FROM products WHERE status = 'unvisited' AND digest NOT NULL ORDER BY tried_at DESC LIMIT 1"
        )
        found = self._db.execute(query).fetchone()
        return found and self.numbered(found[0])

    def became_alike(self) -> int:
        """The most products that had different pages, and tonight have one and the same."""
        query = """SELECT count(DISTINCT earlier_digest) AS products FROM products
                   WHERE status IN ('fetched', 'unchanged') AND digest != earlier_digest
                   GROUP BY digest ORDER BY products DESC LIMIT 1"""
        return (self._db.execute(query).fetchone() or [0])[0]

    def reasons(self, most: int) -> list[tuple[str, int]]:
        """Why tonight's visits brought no page, the commonest first."""
        query = """SELECT json_extract(row, '$.error') AS reason, count(*) FROM plan CROSS JOIN products USING (number)
                   WHERE status NOT IN ('fetched', 'unchanged') AND reason NOT NULL
                   GROUP BY reason ORDER BY 2 DESC, 1 LIMIT ?"""
        return self._db.execute(query, (most,)).fetchall()

    def tally(self) -> Counter[tuple[Origin, Status]]:
        rows = self._db.execute("SELECT origin, status, count(*) FROM products GROUP BY 1, 2")
        return Counter({(origin, status): count for origin, status, count in rows})

    def _list(self, product: Product, address: str) -> None:
        if not product.listed:
            product.listed, product.status, product.row.address = True, "unvisited", address
            self.save(product)

    def _one(self, condition: str, value: str | int) -> Product | None:
        query = f"SELECT number, origin, status, listed, row FROM products WHERE {condition} ORDER BY number LIMIT 1"
        found = self._db.execute(query, (value,)).fetchone()
        return found and _product(found)


def _id_beside(taken: str, address: str) -> str:
    return f"{taken}-{hashlib.sha1(key_of(address).encode(), usedforsecurity=False).hexdigest()[:8]}"


def _product(values: Sequence) -> Product:
    number, origin, status, listed, row = values
    return Product(number, origin, status, bool(listed), Row.from_json(json.loads(row)))


def _columns(product: Product) -> tuple:
    row, page = product.row, product.row.page
    final = key_of(page.url) if page and page.url else None
    canonical = key_of(page.canonical) if page and page.canonical else final
    keys = row.product_id, key_of(row.address), row.tried_at, page and page.digest, final, canonical
    return product.origin, product.status, product.listed, row.to_json(), *keys
