"""What a page's shape says of its type, in any language. A product's own price is near its heading, and alone."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log1p

from stocktake.annotate.pagetype.content import NEAR, Content
from stocktake.html.classes import HINT
from stocktake.html.outline import Part
from stocktake.html.subject import overlap, words_of

Features = dict[str, float]

_LEAD = 300  # Characters, as are the lengths below.
_PRICE_LENGTH = 32
_TITLE_LENGTH = 14
_PROSE_LENGTH = 160
_MOST_COMPARED = 80
_QUANTITY = re.compile(r"qty|quant|menge|amount|cantidad|aantal", re.IGNORECASE)


def shape_features(content: Content) -> Features:
    picture_links = [link for link in content.links if link.images]
    title_links = [link for link in content.links if link.chars >= _TITLE_LENGTH]
    series = _series("picture_links", picture_links, content) | _series("title_links", title_links, content)
    return _heading(content) | _text(content) | series | _prices(content) | _pictures(content) | _controls(content)


def _heading(content: Content) -> Features:
    heading, outline = content.marks.heading, content.outline
    text = heading.text if heading else ""
    subheadings = content.tagged("h2", "h3", "h4")[:_MOST_COMPARED]
    own = [words_of(outline.text_of(part)) for part in content.own(subheadings) if not part.links]
    return {
        "heading_is_h1": bool(heading and heading.hints & HINT["h1"]),
        "heading_agreement": heading.likeness if heading else 0,
        "heading_odds": max(min(heading.log_odds, 3), -6) / 3 if heading else -2,
        "heading_length": log1p(len(text)),
        "heading_digits": any(map(str.isdigit, text)),
        "heading_repeats": log1p(sum(text[:40] in piece.text for piece in content.pieces)) if text else 0,
        "heading_echoes": log1p(sum(overlap(words, words_of(text)) > 0.4 for words in own)),
        "heading_in_teaser": bool(heading and (heading.inner.link or outline.teaser_of(heading.part))),
        "own_subheadings": log1p(len(own)),
        "card_subheadings": log1p(len(subheadings) - len(own)),
    }


def _text(content: Content) -> Features:
    outline, anchor = content.outline, content.marks.anchor
    lines = (line for line in outline.lines if line.start >= anchor.start and len(line.text) > _PROSE_LENGTH)
    prose = [len(line.text) for line in lines if not content.marks.in_frame(line.owner)]
    rows = [row for row in content.tagged("tr") if len(row.children) == 2 and not row.links]
    bullets = [item for item in content.tagged("li") if not item.links and not item.link and item.chars > 20]
    links = content.links
    return {
        "text": log1p(content.length),
        "empty": content.chars < 25 and not links and not content.tagged("h1", "h2"),
        "prose_share": min(sum(prose) / content.length, 1),
        "prose_lines": log1p(len(prose)),
        "pairs": log1p(len(rows) + len(content.tagged("dt"))),
        "bullets": log1p(len(bullets)),
        "links": log1p(len(links)),
        "link_share": min(sum(link.chars for link in links if link.start >= anchor.start) / content.length, 1),
        "link_share_near": min(sum(link.chars for link in content.near(links)) / min(content.length, NEAR), 1),
        "dates": log1p(len(content.tagged("time"))),
        "code": log1p(len(content.tagged("pre", "blockquote"))),
        "page_numbers": log1p(len({outline.text_of(link) for link in links if link.chars < 4} & set("12345"))),
    }


def _series(name: str, links: Sequence[Part], content: Content) -> Features:
    """The longest run of like links to different pages, and how soon after the heading such a run starts."""
    by_path: dict[int, dict[str | None, Part]] = defaultdict(dict)
    for link in links:
        if link.start >= content.marks.anchor.start:
            by_path[link.path].setdefault(link.element.get("href"), link)
    runs = [list(run.values()) for run in by_path.values()]
    longest = max(runs, key=len, default=[])
    return {
        name: log1p(len(longest)),
        f"{name}_span": content.span(longest),
        f"{name}_distance": content.distance(run[0] for run in runs if len(run) >= 3),
        f"{name}_first_at": content.gap(longest[0]) / content.length if longest else 1,
    }


def _prices(content: Content) -> Features:
    marks, outline = content.marks, content.outline
    owners = [price.owner for price in outline.prices if not marks.in_frame(price.owner)]
    named = (part for part in content.parts if part.hints & HINT["price"] and not part.children and part.chars < 25)
    bare = [part for part in named if re.search("[1-9]", outline.text_of(part))]
    prices = [part for part in dict.fromkeys([*owners, *bare]) if part.chars < 120 or part.holds(marks.anchor)]
    prices = [part for part in prices if not part.hidden] or prices  # Other variants' prices are hidden.
    repeats, crowd = Counter(part.path for part in prices), Counter(owners)
    apart = content.own(prices)
    carded = sorted(set(prices) - set(apart), key=lambda part: part.index)
    own = [part for part in apart if crowd[part] <= 3]  # Many in one element are a list without wrappers.
    single = [part for part in prices if repeats[part.path] <= 2]
    lone = [part for part in own if part.chars < _PRICE_LENGTH]
    first = min((part for part in prices if content.gap(part) >= 0), key=lambda part: part.start, default=None)
    # However many teasers follow, a price of its own right after the heading is a product's.
    leads = first is not None and first in lone and first in single and content.gap(first) < _LEAD
    return {
        "prices": log1p(len(prices)),
        "own_prices": log1p(len(own)),
        "own_price_distance": content.distance(own),
        "single_price_distance": content.distance(single),
        "own_single_price_distance": content.distance(part for part in own if repeats[part.path] <= 2),
        "lone_price_distance": content.distance(lone),
        "price_leads": leads,
        "price_leads_cards": leads and bool(carded),
        "own_price_block": content.block_share(own),
        "first_price_repeats": log1p(repeats[first.path]) if first else 0,
        "first_price_is_own": first in own,
        "price_series": log1p(max([*repeats.values(), *crowd.values()], default=0)),
        "card_prices": log1p(len(carded)),
        "card_price_distance": content.distance(part for part in carded if content.gap(part) >= 0),
        "card_price_span": content.span(carded),
    }


def _pictures(content: Content) -> Features:
    images, name = content.tagged("img"), words_of(content.marks.name)
    free = [image for image in images if not image.link]
    alts = (words_of(image.element.get("alt", "")) for image in free[:_MOST_COMPARED])
    return {
        "free_images": log1p(len(free)),
        "free_images_near": log1p(sum(abs(content.gap(image)) < 150 for image in free)),
        "images_of_heading": log1p(sum(overlap(alt, name) > 0.5 for alt in alts)),
        "linked_image_share": 1 - len(free) / len(images) if images else 0,
        "picture_files_linked": log1p(sum(bool(link.images) and not link.link for link in content.tagged("a"))),
    }


def _controls(content: Content) -> Features:
    kinds: dict[str, list[Part]] = defaultdict(list)
    for part in content.tagged("input"):
        kinds[part.element.get("type", "text").lower()].append(part)
    selects = content.tagged("select")
    amounts = [part for part in kinds["number"] + kinds["text"] + kinds["tel"] if part.element.get("value") == "1"]
    amounts += [part for part in selects if _QUANTITY.search(part.element.get("name") or part.names)]
    return {
        "one_quantity": 0 < len(content.own(amounts)) <= 2,
        "many_quantities": len(amounts) > 2,
        "checkboxes": log1p(len(kinds["checkbox"])),
        "radios_near": log1p(len(content.near(kinds["radio"]))),
        "selects_near": log1p(len(content.near(selects))),
        "entry_fields_near": log1p(len(content.near(kinds["password"] + kinds["email"] + content.tagged("textarea")))),
    }
