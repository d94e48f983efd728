"""What kind of page this is, judged from the page alone and with no browser."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from stocktake.annotate.pagetype.features import page_features
from stocktake.annotate.pagetype.shape import Features
from stocktake.html.document import Document
from stocktake.model import Model, load_models
from stocktake.record import PageType

MODEL_FILE = Path(__file__).with_name("model.json")
# These repeat the product above its reviews or a form, so only the address tells them from it.
_BESIDE_A_PRODUCT = re.compile(
    r"^[^?#]*//[^/?#]+/[^?#]+/reviews?/(?:add|new|create|write)/?(?:[?#]|$)|/review/product/(?:list|view)/"
    r"|(?:/|main_page=)(?:product_reviews(?:_info|_write)?|tell_a_friend|ask_a_question|popup_image)(?:\.php|&|$)"
)
# WooCommerce and Magento name the template on the body. Their products may have neither a price nor a picture.
_PRODUCT_TEMPLATES = frozenset({"single-product", "catalog-product-view"})


@dataclass(frozen=True, slots=True)
class PageVerdict:
    page_type: PageType
    product_probability: float


def classify_page(document: Document) -> PageVerdict:
    """Raises PageError for a page that cannot be parsed."""
    if is_side_page(document.url or ""):
        return PageVerdict("other", 0.0)
    if not _PRODUCT_TEMPLATES.isdisjoint(document.root.xpath("string(body/@class)").split()):
        return PageVerdict("product", 0.99)
    return document.cached(
        (PageVerdict, document.view), lambda: verdict_of(page_features(document), load_models(MODEL_FILE))
    )


def is_side_page(url: str) -> bool:
    return bool(_BESIDE_A_PRODUCT.search(url))


def verdict_of(features: Features, model: dict[str, Model]) -> PageVerdict:
    product = model["product"].probability(features)
    if product >= 0.5:
        return PageVerdict("product", product)
    return PageVerdict("listing" if model["listing"].probability(features) >= 0.5 else "other", product)
