"""The texts that may say what a page is about, ranked by a fitted model. `training.headings` fits it."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import log, log1p, nan
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import fuzz, process

from stocktake.html.classes import HINT, any_of
from stocktake.html.outline import HOME, Outline, Part, innermost
from stocktake.html.page_names import LONGEST_NAME, PageNames
from stocktake.html.tree import folded
from stocktake.model import load_models
from stocktake.text.lexicon import words

MODEL_FILE = Path(__file__).with_name("headings.json")

_REMARK = re.compile(r"[(\[（][^()]*[)\]）]")
_LIKE_TITLE = 0.55
_PLAINLY_THE_TITLE = 0.9
_LARGE_FONT = 20  # Pixels.
_USUAL_FONT = 16
_MOST_CANDIDATES = 120  # Of those that only stand out.
_FAR = 5000  # Characters.
_HEADING_TAGS = any_of("h1", "h2", "h3")
_SUPPORTS = ("title_likeness", "stated_likeness", "slug_share", "alt_likeness")  # Where else the name may stand.
_OWN_HINTS = ("h2", "h3", "bold", "name", "product", "brand", "price", "p")
_HINTS_AROUND = ("h1", "link", "crumb", "logo", "popup", "nav", "li", "header", "footer", "aside", "related", "review",
                 "main", "product", "description", "spec", "card", "form", "control")  # fmt: skip


class Heading(NamedTuple):
    """A short text that might be the name. Elements that hold the same text are merged into the outermost."""

    part: Part
    text: str
    hints: int
    likeness: float  # To the page's title, from 0 to 1.
    inner: Part  # The innermost of the merged elements, which decides how the text looks.
    own_text: bool = False  # Only the element's own text nodes, without its children.
    log_odds: float = 0.0


def ranked_headings(outline: Outline, names: PageNames, buy_controls: Sequence[Part]) -> list[Heading]:
    """The candidates in the page's order, each with its log-odds."""
    found = candidates(outline, names)
    odds = load_models(MODEL_FILE)["heading"].log_odds(heading_features(found, outline, names, buy_controls))
    return [heading._replace(log_odds=each) for heading, each in zip(found, odds, strict=True)]


def candidates(outline: Outline, names: PageNames) -> list[Heading]:
    """Headings and what resembles the title. Unless an h1 plainly is the title, any text that stands apart too."""
    h1s = (outline.text_of(part)[:LONGEST_NAME] for part in outline.parts if part.tag == "h1")
    is_plain_case = any(names.likeness(text) >= _PLAINLY_THE_TITLE for text in h1s)
    likely, others = [], []
    for heading in _short_texts(outline, names):
        around, inner = heading.hints | heading.part.inherited, heading.inner
        is_title = heading.hints & _HEADING_TAGS or (heading.hints & HINT["name"] and len(inner.children) < 4)
        is_plain = not around & HINT["link"] or around & HINT["h1"]
        if heading.likeness > _LIKE_TITLE or (is_plain and (is_title or around & HINT["h1"] or _is_large(inner))):
            likely.append(heading)
        elif not (is_plain_case or heading.part.frame or heading.own_text) and (is_plain or is_title):
            others.append(heading)
    others = [heading for heading in others if sum(map(str.isalpha, heading.text)) > 2][:_MOST_CANDIDATES]
    return sorted([*likely, *others], key=lambda heading: heading.part.index)


def _short_texts(outline: Outline, names: PageNames) -> Iterator[Heading]:
    for part in outline.parts:
        if not 1 + (part.tag != "h1") < part.chars <= LONGEST_NAME:
            continue
        if part.parent and part.parent.chars == part.chars and part.depth > 2:
            continue
        if part.frame and part.link_chars == part.chars and part.tag in ("li", "ul", "a"):
            continue  # A menu's entry.
        inner, hints = innermost(part)
        text = own = outline.text_of(part)
        if _REMARK.fullmatch(text):
            continue
        if inner.children:
            own = " ".join(piece.text for piece in outline.pieces_in(inner) if piece.owner is inner)
        if own or hints & _HEADING_TAGS or (hints & HINT["name"] and len(inner.children) < 4):
            yield Heading(part, text, hints, likeness := names.likeness(text), inner)
            if own and own != text and (names.likeness(own) > max(_LIKE_TITLE, likeness) or hints & _HEADING_TAGS):
                yield Heading(inner, own, hints, names.likeness(own), inner, own_text=True)


