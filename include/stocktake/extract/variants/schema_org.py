"""schema.org: a ProductGroup's variants, or a Product with an Offer for each."""

from __future__ import annotations

from collections.abc import Sequence

from stocktake.extract.variants.family import Family, Member, own_families
from stocktake.extract.variants.names import name_options, use_page_labels, without_common_start, without_product_name
from stocktake.extract.variants.siblings import fill_in_prices
from stocktake.extract.variants.values import as_gtin, as_link, as_price, as_text
from stocktake.html.document import Document
from stocktake.html.json_paths import Located
from stocktake.html.schema import Thing, json_things, things_of
from stocktake.html.schema_offers import former_price_holders, price_holders, usual
from stocktake.html.scripts import embedded_json
from stocktake.record import Variant
from stocktake.rules.items import Data, Item, is_node, text_of_item
from stocktake.text.availability import parse_availability

JSON_LD = "//script[contains(@type, 'ld+json')]"
MICRODATA = "//*[@itemtype][contains(@itemtype, '/Product')][not(@itemprop='hasVariant')]"
XPATH = f"{JSON_LD} | {MICRODATA}"
SIGN = None
ASIDE = frozenset({"isrelatedto", "issimilarto", "isaccessoryorsparepartfor", "itemlistelement"})

_ALWAYS_OPTIONS = ("color", "size")
_OPTIONS_IF_THEY_VARY = ("material", "pattern", "suggestedGender", "suggestedAge")
_NO_OPTIONS = frozenset({"name", "sku", "mpn", "price", "image", "url"})  # Though shops say that they vary by them.
_GTINS = ("gtin", "gtin13", "gtin12", "gtin14", "gtin8", "isbn")
_PRODUCTS = frozenset({"product", "productgroup", "productmodel"})

Facets = tuple[Thing, ...]  # The things that describe one variant, the most particular first.


def read(items: Sequence[Item], document: Document) -> list[Variant] | None:
    family = _own_family(_things_in(items, document), document)
    if family is None:
        return None
    members = list({repr((member.variant, member.title)): member for member in family.members}.values())
    titles = list(dict.fromkeys(member.title for member in members if member.title))
    own_titles = without_common_start(titles) if len(titles) == len(members) else [None] * len(members)
    for member, title in zip(members, own_titles, strict=True):
        member.title = title
    name_options(members, [], document)
    use_page_labels(members, document)
    fill_in_prices(members, document)
    distinct = {(tuple(member.variant.options.items()), member.variant.sku) for member in members}
    return [member.variant for member in members] if len(distinct) > 1 else None


def offered_variants(document: Document) -> list[Variant]:
    """The offers of the page's product, whether or not they can be told apart."""
    family = _own_family(things_of(document, document.tree, ["json-ld"]), document)
    return [member.variant for member in family.members] if family else []


def _things_in(items: Sequence[Item], document: Document) -> list[Thing]:
    """A rule selects scripts and items of the page, or else JSON that stands somewhere unusual."""
    tree = document.tree
    nodes = {item for item in items if is_node(item)}
    syntaxes = {"json-ld" if tree.tag(node) == "script" else "microdata" for node in nodes}
    things = [thing for thing in things_of(document, tree, sorted(syntaxes)) if thing.node in nodes]
    known = {thing.node for thing in things}
    values = (
        item.value if isinstance(item, Data) else embedded_json(text_of_item(item, document), document)
        for item in items
        if not is_node(item) or item not in known
    )
    return things + json_things((Located(value), None) for value in values)


def _own_family(things: list[Thing], document: Document) -> Family | None:
    pointing_up = [thing for thing in things if thing.stated("isvariantof") or thing.stated("inproductgroupwithid")]
    families = [
        Family(members, None, _text([thing], "name"), thing.text("url"), is_aside=bool(ASIDE & thing.relations))
        for thing in things
        if thing.types & _PRODUCTS and len(members := _members(thing, pointing_up, document)) > 1
    ]
    own = own_families(families, document)
    return max(own, key=lambda family: sum(1 + len(m.variant.options) for m in family.members), default=None)


