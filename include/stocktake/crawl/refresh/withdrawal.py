"""Whether a reply is the product's page, a failed visit, or evidence that the product is withdrawn."""

from __future__ import annotations

from collections import Counter
from typing import Literal, NamedTuple

from stocktake.archive.segments import Capture
from stocktake.crawl.refresh.captures import VisitResult
from stocktake.crawl.refresh.comparison import Finding, ShownPage, compare, looks_the_same
from stocktake.crawl.refresh.draft import DayDraft
from stocktake.crawl.refresh.identity import Identity, likeness
from stocktake.crawl.refresh.product_table import TrackedProduct, key_of
from stocktake.errors import PageError

_PATIENCE_DAYS = 3  # For which thin evidence is not acted on.
_NAMES_IT = 0.8
_WORDING: dict[Finding, str] = {
    "not_html": "the reply is no HTML page",
    "cut_short": "the page is cut short",
    "hollow": "the page has lost its price and much of its content",
    "another_product": "it shows another product",
    "listing": "it shows no product of its own",
    "no_product": "it shows no product of its own",
}


class Decision(NamedTuple):
    """taken: it is the product's page. replaced: it is the page of a new product, and the old one is withdrawn."""

    outcome: Literal["taken", "failed", "gone", "replaced"]
    reason: str | None = None


_TAKEN = Decision("taken")


class Judge:
    def __init__(self, draft: DayDraft) -> None:
        self._draft, self._today = draft, draft.day.toordinal()
        self.takes_hollow = False
        self.hollow: set[int | None] = set()
        self._stand_ins: dict[int | None, tuple[bytes, ...]] = {}  # The names of pages shown for listed products.
        self._walls: set[tuple[bytes, ...]] = set()  # The same, for products that are surely on sale.
        self._last_names: tuple[bytes, ...] = ()

    @property
    def most_alike(self) -> int:
        """The most listed products that showed one and the same other page."""
        return max(Counter(self._stand_ins.values()).values(), default=0)

    def missing(self, product: TrackedProduct, reason: str) -> Decision:
        """For a 404, or a redirect to the homepage, a listing or another product."""
        if product.row.page and self._draft.statements.texts_of(product.number) and not self._has_waited(product):
            return Decision("failed", f"{reason}, though a listing or the feed still offers it")
        return Decision("gone", reason)

    def page(self, product: TrackedProduct, visit: VisitResult, after: Capture) -> Decision:
        row, before = product.row, product.row.page
        self._stand_ins.pop(product.number, None)
        if before and before.digest == after.digest:
            return _TAKEN
        known_keys = {key_of(row.address), key_of(before.url or "") if before else None}
        target = visit.url.partition("?")[0] if key_of(visit.url) not in known_keys else None
        if target and _is_homepage(visit.url):
            return self.missing(product, f"it is redirected to {target}")
        try:
            if before and self._draft.pages.intact(before):
                old, new = map(ShownPage, self._draft.pages.read([before, after]))
                return self._against_last_page(product, old, new, target)
            return self._alone(product, after, target)
        except PageError:
            return _TAKEN  # Extraction will report what is wrong with it.

    def _alone(self, product: TrackedProduct, after: Capture, target: str | None) -> Decision:
        if not target:
            is_page = "html" in (after.content_type or "") or ShownPage(self._draft.pages.page(after)).is_html
            return _TAKEN if is_page else Decision("failed", _WORDING["not_html"])
        if product.origin == "new" and key_of(after.url or "").endswith(key_of(product.row.address).rpartition("/")[2]):
            return _TAKEN  # Only a prefix, such as the language, was added.
        kind = ShownPage(self._draft.pages.page(after)).kind
        if kind == "product":
            return _TAKEN
        return Decision("gone" if kind == "listing" else "failed", f"it is redirected to {target}")

    def _against_last_page(
        self, product: TrackedProduct, old: ShownPage, new: ShownPage, target: str | None
    ) -> Decision:
        # Where all pages bear one title and heading, those say nothing of which product is shown.
        is_named, self._last_names = old.shape.names != self._last_names, old.shape.names
        if not target and is_named and looks_the_same(old, new):
            return _TAKEN
        finding = compare(old, new, redirected=bool(target))
        if finding == "same":
            return _TAKEN
        reason = f"it is redirected to {target}" if target else _WORDING[finding]
        if finding in {"not_html", "cut_short"}:
            return Decision("failed", _WORDING[finding])
        if target and finding in {"listing", "another_product"}:
            return self.missing(product, reason)
        names = [each.name for each in self._draft.statements.of(product.number).values()]
        if not (product.listed or names):
            return self._unlisted(product, old, new, reason)
        if finding == "hollow":
            self.hollow.add(product.number)
            return _TAKEN if self.takes_hollow or self._has_waited(product) else Decision("failed", reason)
        is_named = new.kind == "product" and any(_names_the_new(name, old.identity, new.identity) for name in names)
        if is_named or finding == "another_product":
            return self._another_product(product, old.identity, new.identity, is_named)
        self._stand_ins[product.number] = new.shape.names
        self._walls |= {new.shape.names} if names else set()
        return Decision("failed", reason)

    def _unlisted(self, product: TrackedProduct, old: ShownPage, new: ShownPage, reason: str) -> Decision:
        """Nothing lists it tonight, and its address shows something else."""
        coverage = self._draft.coverage
        is_plain = coverage == "whole" and new.has_frame_of(old) and new.shape.names not in self._walls
        if is_plain or (coverage != "none" and self._has_waited(product)):
            return Decision("gone", f"{reason}, and nothing lists it")
        return Decision("failed", reason)

    def _another_product(self, product: TrackedProduct, before: Identity, after: Identity, is_named: bool) -> Decision:
        """A cache has mixed up two pages, unless the product's cards have changed with it or the change lasts."""
        if not is_named and not self._has_waited(product):
            return Decision("failed", _WORDING["another_product"])
        if before.codes_agree(after) is None and is_named and likeness(before.name, after.name):
            return _TAKEN  # Renamed.
        return Decision("replaced", "its address now belongs to another product")

    def _has_waited(self, product: TrackedProduct) -> bool:
        return 0 < product.row.missing_since <= self._today - _PATIENCE_DAYS


def _is_homepage(url: str) -> bool:
    return "/" not in key_of(url) and "?" not in key_of(url)


def _names_the_new(name: str | None, before: Identity, after: Identity) -> bool:
    return _NAMES_IT <= likeness(name, after.name) > likeness(name, before.name)
