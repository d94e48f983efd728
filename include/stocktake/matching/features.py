"""What the model is told about a pair of offers. No feature depends on which comes first, or on a price."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable
from functools import cached_property, lru_cache
from itertools import product, starmap
from math import nan

from rapidfuzz.distance import Prefix
from rapidfuzz.fuzz import ratio

from stocktake.matching import vocabulary
from stocktake.matching.alignment import Side, align, is_part_number
from stocktake.matching.codes import code_key, gtin_key, is_sibling_code
from stocktake.matching.contents import feature_key
from stocktake.matching.differences import differences, is_renumbered, own_count, same_brand
from stocktake.matching.index import TitleIndex
from stocktake.matching.offers import Offer
from stocktake.matching.traits import Traits
from stocktake.text.quantities import parse_value, same_quantity, same_value

Features = dict[str, float]

_CODE = re.compile(r"[^\W_]+(?:[-/.#][^\W_]+)*")
_PIECE = re.compile(r"[^\W_]+")
_NUMBER = re.compile(r"\d{2,}")
_HAS_DIGIT = re.compile(r"\d").search
_SHORTEST_CODE = 4
_TELLING_MPN = 6
LONGEST_DESCRIPTION = 300
_ALWAYS_TELLING = (
    vocabulary.EDITIONS | vocabulary.ACCESSORIES | vocabulary.PARTS | vocabulary.BUNDLES | vocabulary.CONDITIONS
)
_HABIT_TITLES = 10  # A word is a shop's habit if it is in so many of its titles,
_HABIT_SHARE = 0.02  # and in such a share of them.


class Profile:
    """An offer, read once for all its comparisons. `shop` has the numbers of its shop's titles in the index."""

    def __init__(self, offer: Offer, shop: range, colours: Container[str] = ()) -> None:
        self.offer = offer
        self.shop = shop
        self.traits = Traits(offer.name or "", offer.brand, offer.specs, colours)
        self.gtin, self.mpn, self.sku = gtin_key(offer.gtin), code_key(offer.mpn), code_key(offer.sku)

    @cached_property
    def codes(self) -> list[str]:
        """The part number, and the title's words that could be one, without their punctuation."""
        words = (word for word in _CODE.findall(self.traits.name) if _HAS_DIGIT(word) or _is_capitals(word))
        words = (word for word in words if not all(map(_is_amount, word.casefold().split("/"))))
        keys = (key for key in map(code_key, words) if key and len(key) >= _SHORTEST_CODE and not _is_amount(key))
        return list(dict.fromkeys(filter(None, [self.mpn, *keys])))

    @cached_property
    def squeezed(self) -> str:
        return "".join(_PIECE.findall(self.traits.name.casefold())) + f" {self.mpn or ''}"

    @cached_property
    def whole_codes(self) -> set[str]:
        return {*self.codes, *self.traits.runs}

    @cached_property
    def numbers(self) -> set[str]:
        """The runs of digits in the title's words and the part number, however these are spaced or suffixed."""
        return set(_NUMBER.findall(" ".join([*self.traits.words, self.offer.mpn or ""])))

    @cached_property
    def described(self) -> list[str]:
        return _PIECE.findall((self.offer.description or "")[:LONGEST_DESCRIPTION].casefold())

    @cached_property
    def colours(self) -> set[str]:
        """The stated colours, or else those that the description mentions."""
        mentioned = (vocabulary.COLOURS[word] for word in self.described if word in vocabulary.COLOURS)
        return self.traits.stated_colours or set(mentioned)

    @cached_property
    def specs(self) -> dict[str, str]:
        return {feature_key(name): value for name, value in self.offer.specs.items()}


