"""A page as numbers. A feature's prefix names its source: only `shape_` needs no markup, names, words or URL."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import log1p
from urllib.parse import unquote, urlsplit

from lxml import etree
from lxml.html import HtmlElement

from stocktake.annotate.pagetype import vocabulary
from stocktake.annotate.pagetype.heading import Heading, overlap, words_of
from stocktake.annotate.pagetype.outline import Outline, Part, content_of
from stocktake.html.document import Document

Features = dict[str, float]

_FAR = 20_000  # The distance, in characters, of what is not there.
_NEAR = 1200
_LEAD = 300
_PRICE_LENGTH = 32
_CARD_LENGTH = 700
_TITLE_LENGTH = 14
_DIGIT = re.compile(r"\d")
_QUANTITY = re.compile(r"qty|quant|menge|amount|cantidad|aantal", re.IGNORECASE)
_JSON_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(?:https?:\W+schema.org\W+)?(\w+)')
_ITEM_TYPES = etree.XPath("//@itemtype", smart_strings=False)
_LISTS = {"ItemList", "CollectionPage", "SearchResultsPage", "OfferCatalog"}
_WRITINGS = {"Article", "NewsArticle", "BlogPosting", "DiscussionForumPosting", "QAPage", "TechArticle"}


def page_features(document: Document) -> Features:
    root = document.root
    heading, outline = content_of(document)
    view = _View(outline, heading)
    groups = {
        "shape": view.heading() | view.text() | view.teasers() | view.prices() | view.pictures() | view.controls(),
        "name": view.names(),
        "word": view.words(),
        "markup": _markup(root, is_empty=len(outline.text) < 200),
        "url": _address(document.url, heading),
    }
    return {f"{source}_{name}": float(value) for source, group in groups.items() for name, value in group.items()}


class _View:
    """Measures the content by its distance from the heading: a product's own price is near, and stands alone."""

    def __init__(self, outline: Outline, heading: Heading) -> None:
        self._outline = outline
        self._heading = heading
        self._origin = outline.heading.start if outline.heading else 0
        self._length = max(len(outline.text) - self._origin, 1)
        self._tags: dict[str, list[Part]] = defaultdict(list)
        self._named: dict[str, list[Part]] = defaultdict(list)
        for part in outline.parts:
            self._tags[part.tag].append(part)
            for hint in vocabulary.hints_in(part.names) if part.names else ():
                self._named[hint].append(part)
        self._picture_links = list(dict.fromkeys(image.link for image in outline.images if image.link))
        self._title_links = [link for link in outline.links if link.end - link.start >= _TITLE_LENGTH]
        for link in {*self._picture_links, *self._title_links}:
            above: Part | None = link
            while above and not above.is_teaser:
                above.is_teaser, above = True, above.parent
        for link in outline.links:  # In a list or a table, even a short link names its row.
            for above in (link.parent, link.parent and link.parent.parent):
                if above and above.tag in {"li", "tr"} and link.start == above.start:
                    above.is_teaser = True

    def heading(self) -> Features:
        heading, text = self._heading, self._outline.text
        part = self._outline.heading
        wording = text[part.start : part.end].strip() if part else ""
        subheadings = self._tags["h2"] + self._tags["h3"] + self._tags["h4"]
        plain = [words_of(text[sub.start : sub.end]) for sub in subheadings[:80] if not self._in_card(sub)]
        return {
            "heading_is_h1": bool(part and part.tag == "h1"),
            "heading_agreement": heading.agreement,
            "heading_length": log1p(len(wording)),
            "heading_digits": bool(_DIGIT.search(wording)),
            "heading_repeats": log1p(text.count(wording[:40])) if wording else 0,
            "heading_echoes": log1p(sum(overlap(words, heading.words) > 0.4 for words in plain)),
            "own_subheadings": log1p(len(plain)),
            "card_subheadings": log1p(min(len(subheadings), 80) - len(plain)),
        }

    def text(self) -> Features:
        outline = self._outline
        lines = [len(line) for line in outline.text[self._origin :].split("\n")]
        rows = [row for row in self._tags["tr"] if len(row.element) == 2 and not row.is_teaser]
        bullets = [item for item in self._tags["li"] if not item.is_teaser and not item.link and _size(item) > 20]
        return {
            "text": log1p(self._length),
            "empty": len(outline.text) < 25 and not outline.links and not outline.heading,
            "prose_share": sum(length for length in lines if length > 160) / self._length,
            "prose_lines": log1p(sum(length > 160 for length in lines)),
            "pairs": log1p(len(rows) + len(self._tags["dt"])),
            "bullets": log1p(len(bullets)),
            "links": log1p(len(outline.links)),
            "link_share": min(
                sum(_size(link) for link in outline.links if link.start >= self._origin) / self._length, 1
            ),
            "link_share_near": min(sum(map(_size, self._near(outline.links))) / min(self._length, _NEAR), 1),
            "dates": log1p(len(self._tags["time"])),
            "code": log1p(len(self._tags["pre"]) + len(self._tags["blockquote"])),
            "page_numbers": log1p(self._page_numbers()),
        }

    def teasers(self) -> Features:
        return self._series("picture_links", self._picture_links) | self._series("title_links", self._title_links)

    def prices(self) -> Features:
        outline = self._outline
        owners = [outline.owner(offset) for offset in vocabulary.price_offsets(outline.text)]
        owners += [part for part in self._named["price"] if _is_bare_amount(part, outline)]
        prices = [part for part in dict.fromkeys(owners) if _size(part) < 120 or part.holds_heading]
        own = [part for part in prices if not self._in_card(part)]
        carded = [part for part in prices if self._in_card(part)]
        repeats = Counter(part.path for part in prices)
        crowd = Counter(owners)
        own = [part for part in own if crowd[part] <= 3]  # Many in one element are a list without wrappers.
        single = [part for part in prices if repeats[part.path] <= 2]
        first = min((part for part in prices if part.start >= self._origin), key=lambda part: part.start, default=None)
        # However many teasers follow, a price of its own right after the heading is a product's.
        lone = [part for part in own if _size(part) < _PRICE_LENGTH]
        leads = any(part is first and part in single and part.start - self._origin < _LEAD for part in lone)
        return {
            "prices": log1p(len(prices)),
            "own_prices": log1p(len(own)),
            "own_price_distance": self._distance(own),
            "single_price_distance": self._distance(single),
            "own_single_price_distance": self._distance(part for part in own if repeats[part.path] <= 2),
            "lone_price_distance": self._distance(lone),
            "price_leads": leads,
            "price_leads_cards": leads and bool(carded),
            "own_price_block": self._block(own),
            "first_price_repeats": log1p(repeats[first.path]) if first else 0,
            "first_price_is_own": first in own,
            "price_series": log1p(max([*repeats.values(), *crowd.values()], default=0)),
            "card_prices": log1p(len(carded)),
            "card_price_distance": self._distance(part for part in carded if part.start >= self._origin),
            "card_price_span": self._span(carded),
        }

    def pictures(self) -> Features:
        images = self._outline.images
        free = [image for image in images if not image.link]
        named = [
            image for image in free[:60] if overlap(words_of(image.element.get("alt") or ""), self._heading.words) > 0.5
        ]
        return {
            "free_images": log1p(len(free)),
            "free_images_near": log1p(sum(abs(image.start - self._origin) < 150 for image in free)),
            "images_of_heading": log1p(len(named)),
            "linked_image_share": 1 - len(free) / len(images) if images else 0,
            "picture_files_linked": log1p(self._outline.picture_links),
        }

    def controls(self) -> Features:
        kinds: dict[str, list[Part]] = defaultdict(list)
        for part in self._tags["input"]:
            kinds[(part.element.get("type") or "text").lower()].append(part)
        amounts = [part for part in kinds["number"] + kinds["text"] + kinds["tel"] if part.element.get("value") == "1"]
        amounts += [part for part in self._tags["select"] if _QUANTITY.search(part.element.get("name") or part.names)]
        return {
            "one_quantity": 0 < len(amounts) <= 2,
            "many_quantities": len(amounts) > 2,
            "checkboxes": log1p(len(kinds["checkbox"])),
            "radios_near": log1p(len(self._near(kinds["radio"]))),
            "selects_near": log1p(len(self._near(self._tags["select"]))),
            "entry_fields_near": log1p(len(self._near(kinds["password"] + kinds["email"] + self._tags["textarea"]))),
        }

    def names(self) -> Features:
        found: Features = {hint: log1p(len(self._named[hint])) for hint in vocabulary.NAME_HINTS}
        for hint in ("detail", "grid", "post"):
            found[f"{hint}_around_heading"] = any(part.holds_heading for part in self._named[hint])
        for hint in ("buy", "gallery", "option", "rating"):
            found[f"own_{hint}_distance"] = self._distance(p for p in self._named[hint] if not self._in_card(p))
        found["product_around_heading"] = any(p.holds_heading and "product" in p.names for p in self._outline.parts)
        found["facet_distance"] = self._distance(self._named["facet"])
        return found

    def words(self) -> Features:
        text = self._outline.text
        lowered = text[: self._origin + 3 * _FAR].lower()
        found: Features = {
            group: log1p(sum(phrase in lowered for phrase in phrases)) for group, phrases in vocabulary.PHRASES.items()
        }
        pressable = [part for part in self._tags["button"] + self._tags["a"] + self._tags["input"] if _size(part) < 40]
        buys = [part for part in pressable if vocabulary.BUY_WORDS.search(_label(part, text))]
        repeats = Counter(part.path for part in buys)
        found["buy_series"] = log1p(max(repeats.values(), default=0))
        found["single_buy_distance"] = self._distance(part for part in buys if repeats[part.path] <= 2)
        return found

    def _series(self, name: str, links: Sequence[Part]) -> Features:
        """The longest run of like links to different pages, and how soon after the heading such a run starts."""
        by_path: dict[int, dict[str | None, Part]] = defaultdict(dict)
        for link in links:
            if link.start >= self._origin:
                by_path[link.path].setdefault(link.element.get("href"), link)
        runs = [list(run.values()) for run in by_path.values()]
        longest = max(runs, key=len, default=[])
        return {
            name: log1p(len(longest)),
            f"{name}_span": self._span(longest),
            f"{name}_distance": self._distance(run[0] for run in runs if len(run) >= 3),
            f"{name}_first_at": (longest[0].start - self._origin) / self._length if longest else 1,
        }

    def _page_numbers(self) -> int:
        labels = {self._outline.text[link.start : link.end].strip() for link in self._outline.links if _size(link) < 4}
        return len(labels & {"1", "2", "3", "4", "5"})

    def _near(self, parts: Iterable[Part]) -> list[Part]:
        return [part for part in parts if 0 <= part.start - self._origin < _NEAR]

    def _distance(self, parts: Iterable[Part]) -> float:
        """What stands before the heading counts as further away."""
        gaps = (part.start - self._origin for part in parts)
        return log1p(min(min((gap if gap >= 0 else -3 * gap for gap in gaps), default=_FAR), _FAR) / 50)

    def _span(self, parts: Sequence[Part]) -> float:
        starts = [max(part.start, self._origin) for part in parts]
        return (max(starts) - min(starts)) / self._length if starts else 0

    def _block(self, parts: Iterable[Part]) -> float:
        """The share of the text in the smallest element that holds both the heading and one of the parts."""
        sizes = []
        for part in parts:
            while part.parent and not part.holds_heading:
                part = part.parent
            sizes.append(_size(part) / len(self._outline.text))
        return min(sizes, default=1.5)

    @staticmethod
    def _in_card(part: Part) -> bool:
        """Whether it belongs with a link to another page rather than with the heading."""
        if part.link:
            return True
        while part.parent and not part.is_teaser and not part.holds_heading:
            part = part.parent
        return not part.holds_heading and _size(part) < _CARD_LENGTH


