"""Each page's pairs, found with no rule and no browser."""

from __future__ import annotations

from collections.abc import Sequence

from stocktake.annotate.known_products import match_page
from stocktake.annotate.specs.annotator import SpecAnnotator, specs_on
from stocktake.annotate.specs.blocks import SpecPage
from stocktake.errors import PageError
from stocktake.html.document import Document
from stocktake.knowledge.base import KnowledgeBase
from stocktake.record import Spec


def annotate_specs(documents: Sequence[Document], knowledge: KnowledgeBase | None = None) -> list[list[Spec]]:
    """From structure, and from repetition across the given pages. A page that cannot be parsed has no pairs."""
    parsed = [_spec_page(document, knowledge) for document in documents]
    pages = [page for page in parsed if page]
    chosen = SpecAnnotator(pages, knowledge).choose()
    return [specs_on(page, chosen) if page else [] for page in parsed]


def _spec_page(document: Document, knowledge: KnowledgeBase | None) -> SpecPage | None:
    try:
        match = match_page(document.html, knowledge) if knowledge else None
        return SpecPage(document, match.product if match else None)
    except PageError:
        return None
