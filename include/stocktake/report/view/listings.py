"""The lists that people search, page through and download."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlencode

from stocktake.catalog.engine import identifier, literal
from stocktake.catalog.price_list import RULES_VERSION as PRICE_LIST
from stocktake.report.view.catalog import Catalog, Row
from stocktake.text.availability import UNAVAILABLE

PAGE_ROWS = 50

_NEWEST_DAYS = "(SELECT site, max(day) AS day FROM published_days GROUP BY site)"
_UNAVAILABLE = ", ".join(map(literal, sorted(UNAVAILABLE)))
_NAMES = "(SELECT site, product_id, name FROM products)"


@dataclass(frozen=True)
class Listing:
    title: str
    rows: str  # A query. Beside the columns that are shown it has `product_id`, to link to.
    columns: Sequence[str]
    order: str
    empty: str
    searched: str = "name"
    is_across_sites: bool = False


LISTINGS = {
    "products": Listing(
        "Products",
        """SELECT site, product_id, name, brand, sku, gtin, price, regular_price, currency, availability,
               if(seen, stale_fields, ['all']) AS held, url FROM products""",
        ("name", "site", "brand", "sku", "price", "regular_price", "currency", "availability", "held"),
        "name",
        "No product has been published.",
        "concat_ws(' ', name, brand, sku, gtin, product_id)",
    ),
    "changes": Listing(
        "Changes",
        """SELECT site, product_id, variant_id AS variant, day, name, concat_ws(': ', change, feature) AS change,
               old_value AS before, new_value AS after FROM latest_changes""",
        ("name", "variant", "site", "change", "before", "after", "day"),
        "change NOT IN ('price', 'withdrawn'), variant IS NOT NULL, site, name, change, variant",
        "Nothing changed on any site's newest day.",
    ),
    "alerts": Listing(
        "Alerts",
        f"""SELECT site, product_id, day, alert, message, coalesce(other_site, site) AS other_site, fired_at,
                day >= coalesce(newest, (SELECT max(day) FROM published_days)) AS is_recent
            FROM alerts LEFT JOIN {_NEWEST_DAYS} n(site, newest) USING (site)""",
        ("message", "alert", "day"),
        "fired_at DESC, alert, message",
        "No alert has fired.",
        "concat_ws(' ', alert, message)",
        is_across_sites=True,
    ),
    "undercuts": Listing(
        "Undercuts",
        f"""SELECT site, product_id, variant_id AS variant, name, price, other_site, other_product_id, other_price,
               currency, round(100 * (1 - other_price / price), 1) AS percent_below
           FROM variant_comparison
           WHERE other_price < price AND coalesce(other_availability, '') NOT IN ({_UNAVAILABLE})""",
        ("name", "variant", "site", "price", "other_site", "other_price", "currency", "percent_below"),
        "percent_below DESC, variant, other_site",
        "No shop sells a matched product for less than another.",
        is_across_sites=True,
    ),
    "doubts": Listing(
        "Doubts",
        f"""SELECT site, product_id, variant_id AS variant, coalesce(name, product_id) AS name, field, value, witness,
                witness_value, outcome
            FROM doubts SEMI JOIN {_NEWEST_DAYS} USING (site, day) LEFT JOIN {_NAMES} USING (site, product_id)""",
        ("name", "variant", "site", "field", "value", "witness", "witness_value", "outcome"),
        "outcome <> 'held', site, name, field, variant, witness",
        "No witness disputed a value on any site's newest day.",
    ),
    "review": Listing(
        "Likely matches",
        "SELECT site, product_id, name, other_site, other_product_id, other_name, score FROM match_review",
        ("name", "site", "other_name", "other_site", "score"),
        "score DESC, other_site, other_product_id",
        "No likely match is waiting for a decision.",
        "concat_ws(' ', name, other_name)",
        is_across_sites=True,
    ),
}


@dataclass(frozen=True)
class Selection:
    """A list as it is filtered and sorted. What is shown and what is downloaded come from the same one."""

    catalog: Catalog
    name: str
    q: str = ""
    site: str = ""
    sort: str = ""  # A column, with a minus for descending order.
    page: int = 1
    last_night: bool = False

    @property
    def listing(self) -> Listing:
        return LISTINGS[self.name]

    @property
    def count(self) -> int:
        rows, parameters = self._filtered()
        return sum(row["count"] for row in self.catalog.rows(f"SELECT count(*) AS count {rows}", *parameters))

    @property
    def pages(self) -> int:
        return max(1, -(-self.count // PAGE_ROWS))

    def rows(self, most: int = PAGE_ROWS) -> Sequence[Row]:
        query, parameters = self.query()
        return self.catalog.rows(f"{query} LIMIT {most} OFFSET {(self.page - 1) * most}", *parameters)

    def query(self) -> tuple[str, list[Any]]:
        rows, parameters = self._filtered()
        column, order = self.sort.removeprefix("-"), self.listing.order
        if column in self.listing.columns:
            order = f"{identifier(column)} {'DESC' if self.sort != column else 'ASC'} NULLS LAST"
        return f"SELECT COLUMNS(lambda c: c <> 'is_recent') {rows} ORDER BY {order}, site, product_id", parameters

    def address(self, ending: str = "", **changes: Any) -> str:
        """Return the relative address of this selection, or of a changed one from its first page."""
        other = replace(self, **{"page": 1, **changes})
        values = {"q": other.q, "site": other.site, "sort": other.sort, "page": other.page > 1 and other.page}
        query = urlencode({name: value for name, value in values.items() if value})
        return f"{self.name}{ending}{'?' if query else ''}{query}"

    def _filtered(self) -> tuple[str, list[Any]]:
        listing, words = self.listing, self.q.lower().split()[:10]
        conditions = [self.catalog.readable("site", *["other_site"] * listing.is_across_sites)]
        conditions += [f"contains(lower({listing.searched}), ?)" for _ in words]
        if self.site:
            conditions.append("site = ?")
        elif self.name == "undercuts" and self._has_own_prices():
            conditions.append(f"site IN (SELECT site FROM published_days WHERE rules_version = '{PRICE_LIST}')")
        if self.last_night and self.name == "alerts":
            conditions.append("is_recent")
        return f"FROM ({listing.rows}) WHERE {' AND '.join(conditions)}", [*words, *filter(None, [self.site])]

    def _has_own_prices(self) -> bool:
        lists = f"FROM published_days WHERE rules_version = ? AND {self.catalog.readable('site')} LIMIT 1"
        return bool(self.catalog.rows(lists, PRICE_LIST))
