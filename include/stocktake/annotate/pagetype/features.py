"""A page as numbers. A feature's prefix names its source: only `shape_` needs no markup, names, words or URL."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache
from math import log1p
from urllib.parse import unquote, urlsplit

from stocktake.annotate.pagetype.content import Content
from stocktake.annotate.pagetype.shape import Features, shape_features
from stocktake.html.classes import HINT, any_of
from stocktake.html.document import Document
from stocktake.html.landmarks import landmarks_of
from stocktake.html.schema import meta_contents, things_of
from stocktake.html.subject import overlap, words_of
from stocktake.text.lexicon import words

_HINTS = ("price", "buy", "single", "image", "zoom", "option", "sku", "stock", "spec", "description", "related",
          "review", "listing", "card", "facet", "pager", "post", "thread")  # fmt: skip
_ANY_HINT = any_of(*_HINTS)
_WORD_GROUPS = {
    "identifier": ("sku", "gtin"),
    "details": ("description", "spec_heading"),
    "stock": ("in_stock", "out_of_stock", "discontinued"),
    "related": ("related", "reviews"),
    "browse": ("browsing",),
    "teaser": ("teaser_link",),
    "discussion": ("discussion",),
    "total": ("row_total",),
}
_LONGEST_PHRASE = 48
_MOST_PHRASES = 300
_LISTS = {"itemlist", "collectionpage", "searchresultspage", "offercatalog"}
_WRITINGS = {"article", "newsarticle", "blogposting", "discussionforumposting", "qapage", "techarticle"}
# Platforms' conventions for paths.
_PATHS = {
    "product": re.compile(r"/(?:products?|produ[ck]t[eo]?s?|produits?|prodotto|item|itm|dp|ip|pd|pdp|p|goods)/[^/]"),
    "listing": re.compile(
        r"/(?:collections?|[\w-]*categor\w+|cat|c|b|tags?|browse|search|topics?|brands?|page)(?:/|$)"
    ),
    "editorial": re.compile(r"/(?:blogs?|news|articles?|threads?|forums?|docs?|wiki|questions|20\d\d)/"),
    "number": re.compile(r"\d{5}"),
    "file": re.compile(r"\.\w{3,4}$"),
}


def page_features(document: Document) -> Features:
    content = Content(landmarks_of(document))
    groups = {
        "shape": shape_features(content),
        "name": _names(content),
        "word": _words(content),
        "markup": _markup(document, content),
        "url": _address(document.url, content.marks.name),
    }
    return {f"{source}_{name}": float(value) for source, group in groups.items() for name, value in group.items()}


def _names(content: Content) -> Features:
    hinted = [part for part in content.parts if part.hints & _ANY_HINT]
    named = {name: [part for part in hinted if part.hints & HINT[name]] for name in _HINTS}
    found: Features = {name: log1p(len(parts)) for name, parts in named.items()}
    for name in ("single", "listing", "post", "product"):
        found[f"{name}_around_heading"] = any(up.hints & HINT[name] for up in content.marks.anchor.lineage())
    for name in ("buy", "image", "zoom", "option", "review"):
        found[f"own_{name}_distance"] = content.distance(content.own(named[name]))
    return found | {"facet_distance": content.distance(named["facet"])}


def _words(content: Content) -> Features:
    marks = content.marks
    short = [piece for piece in content.pieces if len(piece.text) < _LONGEST_PHRASE]
    short = sorted(short, key=lambda piece: marks.remoteness(piece.owner))[:_MOST_PHRASES]
    counts = Counter(group for text in {piece.text for piece in short} for group in _groups_of(text))
    found: Features = {group: log1p(min(counts[group], 4)) for group in _WORD_GROUPS}
    for group in ("identifier", "details", "stock"):
        owners = content.own(piece.owner for piece in short if group in _groups_of(piece.text))
        found[f"own_{group}_distance"] = content.distance(owners)
        found[f"one_{group}"] = 0 < len(owners) <= 2
    buys = [part for part in marks.all_buy_controls if not marks.in_frame(part)]
    repeats = Counter(part.path for part in buys)
    single = content.own(part for part in buys if repeats[part.path] <= 2)
    return found | {
        "buy_series": log1p(max(repeats.values(), default=0)),
        "single_buy": bool(single),
        "single_buy_distance": content.distance(single),
        "service_heading": bool(marks.heading and words("service_heading").fullmatch(marks.heading.text)),
    }


@lru_cache(maxsize=16384)
def _groups_of(text: str) -> tuple[str, ...]:
    return tuple(group for group, concepts in _WORD_GROUPS.items() if words(*concepts).search(text))


def _markup(document: Document, content: Content) -> Features:
    tree = content.outline.tree
    types = Counter(kind for thing in things_of(document, tree) for kind in thing.types)
    kind = " ".join(meta_contents(document, tree, "og:type")).lower()
    one_product = 0 < types["product"] <= 2 or types["productgroup"] == 1
    og_product = "product" in kind and "group" not in kind
    return {
        "one_product": one_product,
        "product_of_empty_page": content.chars < 200 and (one_product or og_product),
        "many_products": types["product"] > 2 and not types["productgroup"],
        "list": not _LISTS.isdisjoint(types),
        "writing": not _WRITINGS.isdisjoint(types),
        "og_product": og_product,
        "og_article": kind == "article",
        "og_price": bool(meta_contents(document, tree, "product:price:amount", "og:price:amount")),
        "next_page": any(link.get("rel") in {"next", "prev"} for link in document.root.iter("link")),
    }


def _names_a_service(segment: str) -> bool:
    name = segment.partition(".")[0]
    return bool(words("service_path").fullmatch(name) or words("service_heading").fullmatch(name.replace("-", " ")))


def _address(url: str | None, heading: str) -> Features:
    try:
        parts = urlsplit(url or "")
    except ValueError:
        parts = urlsplit("")
    path = unquote(parts.path).lower()
    segments = [segment for segment in path.split("/") if segment]
    return {name: bool(pattern.search(path)) for name, pattern in _PATHS.items()} | {
        "home": bool(parts.netloc) and not segments and not re.search(r"=\d+(?:&|$)", parts.query),
        "service": any(map(_names_a_service, segments)),
        "slug_words": log1p(max((len(words_of(segment)) for segment in segments), default=0)),
        "slug_agreement": max((overlap(words_of(segment), words_of(heading)) for segment in segments), default=0),
    }
