"""The ways in which two aligned titles can differ. The model weighs them; none decides alone."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rapidfuzz.distance import Prefix
from rapidfuzz.fuzz import ratio

from stocktake.matching import vocabulary
from stocktake.matching.alignment import Side, is_part_number
from stocktake.matching.contents import SOLD_BY
from stocktake.matching.traits import UNSPACED, Traits
from stocktake.text.quantities import Quantity, same_quantity

_SUFFIX = re.compile(r"[a-z]{1,2}|\d{1,2}|g\d{1,2}")
_SUFFIX_REACH = 3  # Words after the model number. Further on, a title lists features.
_CAPACITIES = ("GB", "ml", "mAh")  # A title's value in these units is sure to be among the specifications' values.
_FEW_WORDS = 2
_SERIES_LENGTH = 4
_IS_UNSPACED = re.compile(f"[{UNSPACED}]").match
_DIGITS = re.compile(r"\d+")


MODEL_DIFFERENCES = ("other_brand", "other_number", "rival_codes", "made_for", "accessory", "other_accessory",
                     "generation", "edition", "suffix", "own_code", "rival_lead", "rival_words", "swapped_word",
                     "rival_parts", "only_model_differs")  # fmt: skip
PACK_DIFFERENCES = ("other_pack", "pack_unstated", "other_contents")
VARIANT_DIFFERENCES = ("other_capacity", "other_measure", "other_colour", "more_colours", "other_size", "size",
                       "bundle", "extras", "condition", "inserted", "only_variant_differs")  # fmt: skip
DIFFERENCES = (*MODEL_DIFFERENCES, *PACK_DIFFERENCES, *VARIANT_DIFFERENCES)
# What two shops' offers of one product hardly ever show. The last four are features that need more than the titles.
CONFLICTS = ("other_brand", "other_number", "made_for", "generation", "swapped_word", "only_model_differs",
             "other_pack", "other_contents", "other_capacity", "other_measure", "other_colour", "other_size", "extras",
             "condition", "only_variant_differs",
             "other_specified_capacity", "sibling_mpn", "only_known_word_differs", "nothing_shared")  # fmt: skip

_THINGS = vocabulary.ACCESSORIES | vocabulary.PARTS
_NONE = dict.fromkeys(DIFFERENCES, False)
_TELLING_ALONE = {
    "accessory",
    "edition",
    "suffix",
    "rival_codes",
    "rival_parts",
    "rival_lead",
    "generation",
    "made_for",
}


def differences(one: Side, other: Side) -> dict[str, bool]:
    found = {*_of_contents(one.traits, other.traits), *_rival_codes(one, other), *_rival_words(one, other)}
    for side, opposite in ((one, other), (other, one)):
        if side.own:
            found.update(_accessory(side, opposite), _suffix(side, opposite), _offered_as(side, opposite))
    # In titles that are otherwise the same, a difference is no accident of wording.
    few, more = sorted(map(own_count, (one, other)))
    if more <= _FEW_WORDS and (few == 0 or more == 1 or "rival_lead" in found):
        found.update(["only_model_differs"] * bool(found & _TELLING_ALONE))
        found.update(["only_variant_differs"] * bool(not more and found & {"more_colours", "pack_unstated"}))
    return _NONE | dict.fromkeys(found, True)


def own_count(side: Side) -> float:
    """How many words only this title has, beside colours and kinds. Pairs of characters overlap, so count half."""
    words = (word for _, word in side.own_words() if word[0] != "#" and word not in vocabulary.KINDS)
    return sum(0.5 if _IS_UNSPACED(word) else 1 for word in words)


def _of_contents(a: Traits, b: Traits) -> Iterator[str]:
    if _other_number(a, b):
        yield "other_number"
    if a.brand and b.brand and not same_brand(a, b):
        yield "other_brand"
    if (a.pack or 1) != (b.pack or 1):
        yield "other_pack" if a.pack and b.pack else "pack_unstated"
    for unit in a.quantities.keys() | b.quantities.keys():
        if not _amounts_agree(a, b, unit):
            yield "other_contents" if unit in SOLD_BY else "other_capacity" if unit in _CAPACITIES else "other_measure"
    ours, theirs = a.stated_colours, b.stated_colours
    if ours and theirs and ours != theirs:
        if not (ours <= theirs or theirs <= ours):
            yield "other_colour"
        elif a.colours and b.colours:  # Specifications often list every colour that is made.
            yield "more_colours"


def same_brand(a: Traits, b: Traits) -> bool:
    """Shops confuse a brand with its parent or its line, so one that the other's title holds will do."""
    return bool(a.brand & b.brand or a.brand & b.runs.keys() or b.brand & a.runs.keys())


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


