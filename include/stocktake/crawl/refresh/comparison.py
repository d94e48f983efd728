"""What a product's address shows tonight, judged against its last good page by structure and identity alone."""

from __future__ import annotations

from functools import cached_property
from typing import Literal

from stocktake.crawl.head import canonical_url
from stocktake.crawl.refresh.identity import Identity, is_reworded
from stocktake.crawl.refresh.product_table import key_of
from stocktake.crawl.refresh.scan import shape_of
from stocktake.html.document import Document
from stocktake.html.page import Page
from stocktake.html.tree import UNSHOWN_TAGS, collapse
from stocktake.text.prices import find_amounts

# hollow: it names the product, but its price and much else are missing.
Finding = Literal["same", "not_html", "cut_short", "hollow", "another_product", "listing", "no_product"]

_KEPT_ELEMENTS = 0.8
_PRODUCT_PROBABILITY = 0.25  # Low: it was a product yesterday, and extraction judges the page again.
_LAST_TEXTS = 3
_HOLLOW = 0.25  # The share of its texts that such a page has lost.
_FRAME = 0.5


class ShownPage:
    """A page, looked at no more closely than is asked. Its properties may raise PageError."""

    def __init__(self, page: Page) -> None:
        self.page, self.shape = page, shape_of(page.body)
        self.canonical = key_of(url) if (url := canonical_url(page.body, page.url)) else None

    @cached_property
    def document(self) -> Document:
        return Document(self.page)

    @cached_property
    def identity(self) -> Identity:
        return Identity.read(self.document)

    @cached_property
    def kind(self) -> Literal["product", "listing", "other"]:
        from stocktake.annotate.pagetype.classify import classify_page

        verdict = classify_page(self.document)
        return "product" if verdict.product_probability >= _PRODUCT_PROBABILITY else verdict.page_type

    @cached_property
    def texts(self) -> list[str]:
        shown = (element for element in self.document.root.iter() if element.tag not in UNSHOWN_TAGS)
        return [text for element in shown for raw in (element.text, element.tail) if (text := collapse(raw or ""))]

    @cached_property
    def links(self) -> set[str]:
        return {link.partition("?")[0] for link in self.document.root.xpath("//a/@href")}

    @property
    def is_html(self) -> bool:
        start = self.page.body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n")
        return not start.startswith((b"{", b"[")) and b"<" in self.page.body[:65536]

    def has_frame_of(self, other: ShownPage) -> bool:
        """Whether it has the shop's menus, as the shop's own page for a missing product does."""
        return len(self.links & other.links) >= _FRAME * min(len(self.links), len(other.links)) and bool(self.links)


def looks_the_same(old: ShownPage, new: ShownPage) -> bool:
    """The quick test, which passes nearly every changed page without parsing it."""
    before, after = old.shape, new.shape
    is_whole = after.is_ended >= before.is_ended and after.unclosed <= before.unclosed
    is_named = bool(before.names) and before.names == after.names and old.canonical == new.canonical
    return is_named and is_whole and after.elements >= _KEPT_ELEMENTS * before.elements


def compare(old: ShownPage, new: ShownPage, *, redirected: bool) -> Finding:
    """Raises PageError if either page cannot be parsed."""
    if not new.is_html:
        return "not_html"
    if _is_cut_short(old, new):
        return "cut_short"
    if _shows_the_product(old, new, redirected):
        return "hollow" if _is_hollow(old, new) else "same"
    if not redirected and not (old.kind == "product" or old.identity.price or old.identity.sku):
        return "same"  # The last page was no product's either, so it is nothing to go by.
    if new.kind == "product" and (
        new.identity.sku or new.identity.gtin or (new.identity.price and not old.identity.sku)
    ):
        return "another_product"
    return "listing" if new.kind == "listing" else "no_product"


def _shows_the_product(old: ShownPage, new: ShownPage, redirected: bool) -> bool:
    before, after = old.identity, new.identity
    codes = before.codes_agree(after)
    if redirected:
        return before.is_same(after) and (codes or before.shares(after, "name") or new.kind == "product")
    if codes:
        return True
    if new.canonical not in {None, old.canonical, key_of(new.page.url or "")}:
        return before.is_same(after) and before.shares(after, "picture")  # It says that it belongs elsewhere.
    if before.shares(after, "name"):
        return True
    signs = [is_reworded(before.name, after.name), before.shares(after, "picture")]
    if codes is False:  # A new code or another variant, or else a sibling's page out of a cache.
        return signs[0] and (signs[1] or new.canonical is not None)
    return any(signs) and new.kind == "product"


def _is_cut_short(old: ShownPage, new: ShownPage) -> bool:
    """It begins as the old page did, but stops with containers open and the old page's last words missing."""
    if new.shape.is_ended >= old.shape.is_ended and new.shape.unclosed <= old.shape.unclosed:
        return False
    if new.shape.names != old.shape.names[: len(new.shape.names)] or new.shape.elements >= old.shape.elements:
        return False
    return not set(old.texts[-_LAST_TEXTS:]) <= set(new.texts) and old.texts[-1] not in new.texts[-_LAST_TEXTS:]


def _is_hollow(old: ShownPage, new: ShownPage) -> bool:
    """A product that has sold out may rightly lose its price and much else."""
    if old.identity.price is None or (new.identity.buyable is False and old.identity.buyable is not False):
        return False
    lost, gained = set(old.texts) - set(new.texts), set(new.texts) - set(old.texts)
    if len(lost) < _HOLLOW * len(set(old.texts)) or len(gained) > _HOLLOW * len(lost):
        return False
    amounts = [amount for text in new.texts for amount in find_amounts(text)]
    is_priced_anew = any(amount.sign for text in gained for amount in find_amounts(text))
    return not is_priced_anew and all(amount.value != old.identity.price for amount in amounts)
