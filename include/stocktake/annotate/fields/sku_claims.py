"""Every code on a page that could be its product's SKU, and the features that rank them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from math import log1p
from typing import NamedTuple

from stocktake.annotate.fields.evidence import Evidence
from stocktake.annotate.fields.features import Features
from stocktake.annotate.fields.shown_codes import CODE, shown_codes, text_step
from stocktake.annotate.markup.claims import Claim, Place
from stocktake.html.outline import Part
from stocktake.rules.selectors.text import between

SHOWN_SOURCES = ("label", "class", "weak_label", "address_text")
SOURCES = (*SHOWN_SOURCES, "markup", "markup_id", "state", "form", "address_attribute", "address_state")
_ID_HOLDER = re.compile(
    r"(?i)sku|(?:prod|item|article|goods|deal|offer|listing|^p|data-p)[\w-]{0,7}(?:id|no|num|code|srl)"
)
_SKU_HOLDER = re.compile(r"(?i)(?:data-)?(?:product[-_]?)?sku")
_ID_IN_ADDRESS = re.compile(r"(?<![A-Za-z\d])(?=\w{5})(?:[A-Z\d]*\d[A-Z\d]*)(?![A-Za-z\d])|\d{5,}")


class SkuClaim(NamedTuple):
    source: str  # One of SOURCES.
    value: str
    place: Place
    part: Part | None = None


def sku_claims(evidence: Evidence) -> list[SkuClaim]:
    return evidence.cached("sku claims", lambda: list(_claims(evidence)))


def sku_features(evidence: Evidence) -> list[Features]:
    claims, price = sku_claims(evidence), evidence.likely_price
    offers = [offer for product in evidence.markup for offer in product.offers if "sku" in offer and "price" in offer]
    at_other_prices = {offer["sku"].value for offer in offers if price and offer["price"].value != price.amount.value}
    in_address = {c.value for c in claims if len(c.value) > 4 and c.value.lower() in evidence.marks.address.lower()}
    labelled = {claim.value for claim in claims if claim.source == "label"}
    rows = []
    for place, claim in enumerate(claims):
        agreeing = {other.source for other in claims if other.value == claim.value}
        rivals = {other.source for other in claims} - agreeing
        rows.append({
            **{f"from_{source}": source in agreeing for source in SOURCES},
            **{f"rival_{source}": source in rivals for source in ("label", "class", "markup", "markup_id", "form")},
            "earlier_alike": log1p(len({c.value for c in claims[:place] if c.source == claim.source} - {claim.value})),
            "at_other_price": claim.value in at_other_prices,
            "in_address": claim.value in in_address,
            "labelled_in_address": claim.value in in_address & labelled,
            "rival_labelled_in_address": claim.value not in in_address and bool(in_address & labelled),
            "hidden": bool(claim.part and claim.part.hidden),
            "remoteness": log1p(evidence.marks.remoteness(claim.part) / 500) if claim.part else 0,
        })  # fmt: skip
    return rows


def plausible(evidence: Evidence, name: str, claims: list[Claim]) -> list[Claim]:
    """Where a product has no code, WooCommerce and its plug-ins put the post's id in the markup."""
    if name == "brand":
        return claims
    post = re.search(r"\bpostid-(\d+)", evidence.document.root.xpath("string(body/@class)"))
    codes = (claim for claim in claims if claim.value.count(" ") < 5)
    return [claim for claim in codes if not post or claim.value.rpartition("_")[2] != post[1]]


def _claims(evidence: Evidence) -> Iterator[SkuClaim]:
    """The sources that are dear to search are searched only if the others give nothing."""
    shown = [code for code in shown_codes(evidence) if code.kind in ("sku", "weak_sku")]
    stated = plausible(evidence, "sku", evidence.claims("sku"))
    for code in shown:
        source = "weak_label" if code.kind == "weak_sku" else "label" if code.is_labelled else "class"
        yield SkuClaim(source, code.value, code.place, code.part)
    yield from (SkuClaim("markup", claim.value, claim.place) for claim in stated)
    if stated or any(code.kind == "sku" for code in shown):
        return
    yield from _on_order_form(evidence)
    for claim in plausible(evidence, "sku", evidence.state_claims("sku")):
        yield SkuClaim("state", claim.value, claim.place)
    for claim in plausible(evidence, "id", evidence.claims("id")):
        _, colon, code_alone = claim.value.partition(":")  # As in sku:H-1.
        yield SkuClaim("markup_id", code_alone.strip() or claim.value, Place() if colon else claim.place)
    yield from _in_address(evidence)


def _on_order_form(evidence: Evidence) -> Iterator[SkuClaim]:
    for up in (up for control in evidence.marks.buy_controls[:1] for up in control.lineage(6)):
        inputs = up.element.xpath(".//input[@type='hidden'][@name]") if up.tag == "form" else []
        places = [Place(up.element, f"/@{name}") for name in up.element.attrib if _SKU_HOLDER.fullmatch(name)]
        places += [Place(field, "/@value") for field in inputs if _SKU_HOLDER.fullmatch(field.get("name"))]
        for place in places:
            if (value := evidence.read("sku", place)) and CODE.fullmatch(value):
                yield SkuClaim("form", value, place)


def _in_address(evidence: Evidence) -> Iterator[SkuClaim]:
    """An id that the page's address shares with an attribute, a text or the scripts' state."""
    codes = set(_ID_IN_ADDRESS.findall(evidence.marks.address))
    if not codes:
        return
    for element in (part.element for part in evidence.outline.parts):
        for name, value in element.items():
            holder = element.get("name") or element.get("id") or "" if name == "value" else name
            if value in codes and _ID_HOLDER.search(holder):
                yield SkuClaim("address_attribute", value, Place(element, f"/@{name}"))
    for piece in evidence.outline.pieces:  # Under a label in a language that we do not know.
        label, _, value = piece.text.rpartition(":")
        if value.strip() in codes and len(label.split()) < 6 and not evidence.marks.is_elsewhere(piece.owner):
            place = Place(piece.owner.element, text_step(piece), pattern=between(f"{label}:", "") if label else "")
            yield SkuClaim("address_text", value.strip(), place, piece.owner)
    stated = evidence.state_claims("id")
    yield from (SkuClaim("address_state", claim.value, claim.place) for claim in stated if claim.value in codes)
