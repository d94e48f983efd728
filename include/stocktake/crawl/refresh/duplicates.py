"""One product, one row, one id: through redirects, canonical links and changes of slug."""

from __future__ import annotations

from collections.abc import Iterator

from stocktake.crawl.refresh.captures import CaptureTable
from stocktake.crawl.refresh.identity import Identity
from stocktake.crawl.refresh.product_table import ProductTable, TrackedProduct, key_of

_ANY_NUMBER = 2**31
_CANONICAL_GROUP = 200  # More pages than this naming one address is a fault of the template.


def fold_duplicates(table: ProductTable, pages: CaptureTable) -> None:
    for group in table.sharing("final_key", _ANY_NUMBER):
        _fold(table, sorted(group, key=_precedence))
    for group in table.sharing("canonical_key", _CANONICAL_GROUP):
        if any(product.status in {"fetched", "unchanged"} for product in group):
            _fold(table, _truly_alike(sorted(group, key=_precedence), pages))


def follow_renames(table: ProductTable, pages: CaptureTable) -> None:
    """A product that vanished tonight hands its id to a new one with the same GTIN, SKU or name, if the pages agree."""
    vanished, arrived = (
        "origin = 'known' AND status = 'gone'",
        "origin != 'known' AND status IN ('fetched', 'unchanged')",
    )
    if not (table.count(vanished) and table.count(arrived)):
        return
    before, after = _by_label(table, pages, vanished), _by_label(table, pages, arrived)
    for label in sorted(before.keys() & after.keys()):
        if len(before[label]) > 1 or len(after[label]) > 1:
            continue
        (old_number, old_identity), (new_number, new_identity) = before[label][0], after[label][0]
        old, new = table.numbered(old_number), table.numbered(new_number)
        if old and new and old.origin == "known" and new.origin != "known" and old_identity.is_same(new_identity):
            _hand_over(old, new)
            old.status = "duplicate"
            table.save(old)
            table.save(new)


def _precedence(product: TrackedProduct) -> tuple[bool, ...]:
    page = product.row.page
    assert page
    redirected = key_of(product.row.address) != key_of(page.url or "")
    defers = bool(page.canonical) and key_of(page.canonical or "") != key_of(page.url or "")
    return not product.row.seen, defers, redirected, product.origin != "known"


def _truly_alike(group: list[TrackedProduct], pages: CaptureTable) -> list[TrackedProduct]:
    """Canonical links are often wrong, so the pages must agree as well."""
    captures = [product.row.page for product in group if product.row.page]
    shown = [Identity.of(page) for page in pages.read(captures)]
    paths = [key_of(capture.url or "").partition("?")[0] for capture in captures]

    def alike(number: int) -> bool:
        selects_a_variant = paths[number] == paths[0] and shown[0].name and shown[number].name == shown[0].name
        return number == 0 or bool(selects_a_variant or shown[0].is_same(shown[number]))

    return [product for number, product in enumerate(group) if alike(number)]


def _fold(table: ProductTable, group: list[TrackedProduct]) -> None:
    kept, *others = group
    for other in others:
        if other.origin == "known" and kept.origin != "known":
            _hand_over(other, kept)
        other.status = "duplicate"
        table.save(other)
    table.save(kept)


def _hand_over(old: TrackedProduct, new: TrackedProduct) -> None:
    old.row.product_id, new.row.product_id = new.row.product_id, old.row.product_id
    old.origin, new.origin = new.origin, old.origin


def _by_label(
    table: ProductTable, pages: CaptureTable, condition: str
) -> dict[tuple[int, str], list[tuple[int, Identity]]]:
    found: dict[tuple[int, str], list[tuple[int, Identity]]] = {}
    for number, identity in _identities(table, pages, condition):
        for strength, label in enumerate((identity.gtin, identity.sku, identity.name)):
            if label:
                found.setdefault((strength, label), []).append((number, identity))
    return found


def _identities(table: ProductTable, pages: CaptureTable, condition: str) -> Iterator[tuple[int, Identity]]:
    for batch in table.batches(condition):
        captures = {product.number or 0: product.row.page for product in batch if product.row.page}
        yield from zip(captures, map(Identity.of, pages.read(list(captures.values()))), strict=True)
