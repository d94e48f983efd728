"""Everything that one page offers about its product: what its markup claims and what it shows."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from math import exp
from pathlib import Path
from typing import Any, TypeVar

from rapidfuzz import fuzz

from stocktake.annotate.fields.elements import Elements
from stocktake.annotate.fields.features import Features
from stocktake.annotate.fields.price_tags import PriceTag
from stocktake.annotate.markup.claims import Claim, Described, Place
from stocktake.annotate.markup.open_graph import read_open_graph
from stocktake.annotate.markup.schema_org import read_products, read_trails
from stocktake.annotate.markup.state import read_state
from stocktake.extract.fields import FieldReader
from stocktake.html.document import Document
from stocktake.html.landmarks import landmarks_of
from stocktake.html.tree import folded
from stocktake.model import load_models

T = TypeVar("T")

MODEL_FILE = Path(__file__).with_name("element_classifier.json")
_SAME_PRODUCT = 0.6


@dataclass
class Finding:
    value: Any
    origin: str  # markup or classifier
    confidence: float
    places: list[Place] = field(default_factory=list)  # Where a rule could read it, the best first.


def probability(log_odds: float) -> float:
    return 1 / (1 + exp(-max(-30.0, log_odds)))


class Evidence:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.marks = landmarks_of(document)
        self.outline = self.marks.outline
        self.social = read_open_graph(document, self.outline.tree)
        self.markup = self._about_this_product()
        self.elements = Elements(self.marks, {claim.value for claim in self.claims("price")})
        self.models = load_models(MODEL_FILE)
        self._cache: dict[str, Any] = {}

    def cached(self, key: str, compute: Callable[[], T]) -> T:
        if key not in self._cache:
            self._cache[key] = compute()
        return self._cache[key]

    def features(self, kind: str) -> list[Features]:
        return self.cached(kind, lambda: self.elements.features(kind))

    def log_odds(self, kind: str) -> list[float]:
        """For each candidate of this kind, that it is the right one."""
        return self.models[kind].log_odds(self.features(kind))

    def probabilities(self, kind: str) -> list[float]:
        return [probability(odds) for odds in self.log_odds(kind)]

    @cached_property
    def likely_price(self) -> PriceTag | None:
        """The visible price nearest to the heading. It needs no classifier, so features may be measured from it."""
        own = (tag for tag in self.elements.prices if tag.roles["price"] > 0.5 and not (tag.owner or tag.part.hidden))
        return min(own, key=lambda tag: self.marks.remoteness(tag.part), default=None)

    def claims(self, name: str, *, social: bool = True) -> list[Claim]:
        """From schema.org markup, then Open Graph."""
        sources = [*self.markup, self.social] if social else self.markup
        return [claim for product in sources for claim in product.claims.get(name, []) if self._is_own(claim)]

    def state_claims(self, name: str) -> list[Claim]:
        """Dearer to find and less sure than `claims`: ask only when those do not settle the matter."""
        return [claim for product in self._state for claim in product.claims.get(name, [])]

    def trail_claims(self) -> list[Claim]:
        trails = read_trails(self.document, self.outline.tree)
        return [claim for trail in trails for claim in trail.claims.get("breadcrumbs", [])]

    def read(self, name: str, place: Place) -> Any | None:
        """What a rule that selects this element would give."""
        items = [place.element] if not place.suffix else self.outline.tree.select(place.element, "." + place.suffix)
        if place.pattern:
            items = [found[1] for text in items if (found := re.search(place.pattern, str(text)))]
        return FieldReader(self.document, self.outline.tree, place.options).read(name, items)

    @cached_property
    def _state(self) -> list[Described]:
        names = {self.marks.name, *(folded(claim.value) for claim in self.claims("name"))} - {""}

        def is_the_name(text: str) -> bool:
            if not self.elements.prices and self.marks.likeness(text) >= 0.9:  # Scripts have yet to draw the page.
                return True
            return any(fuzz.ratio(folded(text), name) > 90 for name in names)

        return list(read_state(self.document, self.outline.tree, is_the_name))

    def _about_this_product(self) -> list[Described]:
        """Markup often describes recommended products too, or only them."""
        products = read_products(self.document, self.outline.tree)
        scored = [(self._relevance(product, len(products)), product) for product in products]
        best = max((score for score, product in scored if product.first("name")), default=0)
        kept = [(score, product) for score, product in scored if score >= _SAME_PRODUCT]
        kept = [(score, product) for score, product in kept if score >= best - 0.1 or not product.first("name")]
        return [product for _, product in sorted(kept, key=lambda pair: -round(pair[0], 1))]

    def _relevance(self, product: Described, rivals: int) -> float:
        scope = self.outline.part_of.get(product.scope) if product.scope is not None else None
        holds_heading = bool(scope and scope.holds(self.marks.anchor))
        if scope and not holds_heading and self.marks.is_elsewhere(scope):
            return 0
        name = product.first("name")
        if name and not holds_heading and self.marks.is_shop_name(name) and folded(name) != self.marks.name:
            return 0  # Shops describe themselves as a product, to have their rating shown.
        if not name:
            return _SAME_PRODUCT if not product.listed else 0
        likeness = max(self._likenesses(name))
        if holds_heading:
            return max(likeness, 0.95)
        if product.listed:
            return likeness - 0.35
        address = str(product.first("url") or "").partition("?")[0].rstrip("/").rpartition("/")[2]
        if len(address) > 3 and address in self.marks.address:
            return max(likeness, 0.9)
        return max(likeness, _SAME_PRODUCT) if rivals == 1 and not address and likeness > 0.45 else likeness

    def _likenesses(self, name: str) -> Iterator[float]:
        yield self.marks.likeness(name)
        yield fuzz.ratio(folded(name), self.marks.name) / 100
        yield fuzz.token_set_ratio(folded(name), self.marks.name) / 125
        if not self.marks.name:
            yield 1.0

    def _is_own(self, claim: Claim) -> bool:
        """Teasers inside the product's scope often carry properties of their own."""
        element = claim.place.element
        if element is None:
            return True
        parent = element.getparent()
        part = self.outline.part_of.get(element) or (None if parent is None else self.outline.part_of.get(parent))
        return not part or not self.marks.card_of(part)


def evidence_of(document: Document) -> Evidence:
    return document.cached((Evidence, document.view), lambda: Evidence(document))
