"""Which candidates of a page are right. A class that the page cannot settle gets no labels, not negative ones."""

from __future__ import annotations

from decimal import Decimal
from typing import Any
from urllib.parse import unquote, urlsplit

from stocktake.annotate.fields.content import repeats
from stocktake.annotate.fields.evidence import Evidence
from stocktake.annotate.fields.sku_claims import sku_claims
from stocktake.annotate.fields.stock_claims import stock_claims
from stocktake.annotate.markup.claims import Place
from stocktake.extract.readers.image import picture_key
from stocktake.extract.readers.text import without_product
from stocktake.html.classes import HINT
from stocktake.html.outline import Part
from stocktake.html.tree import folded
from stocktake.text.availability import UNAVAILABLE
from training.elements.corpus import Source
from training.elements.generate import LABEL
from training.elements.stock import OWN_LINE

Labels = list[bool | None]  # None: neither right nor wrong, such as the right price repeated in a teaser.


def image_key(address: str) -> str:
    parts = urlsplit(address)
    return parts.netloc.lower() + unquote(parts.path)


def labels_of(source: Source, evidence: Evidence, kind: str) -> Labels:
    """Empty where the page cannot settle which candidates of this kind are right."""
    gold = source.gold
    if kind == "sku":
        right = {code.casefold() for code in gold.get("sku", [])}
        return [claim.value.casefold() in right for claim in sku_claims(evidence) if "sku" in gold]
    if kind == "stock":
        return _stock(evidence, gold, source.collection == "generated")
    if source.collection == "generated" and kind != "price":
        marked = [part for part in evidence.outline.parts if part.element.get(LABEL) == kind]
        parts = [getattr(found, "part", found) for found in evidence.elements.candidates(kind)]
        return [bool(marked) and _is_marked(part, marked[0]) for part in parts]
    labels = _OF_REAL_PAGES[kind](evidence, gold)
    return labels if any(labels) or (kind == "price" and gold.get(kind) == []) else []


def _stock(evidence: Evidence, gold: dict[str, Any], is_generated: bool) -> Labels:
    """A generated line that is about something else may happen to agree, and is then neither right nor wrong."""
    if not gold.get("availability"):
        return []
    truth = gold["availability"][0]
    if not is_generated:  # These labels only tell buyable from not.
        is_gone = truth in UNAVAILABLE
        return [claim.is_denial == is_gone and (claim.value == truth or None) for claim in stock_claims(evidence)]
    return [
        (claim.value == truth or (claim.is_denial and truth in UNAVAILABLE))
        and (claim.source != "line" or any(OWN_LINE in up.element.attrib for up in claim.part.lineage(2)) or None)
        for claim in stock_claims(evidence)
    ]


def _is_marked(part: Part, marked: Part) -> bool | None:
    if part is marked or (marked.chars and (part.start, part.stop) == (marked.start, marked.stop)):
        return True
    return None if part.holds(marked) and part.chars - marked.chars < 25 else False


def _only_the_best(right: list[bool], merit: list[Any]) -> Labels:
    best = max((score for score, is_right in zip(merit, right, strict=True) if is_right), default=None)
    return [is_right and (score == best or None) for score, is_right in zip(merit, right, strict=True)]


def _prices(evidence: Evidence, gold: dict[str, Any]) -> Labels:
    tags, marks = evidence.elements.prices, evidence.marks
    if "price" in gold:
        values = {Decimal(price) for price in gold["price"]}
    else:
        values = {claim.value for claim in evidence.claims("price")[:1]}
        values -= {tag.amount.value for tag in tags if tag.shown.struck}
    right = [tag.amount.value in values for tag in tags]
    merit = [
        (not marks.is_elsewhere(t.part), not t.part.hidden, not t.shown.struck, -marks.remoteness(t.part)) for t in tags
    ]
    return _only_the_best(right, merit)


def _images(evidence: Evidence, gold: dict[str, Any]) -> Labels:
    stated = gold.get("image") or [claim.value[0] for claim in evidence.claims("images")]
    keys = set(map(image_key, stated))
    pictures, rows = evidence.elements.pictures, evidence.features("image")
    offered = [
        [picture.address, picture.part.element.get("src") or "", picture.part.element.get("data-src") or ""]
        for picture in pictures
    ]
    right = [any(image_key(evidence.document.absolute(link) or "") in keys for link in links) for links in offered]
    merit = [
        (not row["file_logo"], not row["hidden"], row["hint_thumb"] < 2, row["size"] > 5, not row["size"] <= 5, -place)
        for place, row in enumerate(rows)
    ]
    labels = _only_the_best(right, merit)
    is_small = any(label and (row["size"] < 4.8 or row["file_logo"]) for label, row in zip(labels, rows, strict=True))
    if "image" in gold:
        return labels
    # Markup may name a thumbnail or an enlargement, and then the picture that the page displays is not a wrong one.
    is_lens = any(label and (row["hidden"] or row["own_zoom_class"]) for label, row in zip(labels, rows, strict=True))
    same = set(map(picture_key, stated))
    kin = [picture_key(evidence.document.absolute(picture.address) or "") in same for picture in pictures]
    return (
        []
        if is_small or is_lens
        else [label or (None if is_kin else label) for label, is_kin in zip(labels, kin, strict=True)]
    )


def _trails(evidence: Evidence, _: dict[str, Any]) -> Labels:
    name = evidence.marks.heading.text if evidence.marks.heading else None
    trails = evidence.elements.trails
    steps = [without_product(evidence.read("breadcrumbs", Place(part.element)) or [], name) for part in trails]
    stated = [without_product(claim.value, name) for claim in evidence.trail_claims()]
    if not any(found in stated for found in steps if found):  # Then the class name is the only markup.
        pairs = zip(trails, steps, strict=True)
        named = [(part.links, -part.chars, found) for part, found in pairs if part.near_hints & HINT["crumb"]]
        stated = [max(named)[2]] if named else []
    return [bool(found) and found in stated for found in steps]


def _descriptions(evidence: Evidence, _: dict[str, Any]) -> Labels:
    stated = [claim.value for claim in evidence.claims("description", social=False) if len(claim.value) > 100]
    blocks = evidence.elements.blocks
    right = [any(repeats(evidence, part, text) for text in stated) for part in blocks]
    exact = [
        is_right and any(part.chars < 1.3 * len(text) for text in stated)
        for part, is_right in zip(blocks, right, strict=True)
    ]
    # Markup often quotes only the opening, so a wider block with the same opening may be right too.
    named = [is_right and bool(part.hints & HINT["description"]) for part, is_right in zip(blocks, right, strict=True)]
    chosen = named if any(named) else exact
    return [is_chosen or (None if is_right else False) for is_chosen, is_right in zip(chosen, right, strict=True)]


def _specifications(evidence: Evidence, gold: dict[str, Any]) -> Labels:
    cells = [folded(cell) for pair in gold.get("pairs", []) for cell in pair]
    labels: Labels = []
    for part in evidence.elements.blocks if cells else []:
        text = folded(evidence.outline.text_of(part))
        held = sum(len(cell) for cell in cells if cell in text)
        is_pure = held > 0.6 * len(text)
        labels.append(is_pure and (held > 0.8 * sum(map(len, cells)) or None))
    return labels


# From the set's own labels where it has them, else from markup that agrees with the page's text.
_OF_REAL_PAGES = {
    "price": _prices,
    "image": _images,
    "breadcrumb": _trails,
    "description": _descriptions,
    "specification": _specifications,
}
