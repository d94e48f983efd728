"""A page's candidates of each class, with the features that only that class has."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from decimal import Decimal
from functools import cached_property
from math import log1p, nan
from typing import Any

from rapidfuzz import fuzz

from stocktake.annotate.fields import candidates
from stocktake.annotate.fields.candidates import Picture
from stocktake.annotate.fields.features import Describer, Features, signature
from stocktake.annotate.fields.price_tags import price_features, price_tags
from stocktake.extract.readers.image import picture_key
from stocktake.html.classes import HINT, hints_in
from stocktake.html.landmarks import Landmarks
from stocktake.html.outline import Part
from stocktake.html.tree import folded
from stocktake.text.lexicon import words

CLASSES = ("breadcrumb", "price", "image", "specification", "description")  # Any other element is "none".

_CODE = re.compile(r"[a-z]*\d[a-z\d]{4,}")
_SIZE_IN_ADDRESS = re.compile(
    r"(?<![a-z\d])(\d{2,4})x\d{0,4}(?![a-z\d])|(?:[?&_/,.-](?:w|wid|width|s[xyls]|s-l|h|hei)[=_]?)(\d{2,4})(?!\d)"
)
_SIDE = re.compile(r"(?<!line-)(?<!min-)(?:width|height): ?(\d{1,5})(?:\.\d+)?px")
_TINY = 80  # Pixels.
_HOME_LINK = re.compile(r"(?:https?://[^/]+/?|/)(?:index\.\w+)?")
_PICTURE_LINK = re.compile(r"\.(?:jpe?g|png|webp|gif)\b|^#|^javascript|^$", re.IGNORECASE)


class Elements:
    def __init__(self, marks: Landmarks, stated_prices: Collection[Decimal]) -> None:
        self.marks, self.outline = marks, marks.outline
        self._describer = Describer(marks)
        self._stated_prices = stated_prices
        self.prices = price_tags(marks)
        self.pictures = candidates.pictures(marks)
        self.trails = candidates.trails(marks)
        self.blocks = candidates.blocks(marks)

    def candidates(self, kind: str) -> list[Any]:
        lists: dict[str, list[Any]] = {
            "price": self.prices,
            "image": self.pictures,
            "breadcrumb": self.trails,
        }
        return lists.get(kind, self.blocks)

    def features(self, kind: str) -> list[Features]:
        if kind in ("description", "specification"):
            return self._block_features
        own: dict[str, Callable[[], Iterator[Features]]] = {
            "price": lambda: price_features(self.marks, self._describer, self.prices, self._stated_prices),
            "image": self._of_pictures,
            "breadcrumb": self._of_trails,
        }
        parts = self.trails if kind == "breadcrumb" else [found.part for found in self.candidates(kind)]
        return self._joined(parts, own[kind]())

    def _joined(self, parts: list[Part], own: Iterator[Features]) -> list[Features]:
        alike = Counter(map(signature, parts))
        return [self._describer.describe(part, alike) | extra for part, extra in zip(parts, own, strict=True)]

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
                "is_tiny": size < _TINY,
                "links_home": link is not None and bool(_HOME_LINK.fullmatch(link)),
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
                "starts_at_root": bool(_HOME_LINK.fullmatch(links[0])),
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
