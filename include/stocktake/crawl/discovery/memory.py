"""What one night hands to the next. It only spares effort: a shop that has changed is explored as if it were new."""

from __future__ import annotations

import base64
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any

_VERSION = 1
_DIGEST_BYTES = 6


class UrlSet:
    """A set of URLs that takes eight characters each to store."""

    def __init__(self, packed: bytes = b"") -> None:
        self._digests = {packed[start : start + _DIGEST_BYTES] for start in range(0, len(packed), _DIGEST_BYTES)}

    @classmethod
    def of(cls, urls: Iterable[str]) -> UrlSet:
        return cls(b"".join(map(_digest, urls)))

    def __contains__(self, url: object) -> bool:
        return bool(self._digests) and _digest(str(url)) in self._digests

    def __len__(self) -> int:
        return len(self._digests)

    def to_text(self) -> str:
        return base64.b64encode(b"".join(sorted(self._digests))).decode()


@dataclass(frozen=True, slots=True)
class Memory:
    night: int = 0
    products: UrlSet = field(default_factory=UrlSet)
    idle: UrlSet = field(default_factory=UrlSet)  # Links that led to no product, or were passed over.
    listings: tuple[str, ...] = ()  # Pages that showed products which no others did.
    scripts_tried: bool = False  # The browser found nothing that plain fetches had not.

    @classmethod
    def from_json(cls, stored: dict[str, Any] | None) -> Memory:
        """What cannot be read is forgotten."""
        try:
            if not stored or stored["version"] != _VERSION:
                return cls()
            products, idle = (UrlSet(base64.b64decode(stored[key])) for key in ("products", "idle"))
            listings = tuple(map(str, stored["listings"]))
            return cls(int(stored["night"]), products, idle, listings, bool(stored["scripts_tried"]))
        except (KeyError, TypeError, ValueError):
            return cls()

    def to_json(self) -> dict[str, Any]:
        return {
            "version": _VERSION,
            "night": self.night,
            "products": self.products.to_text(),
            "idle": self.idle.to_text(),
            "listings": list(self.listings),
            "scripts_tried": self.scripts_tried,
        }


def _digest(url: str) -> bytes:
    return blake2b(url.encode(), digest_size=_DIGEST_BYTES).digest()
