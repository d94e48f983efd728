"""schema.org: a ProductGroup's variants, or a Product with an Offer for each."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from stocktake.extract.variants.family import Family, Member, own_families
from stocktake.extract.variants.microdata import microdata_item
from stocktake.extract.variants.names import name_options, use_page_labels, without_common_start, without_product_name
from stocktake.extract.variants.scripts import objects_in
from stocktake.extract.variants.values import as_gtin, as_link, as_list, as_price, as_text, first_text, objects_of
from stocktake.html.document import Document
from stocktake.record import Variant
from stocktake.rules.items import Data, Item, is_node, text_of_item
from stocktake.text import loose_json
from stocktake.text.availability import parse_availability

JSON_LD = "//script[contains(@type, 'ld+json')]"
MICRODATA = "//*[@itemtype][contains(@itemtype, '/Product')][not(@itemprop='hasVariant')]"
XPATH = f"{JSON_LD} | {MICRODATA}"
SIGN = None

_ALWAYS_OPTIONS = ("color", "size")
_OPTIONS_IF_THEY_VARY = ("material", "pattern", "suggestedGender", "suggestedAge")
_NO_OPTIONS = frozenset({"name", "sku", "mpn", "price", "image", "url"})  # Though shops say that they vary by them.
_GTINS = ("gtin", "gtin13", "gtin12", "gtin14", "gtin8", "isbn")
_REFERENCE_PRICE = re.compile("StrikethroughPrice|ListPrice|MSRP")
_ASIDE_KEYS = frozenset({"isRelatedTo", "isSimilarTo", "isAccessoryOrSparePartFor", "itemListElement"})

Thing = dict[str, Any]


def read(items: Sequence[Item], document: Document) -> list[Variant] | None:
    family = _own_family(items, document)
    if family is None:
        return None
    members = list({repr((member.variant, member.title)): member for member in family.members}.values())
    titles = list(dict.fromkeys(member.title for member in members if member.title))
    own_titles = without_common_start(titles) if len(titles) == len(members) else [None] * len(members)
    for member, title in zip(members, own_titles, strict=True):
        member.title = title
    name_options(members, [], document)
    use_page_labels(members, document)
    distinct = {(tuple(member.variant.options.items()), member.variant.sku) for member in members}
    return [member.variant for member in members] if len(distinct) > 1 else None


def offered_variants(document: Document) -> list[Variant]:
    """The offers of the page's product, whether or not they can be told apart."""
    family = _own_family(document.tree.select(document.tree.root, JSON_LD), document)
    return [member.variant for member in family.members] if family else []


def things_in(items: Sequence[Item], document: Document) -> list[tuple[Thing, bool]]:
    """Every object in the markup, and whether it is only mentioned beside another."""
    found = (found for item in items for found in objects_in(_parsed(item, document)))
    return [(thing, not _ASIDE_KEYS.isdisjoint(path)) for thing, path in found]


def _parsed(item: Item, document: Document) -> Any:
    if isinstance(item, Data):
        return item.value
    if is_node(item) and document.tree.tag(item) != "script":
        return microdata_item(item, document.tree)
    text = text_of_item(item, document)
    return document.cached((__name__, text), lambda: loose_json.loads(text))


def _own_family(items: Sequence[Item], document: Document) -> Family | None:
    things = things_in(items, document)
    graph = _Graph([thing for thing, _ in things], document)
    families = []
    for thing, is_aside in things:
        if _is(thing, "Product", "ProductGroup", "ProductModel") and len(members := graph.members(thing)) > 1:
            address = first_text(thing, "url")
            families.append(Family(members, name=first_text(thing, "name"), address=address, is_aside=is_aside))
    own = own_families(families, document)
    return max(own, key=lambda family: sum(1 + len(m.variant.options) for m in family.members), default=None)


