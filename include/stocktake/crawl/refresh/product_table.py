"""The products that a shop is known to have had, and what became of each tonight."""

from __future__ import annotations

import hashlib
import json
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from stocktake.archive.index import Row
from stocktake.crawl.urls.normal import normalise, page_key

Origin = Literal["known", "new", "retired"]  # On the previous day: a product, unheard of, or no longer a product.
# refreshed: a listing or the feed stood in for its page. With the last five, the row is no product of this day.
Status = Literal["fetched", "unchanged", "refreshed", "failed", "blocked", "unvisited",
                 "gone", "disallowed", "duplicate", "variant", "dormant"]  # fmt: skip
Reason = Literal["changed", "audit", "turn", "replaced"]
_CURRENT = "status NOT IN ('gone', 'disallowed', 'duplicate', 'variant', 'dormant')"
_OF_THE_DAY = f"{_CURRENT} AND (origin = 'known' OR status != 'unvisited')"  # A new product counts once it is visited.
_READ = "number, origin, status, listed, row, reason, covered_by"
_WRITTEN = """origin, status, listed, row, reason, covered_by,
              id, key, tail, tried_at, opened_on, digest, final_key, canonical_key"""
_VALUES = ", ".join("?" for _ in _WRITTEN.split(","))
_BATCH = 200
_PARAMETERS = 4
_SCHEMA = f"""
CREATE TABLE products (number INTEGER PRIMARY KEY, {_WRITTEN});
CREATE INDEX by_id ON products (id);
CREATE INDEX by_key ON products (key);
CREATE INDEX by_tail ON products (tail);
CREATE TABLE plan (number INTEGER UNIQUE);
CREATE TABLE watched (name TEXT PRIMARY KEY);
"""


@dataclass(slots=True)
class TrackedProduct:
    number: int | None  # Its place in the day's order.
    origin: Origin
    status: Status
    listed: bool  # Tonight's source names it.
    row: Row
    reason: Reason | None = None  # Why its page is fetched in full.
    covered_by: str | None = None  # `listing` or `feed`, if that can stand in for its page tonight.


@lru_cache(maxsize=1024)
def key_of(address: str) -> str:
    """Equal for spellings of one URL."""
    normal = normalise(address)
    return page_key(normal) if normal else address


