"""One product, one row, one id: through redirects, canonical links and changes of slug."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable, Iterator
from typing import NamedTuple

from stocktake.archive.segments import Capture
from stocktake.crawl.refresh.captures import Pages, Visit
from stocktake.crawl.refresh.ledger import Ledger, Product, key_of
from stocktake.errors import PageError
from stocktake.html.document import Document
from stocktake.html.page import Page

_ANY_NUMBER = 2**31
_CANONICAL_GROUP = 200  # More pages than this naming one address is a fault of the template.
_PRODUCT_PROBABILITY = 0.25  # Low: it was a product yesterday, and extraction judges the page again.
_REWORDED = 0.5  # A reworded name keeps more than this share of its words.
_WAYSIDE = re.compile(r"maintenance|wartung|unavailable|offline|log-?[io]n|sign-?in|password|queue|captcha|challenge"
                      r"|consent|age-?(?:gate|check|verif)|\b50[023]\b")  # fmt: skip


class Marks(NamedTuple):
    """What a page says of which product it shows."""

    gtin: str | None = None
    sku: str | None = None
    name: str | None = None

    @classmethod
    def of(cls, page: Page) -> Marks:
        from stocktake.annotate.fields.judge import judge_fields

        try:
            record = judge_fields(Document(page))
        except PageError:
            return cls()
        return cls(record.gtin and record.gtin.zfill(14), record.sku, record.name and record.name.casefold())

    def same_product(self, other: Marks) -> bool | None:
        """By the strongest mark that both have. A name can tell that they are the same, but it may also be reworded."""
        codes = [mine == theirs for mine, theirs in zip(self[:2], other[:2], strict=True) if mine and theirs]
        return codes[0] if codes else True if self.name and self.name == other.name else None


def is_detour(url: str) -> bool:
    """A login, a queue or a maintenance page: a redirect there says nothing about the product."""
    return bool(_WAYSIDE.search(key_of(url).partition("/")[2].partition("?")[0].lower()))


def still_the_product(pages: Pages, before: Capture | None, after: Capture) -> bool:
    """Whether a redirect leads to the product's new address, not to a category, the homepage or a successor."""
    from stocktake.annotate.pagetype.classify import classify_page

    if "/" not in key_of(after.url or "") and "?" not in key_of(after.url or ""):
        return False
    if before and before.digest == after.digest:
        return True
    page = pages.page(after)
    same = Marks.of(pages.page(before)).same_product(Marks.of(page)) if before else None
    try:
        return classify_page(Document(page)).product_probability >= _PRODUCT_PROBABILITY if same is None else same
    except PageError:
        return True  # Extraction will report what is wrong with it.


async def is_another_product(
    pages: Pages, before: Capture, after: Capture, visit: Callable[[str], Awaitable[Visit]]
) -> bool:
    """Whether a new address that holds a product's id shows something else, as when two slugs end in one number."""
    from stocktake.annotate.pagetype.heading import overlap, words_of

    if before.digest == after.digest:
        return False
    old, new = map(Marks.of, pages.read([before, after]))
    if (same := old.same_product(new)) is not None:
        return not same
    if not (old.name and new.name):
        return False
    # With no code to go by, it may have been renamed. What the old address shows tonight tells.
    if left := (await visit(before.url or "")).capture:
        name = Marks.of(pages.page(left)).name
        if name in {old.name, new.name}:
            return name == old.name
    return overlap(words_of(old.name), words_of(new.name)) <= _REWORDED


def fold_duplicates(ledger: Ledger, pages: Pages) -> None:
    for group in ledger.sharing("final_key", _ANY_NUMBER):
        _fold(ledger, sorted(group, key=_precedence))
    for group in ledger.sharing("canonical_key", _CANONICAL_GROUP):
        if any(product.status in {"fetched", "unchanged"} for product in group):
            _fold(ledger, _truly_alike(sorted(group, key=_precedence), pages))


def follow_renames(ledger: Ledger, pages: Pages) -> None:
    """A product that vanished tonight hands its id to a new one with the same GTIN, SKU or, failing those, name."""
    vanished, arrived = (
        "origin = 'known' AND status = 'gone'",
        "origin != 'known' AND status IN ('fetched', 'unchanged')",
    )
    if not (ledger.count(vanished) and ledger.count(arrived)):
        return
    before, after = _by_mark(ledger, pages, vanished), _by_mark(ledger, pages, arrived)
    for mark in sorted(before.keys() & after.keys()):
        if len(before[mark]) > 1 or len(after[mark]) > 1:
            continue
        (old_number, old_marks), (new_number, new_marks) = before[mark][0], after[mark][0]
        old, new = ledger.numbered(old_number), ledger.numbered(new_number)
        if old and new and old.origin == "known" and new.origin != "known" and old_marks.same_product(new_marks):
            _hand_over(old, new)
            old.status = "duplicate"
            ledger.save(old)
            ledger.save(new)


def _precedence(product: Product) -> tuple[bool, ...]:
    page = product.row.page
    assert page
    redirected = key_of(product.row.address) != key_of(page.url or "")
    defers = bool(page.canonical) and key_of(page.canonical or "") != key_of(page.url or "")
    return not product.row.seen, defers, redirected, product.origin != "known"


def _truly_alike(group: list[Product], pages: Pages) -> list[Product]:
    """Canonical links are often wrong, so the pages must agree as well."""
    captures = [product.row.page for product in group if product.row.page]
    marks = [Marks.of(page) for page in pages.read(captures)]
    paths = [key_of(capture.url or "").partition("?")[0] for capture in captures]

    def alike(number: int) -> bool:
        selects_a_variant = paths[number] == paths[0] and marks[0].name and marks[number].name == marks[0].name
        return number == 0 or bool(selects_a_variant or marks[0].same_product(marks[number]))

    return [product for number, product in enumerate(group) if alike(number)]


def _fold(ledger: Ledger, group: list[Product]) -> None:
    kept, *others = group
    for other in others:
        if other.origin == "known" and kept.origin != "known":
            _hand_over(other, kept)
        other.status = "duplicate"
        ledger.save(other)
    ledger.save(kept)


def _hand_over(old: Product, new: Product) -> None:
    old.row.product_id, new.row.product_id = new.row.product_id, old.row.product_id
    old.origin, new.origin = new.origin, old.origin


def _by_mark(ledger: Ledger, pages: Pages, condition: str) -> dict[tuple[int, str], list[tuple[int, Marks]]]:
    found: dict[tuple[int, str], list[tuple[int, Marks]]] = {}
    for number, marks in _marked(ledger, pages, condition):
        for strength, mark in enumerate(marks):
            if mark:
                found.setdefault((strength, mark), []).append((number, marks))
    return found


def _marked(ledger: Ledger, pages: Pages, condition: str) -> Iterator[tuple[int, Marks]]:
    for batch in ledger.batches(condition):
        captures = {product.number or 0: product.row.page for product in batch if product.row.page}
        yield from zip(captures, map(Marks.of, pages.read(list(captures.values()))), strict=True)
