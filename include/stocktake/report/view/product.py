"""All that the catalog and the archive hold on one product."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from stocktake.catalog.decisions import pair_of, read_decisions
from stocktake.errors import StocktakeError
from stocktake.html.document import Document
from stocktake.report.chart import Chart, Series, chart_of
from stocktake.report.explain import Finding
from stocktake.report.pictures import DayPages
from stocktake.report.view.catalog import Catalog, Row
from stocktake.report.wording import selectors_text

_FIELDS = ("name", "price", "regular_price", "net_price", "unit_price", "currency", "availability", "brand", "sku",
           "gtin", "mpn", "rating", "review_count")  # fmt: skip
_MOST_ROWS = 500
_MOST_AMOUNTS = 5
_RIVALS_DRAWN = 5
_OWN = "site = $1 AND product_id = $2"
_RIVAL = f"""SELECT name AS other_name, price, currency, availability, if(seen, stale_fields, ['all']) AS held
             FROM products WHERE {_OWN}"""


@dataclass
class Value:
    field: str
    value: Any
    standing: str  # confirmed, unconfirmed or held
    origin: str | None
    rules: Sequence[str] = ()
    doubts: Sequence[Row] = ()
    statements: Sequence[tuple[str, Any]] = ()  # What each witness says.


@dataclass
class Product:
    catalog: Catalog
    site: str
    product_id: str

    @cached_property
    def row(self) -> Row | None:
        """The product now, or the last that was known of a withdrawn one."""
        if self.site not in self.catalog.sites:
            return None
        found = self._rows(f"FROM products WHERE {_OWN}") or self._rows(
            f"SELECT url, name, true AS is_withdrawn FROM internal.contents WHERE {_OWN} ORDER BY first_day DESC"
        )
        return found[0] if found else None

    @cached_property
    def day(self) -> date | None:
        """The last day on which the product was in the catalog."""
        assert self.row
        return self.row.get("day") or max(self._prices(self.site, self.product_id), default=None)

    def table(self, view: str, order: str = "ordinal") -> Sequence[Row]:
        return self._rows(f"FROM {view} WHERE {_OWN} ORDER BY {order} LIMIT {_MOST_ROWS}")

    def values(self) -> list[Value]:
        row = self.row
        if not row or row.get("is_withdrawn"):
            return []
        doubts = [doubt for doubt in self.table("doubts", "day DESC") if doubt["day"] == row["day"]]
        values = []
        for name, value in [*((name, row[name]) for name in _FIELDS), *(row["custom"] or {}).items()]:
            disputes = [doubt for doubt in doubts if doubt["field"] in {name, "page"} and not doubt["variant_id"]]
            is_held = name in row["stale_fields"] or not row["seen"]
            standing = "held" if is_held else "confirmed" if name in row["confirmed_fields"] else "unconfirmed"
            origin = (row["provenance"] or {}).get(name, {}).get("origin")
            if value is not None or disputes or name in {"price", "availability"}:
                values.append(Value(name, value, standing, origin, self.rules.get(name, []), disputes))
                values[-1].statements = self._statements(name) if name in _FIELDS else []
        return values

    @property
    def rules(self) -> dict[str, list[str]]:
        """By field, the rules that give its value on the archived page."""
        return {each.field: [selectors_text(rule.selectors) for rule in each.rules] for each in self._archived[0]}

    @cached_property
    def _archived(self) -> tuple[list[Finding], list[tuple[str, Any]]]:
        """What the rules find on the archived page, and what its witnesses state. Empty where it cannot be read."""
        with suppress(StocktakeError, FileNotFoundError):
            if self.row and (day := self.pages_of(self.day)) and (page := day.page_of(self.product_id)):
                document = Document(page)
                return day.findings(document), day.witnesses(self.product_id, document, self.row["name"])
        return [], []

    def _statements(self, name: str) -> list[tuple[str, Any]]:
        stated = []
        for witness, statement in self._archived[1]:
            prices = sorted(getattr(statement, "prices", ()))[:_MOST_AMOUNTS] if name == "price" else None
            if (value := prices or getattr(statement, name, None)) and (witness, value) not in stated:
                stated.append((witness, value))
        return stated

    def pages_of(self, day: date | None) -> DayPages | None:
        published = self.catalog.rows("FROM published_days WHERE site = $1 AND day = $2", self.site, day)
        return (
            DayPages(self.catalog.store, self.site, day, published[0]["rules_version"]) if day and published else None
        )

    @cached_property
    def rivals(self) -> list[Row]:
        """The matches, and then the likely ones. A decision shows at once, ahead of the database's next build."""
        columns = "other_site, other_product_id, score, evidence"
        found = self._rows(f"""
            SELECT {columns}, 'matched' AS standing,
                nullif(coalesce(other_pack_size, 1), coalesce(pack_size, 1)) AS pack_of FROM matches WHERE {_OWN}
            UNION ALL SELECT {columns}, 'likely', NULL FROM match_review WHERE {_OWN}
            UNION ALL SELECT site, product_id, score, evidence, 'likely', NULL FROM match_review
                WHERE other_site = $1 AND other_product_id = $2
            ORDER BY standing DESC, score DESC, other_site LIMIT 50""")
        own, decisions = (self.site, self.product_id), read_decisions(self.catalog.store)
        matches = {(match["other_site"], match["other_product_id"]): match for match in found}
        decided = [other for pair in decisions if own in pair for other in pair if other != own]
        rivals = []
        for other in dict.fromkeys([*matches, *decided]):
            offer = self.catalog.rows(_RIVAL, *other)
            if offer and other[0] in self.catalog.sites:
                rival = {"other_site": other[0], "other_product_id": other[1]}
                rival |= dict.fromkeys(("score", "evidence", "pack_of"))
                rival |= {**matches.get(other, {}), **offer[0]}
                rivals.append(rival | {"standing": decisions.get(pair_of(own, other)) or rival["standing"]})
        return rivals

    def rival_variants(self) -> Sequence[Row]:
        """Each variant beside the same one elsewhere, since two products' lowest prices may be of different ones."""
        has_variants = f"coalesce(variant_id, other_variant_id) IS NOT NULL AND {self.catalog.readable('other_site')}"
        return self._rows(f"""
            SELECT * REPLACE (coalesce(options, other_options) AS options) FROM variant_comparison
            WHERE {_OWN} AND {has_variants} ORDER BY variant_id, other_price, other_site LIMIT {_MOST_ROWS}""")

    def chart(self) -> Chart | None:
        """Return the price history, beside that of the rivals who sell the same pack in the same currency."""
        series = {self.site: self._prices(self.site, self.product_id)}
        for rival in [rival for rival in self.rivals if rival["standing"] in {"matched", "confirmed"}][:_RIVALS_DRAWN]:
            if self.row and rival["currency"] == self.row.get("currency") and not rival["pack_of"]:
                series.setdefault(rival["other_site"], self._prices(rival["other_site"], rival["other_product_id"]))
        return chart_of(series)

    def _prices(self, site: str, product_id: str) -> Series:
        query = f"""
            SELECT day, if(currency IS NOT DISTINCT FROM arg_max(currency, day) OVER (), price, NULL) AS price
            FROM price_history WHERE {_OWN} AND variant_id IS NULL"""
        return {row["day"]: row["price"] for row in self.catalog.rows(query, site, product_id)}

    def _rows(self, query: str) -> Sequence[Row]:
        return self.catalog.rows(query, self.site, self.product_id)
