"""The parts of a URL that might identify a product, and the parameters that surely do not."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from hashlib import blake2b
from urllib.parse import unquote

from stocktake.crawl.urls.normal import name_of, page_key, split_url
from stocktake.crawl.urls.shapes import NUMBER, shapes_of, split_extension

_TOKEN = re.compile(r"(?=.*\d)[\w%,.+-]{12,}")
_GLUED = re.compile("[a-z]+" + re.escape(NUMBER))  # In the expression of a shape.
_SESSION_SHARE = 0.8
_FEWEST_STAMPED = 3
_WORD = re.compile(r"[^\W\d_]{2,}")
_LONGEST_ID = 120


Identifier = tuple[str, str]  # Its kind and its value.


@lru_cache(maxsize=10_000)
def identifiers(url: str) -> dict[str, str]:
    """Candidates by kind, the narrowest first: the number in the last segment, that segment, a parameter, the path."""
    parts = split_url(url)
    found = {}
    if segments := parts.segments:
        stem = split_extension(segments[-1])[0]
        if shapes := shapes_of(stem):
            found["number"] = shapes[0].id
        found["slug"] = stem.lower()
    for pair in parts.query:
        found["?" + name_of(pair)] = pair.partition("=")[2]
    if numbers := [segment for segment in segments[:-1] if segment.isdigit()]:
        found["inner number"] = numbers[-1]
    found["path"] = parts.path.rstrip("/")
    return found


@lru_cache(maxsize=10_000)
def lookups(url: str) -> dict[str, Identifier]:
    """By kind, the identifiers under which the URL's product may be known already."""
    found = {kind: (kind, value) for kind, value in identifiers(url).items()}
    return found | {f"{level} up": ("slug", slug) for level, slug in enumerate(slugs_above(url), 1)}


def slugs_differ(one: str, other: str) -> bool:
    """Both name their product in words, and no word is in both."""
    first, second = (set(_WORD.findall(unquote(identifiers(url).get("slug", "")))) for url in (one, other))
    return bool(first and second) and first.isdisjoint(second)


def slugs_above(url: str) -> list[str]:
    """The two segments before the last, the nearer first. For `/shoe/reviews`, one of them names the product."""
    return [split_extension(segment)[0].lower() for segment in split_url(url).segments[-2:-4:-1]]


def product_ids(urls: Collection[str]) -> dict[str, str]:
    """For each product's URL the narrowest part that tells the products apart, or else its whole path and query."""
    candidates = _without_model_numbers({url: identifiers(url) for url in urls})
    uses = Counter(item for found in candidates.values() for item in found.items())
    having, alone = Counter[str](), Counter[str]()
    for (kind, _), count in uses.items():
        having[kind] += count
        alone[kind] += count == 1
    # A number is the id only where nearly all URLs have their own: `usb-3` among plain slugs has none.
    sound = {kind for kind in having if alone[kind] >= 0.9 * (len(urls) if "number" in kind else having[kind])}
    chosen = {}
    for url, found in candidates.items():
        kinds = [kind for kind, value in found.items() if kind in sound and value and uses[kind, value] == 1]
        kinds.sort(key=lambda kind: not ("number" in kind or kind.lower().endswith("id")))
        chosen[url] = _readable(found[kinds[0]]) if kinds else _whole(url)
    taken = Counter(chosen.values())
    return {url: name if taken[name] == 1 else _shortened(page_key(url)) for url, name in chosen.items()}


def session_parameters(links: Collection[str]) -> set[str]:
    """Parameters with which a page stamps nearly all its links, giving each the same long token."""
    parts = [split_url(link) for link in links]
    counts = Counter(pair for link in parts for pair in link.query)
    enough = max(_FEWEST_STAMPED, _SESSION_SHARE * len(links))
    return {
        name_of(pair) for pair, count in counts.items() if count >= enough and _TOKEN.fullmatch(pair.partition("=")[2])
    }


def stamped_links(links: Iterable[str]) -> dict[str, dict[str, str]]:
    """For each parameter that holds a long token on several links: those links, by their form without it."""
    stamped: dict[str, dict[str, str]] = defaultdict(dict)
    for link in links:
        parts = split_url(link)
        for name, _, value in (pair.partition("=") for pair in parts.query):
            if _TOKEN.fullmatch(value):
                stamped[name][parts.without({name}).url] = link
    return {name: found for name, found in stamped.items() if len(found) >= _FEWEST_STAMPED}


def changing_stamps(links: Iterable[str], others: Iterable[str]) -> set[str]:
    """Parameters whose token is different in every link that two pages have in common."""
    first, second = stamped_links(links), stamped_links(others)
    common = {name: first[name].keys() & second[name].keys() for name in first.keys() & second.keys()}
    return {
        name
        for name, bare in common.items()
        if len(bare) >= _FEWEST_STAMPED and all(first[name][url] != second[name][url] for url in bare)
    }


def _without_model_numbers(candidates: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
    """Letters glued to a number mark an id if most URLs have the same (`-p469`). Else it is a model's (`-tm469`)."""
    glued = {
        url: letters[0]
        for url, found in candidates.items()
        if "number" in found and (letters := _GLUED.search(shapes_of(found["slug"])[0].regex))
    }
    uses = Counter(glued.values())
    for url, marker in glued.items():
        if 2 * uses[marker] <= len(candidates):
            candidates[url] = {kind: value for kind, value in candidates[url].items() if kind != "number"}
    return candidates


def _whole(url: str) -> str:
    return _readable(re.sub(r"^[^/?]*/?", "", page_key(url)) or "/")


def _readable(text: str) -> str:
    plain = unquote(text, errors="replace")
    return _shortened(plain if plain.isprintable() and "\ufffd" not in plain else text)


def _shortened(text: str) -> str:
    if len(text) <= _LONGEST_ID:
        return text
    return f"{text[: _LONGEST_ID - 17]}~{blake2b(text.encode(), digest_size=8).hexdigest()}"