def pair_features(a: Profile, b: Profile, cosine: float, index: TitleIndex) -> tuple[Features, str | None]:
    """The features, and the model number that both titles hold."""
    dialects = (lambda word: _is_dialect(word, a, b, index), lambda word: _is_dialect(word, b, a, index))
    one, other = align(a.traits, b.traits, dialects)
    features: Features = {"cosine": cosine, **differences(one, other), **_agreements(a, b), **_part_numbers(a, b)}
    ours, theirs = _words(one, b, index) | _codes(a, b), _words(other, a, index) | _codes(b, a)
    for name, (least, most) in zip(ours, _ordered(ours.values(), theirs.values()), strict=True):
        features[f"{name}_least"], features[f"{name}_most"] = least, most
    model = max(one.code(), other.code(), key=len) if one.model is not None and other.model is not None else None
    lacking = ([code for code in x.codes if code not in y.squeezed] for x, y in ((a, b), (b, a)))
    features["other_number"] = features["other_number"] or any(starmap(is_renumbered, product(*lacking)))
    features["model_length"] = len(model or "")
    features["model_rarity"] = index.rarity(model) if model else 0
    features["part_number"] = one.part is not None
    features["only_known_word_differs"] = (
        features["adjoining_contrast_most"] > 0 and own_count(one) + own_count(other) == 1
    )
    # Short part numbers recur among makers, and any SKU among shops.
    is_telling = features["same_mpn"] >= _TELLING_MPN and not (a.mpn or "").isdigit()
    features["nothing_shared"] = bool(one.own and other.own) and not (
        one.shared or features["same_brand"] or is_telling
    )
    features["same_sku"] *= not features["nothing_shared"]
    return features, model


def _ordered(ours: Iterable[float], theirs: Iterable[float]) -> list[tuple[float, float]]:
    return [(x, y) if x < y else (y, x) for x, y in zip(ours, theirs, strict=True)]


def _is_dialect(word: str, own: Profile, other: Profile, index: TitleIndex) -> bool:
    is_habit = index.count(word, own.shop) >= max(_HABIT_TITLES, _HABIT_SHARE * len(own.shop))
    return is_habit and word not in _ALWAYS_TELLING and not index.count(word, other.shop)


def _words(side: Side, other: Profile, index: TitleIndex) -> Features:
    """How much of a title the other has too. A word that the other shop uses elsewhere was not just left out."""
    words, segments = side.traits.words, side.traits.segments
    shared = sum(index.rarity(words[place]) for place in side.shared if words[place][0] != "#")
    first, last = min(side.shared, default=0), max(side.shared, default=0)
    own = unexplained = in_head = inside = contrast = adjoining = 0.0
    for place, word in side.own_words():
        if word[0] == "#":
            continue
        weight = index.rarity(word) * (0.3 if word in vocabulary.KINDS else 1)
        own += weight
        unexplained += weight * (word not in other.described)
        in_head += weight * (segments[place] == side.head)
        inside += weight * (first < place < last)
        if word not in vocabulary.KINDS and index.count(word, other.shop):
            contrast = max(contrast, weight)
            adjoining = max(adjoining, weight * side.follows_shared(place))
    opening = [place in side.shared for place, segment in enumerate(segments) if segment == segments[0]]
    return {
        "shared": shared,
        "cover_of_opening": sum(opening) / (len(opening) or 1),
        "cover": shared / (shared + own) if shared else 0,
        "own": own,
        "unexplained": unexplained,
        "own_in_head": in_head,
        "own_inside": inside,
        "contrast": contrast,
        "adjoining_contrast": adjoining,
    }


