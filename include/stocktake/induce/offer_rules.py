"""How much of the box around the price a site's price rules read, and which further fields that gives."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from stocktake.annotate.fields.evidence import evidence_of
from stocktake.annotate.fields.judge import Findings
from stocktake.extract.fields import offer_reading
from stocktake.extract.readers.offer import OFFER_FIELDS
from stocktake.html.document import Document
from stocktake.induce.cover import SURE, Candidate, Cover
from stocktake.rules.model import Rule

# Characters of text around the price. The wider the box, the more states of the template are read unseen.
REACHES = (240, 80, 1)

Elected = tuple[Cover, list[Candidate]]


def with_widest_reach(elect: Callable[[int], Elected]) -> Elected:
    """The price rules of the widest reach at which they misread the fewest pages."""
    tried: list[tuple[float, Elected]] = []
    for reach in REACHES:
        cover, chosen = elect(reach)
        sure = [label for label in cover.labels if label.value and label.weight >= SURE]
        misread = sum(label.weight for label in sure if cover.result(chosen, label) != label.value)
        by_markup = bool(chosen) and chosen[0].is_markup and any(label.places[0].element is not None for label in sure)
        tried.append((misread + by_markup * SURE / 2, (cover, chosen)))
        if not tried[-1][0]:
            break
    return min(tried, key=lambda pair: pair[0])[1]


class PriceBoxes:
    """What the price rules read beside the price, set against the labels."""

    def __init__(self, chosen: list[Candidate], judged: Mapping[Document, Findings]) -> None:
        self._chosen, self._judged = chosen, judged
        self._trusted = [field for field in OFFER_FIELDS if self._is_trusted(field)]

    def with_fields(self, rule: Rule) -> Rule:
        if rule.field != "price" or not rule.options.get("reach") or not self._trusted:
            return rule
        return replace(rule, options={**rule.options, "also": " ".join(self._trusted)})

    def leaves(self, field: str) -> bool:
        """Whether the field needs a rule of its own, since some page has it outside the box."""
        found = [document for document, findings in self._judged.items() if field in findings]
        if field not in self._trusted:
            return any(map(_is_seen, found))
        return any(not same_value(self._read(field, page), self._judged[page][field].value) for page in found)

    def _is_trusted(self, field: str) -> bool:
        """Rules see no stylesheet, so they may read an amount that it hides, or does not strike through."""
        seen = [document for document in self._judged if _is_seen(document)]
        read = [(self._read(field, page), self._judged[page].get(field)) for page in seen]
        verdicts = [bool(found and same_value(value, found.value)) for value, found in read if value]
        return 2 * sum(verdicts) >= len(verdicts)

    def _read(self, field: str, document: Document) -> Any | None:
        giving = next((candidate for candidate in self._chosen if candidate.value(document) is not None), None)
        reading = giving and offer_reading(giving.rule, giving.matches(document), document)
        return reading.value(field) if reading else None


def same_value(read: Any, labelled: Any) -> bool:
    """Offers agree by their kinds and prices, whatever words were taken with them."""
    if isinstance(read, list) and isinstance(labelled, list):
        return {(offer.kind, offer.price) for offer in read} == {(offer.kind, offer.price) for offer in labelled}
    return bool(read == labelled)


def _is_seen(document: Document) -> bool:
    return document.rendering is not None and evidence_of(document).outline.is_styled
