"""What kind of page this is, judged from the page alone and with no browser."""

from __future__ import annotations

from dataclasses import dataclass

from stocktake.induce.pagetype.features import page_features
from stocktake.induce.pagetype.model import shipped_model
from stocktake.page.document import Document
from stocktake.record import PageType


@dataclass(frozen=True, slots=True)
class PageVerdict:
    page_type: PageType
    product_probability: float


def classify_page(document: Document) -> PageVerdict:
    """Raises PageError for a page that cannot be parsed."""
    return document.cached(PageVerdict, lambda: _judge(document))


def _judge(document: Document) -> PageVerdict:
    features, model = page_features(document), shipped_model()
    product = model["product"].probability(features)
    if product >= 0.5:
        return PageVerdict("product", product)
    return PageVerdict("listing" if model["listing"].probability(features) >= 0.5 else "other", product)
