"""Reasons why two aligned titles are not of the same product. Each is a short phrase, or None."""

from __future__ import annotations

import re

from rapidfuzz.fuzz import ratio

from stocktake.matching import vocabulary
from stocktake.matching.alignment import Side, is_part_number
from stocktake.matching.traits import Traits
from stocktake.text.quantities import Quantity, same_quantity

_SUFFIX = re.compile(r"[a-z]{1,2}|\d{1,2}|g\d{1,2}")
_GENERATION = re.compile(r"i{2,3}|iv|mark|mk(?:\d|i+)?|gen\d?|v\d{1,2}|\d(?:st|nd|rd|th)")
_SUFFIX_REACH = 3  # Words after the model number. Further on, a title lists features.
_CAPACITIES = ("GB", "ml")  # A title's value in these units is sure to be among the specifications' values.
_FEW_WORDS = 2


def other_model(one: Side, other: Side) -> str | None:
    return (
        other_brand(one.traits, other.traits)
        or _rival_codes(one, other)
        or _accessory(one, other)
        or _accessory(other, one)
        or _suffix(one, other)
        or _suffix(other, one)
        or _rival_words(one, other)
    )


def other_variant(one: Side, other: Side) -> str | None:
    return (
        other_contents(one.traits, other.traits)
        or _offered_as(one)
        or _offered_as(other)
        or _inserted(one, other)
        or _inserted(other, one)
    )


def same_brand(a: Traits, b: Traits) -> bool:
    """Shops confuse a brand with its parent or its line, so one that the other's title holds will do."""
    return bool(a.brand & b.brand or a.brand & b.runs.keys() or b.brand & a.runs.keys())


def other_brand(a: Traits, b: Traits) -> str | None:
    if not a.brand or not b.brand or same_brand(a, b):
        return None
    return f"brand: {max(a.brand, key=len)} or {max(b.brand, key=len)}"


def other_contents(a: Traits, b: Traits) -> str | None:
    """Another pack size, quantity or colour."""
    if a.pack != b.pack:
        return f"pack size: {a.pack} or {b.pack}"
    for unit in sorted(a.quantities.keys() | b.quantities.keys()):
        if not _amounts_agree(a, b, unit):
            return f"quantity in {unit}"
    ours, theirs = a.stated_colours, b.stated_colours
    both_titles = bool(a.colours and b.colours)  # Specifications often list every colour that is made.
    if ours and theirs and (ours != theirs if both_titles else not (ours <= theirs or theirs <= ours)):
        return f"colour: {'/'.join(sorted(ours))} or {'/'.join(sorted(theirs))}"
    return None


def _amounts_agree(a: Traits, b: Traits, unit: str) -> bool:
    ours, theirs = a.quantities.get(unit, []), b.quantities.get(unit, [])
    if ours and theirs:
        return not _are_rivals(*_unpaired(ours, theirs), only_ones=len(ours) == len(theirs) == 1)
    if unit not in _CAPACITIES:
        return True
    specified = (b if ours else a).specified.get(unit, [])
    largest = max(ours or theirs, key=lambda quantity: quantity.readings)
    # A phone's 128 GB says nothing against specifications that give only its 4 GB of memory.
    comparable = [each for each in specified if largest.readings[0] / 8 < each.readings[0]]
    return not comparable or any(same_quantity(largest, each) for each in comparable)


def _unpaired(ours: list[Quantity], theirs: list[Quantity]) -> tuple[list[Quantity], list[Quantity]]:
    """What is left of each list once equal amounts are paired off."""
    left, rest = [], list(theirs)
    for quantity in ours:
        if partner := next((each for each in rest if _same_amount(quantity, each)), None):
            rest.remove(partner)
        else:
            left.append(quantity)
    return left, rest


def _same_amount(a: Quantity, b: Quantity) -> bool:
    """Titles cut 12.2 MP to 12 MP and 15.6 inches to 15."""
    is_cut = a.unit == b.unit and a.step != b.step and a.unit is not None and a.unit.base in {"MP", "mm"}
    gap, size = abs(a.readings[0] - b.readings[0]), abs(a.readings[0])
    return same_quantity(a, b) or (is_cut and gap < max(a.step, b.step) and gap < 0.05 * size)


def _are_rivals(ours: list[Quantity], theirs: list[Quantity], *, only_ones: bool) -> bool:
    """A screen's inches are no rival to a lens's millimetres."""
    return any(
        a.unit and b.unit and (a.unit.base != "mm" or a.unit.metric == b.unit.metric or only_ones)
        for a in ours
        for b in theirs
    )


def _rival_codes(one: Side, other: Side) -> str | None:
    ours, theirs = ([pair for pair in side.own_words() if pair[1] in side.traits.codes] for side in (one, other))
    for index, word in ours:
        for place, rival in theirs:
            both_first = (one.model is None or index < one.model) and (other.model is None or place < other.model)
            before = one.word_before(index)
            same_place = before is not None and before == other.word_before(place) and word.isdigit() == rival.isdigit()
            if _same_kind(word, rival) or ((both_first or same_place) and (one.part is None or index > one.part)):
                return f"model: {word} or {rival}"
    return None


