"""A list of variants that a page embeds, and telling the page's own from those of related products."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from stocktake.html.document import Document
from stocktake.record import Variant

_WORD = re.compile(r"[^\W_]+")
_CHOSEN_IDS = (
    "//form[contains(@action, 'cart')]//*[@name='id' or @name='product' or @name='product_id' or @name='sku']/@value"
)
_OWN_ADDRESSES = "//link[@rel='canonical']/@href | //meta[@property='og:url']/@content"
_SAME_NAME = 0.75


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
    slugs, headings, chosen = document.cached(__name__, lambda: _page_identity(document))
    score = 0
    if family.address and (slug := _slug(family.address)) and slugs:
        score += 4 if slug in slugs else -2
    if family.name and headings:
        name = words_of(family.name)
        likeness = max(len(name & heading) / (len(name | heading) or 1) for heading in headings)
        quoted = any(name <= heading or heading <= name for heading in headings)
        score += 3 if likeness >= _SAME_NAME else 2 if quoted else -2 if likeness < 0.4 else 0
    if chosen in {family.id, *(member.id for member in family.members)} - {None}:
        score += 1
    return score - family.is_aside


def _page_identity(document: Document) -> tuple[set[str], list[frozenset[str]], str | None]:
    tree = document.tree
    addresses = [document.url or "", *tree.select(tree.root, _OWN_ADDRESSES)]
    headings = [tree.text(node) for node in tree.select(tree.root, "(//h1)[position() <= 3]")]
    headings += tree.select(tree.root, "//meta[@property='og:title']/@content | /html/head/title/text()")
    chosen = next(iter(tree.select(tree.root, _CHOSEN_IDS)), None)
    return set(map(_slug, addresses)) - {""}, [words for text in headings if (words := words_of(text))], chosen


def _slug(address: str) -> str:
    path = re.sub(r"^(?:\w+:)?//[^/]*|[?#].*", "", address)
    return unquote(path).rstrip("/").rpartition("/")[2].lower()


def words_of(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.lower()))