def _rival_codes(one: Side, other: Side) -> Iterator[str]:
    ours, theirs = ([pair for pair in side.own_words() if pair[1] in side.traits.codes] for side in (one, other))
    for index, word in ours:
        for place, rival in theirs:
            if _extends(word, rival) or _extends(rival, word):
                continue
            both_first = (one.model is None or index < one.model) and (other.model is None or place < other.model)
            before = one.word_before(index)
            same_place = before is not None and before == other.word_before(place) and word.isdigit() == rival.isdigit()
            if _same_kind(word, rival) or ((both_first or same_place) and (one.part is None or index > one.part)):
                yield "rival_parts" if is_part_number(word) and is_part_number(rival) else "rival_codes"


def _extends(code: str, stem: str) -> bool:
    """Shops add letters to a long code for its colour or region."""
    return is_part_number(stem) and code.startswith(stem) and code[len(stem) :].isalpha()


def _other_number(a: Traits, b: Traits) -> bool:
    """Codes of one series with different numbers, however they are spaced: ZK20 and ZK-200, 21E3DSV and 21E3E2V."""
    ours, theirs = ([code for code in x.spelt_codes if code not in y.runs] for x, y in ((a, b), (b, a)))
    return any(is_renumbered(code, rival) for code in ours for rival in theirs if code[0] == rival[0])


def is_renumbered(code: str, rival: str) -> bool:
    if _DIGITS.findall(code) == _DIGITS.findall(rival):
        return False
    if _DIGITS.sub("0", code) == _DIGITS.sub("0", rival) and not code.isdigit():
        return True
    return len(code) == len(rival) and Prefix.similarity(code, rival) >= max(_SERIES_LENGTH, len(code) / 2)