def _same_kind(code: str, rival: str) -> bool:
    if is_part_number(code) and is_part_number(rival):
        return True
    if code.isdigit() or rival.isdigit():
        return code.isdigit() and rival.isdigit() and len(code) == len(rival) > 1
    shapes = (re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", word)) for word in (code, rival))
    return "." not in code + rival and (
        ratio(code, rival) >= 50 or (len(set(shapes)) == 1 and len(code) == len(rival) > 3)
    )


def _accessory(side: Side, other: Side) -> str | None:
    links, end = side.traits.links, len(side.traits.words)
    purpose = links.get("for", end)
    if purpose <= side.anchor < end and other.traits.links.get("for", other.anchor + 1) > other.anchor:
        is_named_first = side.model is not None and any(index < purpose - 1 for index in side.shared)
        if not is_named_first or any(index < purpose for index in side.own):
            return "accessory: one is for the other"
    extras = min(links.get("with", end), links.get("+", end))
    for index, word in side.own_words():
        is_part = word in vocabulary.PARTS and side.traits.segments[index] <= side.head
        if index < extras and (is_part or word in vocabulary.ACCESSORIES):
            return f"accessory: {word}"
    return None


def _suffix(side: Side, other: Side) -> str | None:
    """A word that only this title has, where a model's name goes on: Z5 II, Phone 7, Mini Kettle."""
    words, segments = side.traits.words, side.traits.segments
    for index, word in side.own_words():
        if _GENERATION.fullmatch(word) and index - 1 in side.shared and _is_in_name(side, index - 1):
            return f"edition: {word}"  # Also in brackets after the name.
        if not _is_in_name(side, index):
            continue
        following = words[index + 1] if segments[index + 1 : index + 2] == [side.head] else ""
        after_shared = side.follows_shared(index)
        if word in vocabulary.EDITIONS and following not in vocabulary.FEATURE_AFTER_EDITION:
            if after_shared or index + 1 in side.shared:
                return f"edition: {word}"
        elif after_shared and word not in vocabulary.SIZES:
            ends_model = side.model is None or index <= side.model + 1 or word.isdigit()
            is_series = index + 1 == side.model and word.isdigit() and len(following) > 3  # Inspiron [15] 3530
            if (ends_model and not is_series and _SUFFIX.fullmatch(word)) or (
                word in side.traits.codes and not other.traits.codes
            ):
                return f"model: {word}"
    return None


def _is_in_name(side: Side, index: int) -> bool:
    """Whether a word stands where it would change the model. A part number settles all that comes before it."""
    is_near = side.model is None or index <= side.model + _SUFFIX_REACH
    return side.traits.segments[index] == side.head and is_near and (side.part is None or index > side.part)


def _inserted(side: Side, other: Side) -> str | None:
    """An unknown word that parts the model from what follows it in both titles: "K5 Nova Phone" and "K5 Phone"."""
    word = side.word_after_model()
    if word is None or side.model is None or other.model is None or not _is_in_name(side, side.model + 1):
        return None
    following = side.traits.words[side.model + 2 : side.model + 3]
    return f"edition: {word}" if following and following == other.traits.words[other.model + 1 :][:1] else None


def _rival_words(one: Side, other: Side) -> str | None:
    """Different words before what the titles share, or at the same place in titles that are otherwise alike."""
    leads = [_lead(one), _lead(other)]
    if leads[0] and leads[1] and not (one.anchor - 1 in one.shared and _same_start(one, other)):
        return f"name: {leads[0][-1]} or {leads[1][-1]}"
    ours, theirs = (
        [(index, word) for index, word in side.own_words() if word not in side.traits.codes] for side in (one, other)
    )
    if max(len(ours), len(theirs)) > _FEW_WORDS:
        return None
    for index, word in ours:
        for place, rival in theirs:
            before = one.word_before(index)
            alike = one.follows_shared(index) == other.follows_shared(place)
            is_harmless = (_is_variant_word(word) and _is_variant_word(rival)) or vocabulary.KINDS & {word, rival}
            if before and before == other.word_before(place) and alike and not is_harmless:
                return f"name: {word} or {rival}"
    return None


def _is_variant_word(word: str) -> bool:
    return word[0] == "#" or word in vocabulary.SIZES


def _lead(side: Side) -> list[str]:
    return [word for index, word in side.own_names() if index < side.anchor and _is_in_name(side, index)]


def _same_start(one: Side, other: Side) -> bool:
    """Whether the titles differ only before a shared name of two words or a shared brand, as by a category."""
    for side in (one, other):
        first = min(side.shared, default=0)
        if any(first < index < side.anchor for index, _ in side.own_names()):
            return False
    brands = one.traits.brand | other.traits.brand
    return one.anchor - min(one.shared) >= 2 or one.traits.words[min(one.shared)] in brands


def _offered_as(side: Side) -> str | None:
    added = side.traits.links.get("+", len(side.traits.words))
    for index, word in side.own_words():
        if word in vocabulary.BUNDLES or (index >= added and word in vocabulary.EXTRAS):
            return f"bundle: {word}"
        if word in vocabulary.CONDITIONS:
            return f"condition: {word}"
        ends_segment = side.traits.segments[index + 1 : index + 2] != [side.traits.segments[index]]
        if word in vocabulary.SIZES and (ends_segment or "x" in word or index + 1 in side.shared):
            return f"size: {word}"
    return None