def _is_large(part: Part) -> bool:
    if part.box:
        return part.box.font_size >= _LARGE_FONT
    return any(up.tag == "font" and up.element.get("size") in ("4", "5", "6", "+1", "+2") for up in part.lineage(3))


def heading_features(
    headings: Sequence[Heading], outline: Outline, names: PageNames, buy_controls: Sequence[Part]
) -> list[dict[str, float]]:
    page = _Page(headings, outline, names, buy_controls)
    rows = [_markup(heading) | page.wording(heading) | page.place(heading) for heading in headings]
    for row in rows:
        row["support"] = max(row[name] for name in _SUPPORTS)
        row["h1_unsupported"] = row["in_h1"] * (1 - row["support"])
    for name in (*_SUPPORTS, "support", "echoes"):
        best = max((row[name] for row in rows), default=0)
        for row in rows:
            row[f"{name}_gap"] = best - row[name]
    for name in ("price_distance", "buy_distance", "price_box_share"):
        least = min((row[name] for row in rows if row["in_h1"] or row["is_h2"] or row["support"] > 0.5), default=0)
        for row in rows:
            row[f"{name}_gap"] = max(row[name] - least, 0)
    return rows


def _markup(heading: Heading) -> dict[str, float]:
    part, inner = heading.part, heading.inner
    around = heading.hints | part.inherited
    link = inner.link.element.get("href", "") if inner.link else None
    return {
        **{f"is_{name}": bool(heading.hints & HINT[name]) for name in _OWN_HINTS},
        **{f"in_{name}": bool(around & HINT[name]) for name in _HINTS_AROUND},
        "is_whole_h1": bool(heading.hints & HINT["h1"]) and not heading.own_text,
        "own_text": heading.own_text,
        "near_name": bool(part.near_hints & HINT["name"]),
        "near_product": bool(part.near_hints & HINT["product"]),
        "stated_here": "name" in (part.element.get("itemprop"), inner.element.get("itemprop")),
        "links_home": link is not None and bool(HOME.fullmatch(link)),
        "link_share": part.link_chars / part.chars,
        "holds_picture": bool(part.images),
        "in_frame": part.frame is not None,
        "hidden": part.hidden or inner.hidden,
        "font_tag": not inner.box and _is_large(inner),
        "font_size": log(min(max(inner.box.font_size, 8), 32) / _USUAL_FONT) if inner.box else nan,
    }


