"""Judging one page alone."""

from __future__ import annotations

from stocktake.annotate.fields.codes import find_codes
from stocktake.annotate.fields.content import find_breadcrumbs, find_description, find_name
from stocktake.annotate.fields.evidence import Evidence, Finding, evidence_of
from stocktake.annotate.fields.gallery import find_images
from stocktake.annotate.fields.money import find_money
from stocktake.annotate.fields.ratings import find_ratings
from stocktake.annotate.fields.stock import find_availability
from stocktake.extract.fields import set_field, settle
from stocktake.extract.readers.image import distinct_pictures
from stocktake.html.document import Document
from stocktake.record import Provenance, Record
from stocktake.text.availability import UNAVAILABLE

_DOUBTFUL = 0.3

Findings = dict[str, Finding]


def judge_fields(document: Document) -> Record:
    """The fields by markup and the element classifier. It uses the page's rendering if there is one."""
    return record_of(document, findings_of(document))


def findings_of(document: Document) -> Findings:
    return document.cached(("findings", document.view), lambda: weigh(evidence_of(document)))


def weigh(evidence: Evidence) -> Findings:
    name = find_name(evidence)
    money = find_money(evidence)
    found = {
        "name": name,
        **money,
        **find_codes(evidence),
        **find_images(evidence, evidence.log_odds("image")),
        **find_ratings(evidence),
        "availability": find_availability(evidence),
        "breadcrumbs": find_breadcrumbs(evidence, evidence.log_odds("breadcrumb"), name.value if name else None),
        "description": find_description(evidence, evidence.log_odds("description"), evidence.log_odds("specification")),
    }
    stock = found["availability"]
    if stock and stock.value in UNAVAILABLE and money and money["price"].confidence < _DOUBTFUL:
        found |= dict.fromkeys(money)  # A sold-out page often drops its price, and leaves only those of other things.
    return {field: finding for field, finding in found.items() if finding and finding.value}


def record_of(document: Document, findings: Findings) -> Record:
    record = Record(document.page.source, document.url)
    for field, finding in findings.items():
        value = finding.value
        if field in ("main image", "gallery"):
            field, value = "images", distinct_pictures(record.images + value)
        elif field == "stated offers":
            field = "offers"
        set_field(record, field, value)
        record.provenance.setdefault(field, Provenance(finding.origin, round(finding.confidence, 2)))
    settle(record, document)
    return record
