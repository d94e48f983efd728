"""Each page's pairs, found with no rule and no browser. It is the gate's independent evidence."""

from __future__ import annotations

from collections.abc import Sequence

from stocktake.annotate.known_products import match_page
from stocktake.annotate.specs.runs import SpecPage
from stocktake.annotate.specs.study import Study
from stocktake.annotate.templates import cluster_by_template
from stocktake.errors import PageError
from stocktake.html.document import Document
from stocktake.knowledge.base import KnowledgeBase
from stocktake.record import Spec


def annotate_specs(documents: Sequence[Document], knowledge: KnowledgeBase | None = None) -> list[list[Spec]]:
    """From structure, and from repetition across the given pages. A page that cannot be parsed has no pairs."""
    studied = [_study(document, knowledge) for document in documents]
    pages = [page for page in studied if page]
    if len(pages) > 1:
        for page, template in zip(pages, cluster_by_template([page.document for page in pages]), strict=True):
            page.template = template
    study = Study(pages, knowledge)
    return [study.specs_on(page) if page else [] for page in studied]


def _study(document: Document, knowledge: KnowledgeBase | None) -> SpecPage | None:
    try:
        match = match_page(document.html, knowledge) if knowledge else None
        return SpecPage(document, match.product if match else None)
    except PageError:
        return None
