"""Scoring candidate pairs, each by itself. What this gives can be kept until either offer changes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Literal, NamedTuple
from zlib import crc32

from stocktake.matching import vocabulary
from stocktake.matching.candidates import Candidates, searched_text
from stocktake.matching.codes import code_key, gtin_key
from stocktake.matching.contents import pack_size
from stocktake.matching.differences import DIFFERENCES, PACK_DIFFERENCES
from stocktake.matching.features import Features, Profile, pair_features
from stocktake.matching.offers import Offer, Offers
from stocktake.matching.scoring import FLOOR, Models, cues, shipped_models
from stocktake.matching.traits import plain_word
from stocktake.matching.variants import Narrowed, VariantPair, narrowed, other_packs, pair_variants, shared_code

Method = Literal["gtin", "mpn", "name", "user"]

CERTAIN = 12.0  # The log-odds of a GTIN or a user's word.
_PACK_BAR = 0.9  # Another pack size has no rivals to check it, so it must be this likely by itself.
_NOT_OF_PACKS = {*DIFFERENCES, "colour_unstated"} - {*PACK_DIFFERENCES, "only_variant_differs"}
_OFFERS_PER_BATCH = 2500
_ROWS_PER_SCORING = 2000


class End(NamedTuple):
    site: str
    product_id: str
    named: str = ""  # The options that the other offer names, if it is only some of this product's variants.
    pack_size: int | None = None
    has_variants: bool = False
    twin: int = 0  # Equal for two listings in a shop that nothing tells apart.


class Link(NamedTuple):
    """Two offers that may be one product, or pack sizes of one. `one.site` sorts before `other.site`."""

    one: End
    other: End
    method: Method
    evidence: str
    log_odds: float  # FLOOR if they are only pack sizes of one product.
    cosine: float = 1.0
    unstated: bool = False
    conflicts: int = 0
    code: int = 0
    variants: Sequence[VariantPair] = ()  # Which variants are the same, if the products are.
    packs: Sequence[VariantPair] = ()  # Which differ only in how much they hold.
    pack_score: float | None = None  # Set if the offers themselves are different pack sizes.


class Pair(NamedTuple):
    """A candidate pair, read and not yet scored."""

    wholes: tuple[Offer, Offer]
    sides: tuple[Narrowed, Narrowed]
    profiles: tuple[Profile, Profile]
    features: Features
    model: str | None


def find_links(offers: Offers, changed: Iterable[int] | None = None, models: Models | None = None) -> Iterator[Link]:
    """The links of the offers with these numbers, or by default of all."""
    pairs = candidate_pairs(offers, changed)
    while batch := list(islice(pairs, _ROWS_PER_SCORING)):
        yield from scored(batch, models or shipped_models())


def candidate_pairs(offers: Offers, changed: Iterable[int] | None = None) -> Iterator[Pair]:
    """Every pair has an end outside the largest shop, so that shop's offers need not search."""
    if len(offers.sizes()) < 2:
        return
    candidates = Candidates(offers)
    if changed is None:
        changed = (number for shop in sorted(candidates.shops.values(), key=len)[:-1] for number in shop)
    colours = {plain_word(value) for value in map(str.casefold, offers.colours()) if value.isalpha()}
    reader = _Reader(candidates, colours - vocabulary.NO_COLOUR)
    searching = iter(changed)
    seen: set[int] = set()
    while batch := list(islice(searching, _OFFERS_PER_BATCH)):
        found = {(min(a, b), max(a, b)): cosine for a in batch for b, cosine in candidates.of(a)}
        found = {(a, b): cosine for (a, b), cosine in found.items() if a << 32 | b not in seen}
        seen.update(a << 32 | b for a, b in found)
        yield from reader.pairs(found, offers.load(sorted({number for pair in found for number in pair})))


class _Reader:
    def __init__(self, candidates: Candidates, colours: set[str]) -> None:
        self._candidates = candidates
        self._colours = colours

    def pairs(self, cosines: Mapping[tuple[int, int], float], offers: Mapping[int, Offer]) -> Iterator[Pair]:
        profiles = {number: self._profile(self._candidates.cleaned(offer)) for number, offer in offers.items()}
        for numbers, cosine in cosines.items():
            a, b = sorted(map(profiles.__getitem__, numbers), key=lambda profile: profile.offer.site)
            if pair := self._pair(a, b, cosine):
                yield pair

    def _profile(self, offer: Offer) -> Profile:
        return Profile(offer, self._candidates.shops[offer.site], self._colours)

    def _pair(self, a: Profile, b: Profile, cosine: float) -> Pair | None:
        index, wholes = self._candidates.index, (a.offer, b.offer)
        sides = narrowed(a.offer, b.offer), narrowed(b.offer, a.offer)
        if a.offer.variants or b.offer.variants:
            a, b = (
                self._profile(side.offer) if side.offer.variants else x for side, x in zip(sides, (a, b), strict=True)
            )
            cosine = index.cosine(*(searched_text(x.traits.name, x.offer.brand, x.offer.mpn) for x in (a, b)))
        elif a.gtin and b.gtin and a.gtin != b.gtin and not _may_be_packs(a, b):
            return None
        features, model = pair_features(a, b, cosine, index)
        if a.offer.variants and b.offer.variants:
            features["same_sku"] = len(shared_code(a.offer, b.offer, code_key, "sku") or "")
        return Pair(wholes, sides, (a, b), features, model)