def _codes(a: Profile, b: Profile) -> Features:
    """The longest of one offer's codes that the other has whole, has within a longer one, or lacks."""
    whole = within = described = lacking = likeness = prefix = stem = 0.0
    for code in a.codes:
        if code in b.whole_codes:
            whole = max(whole, len(code))
        elif code in b.squeezed:
            within = max(within, len(code))
        elif b.described and code in "".join(b.described):
            described = max(described, len(code))
        elif not any(theirs in code for theirs in b.codes if len(theirs) > _SHORTEST_CODE):
            lacking = max(lacking, len(code) * (is_part_number(code) or code == a.mpn))
            for theirs in b.codes:
                if theirs not in a.whole_codes:
                    likeness = max(likeness, ratio(code, theirs) / 100)
                    common = Prefix.similarity(code, theirs)
                    prefix = max(prefix, common)
                    stem = max(stem, common * (not _HAS_DIGIT(code[common:] + theirs[common:])))
    # Each counts the stronger kinds too, so that the very same code never scores below a similar one.
    return {
        "code_whole": whole,
        "code_within": max(whole, within),
        "code_described": max(whole, within, described),
        "code_stem": max(whole, within, stem),  # The two differ only in their last letters.
        "code_prefix": max(whole, within, prefix),
        "code_likeness": 1 if whole or within else likeness,
        "code_lacking": lacking,
        "number_shared": max((len(number) for number in a.numbers if number in b.squeezed), default=0),
        "number_lacking": max((len(number) for number in a.numbers if number not in b.squeezed), default=0),
    }


def _part_numbers(a: Profile, b: Profile) -> Features:
    has_both = bool(a.mpn and b.mpn)
    shared_sku = {a.sku} & {b.sku, b.mpn} | {b.sku} & {a.mpn}
    return {
        "same_mpn": len(a.mpn or "") * (a.mpn == b.mpn),
        "other_mpn": has_both and a.mpn != b.mpn,
        "sibling_mpn": is_sibling_code(a.mpn, b.mpn),
        "mpn_in_title": max(len(x.mpn) if x.mpn and x.mpn in y.squeezed else 0 for x, y in ((a, b), (b, a))),
        "mpn_likeness": ratio(a.mpn, b.mpn) / 100 if a.mpn and b.mpn else nan,
        "same_sku": max((len(sku) for sku in shared_sku if sku), default=0),
    }


def _agreements(a: Profile, b: Profile) -> Features:
    one, other = a.traits, b.traits
    agreeing = measured_apart = capacities_apart = 0
    shared = a.specs.keys() & b.specs.keys()
    for name in shared:
        ours, theirs = a.specs[name], b.specs[name]
        if same_value(ours, theirs):
            agreeing += 1
        elif (x := parse_value(ours)) and (y := parse_value(theirs)) and x.unit == y.unit:
            measured_apart += 1  # Shops measure weights and lengths differently, but not capacities.
            capacities_apart += x.unit in {"GB", "ml", "mAh"}
    unstated = one.quantities.keys() ^ other.quantities.keys()
    return {
        "same_brand": same_brand(one, other),
        "same_colour": bool(one.stated_colours & other.stated_colours),
        "same_colour_described": bool(one.stated_colours & b.colours or other.stated_colours & a.colours),
        "other_colour_described": any(
            x.traits.stated_colours and y.colours and x.traits.stated_colours.isdisjoint(y.colours)
            for x, y in ((a, b), (b, a))
        ),
        "colour_unstated": bool(one.stated_colours) != bool(other.stated_colours),
        "quantity_unstated": any(unit not in one.specified and unit not in other.specified for unit in unstated),
        "other_specified_quantity": any(_is_contradicted(x, y) for x, y in ((one, other), (other, one))),
        "specs_shared": len(shared),
        "specs_agreeing": agreeing,
        "specs_apart": measured_apart / len(shared) if shared else nan,
        "other_specified_capacity": bool(capacities_apart),
    }


def _is_contradicted(title: Traits, other: Traits) -> bool:
    """Whether the other's specifications give only other amounts in a unit that just this title states."""
    return any(
        not any(same_quantity(ours, theirs) for ours in title.quantities[unit] for theirs in other.specified[unit])
        for unit in title.quantities.keys() - other.quantities.keys()
        if unit in other.specified
    )


def _is_capitals(word: str) -> bool:
    return word.isupper() and len(word) > _SHORTEST_CODE


@lru_cache(maxsize=1 << 14)
def _is_amount(key: str) -> bool:
    typed = parse_value(key) if key[0].isdigit() and key[-1].isalpha() and len(key) < 8 else None
    return bool(typed and typed.unit)
