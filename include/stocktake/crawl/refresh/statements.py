"""Tonight's cards and feed entries, and the catalog's terms, for each product."""

from __future__ import annotations

import hashlib
import json
import pickle
import re
import sqlite3
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator
from functools import lru_cache

from stocktake.archive.index import to_json
from stocktake.archive.segments import Capture
from stocktake.archive.statements import Statement
from stocktake.crawl.cards.find import NAME, find_cards
from stocktake.crawl.cards.read import CardRules, marks_of, read_card
from stocktake.crawl.feeds.platform import FeedEntry
from stocktake.crawl.feeds.read import Feed, read_feed
from stocktake.crawl.http.reply import Reply
from stocktake.crawl.refresh.captures import RENDERED, CaptureTable
from stocktake.crawl.refresh.product_table import ProductTable
from stocktake.crawl.refresh.published import Terms
from stocktake.errors import PageError
from stocktake.html.document import Document

_CARDS_KEPT = 3  # Of one product. Cards that say the same count once.
_CACHED_LINKS = 4096  # Menus repeat on every listing.
_SCHEMA = """
CREATE TABLE statements (number INTEGER, digest TEXT, statement TEXT, UNIQUE (number, digest));
CREATE TABLE listings (address TEXT PRIMARY KEY, capture TEXT);
CREATE TABLE terms (id TEXT PRIMARY KEY, terms BLOB) WITHOUT ROWID;
"""


class StatementTable:
    """Kept in a scratch database, so that memory does not grow with the shop."""

    def __init__(self, database: sqlite3.Connection, table: ProductTable, pages: CaptureTable) -> None:
        self._db, self._table, self._pages = database, table, pages
        self._db.executescript(_SCHEMA)
        self.feed: Feed | None = None
        self.read_at = time.time()

    def remember_terms(self, terms: Iterable[tuple[str, Terms]]) -> None:
        self._db.executemany("REPLACE INTO terms VALUES (?, ?)", ((name, pickle.dumps(each)) for name, each in terms))

    def terms_of(self, product_id: str) -> Terms | None:
        found = self._db.execute("SELECT terms FROM terms WHERE id = ?", (product_id,)).fetchone()
        return found and pickle.loads(found[0])

    async def gather(self, rules: CardRules, homepage: str | None, tonight: Callable[[str], Awaitable[Reply]]) -> None:
        """Read the listings and the feed that were fetched tonight. It asks the shop for nothing."""
        self._db.execute("DELETE FROM statements")
        self._db.execute("DELETE FROM listings")
        self.read_at = time.time()
        number_at = lru_cache(_CACHED_LINKS)(self._table.number_at)

        def take(entry: FeedEntry) -> None:
            if (number := number_at(entry.url)) is not None:
                self.add(number, entry.statement)

        if homepage and (reply := await tonight(homepage)).outcome == "ok":
            self.feed = await read_feed(tonight, reply, take)
        feed_pages = {homepage, *self.feed.requested} if self.feed else set()
        for address, capture in self._pages.fetched_tonight():
            is_listing = self._may_be_listing(address, capture) and self._read_cards(capture, rules, number_at)
            if is_listing or address in feed_pages:
                self.add_listing(address, capture)

    def add(self, number: int, statement: Statement) -> None:
        cards = "SELECT count(*) FROM statements WHERE number = ? AND digest LIKE 'card%'"
        if statement.witness == "feed" or self._db.execute(cards, (number,)).fetchone()[0] < _CARDS_KEPT:
            values = number, digest_of(statement), to_json(statement.to_json())
            self._db.execute("INSERT OR IGNORE INTO statements VALUES (?, ?, ?)", values)

    def hand_over(self, number: int | None, successor: int | None) -> None:
        self._db.execute("UPDATE statements SET number = ? WHERE number = ?", (successor, number))

    def add_listing(self, address: str, capture: Capture) -> None:
        self._db.execute("REPLACE INTO listings VALUES (?, ?)", (address, to_json(capture)))

    def of(self, number: int | None) -> dict[str, Statement]:
        """By their digests."""
        return {digest: Statement.from_json(json.loads(text)) for digest, text in self.texts_of(number)}

    def texts_of(self, number: int | None) -> list[tuple[str, str]]:
        query = "SELECT digest, statement FROM statements WHERE number = ? ORDER BY digest"
        return self._db.execute(query, (number,)).fetchall()

    def listings(self) -> Iterator[tuple[str, Capture]]:
        rows = self._db.execute("SELECT address, capture FROM listings ORDER BY address")
        return ((address, Capture.from_json(json.loads(capture))) for address, capture in rows)

    def _may_be_listing(self, address: str, capture: Capture) -> bool:
        urls = (address.removeprefix(RENDERED), capture.url, capture.canonical)
        is_product = any(self._table.number_at(url) is not None for url in urls if url)
        return "html" in (capture.content_type or "html") and not is_product

    def _read_cards(self, capture: Capture, rules: CardRules, number_at: Callable[[str], int | None]) -> bool:
        try:
            cards = list(find_cards(Document(self._pages.page(capture)), number_at))
        except (PageError, RecursionError):
            return False  # Discovery has reported it, and its products' pages are opened.
        statements = [(card.product, read_card(card.parts, capture.url or "", rules)) for card in cards]
        stating = [(number, each) for number, each in statements if each.amounts or each.availability]
        for number, statement in stating:
            self.add(number, statement)
        return bool(stating)


def digest_of(statement: Statement) -> str:
    """Begins with the witness. It changes with what is said, but not with the card's listing or a count of reviews."""
    if statement.witness == "feed":
        said = to_json(statement.to_json() | {"source": ""})
    else:
        name = [text for slot, text in statement.parts if slot == NAME]
        marks = sorted(re.sub(r".*? = ", "", mark, count=1) for mark in marks_of(statement.parts))
        said = to_json([name, list(map(str, statement.amounts)), marks])
    return statement.witness + hashlib.sha1(said.encode(), usedforsecurity=False).hexdigest()[:12]
