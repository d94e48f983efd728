"""Judging one page alone."""

from __future__ import annotations

from pathlib import Path

from stocktake.annotate.fields.codes import find_codes
from stocktake.annotate.fields.content import find_breadcrumbs, find_description, find_name
from stocktake.annotate.fields.elements import CLASSES
from stocktake.annotate.fields.evidence import Evidence, Finding, evidence_of
from stocktake.annotate.fields.gallery import find_images
from stocktake.annotate.fields.money import find_money
from stocktake.annotate.fields.stock import find_availability
from stocktake.extract.fields import settle
from stocktake.extract.readers.image import distinct_pictures
from stocktake.html.document import Document
from stocktake.model import Model, load_models
from stocktake.record import Provenance, Record
from stocktake.text.availability import UNAVAILABLE

MODEL_FILE = Path(__file__).with_name("element_classifier.json")
_DOUBTFUL = 0.3

Findings = dict[str, Finding]


def judge_fields(document: Document) -> Record:
    """The fields by markup and the element classifier. It uses the page's rendering if there is one."""
    return record_of(document, findings_of(document))


def findings_of(document: Document) -> Findings:
    return document.cached(
        ("findings", document.rendering is not None), lambda: weigh(evidence_of(document), load_models(MODEL_FILE))
    )


def weigh(evidence: Evidence, models: dict[str, Model]) -> Findings:
    odds = {kind: models[kind].log_odds(evidence.features(kind)) for kind in CLASSES}
    name = find_name(evidence, odds["name"])
    money = find_money(evidence, odds["price"])
    shown_price = money["price"].places[0].element if money else None
    found = {
        "name": name,
        **money,
        **find_codes(evidence, money["price"].value if money else None),
        **find_images(evidence, odds["image"]),
        "availability": find_availability(
            evidence, None if shown_price is None else evidence.outline.part_of.get(shown_price)
        ),
        "breadcrumbs": find_breadcrumbs(evidence, odds["breadcrumb"], name.value if name else None),
        "description": find_description(evidence, odds["description"], odds["specification"]),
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
        setattr(record, field, list(value) if isinstance(value, list) else value)
        record.provenance.setdefault(field, Provenance(finding.origin, round(finding.confidence, 2)))
    settle(record, document)
    return record
