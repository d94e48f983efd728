"""What tells the price from a page's other amounts: its label, its neighbours, and the sums that they make."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from math import log1p, nan

from stocktake.annotate.fields.candidates import PriceTag
from stocktake.annotate.fields.features import Describer, Features
from stocktake.annotate.fields.landmarks import Landmarks
from stocktake.annotate.fields.outline import Outline, Part
from stocktake.extract.readers.price import is_untaxed
from stocktake.html.classes import HINT, hints_in
from stocktake.html.tree import BLOCK_TAGS
from stocktake.text.labels import words
from stocktake.text.prices import find_amounts, plain_digits

_CONTEXT = 28  # Characters beside an amount that can label it.
_NEIGHBOURHOOD = 70
_LABEL_BOX = 400
_PERCENTAGE = re.compile(r"(?<![\d.,])(\d\d?) ?%")
# A reduction for one way of paying, or for a larger order, leaves the price as it is.
_FOR_SOME = re.compile(r"(?i)boleto|\bpix\b|vista|subscri|coupon|\bcode\b|member|club|\beach\b|\bbuy \d|\d\+|\bor more")
_ADJUSTMENT = re.compile(r"(?i)^[+−-]$|^\D{0,8}[2-9] (?:for|für|pour|voor) $")  # Or the price of several.
_FROM = re.compile("from|ab|da|dès|desde|от")
_IN_SCRIPT = re.compile(r"rice\w{0,8}[\"'\\]*\s*[:=][\s\"'\\\[$£€]*(\d+(?:\.\d+)?)")


def price_features(marks: Landmarks, describer: Describer, tags: list[PriceTag]) -> Iterator[Features]:
    repeats = Counter(tag.amount.value for tag in tags)
    live = [tag for tag in tags if not tag.struck and not tag.part.hidden and not marks.is_elsewhere(tag.part)]
    by_nearness = [tag.start for tag in sorted(live, key=lambda tag: marks.remoteness(tag.part))]
    largest = max((describer.font_size(tag.part) for tag in live), default=0)
    in_scripts = _script_prices(marks.outline)
    for place, tag in enumerate(tags):
        value = tag.amount.value
        around = [
            other for other in tags[max(0, place - 2) : place + 3] if abs(other.start - tag.start) < _NEIGHBOURHOOD
        ]
        yield {
            **_labels(marks, tag, tags[place - 1] if place else None),
            **_sums(marks.outline, tag, around),
            "before_lower": _gives_way(marks.outline, tag, tags[place + 1]) if place + 1 < len(tags) else 0,
            "signed": bool(tag.amount.sign),
            "other_chars": log1p(len(plain_digits(tag.text)) - (tag.amount.end - tag.amount.start)),
            "struck": tag.struck,
            "repeats": repeats[value],
            "nearness_rank": by_nearness.index(tag.start) if tag.start in by_nearness else nan,
            "prices_between": sum(marks.anchor.start < other.start < tag.start for other in live),
            "beside_struck": any(other.struck and other.amount.value > value for other in around),
            "beside_lower": any(value / 3 < other.amount.value < value and not other.struck for other in around),
            "beside_higher": any(value < other.amount.value < value * 3 for other in around),
            "beside_far_higher": any(other.amount.value >= value * 3 for other in around),
            "in_basket": _is_in_basket(marks, tag.part) or _is_in_menu(marks, tag.part),
            "in_scripts": f"{value.normalize():f}" in in_scripts,
            "look_font_of_largest": describer.font_size(tag.part) / largest if largest and tag.part.box else nan,
        }


def _labels(marks: Landmarks, tag: PriceTag, previous: PriceTag | None) -> Features:
    before, own_after = _text_before(marks, tag, previous), tag.text[tag.amount.end :]
    after = (own_after + " " + _text_after(marks.outline, tag)).lstrip(" .*(")
    # 'Save 20% $59' is about the price, and 'You save: (20%) $15' about the saving.
    subject = before if re.search(r":\W*\d+ ?%\W*$", before) else before.rpartition("%")[2]
    return {
        "word_old": bool(words("old_price").search(before) or words("old_price").fullmatch(own_after.strip(" .*()"))),
        "word_side": bool(words("side_amount").search(subject) or _ADJUSTMENT.search(tag.text[: tag.amount.start])),
        "word_untaxed": is_untaxed(before, after),
        "word_charge": bool(words("charge").search(before) or words("monthly").match(after)),
        "word_price": bool(words("price").search(before)),
        "word_rate": bool(words("rate").match(after)),
        "after_sign": before.rstrip()[-1:] in ("+", "-", "−", "("),
        "starts_range": after[:1] in ("-", "–"),
    }


def _text_before(marks: Landmarks, tag: PriceTag, previous: PriceTag | None) -> str:
    """Back to the last words, over marks and percentages, but not past another amount."""
    own = tag.text[: tag.amount.start]
    if others := [amount.end for amount in find_amounts(tag.text) if amount.sign and amount.end <= tag.amount.start]:
        return own[others[-1] :]
    outline, start = marks.outline, tag.start
    limit = max(tag.start - _CONTEXT, previous.start + len(previous.text) if previous else 0)
    while start > limit and (piece := outline.piece_before(start)):
        if marks.anchor.holds(piece.owner) or tag.part.shared_with(piece.owner).chars >= _LABEL_BOX:
            break
        start = max(limit, piece.start)
        if any(map(str.isalpha, piece.text)) and not _FROM.fullmatch(piece.text):
            break
    return outline.text[start : tag.start] + own


def _text_after(outline: Outline, tag: PriceTag) -> str:
    """Words on the next line, or before a colon, are the label of something else."""
    stop = tag.start + len(tag.text) if tag.own_text else tag.part.stop
    text = outline.text[stop : stop + _CONTEXT].lstrip()
    if text[:1] in "/-–":
        return text
    line = next((up for up in tag.part.lineage(6) if up.tag in BLOCK_TAGS), tag.part)
    return "" if re.match(r"\D*[:：]", text) else outline.text[stop : min(line.stop, stop + _CONTEXT)]


def _sums(outline: Outline, tag: PriceTag, around: list[PriceTag]) -> Features:
    """A former price, the price and the saving add up, in any language."""
    value, values = tag.amount.value, {other.amount.value for other in around}
    text = outline.text[max(0, tag.start - _NEIGHBOURHOOD) : tag.start + _NEIGHBOURHOOD]
    shares = [int(share) for share in _PERCENTAGE.findall(text)]

    def is_stated(saving: float, former: float) -> bool:
        return any(abs(100 * saving / former - share) < 1 for share in shares)

    adjacent = {other.amount.value for other in around if _words_between(outline, tag, other) < 3}
    is_reduced = any(
        (value - new in values and 2 * new > value) or (new in adjacent and is_stated(float(value - new), float(value)))
        for new in values
        if new < value
    )
    wholes = [other for other in around if other.amount.value > value and other.amount.value - value in values]
    is_last = all(
        other.start <= tag.start
        for other in around
        if any(other.amount.value + value == w.amount.value for w in wholes)
    )
    return {
        "is_reduced": is_reduced and not words("untaxed").search(text) and not _FOR_SOME.search(text),
        "is_difference": any(
            is_stated(float(value), float(whole.amount.value)) if shares else is_last and whole.start < tag.start
            for whole in wholes
            if whole.amount.value != 2 * value
        ),
    }


def _words_between(outline: Outline, one: PriceTag, other: PriceTag) -> int:
    first, second = (one, other) if one.start <= other.start else (other, one)
    return len(
        re.findall(r"[^\W\d]{2,}", outline.text[first.start + first.amount.end : second.start + second.amount.start])
    )


def _gives_way(outline: Outline, tag: PriceTag, following: PriceTag) -> int:
    """2 if a lower amount follows that is called the price now, 1 if one follows with no word at all."""
    if following.amount.value >= tag.amount.value or following.amount.sign != tag.amount.sign or following.struck:
        return 0
    gap = outline.text[max(tag.start + len(tag.text), 0 if tag.own_text else tag.part.stop) : following.start]
    label = (gap + following.text[: following.amount.start]).strip(" :$£€")
    if following.part.hidden or following.start - tag.start > _NEIGHBOURHOOD or _FOR_SOME.search(label):
        return 0
    if words("now").fullmatch(label) or (not label and following.part.hints & ~tag.part.near_hints & HINT["now"]):
        return 2
    is_alone = following.amount.end == len(following.text) and not _text_after(outline, following).strip()
    is_one_line = tag.part.shared_with(following.part).chars < _NEIGHBOURHOOD
    return int(not label and is_alone and is_one_line and 3 * following.amount.value > tag.amount.value)


def _is_in_menu(marks: Landmarks, part: Part) -> bool:
    """In a link that stands above the product and names another page."""
    link = next((up for up in part.lineage(3) if up.tag == "a"), None)
    if not link or link.last >= marks.anchor.index or (link.element.get("href") or "#").startswith(("#", "javascript")):
        return False
    return bool(part.inherited & ~marks.anchor.inherited & HINT["nav"]) or link.chars > part.chars + 12


def _is_in_basket(marks: Landmarks, part: Part) -> bool:
    """The basket's total, which stands above the product."""
    if part.index > marks.anchor.index:
        return False
    box = next((up for up in part.lineage(6) if up.hints & HINT["cart"] and not up.hints & HINT["buy"]), None)
    if box and not box.holds(marks.anchor) and not any(map(box.holds, marks.buy_controls[:1])):
        return True
    links = (up.element.get("href") or "" for up in part.lineage(4) if up.tag == "a")
    return any(hints_in(link.rstrip("/").rpartition("/")[2]) & HINT["cart"] for link in links)


def _script_prices(outline: Outline) -> set[str]:
    """Numbers that the page's scripts call a price. JSON-LD is left out: it is weighed apart."""
    scripts = (script for script in outline.document.root.iter("script") if "ld+" not in script.get("type", ""))
    found = (number for script in scripts for number in _IN_SCRIPT.findall(script.text or ""))
    return {number.rstrip("0").rstrip(".") if "." in number else number for number in found}
