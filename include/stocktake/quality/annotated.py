"""What pages say, found without the rules that are being checked."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from stocktake.annotate.fields.judge import judge_fields
from stocktake.annotate.known_products import match_page
from stocktake.annotate.specs.annotator import SpecAnnotator, specs_on
from stocktake.annotate.specs.blocks import SpecPage
from stocktake.errors import PageError
from stocktake.extract.product import guarded
from stocktake.html.document import Document
from stocktake.html.page import Page
from stocktake.knowledge.base import KnowledgeBase, KnownProduct
from stocktake.quality.facts import Fact, shown_facts
from stocktake.record import Record, Spec

_POSSIBLE = 0.2  # The probability from which a block may be specifications.


@dataclass
class AnnotatedPage:
    """One page, read without the rules."""

    product_id: str
    document: Document
    annotated: list[Spec]  # From structure and repetition.
    facts: list[Fact]  # The known product's features that the page shows as a name followed by its value.
    stated: list[tuple[str, Any]] = field(default_factory=list)  # What believed witnesses say, by field.
    possible: list[Spec] = field(default_factory=list)  # Also the pairs of blocks that the annotator is unsure of.

    @cached_property
    def judged(self) -> Record:
        """From markup and the classifier."""
        return guarded(self.document.page, lambda _: judge_fields(self.document))


def gather(
    chosen: Iterable[tuple[str, Page, KnownProduct | None]], knowledge: KnowledgeBase, locale: str | None
) -> list[AnnotatedPage]:
    readable, pages = {}, []
    for product, page, known in chosen:
        with suppress(PageError):  # The check on errors counts it.
            if document := parsed(page):
                match = match_page(document.html, knowledge) if knowledge else None
                pages.append(SpecPage(document, match.product if match else None))
                readable[product] = document, known
    if not readable:
        return []
    annotator = SpecAnnotator(pages, knowledge or None)
    likely = annotator.choose()
    possible = [group for group in annotator.groups if group.probability >= _POSSIBLE]
    facts = shown_facts(list(readable.values()), knowledge, locale)
    return [
        AnnotatedPage(product, readable[product][0], specs_on(page, likely), shown, possible=specs_on(page, possible))
        for product, page, shown in zip(readable, pages, facts, strict=True)
    ]


def parsed(page: Page) -> Document | None:
    """None for a page that cannot be read, which the check on errors counts."""
    try:
        document = Document(page)
        return document if document.root is not None else None
    except PageError:
        return None
