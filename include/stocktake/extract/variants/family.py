"""A list of variants that a page embeds, and telling the page's own from those of related products."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from stocktake.html.document import Document
from stocktake.html.subject import subject_of
from stocktake.record import Variant

_CHOSEN_IDS = (
    "//form[contains(@action, 'cart')]//*[@name='id' or @name='product' or @name='product_id' or @name='sku']/@value"
)


@dataclass(slots=True)
class Member:
    variant: Variant
    id: str | None = None
    title: str | None = None  # Its option values as one text, where they are not given apart.
    source: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class Family:
    members: list[Member]
    id: str | None = None
    name: str | None = None
    address: str | None = None  # A URL, or just its slug.
    option_names: list[str] = field(default_factory=list)
    is_aside: bool = False  # It stands under a key such as "related" or "cart".


def own_families(families: Sequence[Family], document: Document) -> list[Family]:
    """Those that describe the page's product. A page often embeds the same product several times."""
    scores = [_evidence(family, document) for family in families]
    best = max(scores, default=0)
    if best > 0:
        return [family for family, score in zip(families, scores, strict=True) if score == best]
    unnamed = [family for family, score in zip(families, scores, strict=True) if score == 0 and not family.is_aside]
    products = {frozenset(member.id or member.variant.sku for member in family.members) for family in unnamed}
    return unnamed if len(products) == 1 else []


def _evidence(family: Family, document: Document) -> int:
    """Positive if the family is the page's, negative if it names another product."""
    chosen = document.cached(__name__, lambda: document.tree.select(document.tree.root, _CHOSEN_IDS)[:1])
    is_in_form = not {family.id, *(member.id for member in family.members)}.isdisjoint(chosen)
    return subject_of(document).evidence(family.name, family.address) + is_in_form - family.is_aside