def _same_kind(code: str, rival: str) -> bool:
    if is_part_number(code) and is_part_number(rival):
        return True
    if code.isdigit() or rival.isdigit():
        return code.isdigit() and rival.isdigit() and len(code) == len(rival) > 1
    shapes = (re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", word)) for word in (code, rival))
    return "." not in code + rival and (
        ratio(code, rival) >= 50 or (len(set(shapes)) == 1 and len(code) == len(rival) > 3)
    )


def _accessory(side: Side, other: Side) -> Iterator[str]:
    links, end = side.traits.links, len(side.traits.words)
    purpose = links.get("for", end)
    if purpose <= side.anchor < end and other.traits.links.get("for", other.anchor + 1) > other.anchor:
        if all(index >= purpose for index in side.shared):
            yield "made_for"
        elif side.model is None or any(index < purpose for index in side.own):
            yield "other_accessory"
    extras = min(links.get("with", end), links.get("+", end))
    for index, word in side.own_words():
        is_part = word in vocabulary.PARTS and side.traits.segments[index] <= side.head
        if index < extras and (is_part or word in vocabulary.ACCESSORIES):
            yield "accessory" if _THINGS.isdisjoint(other.traits.words) else "other_accessory"


def _suffix(side: Side, other: Side) -> Iterator[str]:
    """Words that only this title has, where a model's name goes on: Z5 II, Phone 7, Mini Kettle."""
    words, segments = side.traits.words, side.traits.segments
    for index, word in side.own_words():
        if index - 1 in side.shared and vocabulary.GENERATION.fullmatch(word) and _is_in_name(side, index - 1):
            yield "generation"  # Also in brackets after the name.
        if not _is_in_name(side, index):
            continue
        following = words[index + 1] if segments[index + 1 : index + 2] == [side.head] else ""
        after_shared = side.follows_shared(index)
        if word in vocabulary.EDITIONS and following not in vocabulary.FEATURE_AFTER_EDITION:
            if after_shared or index + 1 in side.shared:
                yield "edition"
        elif after_shared and word not in (vocabulary.ALL_SIZES if side.model is None else vocabulary.SIZES):
            ends_model = side.model is None or index <= side.model + 1 or word.isdigit()
            is_series = index + 1 == side.model and word.isdigit() and len(following) > 3  # Inspiron [15] 3530
            if ends_model and not is_series and _SUFFIX.fullmatch(word):
                yield "suffix"
            elif word in side.traits.codes and not other.traits.codes:
                yield "own_code"


def _is_in_name(side: Side, index: int) -> bool:
    """Whether a word stands where it would change the model. A part number settles all that comes before it."""
    is_near = side.model is None or index <= side.model + _SUFFIX_REACH
    return side.traits.segments[index] == side.head and is_near and (side.part is None or index > side.part)


def _inserted(side: Side, other: Side) -> bool:
    """An unknown word that parts the model from what follows it in both titles: "K5 Nova Phone" and "K5 Phone"."""
    word = side.word_after_model()
    if word is None or side.model is None or other.model is None or not _is_in_name(side, side.model + 1):
        return False
    following = side.traits.words[side.model + 2 : side.model + 3]
    return bool(following) and following == other.traits.words[other.model + 1 :][:1]


def _rival_words(one: Side, other: Side) -> Iterator[str]:
    """Different words before what the titles share, or at the same place in titles that are otherwise alike."""
    if not (one.own and other.own):
        return
    if _lead(one) and _lead(other) and not (one.anchor - 1 in one.shared and _same_start(one, other)):
        yield "rival_lead"
    ours, theirs = ([each for each in side.own_words() if each[1] not in side.traits.codes] for side in (one, other))
    if max(len(ours), len(theirs)) > _FEW_WORDS:
        return
    for index, word in ours:
        for place, rival in theirs:
            before = one.word_before(index)
            alike = one.follows_shared(index) == other.follows_shared(place)
            is_harmless = (_is_variant_word(word) and _is_variant_word(rival)) or vocabulary.KINDS & {word, rival}
            if before and before == other.word_before(place) and alike and not is_harmless:
                yield "swapped_word" if len(one.own) == len(other.own) == 1 and one.part is None else "rival_words"


def _is_variant_word(word: str) -> bool:
    return word[0] == "#" or word in vocabulary.ALL_SIZES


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


def _offered_as(side: Side, other: Side) -> Iterator[str]:
    """`extras` are more in the box: "+ tripod", "with starter kit", "accessory kit". A `bundle` may be a mere name."""
    links, segments, end = side.traits.links, side.traits.segments, len(side.traits.words)
    added = min(links.get("+", end), links.get("with", end))
    if _inserted(side, other):
        yield "inserted"
    for index, word in side.own_words():
        if word in vocabulary.BUNDLES:
            is_phrase = index - 1 in side.own and side.traits.words[index - 1] in vocabulary.BUNDLES
            yield "extras" if index >= added or is_phrase else "bundle"
        elif word in vocabulary.EXTRAS and index >= links.get("+", end):
            yield "extras"
        elif word in vocabulary.CONDITIONS:
            yield "condition"
        elif word in vocabulary.ALL_SIZES and any(each in vocabulary.ALL_SIZES for _, each in other.own_words()):
            yield "other_size"
        elif word in vocabulary.ALL_SIZES and (segments[index + 1 : index + 2] != [segments[index]] or "x" in word):
            yield "size"
