"""What pages say, found without the rules that are being checked."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from stocktake.annotate.fields.judge import judge_fields
from stocktake.annotate.pairs import annotate_specs
from stocktake.errors import PageError
from stocktake.extract.product import guarded
from stocktake.html.document import Document
from stocktake.html.page import Page
from stocktake.knowledge.base import KnowledgeBase, KnownProduct
from stocktake.quality.facts import Fact, shown_facts
from stocktake.record import Record, Spec


@dataclass
class AnnotatedPage:
    """One page, read without the rules."""

    product_id: str
    document: Document
    annotated: list[Spec]  # From structure and repetition.
    facts: list[Fact]  # The known product's features that the page shows as a name followed by its value.
    stated: list[tuple[str, Any]] = field(default_factory=list)  # What believed witnesses say, by field.

    @cached_property
    def judged(self) -> Record:
        """From markup and the classifier."""
        return guarded(self.document.page, lambda _: judge_fields(self.document))


def gather(
    chosen: Iterable[tuple[str, Page, KnownProduct | None]], knowledge: KnowledgeBase, locale: str | None
) -> list[AnnotatedPage]:
    readable = {product: (document, known) for product, page, known in chosen if (document := parsed(page))}
    if not readable:
        return []
    documents = [document for document, _ in readable.values()]
    annotations = annotate_specs(documents, knowledge or None)
    facts = shown_facts(list(readable.values()), knowledge, locale)
    return [
        AnnotatedPage(product, document, annotated, shown)
        for product, document, annotated, shown in zip(readable, documents, annotations, facts, strict=True)
    ]


def parsed(page: Page) -> Document | None:
    """None for a page that cannot be read, which the check on errors counts."""
    try:
        document = Document(page)
        return document if document.root is not None else None
    except PageError:
        return None
