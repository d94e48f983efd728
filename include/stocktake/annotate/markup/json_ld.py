"""JSON-LD."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from stocktake.annotate.markup.claims import (
    FORMER_PRICE_TYPES,
    MACHINE,
    OFFER_FIELDS,
    PRODUCT_TYPES,
    PROPERTIES,
    Described,
    Place,
    local_name,
)
from stocktake.annotate.markup.json_paths import Located
from stocktake.html.document import Document
from stocktake.html.tree import xpath_literal
from stocktake.rules.model import Selector, xpath
from stocktake.rules.selectors.json import embedded_json

_LISTED = re.compile(r"itemListElement|isRelatedTo|isSimilarTo|isAccessory|isConsumable|hasVariant|itemReviewed|model")
_MAX_OFFERS = 200


def read_json_ld(document: Document) -> list[Described]:
    objects = [found for block in _blocks(document) for found in block.objects()]
    offers_of = {id(found.value["itemOffered"]): found for found in objects if "itemOffered" in found.value}
    by_id = {str(found.value["@id"]): found for found in objects if "@id" in found.value and len(found.value) > 2}
    described = []
    for found in objects:
        types = _types(found.value)
        if types & PRODUCT_TYPES:
            product = Described("json-ld", document, listed=bool(_LISTED.search(found.path)))
            _read_product(_in_script_with(found, "Product"), product, by_id)
            if offer := offers_of.get(id(found.value)):
                _read_properties(offer, product, by_id, OFFER_FIELDS)
            for more in (other for other in objects if _continues(other, found)):
                _read_product(more, product, by_id)
            described.append(product)
        elif "breadcrumblist" in types and "itemListElement" in found.value:
            described.append(_read_trail(_in_script_with(found, "BreadcrumbList"), document))
    return described


def _continues(other: Located, product: Located) -> bool:
    """Review and price apps add to the theme's product, under its id."""
    return "@id" in product.value and other.value.get("@id") == product.value["@id"] and not _types(other.value)


def _blocks(document: Document) -> Iterator[Located]:
    for script in document.root.iter("script"):
        kind = script.get("type") or ""
        if "ld+json" in kind.lower() and (value := embedded_json(script.text or "", document)):
            yield Located(value, "$", f"//script[@type={xpath_literal(kind)}]")


def _in_script_with(found: Located, word: str) -> Located:
    """Spares a rule the parsing of the other scripts, and their keys of the same name."""
    kind = str(found.value.get("@type"))
    word = f'"{kind}"' if kind.isalpha() else word
    return replace(found, script=f"{found.script}[contains(., {xpath_literal(word)})]")


def _types(value: dict[str, Any]) -> set[str]:
    kinds = value.get("@type") or value.get("type") or []
    return {local_name(str(kind)) for kind in (kinds if isinstance(kinds, list) else [kinds])}


def _linked(owner: Located, name: str, by_id: dict[str, Located]) -> list[Located]:
    """The objects under a property, with references followed."""
    members = [member for key in owner.value if local_name(key) == name for member in owner.get(key).members()]
    targets = [_resolved(member, by_id) for member in members[:_MAX_OFFERS]]
    return [target for target in targets if isinstance(target.value, dict)]


def _resolved(found: Located, by_id: dict[str, Located]) -> Located:
    if isinstance(found.value, dict):
        return by_id.get(str(found.value.get("@id")), found) if len(found.value) <= 2 else found
    return by_id.get(found.value, found) if isinstance(found.value, str) and "#" in found.value else found


def _read_product(found: Located, product: Described, by_id: dict[str, Located]) -> None:
    _read_properties(found, product, by_id, frozenset(PROPERTIES.values()))
    variants = _linked(found, "hasvariant", by_id)
    offers = [offer for owner in (found, *variants) for offer in _linked(owner, "offers", by_id)]
    offers += [inner for outer in offers for inner in _linked(outer, "offers", by_id)]
    for offer in [offer for offer in offers if not _is_second_hand(offer)] or offers:
        _read_properties(offer, product, by_id, OFFER_FIELDS)
        for detail in _linked(offer, "pricespecification", by_id):
            if _is_not_the_price(detail.value):
                continue
            if local_name(str(detail.value.get("priceType", ""))) not in FORMER_PRICE_TYPES:
                is_unit_price = "referenceQuantity" in detail.value and "price" in product.claims
                _read_properties(detail, product, by_id, frozenset() if is_unit_price else OFFER_FIELDS)
            elif "price" in detail.value:
                detail.get("price").claim(product, "regular_price", MACHINE)
    for variant in variants[:1]:
        _read_properties(variant, product, by_id, frozenset({"images", "brand"} - product.claims.keys()))


def _is_not_the_price(specification: dict[str, Any]) -> bool:
    """A charge, an instalment, or a price for members."""
    is_charge = any("charge" in kind for kind in _types(specification))
    return is_charge or bool(specification.keys() & {"validForMemberTier", "priceComponentType", "billingDuration"})


def _is_second_hand(offer: Located) -> bool:
    return local_name(str(offer.value.get("itemCondition"))).startswith(("used", "refurbished", "damaged"))


def _read_properties(owner: Located, product: Described, by_id: dict[str, Located], wanted: frozenset[str]) -> None:
    keys = {local_name(key): key for key in owner.value}
    known = {field: len(claims) for field, claims in product.claims.items()}
    for name, field in PROPERTIES.items():
        if field in wanted and name in keys:
            found = owner.get(keys[name])
            if field in ("images", "brand"):
                targets = [_resolved(member, by_id) for member in found.members()]
                if len(targets) == 1 and targets[0].value is not found.members()[0].value:
                    found = targets[0]
                    found = found.get("url") if field == "images" and "url" in found.value else found
                elif len(targets) > 1:
                    found = replace(found, value=[target.value for target in targets])
            if field == "price" and "pricecurrency" not in keys and isinstance(found.value, str):
                found.claim(product, "currency")  # The sign may stand in the price.
            found.claim(product, field, {**MACHINE, "lowest": True} if field == "price" else None)
    if wanted == OFFER_FIELDS:
        product.offers.append(
            {f: made[known.get(f, 0)] for f, made in product.claims.items() if made[known.get(f, 0) :]}
        )


def _read_trail(found: Located, document: Document) -> Described:
    trail = Described("json-ld", document)
    steps = [step.value for step in found.get("itemListElement").members() if isinstance(step.value, dict)]
    steps.sort(key=lambda step: str(step.get("position", "")).zfill(3))
    nested = any(isinstance(step.get("item"), dict) and "name" not in step for step in steps)
    named = [step["item"] if isinstance(step.get("item"), dict) and nested else step for step in steps]
    path = f"{found.path}.itemListElement[*]{'.item' if nested else ''}.name"
    names = [str(step["name"]) for step in named if step.get("name")]
    trail.claim("breadcrumbs", list(names), Place(selector=xpath(found.script, Selector("json", path))))
    return trail
