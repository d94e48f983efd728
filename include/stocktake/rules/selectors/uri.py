"""Selectors that test the page's URL, give it, or make a new URI."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

from stocktake import limits
from stocktake.errors import PageError
from stocktake.html.document import Document
from stocktake.rules.items import Builder, Item, Select, text_of_item
from stocktake.rules.located import Located, flag, output_of, with_common_options
from stocktake.rules.model import Selector

URL_TESTS = ("uri", "uri_pattern")
SEQUENCES = "uri sequences"  # A key of Document.cached. A crawl puts one Counter there for all its pages.

_REGEX_SYNTAX = re.compile(r"[\\^$\[(|+{]|\.\*")
_ABSOLUTE = re.compile(r"https?:|urn:")


def accepts_url(selector: Selector, url: str) -> bool:
    """Whether a `uri` or `uri_pattern` selector accepts the URL. Its value holds one alternative a line."""
    url = url.partition("#")[0]
    values = selector.value.split("\n")
    if selector.kind == "uri":
        return not {_with_path(url), _with_path(url.partition("?")[0])}.isdisjoint(map(_with_path, values))
    try:
        return any(test(_with_path(url)) for value in values for test in _readings(value))
    except TimeoutError as error:
        raise PageError(f"the pattern {selector.value!r} ran for over {limits.REGEX_SECONDS:g} s") from error


def _with_path(url: str) -> str:
    return re.sub(r"^(\w+://[^/?]+)(?=\?|$)", r"\1/", url.strip())


@lru_cache(maxsize=1024)
def _readings(pattern: str) -> list[Callable[[str], object]]:
    """A glob; and if it has their syntax, a regular expression as in the paper, or Scrappy's mix of the two."""
    import regex

    expressions = [".+".join(map(re.escape, pattern.split("*")))]
    if _REGEX_SYNTAX.search(pattern):
        expressions += [pattern, pattern.replace(".", r"\.").replace("?", r"\?").replace("*", ".+")]
    compiled = []
    for expression in expressions:
        with suppress(regex.error):
            compiled.append(regex.compile(expression))
    return [lambda url, each=each: each.fullmatch(url, timeout=limits.REGEX_SECONDS) for each in compiled]  # type: ignore[misc]


def _url_test(selector: Selector) -> Select:
    if not selector.value.strip():
        raise ValueError("the URL is empty")
    return lambda item, document: [item] if document.url and accepts_url(selector, document.url) else []


def _base_uri(selector: Selector) -> Select:
    return lambda item, document: [Located(document.url, item)] if document.url else []


def _new_uri(selector: Selector) -> Select:
    prefix, suffix = (str(selector.options.get(name, "")) for name in ("prefix", "suffix"))
    follow, output = flag(selector, "follow"), output_of(selector)

    def uri(value: str, document: Document) -> str | None:
        if value.startswith(("http:", "https:")):
            return value + suffix
        start = prefix if _ABSOLUTE.match(prefix) else f"{document.url or ''}{prefix}"
        if flag(selector, "sequence"):
            counts: Counter[str] = document.cached(SEQUENCES, Counter)
            counts[start] += 1
            return f"{start}{counts[start]}{suffix}"
        name = _snake_case(value) if flag(selector, "downcase") else _camel_case(value)
        return f"{start}{name}{suffix}" if name else None

    def select(item: Item, document: Document) -> list[Item]:
        made = ((uri(text_of_item(found, document), document), found) for found in output(item, document))
        return [Located(text, found, follow=follow) for text, found in made if text]

    return select


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text))


def _camel_case(text: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in _words(text))


def _snake_case(text: str) -> str:
    return "_".join(_words(re.sub(r"(?<=[a-z\d])(?=[A-Z])", " ", text))).lower()


KINDS: dict[str, Builder] = {
    "uri": with_common_options(_url_test),
    "uri_pattern": with_common_options(_url_test),
    "base_uri": with_common_options(_base_uri),
    "new_uri": with_common_options(_new_uri),
}