def _may_be_packs(a: Profile, b: Profile) -> bool:
    one, other = a.traits, b.traits
    return one.pack != other.pack or any(unit in one.quantities and unit in other.quantities for unit in ("g", "ml"))


def scored(pairs: Sequence[Pair], models: Models) -> Iterator[Link]:
    log_odds = models["pair"].log_odds([pair.features for pair in pairs])
    packs = [place for place, pair in enumerate(pairs) if _differs_only_in_pack(pair.features)]
    family = dict(zip(packs, models["family"].probabilities([pairs[place].features for place in packs]), strict=True))
    for place, pair in enumerate(pairs):
        pack_score = family[place] if family.get(place, 0) >= _PACK_BAR else None
        if link := _link(pair, log_odds[place], pack_score):
            yield link


def _differs_only_in_pack(features: Features) -> bool:
    return any(features[name] for name in PACK_DIFFERENCES) and not any(features[name] for name in _NOT_OF_PACKS)


def _link(pair: Pair, log_odds: float, pack_score: float | None) -> Link | None:
    (a, b), features = pair.profiles, pair.features
    has_variants = bool(a.offer.variants or b.offer.variants)
    gtin = shared_code(a.offer, b.offer, gtin_key, "gtin") if has_variants else a.gtin == b.gtin and a.gtin
    method: Method = "gtin" if gtin else "mpn" if features["same_mpn"] else "name"
    if gtin:  # Shops put the single item's code on packs that they make up themselves.
        log_odds = FLOOR if features["other_pack"] else CERTAIN
        pack_score = 1.0 if features["other_pack"] else None
    elif a.gtin and b.gtin and not (a.offer.variants and b.offer.variants):
        log_odds = FLOOR
    if log_odds <= FLOOR and not pack_score:
        return None
    one, other = (
        End(x.offer.site, x.offer.product_id, " ".join(side.named), x.traits.pack, bool(whole.variants), _twin(whole))
        for x, side, whole in zip(pair.profiles, pair.sides, pair.wholes, strict=True)
    )
    evidence = f"GTIN {gtin}" if gtin else _evidence(pair)
    variants, packs = pair_variants(*pair.sides, *pair.wholes), other_packs(*pair.sides)
    packs = packs if pack_score else [each for each in packs if each not in variants]
    log_odds = round(max(log_odds, FLOOR), 3)
    return Link(one, other, method, evidence, log_odds, *cues(features), variants, packs, pack_score)


def confirmed_link(a: Offer, b: Offer) -> Link:
    """The link between two products that a user says are the same."""
    sides = narrowed(a, b), narrowed(b, a)
    one, other = (
        End(x.site, x.product_id, " ".join(named), pack_size(x.name, x.specs), bool(x.variants))
        for x, named, _ in sides
    )
    variants = pair_variants(*sides, a, b)
    packs = [each for each in other_packs(*sides) if each not in variants]
    return Link(one, other, "user", "confirmed by hand", CERTAIN, variants=variants, packs=packs)


def _twin(offer: Offer) -> int:
    said = ((offer.name or "").casefold(), offer.brand, offer.mpn, offer.gtin, offer.sku, offer.specs, offer.variants)
    return crc32(repr(said).encode(errors="replace"))


def _evidence(pair: Pair) -> str:
    (a, _), features = pair.profiles, pair.features
    against = [name.replace("_", " ") for name in DIFFERENCES if features[name]]
    parts = [
        features["same_mpn"] and f"MPN {a.offer.mpn}",
        features["same_sku"] and "same SKU",
        pair.model and f"model {pair.model}",
        f"names {features['cosine']:.0%} alike",
        features["specs_shared"] and f"{features['specs_agreeing']} of {features['specs_shared']} specifications agree",
    ]
    return ", ".join(map(str, filter(None, parts))) + (f"; against: {', '.join(against)}" if against else "")
