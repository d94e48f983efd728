"""Records from pages: with a site's rules, or each page alone."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from stocktake.browser.render import Renderer, Stylesheets
from stocktake.errors import PageError
from stocktake.extract.product import Extractor, Trace, guarded, make_comparable
from stocktake.extract.variants.read import find_variants
from stocktake.extract.variants.settle import settle_variants
from stocktake.html.document import Document
from stocktake.html.page import Page
from stocktake.record import PageType, Provenance, Record
from stocktake.text.quantities import guess_locale

if TYPE_CHECKING:
    from stocktake.quality.evidence import Observer


def read_with_rules(page: Page, extractor: Extractor) -> Record:
    return guarded(page, lambda document: _read(document, extractor), extractor.fast_path)


def read_with_evidence(page: Page, extractor: Extractor, observer: Observer) -> tuple[Record, str | None]:
    """Also returns what verification needs of the page, as JSON."""
    evidence = None

    def read(document: Document) -> Record:
        nonlocal evidence
        observer.start()
        record = _read(document, extractor, observer.trace)
        evidence = observer.evidence(record, document).to_json()
        return record

    return guarded(page, read, extractor.fast_path), evidence


def _read(document: Document, extractor: Extractor, trace: Trace | None = None) -> Record:
    record = extractor.read(document, trace)
    if record.page_type is None:
        is_plain_case = not extractor.rules.of("page_type") and _is_one_product(record)
        record.page_type = "product" if is_plain_case else _classify(document)
    return record


def read_alone(page: Page, renderer: Renderer | None = None, stylesheets: Stylesheets | None = None) -> Record:
    """From markup and the classifiers. A page that cannot be rendered is judged without its looks."""
    from stocktake.annotate.fields.judge import judge_fields
    from stocktake.annotate.pagetype.classify import classify_page
    from stocktake.annotate.pairs import annotate_specs

    def read(document: Document) -> Record:
        if renderer:
            with suppress(PageError):
                renderer.render(document, stylesheets)
        record = judge_fields(document)
        verdict = classify_page(document)
        record.page_type = verdict.page_type
        record.specs = annotate_specs([document])[0]
        record.variants = find_variants(document)
        locale = guess_locale(document.root.get("lang"), [spec.value for spec in record.specs])
        make_comparable(record.specs, locale, {})
        if record.specs:
            record.provenance["specs"] = Provenance("classifier", _ANNOTATION_CONFIDENCE)
        if record.variants:
            record.provenance["variants"] = Provenance("markup", _EMBEDDED_CONFIDENCE)
        settle_variants(record, document)
        return record

    return guarded(page, read)


_ANNOTATION_CONFIDENCE = 0.7  # One page gives no repetition to lean on.
_EMBEDDED_CONFIDENCE = 0.95


def _is_one_product(record: Record) -> bool:
    """The site's rules found a name, an offer and specifications. A listing's cards would repeat their names."""
    pairs = {(spec.name, spec.value) for spec in record.specs}  # A summary repeats pairs of the full sheet.
    names = {name for name, _ in pairs}
    return bool(record.name and (record.price or record.sku)) and len(names) >= max(2, 0.8 * len(pairs))


def _classify(document: Document) -> PageType:
    """Only pages that no rule recognises pay for the classifier."""
    from stocktake.annotate.pagetype.classify import classify_page

    return classify_page(document).page_type