def _members(product: Thing, pointing_up: list[Thing], document: Document) -> list[Member]:
    names = {product.text(key) for key in ("@id", "productgroupid")} - {""}
    variants = _variants(product) or [(thing,) for thing in pointing_up if names & _group_names(thing)]
    variants = variants or [(model,) for model in product.things("model")]
    offers = _offers(product)
    pairs: list[tuple[Facets, list[Thing]]]
    if variants:
        shared = offers if len(offers) == 1 and "aggregateoffer" not in offers[0].types else []
        pairs = [(variant, _offers(variant[0])[:1] or shared) for variant in variants]
    elif len(offers) > 1 and len({_market(offer) for offer in offers}) == 1:
        pairs = [((*offer.things("itemoffered")[:1], offer), [offer]) for offer in offers]
    else:
        return []  # Offers by several sellers, or for several countries, are of one thing.
    declared = [str(name).rpartition("/")[2] for name in product.values("variesby")]
    members = [
        Member(
            _variant(facets, offer, declared, document),
            title=without_product_name(_text(facets, "name"), _text([product], "name")),
        )
        for facets, offer in pairs
    ]
    _keep_varying_options(members, declared)
    return members


def _variants(group: Thing) -> list[Facets]:
    """A group of colours may hold groups of sizes. A bare address stands for a variant on another page."""
    found: list[Facets] = []
    for variant in group.things("hasvariant"):
        found += [(inner, variant) for inner in variant.things("hasvariant")] or [(variant,)]
    telling = ("name", "sku", "offers", "additionalproperty", *_ALWAYS_OPTIONS, *_GTINS)
    return [facets for facets in found if any(map(facets[0].stated, telling))]


def _group_names(thing: Thing) -> set[str]:
    names = {group.text(key) for group in thing.things("isvariantof") for key in ("@id", "productgroupid")}
    return names | {thing.text("isvariantof"), thing.text("inproductgroupwithid")}


def _offers(product: Thing) -> list[Thing]:
    return usual([inner for offer in product.things("offers") for inner in offer.things("offers") or [offer]])


def _market(offer: Thing) -> tuple[str, ...]:
    sellers = (seller.text("name", "@id") for seller in offer.things("seller"))
    return offer.text("pricecurrency"), offer.text("seller"), *sellers


def _variant(facets: Facets, offers: list[Thing], declared: list[str], document: Document) -> Variant:
    priced = [holder for offer in offers for holder in price_holders(offer)]
    former = [holder for offer in offers for holder in former_price_holders(offer)]
    images = [found.value for thing in facets for found in thing.stated("image", "contenturl", "url")]
    return Variant(
        _options(facets, declared),
        sku=_text([facets[0], *offers], "sku"),
        gtin=as_gtin(_text([facets[0], *offers], *_GTINS)),
        price=as_price(_text(priced, "price") or _text(offers, "lowprice")),
        regular_price=as_price(_text(former, "price")),
        currency=_text(priced, "pricecurrency"),
        availability=parse_availability(_text(offers, "availability") or ""),
        image=as_link(images[0], document) if images else None,
        url=as_link(_text([*offers, facets[0]], "url"), document),
    )


def _text(things: Sequence[Thing], *names: str) -> str | None:
    return next((text for thing in things if (text := as_text(thing.text(*names)))), None)


def _options(facets: Facets, declared: list[str]) -> dict[str, str | None]:
    names = (*_ALWAYS_OPTIONS, *_OPTIONS_IF_THEY_VARY, *(name for name in declared if name not in _NO_OPTIONS))
    holders = [*facets, *facets[0].things("audience")]
    options = {name: next(filter(None, (_wording(thing, name.lower()) for thing in holders)), None) for name in names}
    for found in facets[0].things("additionalproperty"):
        if (name := _text([found], "name", "propertyid")) and not options.get(name.lower()):
            options[name] = _wording(found, "value")
    return {name: value for name, value in options.items() if value}


def _wording(thing: Thing, name: str) -> str | None:
    if not (inner := thing.things(name)[:1]):
        text = _text([thing], name)
        return text.rpartition("schema.org/")[2] if text else None
    return _text(inner, "name") or " ".join(filter(None, (_text(inner, "value"), _text(inner, "unittext")))) or None


def _keep_varying_options(members: list[Member], varies_by: list[str]) -> None:
    declared = set(map(str.lower, varies_by))
    names = {name for member in members for name in member.variant.options}
    varying = {name for name in names if len({member.variant.options.get(name) for member in members}) > 1}
    kept = {name for name in names if name.lower() in (declared or {*_ALWAYS_OPTIONS, "colour"})}
    if len({tuple(map(member.variant.options.get, kept)) for member in members}) < len(members):
        kept |= varying
    for member in members:
        options = member.variant.options
        member.variant.options = {name: options[name] for name in options if name in kept} if varying else {}