class ProductTable:
    """Kept in a scratch database, so that memory does not grow with the shop."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._db = database
        self._db.executescript(_SCHEMA)
        self._db.create_function("shuffled", 2, _shuffled, deterministic=True)
        self._source_is_authority = False

    def add(self, product: TrackedProduct) -> None:
        product.number = self._db.execute(f"INSERT INTO products VALUES (NULL, {_VALUES})", _columns(product)).lastrowid

    def save(self, product: TrackedProduct) -> None:
        statement = f"UPDATE products SET ({_WRITTEN}) = ({_VALUES}) WHERE number = ?"
        self._db.execute(statement, (*_columns(product), product.number))

    def save_plan(self, product: TrackedProduct) -> None:
        statement = "UPDATE products SET reason = ?, covered_by = ? WHERE number = ?"
        self._db.execute(statement, (product.reason, product.covered_by, product.number))

    def list_known(self, address: str) -> TrackedProduct | None:
        """Note that the source lists this address, if some product has it."""
        product = self.at(address)
        if product:
            self._list(product, address)
        return product

    def list_new(self, address: str, product_id: str, may_have_moved: bool = True) -> TrackedProduct:
        """For an address that no product has. Call it only after `list_known` for all, since an id may have moved."""
        if product := self.list_known(address):
            return product
        product = self.with_id(product_id)
        if product and may_have_moved and not product.listed:
            self._list(product, address)
            return product
        if product:
            product_id = _id_beside(product_id, address)
        product = TrackedProduct(None, "new", "unvisited", True, Row(product_id, address))
        self.add(product)
        return product

    def undo_move(self, product: TrackedProduct, old_address: str) -> TrackedProduct:
        """The product goes back, unlisted. Returns the new product that is at the address to which it had moved."""
        row = product.row
        newcomer = TrackedProduct(
            None, "new", "unvisited", True, Row(_id_beside(row.product_id, row.address), row.address)
        )
        row.address, product.listed = old_address, False
        product.status = "gone" if self._source_is_authority else "unvisited"
        self.save(product)
        self.add(newcomer)
        return newcomer

    def replace(self, product: TrackedProduct, why: str | None, day: int) -> TrackedProduct:
        """Withdraw the product, and return the new one that has taken its address."""
        row = product.row
        successor = Row(_id_beside(row.product_id, f"{row.address}/{day}"), row.address, tried_at=row.tried_at)
        product.status, product.reason, row.error = "gone", "replaced", why
        self.save(product)
        self.add(newcomer := TrackedProduct(None, "new", "unvisited", True, successor))
        return newcomer

    def number_at(self, link: str) -> int | None:
        """The product that a link leads to, also with a parameter added or by way of a collection's folder."""
        key = key_of(link)
        path, _, query = key.partition("?")
        pairs = query.split("&") if query else []
        fewer = [f"{path}?{'&'.join(pairs[:place] + pairs[place + 1 :])}" for place in range(len(pairs[:_PARAMETERS]))]
        for candidate in [key, *fewer, path] if pairs else [key]:
            if found := self._db.execute(
                f"SELECT number FROM products WHERE key = ? AND {_CURRENT}", (candidate,)
            ).fetchone():
                return found[0]
        alike = self._db.execute(
            f"SELECT number, key FROM products WHERE tail = ? AND {_CURRENT} LIMIT 2", (_tail(path),)
        )
        # One more folder is a language or a market, whose prices may differ.
        found = [number for number, other in alike if path.count("/") >= other.count("/") + 2]
        return found[0] if len(found) == 1 else None

    def with_id(self, product_id: str) -> TrackedProduct | None:
        return self._one("id = ?", product_id)

    def at(self, address: str) -> TrackedProduct | None:
        return self._one("key = ?", key_of(address))

    def drop_unlisted(self) -> None:
        """For a source that is the authority on what the shop has."""
        self._source_is_authority = True
        self._db.execute("UPDATE products SET status = 'gone' WHERE status = 'unvisited' AND NOT listed")

    def choose(self, reason: Reason, condition: str, count: int, seed: int, *, oldest_first: bool) -> None:
        """Give a reason to so many products, drawn at random from those that meet the condition."""
        order = f"{'opened_on, ' * oldest_first}shuffled(id, {seed:d})"
        chosen = f"SELECT number FROM products WHERE {condition} ORDER BY {order} LIMIT ?"
        self._db.execute(f"UPDATE products SET reason = ? WHERE number IN ({chosen})", (reason, count))

    def uncover(self) -> None:
        """Let nothing stand in for a page."""
        self._db.execute("UPDATE products SET covered_by = NULL")

    def settle_covered(self) -> None:
        """Count as refreshed the products that were not visited because something stands in for their pages."""
        self._db.execute("UPDATE products SET status = 'refreshed' WHERE status = 'unvisited' AND covered_by NOT NULL")

    def plan(self, watched: Sequence[str], budget: int | None, unlisted_first: bool) -> int:
        """Add to tonight's visits: the watched, the audited, then the stalest. Returns how many were added."""
        names = {name for watch in watched for name in (watch, key_of(watch))}
        self._db.executemany("REPLACE INTO watched VALUES (?)", [(name,) for name in names])
        room = budget - self._db.execute("SELECT count(*) FROM plan").fetchone()[0] if budget else -1
        # A night's pages are fetched, and so stored, in the day's order, unless a budget makes us choose.
        staleness = "CASE WHEN listed OR NOT :unlisted THEN tried_at ELSE 0 END," if budget else ""
        return self._db.execute(
            f"""INSERT INTO plan SELECT number FROM products
                WHERE status = 'unvisited' AND (covered_by IS NULL OR reason NOT NULL) AND number NOT IN plan
                ORDER BY (id IN watched OR key IN watched) DESC, reason IS 'audit' DESC, covered_by NOT NULL,
                         {staleness} number LIMIT :room""",
            {"unlisted": unlisted_first, "room": room},
        ).rowcount

    def planned(self, status: Status) -> Iterator[TrackedProduct]:
        place = 0
        while batch := self._db.execute(
            f"""SELECT plan.rowid, {_READ} FROM plan CROSS JOIN products USING (number)
                WHERE plan.rowid > ? AND status = ? ORDER BY plan.rowid LIMIT ?""",
            (place, status, _BATCH),
        ).fetchall():
            place = batch[-1][0]
            yield from (_product(values[1:]) for values in batch)

    def batches(self, condition: str) -> Iterator[list[TrackedProduct]]:
        """Products may be saved while this is read. `condition` is SQL of our own, never a page's or user's text."""
        number, query = 0, f"SELECT {_READ} FROM products WHERE number > ? AND ({condition}) ORDER BY number LIMIT ?"
        while batch := self._db.execute(query, (number, _BATCH)).fetchall():
            number = batch[-1][0]
            yield [_product(values) for values in batch]

    def where(self, condition: str) -> Iterator[TrackedProduct]:
        return (product for batch in self.batches(condition) for product in batch)

    def count(self, condition: str) -> int:
        return self._db.execute(f"SELECT count(*) FROM products WHERE {condition}").fetchone()[0]

    def counts(self, column: str, condition: str) -> list[tuple[Any, int]]:
        return self._db.execute(f"SELECT {column}, count(*) FROM products WHERE {condition} GROUP BY 1").fetchall()

    def current(self) -> Iterator[TrackedProduct]:
        """The day's products."""
        return self.where(_OF_THE_DAY)

    def current_numbers(self) -> Iterator[int]:
        return (number for (number,) in self._db.execute(f"SELECT number FROM products WHERE {_OF_THE_DAY} ORDER BY 1"))

    def retired(self) -> Iterator[TrackedProduct]:
        return self.where(f"NOT {_CURRENT} OR (origin = 'retired' AND status = 'unvisited')")

    def sharing(self, column: Literal["final_key", "canonical_key"], most: int) -> Iterator[list[TrackedProduct]]:
        """Groups of the day's products that agree in a column."""
        self._db.execute(
            f"""CREATE TEMP TABLE same_{column} AS SELECT json_group_array(number) FROM products
                WHERE {_CURRENT} AND {column} IS NOT NULL GROUP BY {column} HAVING count(*) BETWEEN 2 AND ?""",
            (most,),
        )
        for (numbers,) in self._db.execute(f"SELECT * FROM same_{column}"):
            yield [product for number in sorted(json.loads(numbers)) if (product := self.numbered(number))]

    def numbered(self, number: int) -> TrackedProduct | None:
        return self._one("number = ?", number)

    def freshest_unvisited(self) -> TrackedProduct | None:
        query = (
            "SELECT number FROM products WHERE status = 'unvisited' AND digest NOT NULL ORDER BY tried_at DESC LIMIT 1"
        )
        found = self._db.execute(query).fetchone()
        return found and self.numbered(found[0])

    def reasons(self, most: int) -> list[tuple[str, int]]:
        """Why tonight's visits brought no page, the commonest first."""
        query = """SELECT json_extract(row, '$.error') AS why, count(*) FROM plan CROSS JOIN products USING (number)
                   WHERE status NOT IN ('fetched', 'unchanged') AND why NOT NULL
                   GROUP BY why ORDER BY 2 DESC, 1 LIMIT ?"""
        return self._db.execute(query, (most,)).fetchall()

    def tally(self) -> Counter[tuple[Origin, Status]]:
        rows = self._db.execute("SELECT origin, status, count(*) FROM products GROUP BY 1, 2")
        return Counter({(origin, status): count for origin, status, count in rows})

    def _list(self, product: TrackedProduct, address: str) -> None:
        if not product.listed:
            product.listed, product.status, product.row.address = True, "unvisited", address
            self.save(product)

    def _one(self, condition: str, value: str | int) -> TrackedProduct | None:
        query = f"SELECT {_READ} FROM products WHERE {condition} ORDER BY number LIMIT 1"
        found = self._db.execute(query, (value,)).fetchone()
        return found and _product(found)


def _id_beside(taken: str, address: str) -> str:
    return f"{taken}-{hashlib.sha1(key_of(address).encode(), usedforsecurity=False).hexdigest()[:8]}"


def _tail(key: str) -> str:
    """The host, and the path's last two segments."""
    host, *segments = key.split("/")
    return "/".join([host, *segments[-2:]])


def _shuffled(text: str, seed: int) -> bytes:
    return hashlib.sha1(f"{seed} {text}".encode(), usedforsecurity=False).digest()


def _product(values: Sequence) -> TrackedProduct:
    number, origin, status, listed, row, *plan = values
    return TrackedProduct(number, origin, status, bool(listed), Row.from_json(json.loads(row)), *plan)


def _columns(product: TrackedProduct) -> tuple:
    row, page, key = product.row, product.row.page, key_of(product.row.address)
    final = key_of(page.url) if page and page.url else None
    canonical = key_of(page.canonical) if page and page.canonical else final
    state = product.origin, product.status, product.listed, row.to_json(), product.reason, product.covered_by
    return *state, row.product_id, key, _tail(key), row.tried_at, row.opened_on, page and page.digest, final, canonical