class _Page:
    """What the candidates of one page are measured against."""

    def __init__(self, headings: Sequence[Heading], outline: Outline, names: PageNames, buys: Sequence[Part]) -> None:
        self._outline, self._names = outline, names
        self._alike = Counter((heading.inner.path, heading.inner.names) for heading in headings)
        self._titles = [h.part.start for h in headings if h.hints & _HEADING_TAGS and not h.own_text]
        self._h1s = [h.part.start for h in headings if h.hints & HINT["h1"] and not h.own_text]
        self._text = outline.text.lower()
        self._slug = folded(re.sub(r"\S*//[^/ ]*", "", names.address))
        pictures = (picture for picture in outline.images if not picture.frame and not picture.link)
        self._alts = list({folded(picture.element.get("alt", "")[:LONGEST_NAME]) for picture in pictures} - {""})
        self._prices = [price for price in outline.prices if not (price.owner.link or price.owner.hidden)]
        self._price_starts = [price.start for price in self._prices]
        self._buys = [buy.start for buy in buys]
        self._extended = {  # The title quotes their own text, and not what their children add.
            up
            for heading in headings
            if heading.own_text and any(title.startswith(folded(heading.text)) for title in names.titles)
            for up in heading.part.lineage(4)
            if up.chars == heading.part.chars and not any(folded(outline.text_of(up)) in t for t in names.titles)
        }
        self._footer = folded(outline.text[-400:])

    def wording(self, heading: Heading) -> dict[str, float]:
        text, key, names = heading.text, folded(heading.text), self._names
        alt = process.extractOne(key, self._alts, scorer=fuzz.ratio)
        joined = key.replace(" ", "")
        return {
            "title_likeness": heading.likeness,
            "starts_title": any(f"{title} ".startswith(f"{key} ") for title in names.titles),
            "in_title": any(key in title for title in names.titles),
            "adds_to_title": heading.part in self._extended and not heading.own_text and heading.likeness < 0.98,
            "is_title": heading.likeness > 0.98,
            "page_has_title": bool(names.titles),
            "stated_likeness": max((fuzz.ratio(key, name) for name in names.stated), default=0) / 100,
            "is_stated": key in names.stated,
            "slug_share": _share_in(key, self._slug),
            "alt_likeness": max(alt[1] - 50, 0) / 50 if alt else 0,
            "echoes": log1p(min(self._text.count(text.lower()), 6)),
            "is_shop_name": names.is_shop_name(text),
            "holds_shop_name": any(len(name) > 4 and name in joined for name in names.shop_names),
            "ends_the_page": len(key) > 3 and key in self._footer and heading.part.stop < len(self._outline.text) - 400,
            "is_shared": key in names.shared,
            "is_section_title": _is_section_title(text),
            "chars": log1p(len(text)),
            "is_long": len(text) > 120,
            "one_word": " " not in key,
            "has_digit": any(map(str.isdigit, text)),
            "has_colon": ":" in text[:25] or "：" in text[:25],
            "is_sentence": text.endswith((".", "!", "?", "。")),
        }

    def place(self, heading: Heading) -> dict[str, float]:
        part = heading.part
        following = bisect_left(self._price_starts, part.stop)
        price = self._prices[following] if following < len(self._prices) else None
        buy = next((start for start in self._buys if start >= part.stop), None)
        between = bisect_left(self._titles, price.start) - bisect_left(self._titles, part.stop) if price else 0
        shared = part.shared_with(price.owner) if price else self._outline.parts[0]
        return {
            "position": part.start / (len(self._outline.text) + 1),
            "h1s": log1p(len(self._h1s)),
            "h1s_before": log1p(bisect_left(self._h1s, part.start)),
            "titles_before": log1p(bisect_left(self._titles, part.start)),
            "alike": log(self._alike[heading.inner.path, heading.inner.names]),
            "holds_price": bisect_left(self._price_starts, part.start) < following,
            "prices_before": log1p(following),
            "price_distance": log1p(min(price.start - part.stop, _FAR) if price else _FAR),
            "buy_distance": log1p(_FAR if buy is None else min(buy - part.stop, _FAR)),
            "titles_before_price": log1p(between),
            "opens_price_box": log1p(min(part.start - shared.start, _FAR)),
            "price_box_share": shared.chars / (len(self._outline.text) + 1),
            "in_teaser": self._outline.teaser_of(part) is not None,
        }


def _share_in(key: str, address: str) -> float:
    """The share of the text's letters in words that the address has too."""
    found = sum(len(word) for word in key.split() if len(word) > 2 and word in address)
    return found / (len(key.replace(" ", "")) + 4)


@lru_cache(maxsize=8192)
def _is_section_title(text: str) -> bool:
    concepts = ("description", "spec_heading", "reviews", "related", "home", "service_heading")
    return len(text) < 40 and text.count(" ") < 4 and bool(words(*concepts).match(text))
