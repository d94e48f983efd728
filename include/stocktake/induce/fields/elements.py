"""A page's candidates of each class, with the features that only that class has."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from math import log1p, nan
from typing import Any

from rapidfuzz import fuzz

from stocktake.extract.readers.image import picture_key
from stocktake.induce.fields import candidates
from stocktake.induce.fields.candidates import Picture, PriceTag
from stocktake.induce.fields.features import Describer, Features, signature
from stocktake.induce.fields.hints import HINT, hints_in
from stocktake.induce.fields.landmarks import Heading, Landmarks, folded
from stocktake.induce.fields.outline import Part
from stocktake.values.labels import words
from stocktake.values.prices import find_amounts

CLASSES = ("name", "breadcrumb", "price", "image", "specification", "description")  # Any other element is "none".

_CONTEXT = 28  # Characters before a price that can label it.
_CODE = re.compile(r"[a-z]*\d[a-z\d]{4,}")
_SIZE_IN_ADDRESS = re.compile(
    r"(?<![a-z\d])(\d{2,4})x\d{0,4}(?![a-z\d])|(?:[?&_/,.-](?:w|wid|width|s[xyls]|s-l|h|hei)[=_]?)(\d{2,4})(?!\d)"
)
_SIDE = re.compile(r"(?<!line-)(?<!min-)(?:width|height): ?(\d{1,5})(?:\.\d+)?px")
_PICTURE_LINK = re.compile(r"\.(?:jpe?g|png|webp|gif)\b|^#|^javascript|^$", re.IGNORECASE)


class Elements:
    def __init__(self, marks: Landmarks) -> None:
        self.marks, self.outline = marks, marks.outline
        self._describer = Describer(marks)
        self.prices = candidates.price_tags(marks)
        self.pictures = candidates.pictures(marks)
        self.trails = candidates.trails(marks)
        self.blocks = candidates.blocks(marks)

    def candidates(self, kind: str) -> list[Any]:
        lists: dict[str, list[Any]] = {
            "name": self.marks.headings,
            "price": self.prices,
            "image": self.pictures,
            "breadcrumb": self.trails,
        }
        return lists.get(kind, self.blocks)

    def features(self, kind: str) -> list[Features]:
        if kind in ("description", "specification"):
            return self._block_features
        own = {
            "name": self._of_names,
            "price": self._of_prices,
            "image": self._of_pictures,
            "breadcrumb": self._of_trails,
        }
        parts = self.trails if kind == "breadcrumb" else [found.part for found in self.candidates(kind)]
        return self._joined(parts, own[kind]())

    def _joined(self, parts: list[Part], own: Iterator[Features]) -> list[Features]:
        alike = Counter(map(signature, parts))
        return [self._describer.describe(part, alike) | extra for part, extra in zip(parts, own, strict=True)]

    def _of_names(self) -> Iterator[Features]:
        headings: list[Heading] = self.marks.headings
        repeats = Counter(folded(heading.text) for heading in headings)
        best = max((heading.likeness for heading in headings), default=0)
        alts = {folded(picture.part.element.get("alt") or "") for picture in self.pictures}
        address = folded(self.marks.address)
        for heading in headings:
            key = folded(heading.text)
            following = next((tag for tag in self.prices if tag.start >= heading.part.stop), None)
            yield {
                "title_likeness": heading.likeness,
                "title_likeness_gap": best - heading.likeness,
                "address_likeness": sum(word in address for word in key.split()) / (len(key.split()) + 1),
                "repeats": repeats[key],
                "is_alt": key in alts,
                "own_text": heading.own_text,
                "is_whole_h1": bool(heading.hints & HINT["h1"]) and not heading.own_text,
                "price_chars": log1p(following.start - heading.part.stop) if following else nan,
            }

    def _of_prices(self) -> Iterator[Features]:
        tags, anchor = self.prices, self.marks.anchor
        repeats = Counter(tag.amount.value for tag in tags)
        live = [tag for tag in tags if not tag.struck and not tag.part.hidden and not self.marks.is_elsewhere(tag.part)]
        by_nearness = [tag.start for tag in sorted(live, key=lambda tag: self.marks.remoteness(tag.part))]
        largest = max((self._describer.font_size(tag.part) for tag in live), default=0)
        for place, tag in enumerate(tags):
            value = tag.amount.value
            around = [other for other in tags[max(0, place - 2) : place + 3] if abs(other.start - tag.start) < 70]
            yield self._words_around(tag, tags[place - 1] if place else None) | {
                "signed": bool(tag.amount.sign),
                "other_chars": log1p(len(tag.text) - (tag.amount.end - tag.amount.start)),
                "struck": tag.struck,
                "repeats": repeats[value],
                "nearness_rank": by_nearness.index(tag.start) if tag.start in by_nearness else nan,
                "prices_between": sum(anchor.start < other.start < tag.start for other in live),
                "beside_struck": any(other.struck and other.amount.value > value for other in around),
                "beside_lower": any(value / 3 < other.amount.value < value and not other.struck for other in around),
                "beside_higher": any(value < other.amount.value < value * 3 for other in around),
                "beside_far_higher": any(other.amount.value >= value * 3 for other in around),
                "is_difference": any(
                    a.amount.value - b.amount.value == value and a.start < b.start < tag.start
                    for a in around
                    for b in around
                ),
                "in_scripts": f"{value.normalize():f}" in self._script_prices,
                "look_font_of_largest": self._describer.font_size(tag.part) / largest
                if largest and tag.part.box
                else nan,
            }

    def _words_around(self, tag: PriceTag, previous: PriceTag | None) -> Features:
        start = max(tag.start - _CONTEXT, previous.start + len(previous.text) if previous else 0, 0)
        piece = self.outline.piece_before(tag.start)
        is_label = piece and not self.marks.anchor.holds(piece.owner) and tag.part.shared_with(piece.owner).chars < 400
        before = self.outline.text[max(start, piece.start) : tag.start] if piece and is_label else ""
        others = [amount.end for amount in find_amounts(tag.text) if amount.sign and amount.end <= tag.amount.start]
        before = tag.text[others[-1] : tag.amount.start] if others else before + tag.text[: tag.amount.start]
        stop = tag.start + len(tag.text) if tag.own_text else tag.part.stop
        after = (tag.text[tag.amount.end :] + " " + self.outline.text[stop : stop + _CONTEXT]).lstrip(" .*(")
        return {
            "word_old": bool(words("old_price").search(before)),
            "word_side": bool(words("side_amount").search(before.rpartition("%")[2])),
            "word_untaxed": bool(words("untaxed").match(after) or (words("untaxed").search(before) and ":" in before)),
            "word_price": bool(words("price").search(before)),
            "word_rate": bool(words("rate").match(after)),
            "after_sign": before.rstrip()[-1:] in ("+", "-", "−", "("),
            "starts_range": after[:1] in ("-", "–"),
        }

    @cached_property
    def _script_prices(self) -> set[str]:
        """Numbers that the page's scripts call a price. JSON-LD is left out: it is weighed apart."""
        scripts = (
            script.text or ""
            for script in self.outline.document.root.iter("script")
            if "ld+" not in script.get("type", "")
        )
        found = (
            number
            for text in scripts
            for number in re.findall(r"rice\w{0,8}[\"'\\]*\s*[:=][\s\"'\\\[$£€]*(\d+(?:\.\d+)?)", text)
        )
        return {number.rstrip("0").rstrip(".") if "." in number else number for number in found}

    def _of_pictures(self) -> Iterator[Features]:
        codes = set(_CODE.findall(self.marks.address.lower()))
        name_words = {word for word in self.marks.name.split() if len(word) > 2}
        repeats = Counter(picture.address for picture in self.pictures)
        sizes = [_declared_size(picture, self.outline.is_styled) for picture in self.pictures]
        largest = max((size for size in sizes if size == size), default=1) or 1
        seen: Counter[tuple[str, ...]] = Counter()
        named_before = 0
        keys = [picture_key(picture.address) for picture in self.pictures]
        for place, (picture, size) in enumerate(zip(self.pictures, sizes, strict=True)):
            element, address = picture.part.element, picture.address.lower()
            link = next((up.element.get("href", "") for up in picture.part.lineage(4) if up.tag == "a"), None)
            alt = folded(element.get("alt") or element.get("title") or "")
            likeness = fuzz.ratio(alt, self.marks.name) / 100
            hints = hints_in(picture.address)
            yield {
                "size": log1p(size),
                "size_of_largest": size / largest,
                "alt_likeness": likeness if alt else nan,
                "named_before": named_before,
                "alike_before": seen[signature(picture.part)],
                "file_words": len(name_words & set(folded(address).split())) / (len(name_words) + 1),
                "file_code": any(code in address for code in codes),
                "file_photo": 2
                if re.search(r"\.(?:jpe?g|webp|avif)", address)
                else 0
                if re.search(r"\.(?:gif|svg)", address)
                else 1,
                **{f"file_{name}": bool(hints & HINT[name]) for name in ("logo", "thumb", "main", "product", "option")},
                "links_away": nan if link is None else not _PICTURE_LINK.search(link),
                "zooms": any(re.search("zoom|large|hires|full|srcset", name) for name in element.attrib),
                "own_zoom_class": bool(picture.part.near_hints & HINT["zoom"]) and not alt and link is None,
                "other_sizes": keys.count(keys[place]),
                "has_alt": bool(alt),
                "heading_distance": log1p(abs(picture.part.index - self.marks.anchor.index)),
                "box_chars": log1p(_box_of(picture.part, self.marks.anchor).chars),
                "is_img": picture.part.tag == "img",
                "repeats": repeats[picture.address],
            }
            seen[signature(picture.part)] += 1
            named_before += likeness > 0.7

    def _of_trails(self) -> Iterator[Features]:
        for part in self.trails:
            pieces = self.outline.pieces_in(part)
            links = [inner.element.get("href") or "" for inner in self.outline.inside(part) if inner.tag == "a"]
            depths = [link.rstrip("/").count("/") for link in links]
            yield {
                "separators": sum(bool(re.match(r"[>›»/→＞\\]|.*[>›»]$", piece.text)) for piece in pieces) / part.links,
                "word_home": bool(words("home").fullmatch(pieces[0].text)),
                "starts_at_root": bool(re.fullmatch(r"(?:https?://[^/]+)?/?(?:index\.\w+)?", links[0])),
                "ends_in_name": fuzz.ratio(folded(pieces[-1].text), self.marks.name) / 100,
                "ends_unlinked": not pieces[-1].owner.inherited & HINT["link"],
                "deepens": sum(b > a for a, b in zip(depths, depths[1:], strict=False)) / part.links,  # noqa: RUF007
                "holds_heading": part.holds(self.marks.anchor),
                "inner_has_all_links": any(
                    child.links == part.links and child.chars < part.chars for child in part.children
                ),
            }

    @cached_property
    def _block_features(self) -> list[Features]:
        return self._joined(self.blocks, map(self._of_block, self.blocks))

    def _of_block(self, part: Part) -> Features:
        pieces, text = self.outline.pieces_in(part), self.outline.text_of(part)[:3000]
        inside = self.outline.inside(part)
        before = self.outline.piece_before(part.start)
        name_words = set(self.marks.name.split())
        return {
            "piece_length": log1p(part.chars / len(pieces)),
            "prose_share": sum(len(piece.text) for piece in pieces if len(piece.text) > 60) / part.chars,
            "sentences": len(re.findall(r"[.!。](?: |$)", text)) * 100 / len(text),
            "colons": len(re.findall("[:：]", text)) / len(pieces),
            "cell_share": sum(inner.tag in ("td", "th", "dd", "dt") for inner in inside) / len(pieces),
            "pair_share": sum(len(inner.children) == 2 and inner.chars < 150 for inner in inside) / len(pieces),
            "controls": log1p(sum(inner.tag in ("button", "input", "form") for inner in inside)),
            "prices": log1p(sum(part.holds(tag.part) for tag in self.prices)),
            "name_words": sum(word in text.casefold() for word in name_words) / (len(name_words) + 1),
            "share_of_parent": part.chars / part.parent.chars if part.parent else 1,
            "largest_child": max((child.chars for child in part.children), default=0) / part.chars,
            "inner_description": any(
                inner.hints & HINT["description"] and 20 < inner.chars < part.chars for inner in inside
            ),
            "word_titled": any(
                piece and bool(words("description").fullmatch(piece.text.rstrip(": "))) for piece in (before, pieces[0])
            ),
        }


def _box_of(part: Part, anchor: Part) -> Part:
    """The widest part around this one that leaves the heading out."""
    return next((up for up in part.lineage() if up.parent and up.parent.holds(anchor)), part)


def _declared_size(picture: Picture, is_styled: bool) -> float:
    """The smaller side, from attributes, layout or the file's name: the pictures themselves are never loaded."""
    element, box = picture.part.element, picture.part.box
    stated = f"{element.get('style')};width:{element.get('width')}px;height:{element.get('height')}px"
    if sides := [int(side) for side in _SIDE.findall(stated) if int(side) > 1]:
        return min(sides)
    # An image that no stylesheet sizes is laid out as its alt text.
    if box and is_styled and min(box.width, box.height) > max(30, max(box.width, box.height) / 3):
        return min(box.width, box.height)
    hinted = [int(one or other) for one, other in _SIZE_IN_ADDRESS.findall(picture.address.lower())]
    return hinted[-1] if hinted else nan
