"""Which variant of one product is which of another, or which one another shop's title names."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from stocktake.matching import vocabulary
from stocktake.matching.codes import code_key, gtin_key
from stocktake.matching.contents import PACK, SOLD_BY, feature_key, for_quantities, stated_count
from stocktake.matching.offers import Offer, OfferVariant
from stocktake.matching.traits import UNSPACED, plain_word
from stocktake.text.quantities import find_quantities, normalised

Tokens = tuple[str, ...]  # A colour is "#red", and an amount "250 ml".
VariantPair = tuple[str | None, str | None]  # None stands for a product that has no variants.

_TOKEN = re.compile(rf"\d+(?:[.,]\d+)?|[{UNSPACED}]|[^\W\d_{UNSPACED}]+|\+(?!\w)")
_MEASURES = {"g", "ml", "mm", "GB"}
_PACK_UNITS = {*SOLD_BY, "pack"}
_SHORTEST_SKU = 4


class Narrowed(NamedTuple):
    """A product, as far as another shop's title tells which of its variants is meant."""

    offer: Offer  # With the named options in its title, and the variants that have them.
    named: Tokens = ()
    is_guess: bool = False  # The title names a variant that the product lacks; this one shows the difference.


def narrowed(offer: Offer, other: Offer) -> Narrowed:
    if not offer.variants:
        return Narrowed(offer)
    varying = _varying(offer.variants)
    said = _said(other, offer)
    chosen, axes, is_guess = _by_code(offer, other, gtin_key, "gtin"), varying, False
    if not chosen:
        chosen, axes = _by_title(offer.variants, varying, said)
    if not other.variants and len(chosen) != 1 and (coded := _by_code(offer, other, _sku_key, "sku")):
        chosen, axes = coded, varying
    if not other.variants and varying and len(axes) < len(varying):
        unused = Counter(said) - Counter(_values(chosen[0], axes))
        kinds = set(map(_kind, unused)) - {None}
        if rivals := [axis for axis in varying if kinds & set(map(_kind, _values(chosen[0], [axis])))]:
            axes, is_guess = list(dict.fromkeys([*axes, *rivals])), True
    constant = [axis for axis in chosen[0].options if axis not in varying]
    values = [value for axis in (*axes, *constant) if (value := chosen[0].options.get(axis))]
    new = [value for value in values if not _holds(tokens(offer.name or ""), tokens(value)) or varying]
    result = replace(offer, name=" - ".join([offer.name or "", *new]), variants=list(chosen))
    if len(chosen) == 1 and not other.variants and not is_guess:
        result.sku, result.gtin = chosen[0].sku or offer.sku, chosen[0].gtin or (None if varying else offer.gtin)
    return Narrowed(result, _values(chosen[0], axes), is_guess)


def pair_variants(a: Narrowed, b: Narrowed, a_whole: Offer, b_whole: Offer) -> list[VariantPair]:
    """The variants that are the same, given that the products are."""
    if a.is_guess or b.is_guess:
        return []
    if not (a.offer.variants and b.offer.variants):
        sides = [_only_id(side, whole) for side, whole in ((a, a_whole), (b, b_whole))]
        return [(sides[0][0], sides[1][0])] if all(sides) else []
    ours, theirs = list(a.offer.variants), list(b.offer.variants)
    pairs: list[VariantPair] = []
    for key in _keys(a, b, a_whole, b_whole):
        for one, other in list(_unique_pairs(ours, theirs, key)):
            if not (one.gtin and other.gtin) or gtin_key(one.gtin) == gtin_key(other.gtin):
                pairs.append((one.id, other.id))
                ours.remove(one)
                theirs.remove(other)
    return pairs


def _all_values(offer: Offer) -> list[tuple[str | None, tuple[str, ...]]]:
    if not offer.variants:
        return [(None, ())]
    return [(variant.id, _values(variant, _varying(offer.variants))) for variant in offer.variants]


def other_packs(a: Narrowed, b: Narrowed) -> list[VariantPair]:
    """The variants that differ in nothing but how much they hold."""
    ours, theirs = (_all_values(side.offer) for side in (a, b))
    by_rest: dict[Tokens, list[tuple[str | None, Tokens]]] = {}
    for key, values in theirs:
        by_rest.setdefault(_without_amounts(values), []).append((key, values))
    return [(one, other) for one, values in ours for other, _ in by_rest.get(_without_amounts(values), [])]


def shared_code(a: Offer, b: Offer, key: Callable[[str | None], str | None], field: str) -> str | None:
    """A GTIN or SKU that the products, or variants of them, have in common."""
    ours, theirs = ({key(getattr(each, field)) for each in (offer, *offer.variants)} for offer in (a, b))
    return max(filter(None, ours & theirs), key=lambda code: (len(code), code), default=None)


@lru_cache(maxsize=1 << 15)
def tokens(text: str) -> Tokens:
    """An option or a title, with colours, sizes and amounts in one spelling."""
    text = for_quantities(normalised(text))
    counts = [f"{stated_count(found)} pack" for found in PACK.finditer(text)]
    text, found, start = PACK.sub(" ", text), [], 0
    for quantity in find_quantities(text):
        if quantity.unit and quantity.unit.base in _MEASURES:
            found += [*_plain_tokens(text[start : quantity.start]), f"{quantity.readings[0]:g} {quantity.unit.base}"]
            start = quantity.end
    return (*found, *_plain_tokens(text[start:]), *counts)


