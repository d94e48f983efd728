"""What one night hands to the next. It only spares effort: a shop that has changed is explored as if it were new."""

from __future__ import annotations

import base64
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from typing import Any

from stocktake.crawl.discovery.result import Completeness
from stocktake.crawl.urls.normal import page_key, split_url

_VERSION = 2
_DIGEST_BYTES = 6  # Eight characters, so a set is stored as one text.


def digest(text: str) -> str:
    return base64.b64encode(blake2b(text.encode("utf-8", "replace"), digest_size=_DIGEST_BYTES).digest()).decode()


def url_digest(url: str, inert: Collection[str]) -> str:
    """Equal for spellings of one URL, and for any values of the `inert` parameters."""
    return digest(page_key(split_url(url).without(inert).url if inert and "?" in url else url))


@dataclass(frozen=True, slots=True, eq=False)
class KnownProduct:
    url: str
    digest: str  # Of the URL.
    name: str  # A digest, or empty if its page has not been read.
    listed_as: str  # The digest of the URL by which a listing links to it, or empty.
    aliases: str  # The digests of its other URLs, joined.

    def digests(self) -> list[str]:
        return [self.digest, *_split(self.aliases)]


@dataclass(frozen=True)
class Memory:
    night: int = 0
    products: tuple[KnownProduct, ...] = ()
    listings: tuple[str, ...] = ()  # The pages that together show every listed product.
    routes: tuple[str, ...] = ()  # Pages with no products of their own that lead to those.
    spare: frozenset[str] = frozenset()  # Digests of listings that added nothing, and of dead links.
    idle: frozenset[str] = frozenset()  # Digests of other links that were of no use, or were passed over.
    inert: frozenset[str] = frozenset()  # Parameters that have proved not to tell products apart.
    expected: int = 0  # Products that a later night should find. 0 if the search did not finish.
    needs_product_pages: bool = False  # Many products are reached only through other products' pages.
    template: int = 0  # The bits of `PageFacts.template` that mark a product page.
    verdict: Completeness = Completeness(None, None, "")  # noqa: RUF009  # Of the last search.
    gaps: frozenset[str] = frozenset()  # Digests of the dead and short listings that it allows for.
    scripts_tried: bool = False  # The browser found nothing that plain fetches had not.

    def digest_of(self, url: str) -> str:
        return url_digest(url, self.inert)

    @cached_property
    def walked(self) -> frozenset[str]:
        """The digests of the listings and routes."""
        return frozenset(map(self.digest_of, (*self.listings, *self.routes)))

    def allows_for(self, digest: str) -> bool:
        """Whether the page was known to be dead, short or of no use."""
        return digest in self.gaps or self.skips(digest)

    def skips(self, digest: str) -> bool:
        return digest in self.idle or digest in self.spare

    @cached_property
    def by_digest(self) -> dict[str, KnownProduct]:
        return {each: product for product in self.products for each in product.digests()}

    @cached_property
    def by_name(self) -> dict[str, list[KnownProduct]]:
        named: dict[str, list[KnownProduct]] = {}
        for product in self.products:
            named.setdefault(product.name, []).append(product)
        return named

    @classmethod
    def from_json(cls, stored: dict[str, Any] | None) -> Memory:
        """What cannot be read, or is of another version, is forgotten."""
        try:
            if not stored or stored["version"] != _VERSION:
                return cls()
            return cls(
                night=int(stored["night"]),
                products=tuple(KnownProduct(*map(str, values)) for values in stored["products"]),
                listings=tuple(map(str, stored["listings"])),
                routes=tuple(map(str, stored["routes"])),
                spare=frozenset(_split(stored["spare"])),
                idle=frozenset(_split(stored["idle"])),
                inert=frozenset(map(str, stored["inert"])),
                expected=int(stored["expected"]),
                needs_product_pages=bool(stored["needs_product_pages"]),
                template=int(stored["template"], 16),
                verdict=Completeness(*stored["verdict"]),
                gaps=frozenset(_split(stored["gaps"])),
                scripts_tried=bool(stored["scripts_tried"]),
            )
        except (KeyError, TypeError, ValueError):
            return cls()

    def to_json(self) -> dict[str, Any]:
        return {
            "version": _VERSION,
            "night": self.night,
            "products": [[each.url, each.digest, each.name, each.listed_as, each.aliases] for each in self.products],
            "listings": list(self.listings),
            "routes": list(self.routes),
            "spare": joined(self.spare),
            "idle": joined(self.idle),
            "inert": sorted(self.inert),
            "expected": self.expected,
            "needs_product_pages": self.needs_product_pages,
            "template": f"{self.template:x}",
            "verdict": list(self.verdict),
            "gaps": joined(self.gaps),
            "scripts_tried": self.scripts_tried,
        }


@dataclass(slots=True)
class Plan:
    """How much of the shop tonight's search may take on trust."""

    memory: Memory = field(default_factory=Memory)
    is_routine: bool = False  # An earlier search finished, so what was of no use then is skipped.
    is_rationed: bool = False  # `crawl.max_pages` limits product pages, so only samples are opened.
    trusts_feed: bool = False  # The feed was read to its end, and the caller wants no listings beside it.

    @property
    def wants_cards(self) -> bool:
        """Whether listings are read even for products that a sitemap or feed names."""
        return not (self.is_rationed or self.trusts_feed)

    @property
    def skips_listings(self) -> bool:
        return self.is_routine and self.trusts_feed

    @property
    def opens_known_products(self) -> bool:
        return not self.is_rationed and (not self.is_routine or (self.memory.needs_product_pages and self.wants_cards))


def joined(digests: Iterable[str]) -> str:
    return "".join(sorted(digests))


def _split(text: str) -> Iterator[str]:
    return (text[start : start + 8] for start in range(0, len(text), 8))