class _Graph:
    def __init__(self, things: list[Thing], document: Document) -> None:
        self._document = document
        self._by_id = {str(thing["@id"]): thing for thing in things if "@id" in thing and len(thing) > 2}
        self._pointing_up = [thing for thing in things if "isVariantOf" in thing or "inProductGroupWithID" in thing]

    def members(self, product: Thing) -> list[Member]:
        variants = self._variants(product) or self._pointing_at(product) or self._all(product.get("model"))
        offers = self._offers(product)
        if variants:
            shared = offers[0] if len(offers) == 1 and not _is(offers[0], "AggregateOffer") else {}
            pairs = [(variant, next(iter(self._offers(variant)), shared)) for variant in variants]
        elif len({str(offer.get("priceCurrency")) + str(offer.get("seller")) for offer in offers}) == 1:
            pairs = [(offer | next(iter(self._all(offer.get("itemOffered"))), {}), offer) for offer in offers]
        else:
            return []  # Offers by several sellers, or for several countries, are of one thing.
        members = [self._member(variant, offer, product) for variant, offer in pairs]
        _keep_varying_options(members, product)
        return members

    def _variants(self, group: Thing) -> list[Thing]:
        """A group of colours may hold groups of sizes. A bare address stands for a variant on another page."""
        found = []
        for variant in self._all(group.get("hasVariant")):
            inherited = {name: variant[name] for name in (*_ALWAYS_OPTIONS, "image") if name in variant}
            found += [inherited | inner for inner in self._all(variant.get("hasVariant"))] or [variant]
        return [variant for variant in found if variant.keys() - {"@type", "@id", "@context", "url"}]

    def _all(self, value: Any) -> list[Thing]:
        return [self._by_id.get(str(thing.get("@id")), {}) | thing for thing in objects_of(value)]

    def _pointing_at(self, group: Thing) -> list[Thing]:
        names = {as_text(group.get(key)) for key in ("@id", "productGroupID")} - {None}
        return [thing for thing in self._pointing_up if not names.isdisjoint(_group_names(thing))]

    def _offers(self, product: Thing) -> list[Thing]:
        return [
            inner for offer in self._all(product.get("offers")) for inner in self._all(offer.get("offers")) or [offer]
        ]

    def _member(self, thing: Thing, offer: Thing, product: Thing) -> Member:
        specifications = objects_of(offer.get("priceSpecification"))
        references = [found for found in specifications if _REFERENCE_PRICE.search(str(found.get("priceType")))]
        priced = offer if "price" in offer else next((s for s in specifications if s not in references), {})
        variant = Variant(
            _options(thing, _varies_by(product)),
            sku=first_text(thing, "sku") or first_text(offer, "sku"),
            gtin=as_gtin(first_text(offer | thing, *_GTINS)),
            price=as_price(priced.get("price") or offer.get("lowPrice")),
            regular_price=as_price(references[0].get("price")) if references else None,
            currency=first_text(offer | priced, "priceCurrency"),
            availability=parse_availability(first_text(offer, "availability") or ""),
            image=as_link(thing.get("image"), self._document),
            url=as_link(offer.get("url") or thing.get("url"), self._document),
        )
        return Member(variant, title=without_product_name(first_text(thing, "name"), first_text(product, "name")))


def _is(thing: Thing, *types: str) -> bool:
    return any(str(name).rpartition("/")[2] in types for name in as_list(thing.get("@type")))


def _group_names(thing: Thing) -> set[str | None]:
    groups = [found if isinstance(found, dict) else {"@id": found} for found in as_list(thing.get("isVariantOf"))]
    names = {as_text(group.get(key)) for group in groups for key in ("@id", "productGroupID")}
    return names | {as_text(thing.get("inProductGroupWithID"))}


def _varies_by(product: Thing) -> list[str]:
    return [str(name).rpartition("/")[2] for name in as_list(product.get("variesBy"))]


def _options(thing: Thing, declared: list[str]) -> dict[str, str | None]:
    names = (*_ALWAYS_OPTIONS, *_OPTIONS_IF_THEY_VARY, *(name for name in declared if name not in _NO_OPTIONS))
    options = {name: _wording(thing.get(name)) for name in names}
    for found in objects_of(thing.get("additionalProperty")):
        name, value = first_text(found, "name", "propertyID"), _wording(found.get("value"))
        if name and not options.get(name.lower()):
            options[name] = value
    return {name: value for name, value in options.items() if value}


def _wording(value: Any) -> str | None:
    first = next(iter(as_list(value)), None)
    if not isinstance(first, dict):
        return as_text(first)
    measure = " ".join(filter(None, (first_text(first, "value"), first_text(first, "unitText"))))
    return first_text(first, "name") or measure or None


def _keep_varying_options(members: list[Member], product: Thing) -> None:
    declared = set(map(str.lower, _varies_by(product)))
    names = {name for member in members for name in member.variant.options}
    varying = {name for name in names if len({member.variant.options.get(name) for member in members}) > 1}
    kept = {name for name in names if name.lower() in (declared or {*_ALWAYS_OPTIONS, "colour"})}
    if len({tuple(map(member.variant.options.get, kept)) for member in members}) < len(members):
        kept |= varying
    for member in members:
        options = member.variant.options
        member.variant.options = {name: options[name] for name in options if name in kept} if varying else {}