def _plain_tokens(text: str) -> Iterator[str]:
    if size := vocabulary.OPTION_SIZES.get(feature_key(text)):
        yield size
        return
    for word in _TOKEN.findall(text.casefold()):
        if word in vocabulary.COLOURS:
            *shade, colour = vocabulary.COLOURS[word].split()
            yield from (*shade, f"#{colour}")
        else:
            yield vocabulary.SHADES.get(word) or vocabulary.OPTION_SIZES.get(word) or plain_word(word)


def _kind(token: str) -> str | None:
    return "#" if token[0] == "#" else token.partition(" ")[2] or None


def _without_amounts(values: Tokens) -> Tokens:
    return tuple(sorted(token for token in values if _kind(token) not in _PACK_UNITS))


def _varying(variants: Sequence[OfferVariant]) -> list[str]:
    axes = dict.fromkeys(axis for variant in variants for axis in variant.options)
    return [axis for axis in axes if len({variant.options.get(axis) for variant in variants}) > 1]


def _values(variant: OfferVariant, axes: Iterable[str]) -> Tokens:
    return tuple(token for axis in axes for token in tokens(variant.options.get(axis) or ""))


def _said(other: Offer, offer: Offer) -> Tokens:
    """What the other offer says beyond this product's name: in its title, its specifications or its fixed options."""
    said = list(tokens(other.name or ""))
    for token in tokens(offer.name or ""):
        if token in said:
            said.remove(token)
    if other.variants:
        return (*said, *_values(other.variants[0], other.variants[0].options.keys() - set(_varying(other.variants))))
    axes = set(map(feature_key, offer.variants[0].options))
    axes |= vocabulary.COLOUR_FEATURES if axes & vocabulary.COLOUR_FEATURES else set()
    specified = (tokens(value) for name, value in other.specs.items() if feature_key(name) in axes)
    return (*said, *(token for value in specified if not _holds(said, value) for token in value))


def _holds(said: Sequence[str], value: Tokens) -> bool:
    return any(tuple(said[start : start + len(value)]) == value for start in range(len(said)) if value)


def _by_title(
    variants: Sequence[OfferVariant], varying: list[str], said: Tokens
) -> tuple[Sequence[OfferVariant], list[str]]:
    """The variants of which most is said, and on which axes. All, if that does not single out one set of values."""
    groups: dict[tuple[tuple[str, Tokens], ...], list[OfferVariant]] = {}
    for variant in variants if said else ():
        named = tuple((axis, value) for axis in varying if _holds(said, value := _values(variant, [axis])))
        numbers = [token for _, value in named for token in value if token[0].isdigit() and not _kind(token)]
        rest = iter(said)  # 32/34 is not 34/32.
        if named and all(number in rest for number in numbers):
            groups.setdefault(named, []).append(variant)
    lengths = {named: sum(len(value) for _, value in named) for named in groups}
    best = [named for named, length in lengths.items() if length == max(lengths.values())]
    return (groups[best[0]], [axis for axis, _ in best[0]]) if len(best) == 1 else (variants, [])


def _by_code(offer: Offer, other: Offer, key: Callable[[str | None], str | None], field: str) -> Sequence[OfferVariant]:
    code = None if other.variants else key(getattr(other, field))
    found = [variant for variant in offer.variants if key(getattr(variant, field)) == code] if code else []
    return found if len(found) == 1 else []


def _sku_key(sku: str | None) -> str | None:
    key = code_key(sku)
    return key if key and len(key) >= _SHORTEST_SKU else None


def _only_id(side: Narrowed, whole: Offer) -> list[str | None]:
    """The one variant that is meant, if every option that varies was named."""
    if not whole.variants:
        return [None]
    first = side.offer.variants[0]
    is_named = len(side.named) == len(_values(first, _varying(whole.variants)))
    return [first.id] if len(side.offer.variants) == 1 and is_named else []


def _keys(a: Narrowed, b: Narrowed, a_whole: Offer, b_whole: Offer) -> list[Callable[[OfferVariant, int], Hashable]]:
    """Ways to recognise a variant of side 0 or 1, the surest first. Options that a title named are settled."""
    open_axes = [
        [axis for axis in _varying(whole.variants) if not _is_settled(side, axis)]
        for side, whole in ((a, a_whole), (b, b_whole))
    ]
    same_names = set(map(feature_key, open_axes[0])) == set(map(feature_key, open_axes[1]))

    def by_options(variant: OfferVariant, side: int) -> Hashable:
        values = {feature_key(axis): _values(variant, [axis]) for axis in open_axes[side]}
        if same_names:
            return ("options", *sorted((axis, tuple(sorted(value, key=_is_number))) for axis, value in values.items()))
        found = [token for value in values.values() for token in value]
        return ("options", *sorted(token for token in found if not _is_number(token)), *filter(_is_number, found))

    return [lambda variant, _: gtin_key(variant.gtin), by_options, lambda variant, _: _sku_key(variant.sku)]


def _is_settled(side: Narrowed, axis: str) -> bool:
    variants = side.offer.variants
    return axis not in _varying(variants) and _holds(side.named, _values(variants[0], [axis]))


def _is_number(token: str) -> bool:
    return token[0].isdigit()


def _unique_pairs(
    ours: Sequence[OfferVariant], theirs: Sequence[OfferVariant], key: Callable[[OfferVariant, int], Hashable]
) -> Iterator[tuple[OfferVariant, OfferVariant]]:
    groups: dict[Hashable, tuple[list[OfferVariant], list[OfferVariant]]] = {}
    for side, variants in enumerate((ours, theirs)):
        for variant in variants:
            groups.setdefault(key(variant, side), ([], []))[side].append(variant)
    return ((one[0], other[0]) for value, (one, other) in groups.items() if value and len(one) == len(other) == 1)
