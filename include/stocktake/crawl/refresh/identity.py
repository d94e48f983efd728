"""Whether two pages show the same product."""

from __future__ import annotations

from decimal import Decimal
from typing import NamedTuple

from stocktake.crawl.refresh.published import is_buyable
from stocktake.errors import PageError
from stocktake.html.document import Document
from stocktake.html.page import Page

_REWORDED = 0.5  # A reworded name keeps more than this share of its words.


class Identity(NamedTuple):
    """What a page, judged alone, says of the product that it shows."""

    gtin: str | None = None
    sku: str | None = None
    name: str | None = None
    picture: str | None = None  # The file's name.
    description: str | None = None
    price: Decimal | None = None
    buyable: bool | None = None

    @classmethod
    def of(cls, page: Page) -> Identity:
        try:
            return cls.read(Document(page))
        except PageError:
            return cls()

    @classmethod
    def read(cls, document: Document) -> Identity:
        from stocktake.annotate.fields.judge import judge_fields

        record = judge_fields(document)
        picture = record.images[0].partition("?")[0].rpartition("/")[2] if record.images else None
        return cls(record.gtin and record.gtin.zfill(14), record.sku, record.name and record.name.casefold(), picture,
                   record.description, record.price, is_buyable(record.availability))  # fmt: skip

    def codes_agree(self, other: Identity) -> bool | None:
        """By the strongest code that both have."""
        return next((mine == theirs for mine, theirs in zip(self[:2], other[:2], strict=True) if mine and theirs), None)

    def is_same(self, other: Identity) -> bool:
        """For pages at two addresses. A SKU alone is not enough, since shops give old ones to new products."""
        codes = self.codes_agree(other)
        if codes is False:
            return False
        if self.shares(other, "gtin") or self.shares(other, "name"):
            return True
        signs = [is_reworded(self.name, other.name), self.shares(other, "description") or self.shares(other, "price")]
        if codes:
            return self.shares(other, "picture") or all(signs) or _is_extended(self.name, other.name)
        return self.shares(other, "picture") + sum(signs) >= 2

    def shares(self, other: Identity, name: str) -> bool:
        return bool(getattr(self, name)) and getattr(self, name) == getattr(other, name)


def is_reworded(one: str | None, other: str | None) -> bool:
    """Whether two names share most of their words, and no model number is exchanged for another."""
    first, second = _words(one), _words(other)
    numbered = [any(char.isdigit() for word in words for char in word) for words in (first - second, second - first)]
    return likeness(one, other) > _REWORDED and not all(numbered)


def likeness(one: str | None, other: str | None) -> float:
    from stocktake.html.subject import overlap

    return overlap(_words(one), _words(other))


def _is_extended(one: str | None, other: str | None) -> bool:
    first, second = _words(one), _words(other)
    return bool(first and second) and (first <= second or second <= first)


def _words(name: str | None) -> frozenset[str]:
    from stocktake.html.subject import words_of

    return words_of(name or "")