def _size(part: Part) -> int:
    return part.end - part.start


def _label(part: Part, text: str) -> str:
    if part.tag == "input":
        return (part.element.get("value") or part.element.get("alt") or "").lower()
    return text[part.start : part.end].lower()


def _is_bare_amount(part: Part, outline: Outline) -> bool:
    return len(part.element) == 0 and _size(part) < 25 and bool(re.search("[1-9]", outline.text[part.start : part.end]))


def _markup(root: HtmlElement, is_empty: bool) -> Features:
    types = Counter(address.rstrip("/ ").rsplit("/", 1)[-1] for address in _ITEM_TYPES(root))
    for script in root.iter("script"):
        if "ld+json" in (script.get("type") or ""):
            types.update(_JSON_TYPE.findall(script.text or ""))
    metas = {
        (meta.get("property") or meta.get("name") or "").lower(): meta.get("content") for meta in root.iter("meta")
    }
    kind = (metas.get("og:type") or "").lower()
    one_product = 0 < types["Product"] <= 2 or types["ProductGroup"] == 1
    og_product = "product" in kind and "group" not in kind
    return {
        "one_product": one_product,
        "product_of_empty_page": is_empty and (one_product or og_product),
        "many_products": types["Product"] > 2 and not types["ProductGroup"],
        "list": not _LISTS.isdisjoint(types),
        "writing": not _WRITINGS.isdisjoint(types),
        "og_product": og_product,
        "og_article": kind == "article",
        "og_price": "product:price:amount" in metas or "og:price:amount" in metas,
        "next_page": any(link.get("rel") in {"next", "prev"} for link in root.iter("link")),
    }


def _address(url: str | None, heading: Heading) -> Features:
    try:
        parts = urlsplit(url or "")
    except ValueError:
        parts = urlsplit("")
    path = unquote(parts.path).lower()
    segments = [segment for segment in path.split("/") if segment]
    found: Features = {hint: bool(pattern.search(path)) for hint, pattern in vocabulary.URL_HINTS.items()}
    found["home"] = bool(parts.netloc) and not segments and not re.search(r"=\d+(?:&|$)", parts.query)
    found["slug_words"] = log1p(max((len(words_of(segment)) for segment in segments), default=0))
    found["slug_agreement"] = max((overlap(words_of(segment), heading.words) for segment in segments), default=0)
    return found
