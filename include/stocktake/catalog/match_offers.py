"""The catalog's products as the matcher reads them: all in brief, and a few thousand at a time in full."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from stocktake.catalog.decisions import ProductKey
from stocktake.catalog.engine import Connection, insert_rows, text_list
from stocktake.matching.contents import feature_key
from stocktake.matching.features import LONGEST_DESCRIPTION
from stocktake.matching.offers import Offer, OfferVariant
from stocktake.matching.vocabulary import COLOUR_FEATURES

_KEY = "USING (site, product_id)"
_ROWS_PER_FETCH = 10_000


class CatalogOffers:
    """Leaves the temporary table `numbered`, so a connection can have only one."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        connection.execute("""
            CREATE TEMP TABLE numbered AS
            SELECT row_number() OVER (ORDER BY site, product_id) - 1 AS number, site, product_id FROM products;
            CREATE TEMP TABLE wanted AS FROM numbered LIMIT 0""")
        self._sizes = dict(self._rows("SELECT site, count(*) FROM numbered GROUP BY site ORDER BY min(number)"))

    def sizes(self) -> Mapping[str, int]:
        return self._sizes

    def skim(self) -> Iterator[Offer]:
        codes = "SELECT site, product_id, list([sku, gtin]) AS codes FROM variants GROUP BY ALL"
        query = f"""
            SELECT site, product_id, name, brand, mpn, gtin, sku, codes
            FROM products LEFT JOIN ({codes}) {_KEY} ORDER BY site, product_id"""
        for site, product_id, name, brand, mpn, gtin, sku, codes in self._rows(query):
            variants = [OfferVariant("", {}, *pair) for pair in codes or ()]
            yield Offer(site, product_id, name, brand, mpn, gtin, sku=sku, variants=variants)

    def load(self, numbers: Sequence[int]) -> Mapping[int, Offer]:
        listed = ",".join(map(str, numbers))  # One text is bound many times faster than a list.
        self._connection.execute("DELETE FROM wanted")
        self._connection.execute(
            "INSERT INTO wanted FROM numbered WHERE number IN (SELECT unnest($1::BIGINT[]))", [f"[{listed}]"]
        )
        return self._wanted()

    def by_key(self, keys: Collection[ProductKey]) -> dict[ProductKey, Offer]:
        self._connection.execute("DELETE FROM wanted")
        rows = ({"number": number, "site": site, "product_id": key} for number, (site, key) in enumerate(keys))
        insert_rows(self._connection, "wanted", rows)
        return {(offer.site, offer.product_id): offer for offer in self._wanted().values()}

    def numbers(self, table: str) -> list[int]:
        """The numbers of the products that a table lists."""
        return [number for (number,) in self._rows(f"SELECT number FROM numbered SEMI JOIN {table} {_KEY} ORDER BY 1")]

    def colours(self) -> Iterable[str]:
        names = [name for (name,) in self._rows("SELECT DISTINCT name FROM specs")]
        colours = text_list(name for name in names if feature_key(name or "") in COLOUR_FEATURES)
        query = f"SELECT DISTINCT value FROM specs WHERE list_contains({colours}, name) AND value IS NOT NULL"
        return [value for (value,) in self._rows(query)]

    def _wanted(self) -> dict[int, Offer]:
        products = f"""
            SELECT number, site, product_id, name, brand, mpn, gtin, sku, left(description, {LONGEST_DESCRIPTION})
            FROM products JOIN wanted {_KEY}"""
        offers = {
            number: Offer(site, product_id, name, brand, mpn, gtin, {}, sku, description)
            for number, site, product_id, name, brand, mpn, gtin, sku, description in self._rows(products)
        }
        specs = (
            f"SELECT w.number, coalesce(canonical_name, name), value FROM specs JOIN wanted w {_KEY} ORDER BY ordinal"
        )
        for number, feature, value in self._rows(specs):
            offers[number].specs.setdefault(feature, value)
        variants = f"SELECT number, variant_id, options, sku, gtin FROM variants JOIN wanted {_KEY} ORDER BY ordinal"
        for number, *variant in self._rows(variants):
            offers[number].variants.append(OfferVariant(*variant))
        return offers

    def _rows(self, query: str) -> Iterator[Any]:
        result = self._connection.execute(query)
        while rows := result.fetchmany(_ROWS_PER_FETCH):
            yield from rows
