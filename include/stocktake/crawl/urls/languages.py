"""The parts of a URL that choose a language, a currency or a store view, and so name no other product."""

from __future__ import annotations

import re

from stocktake.crawl.urls.normal import name_of

# Not every pair of letters: `/tv/` and `/pc/` are departments.
_CODES = (
    "ar|at|bg|ca|ch|cn|cs|cz|da|de|dk|ee|el|en|es|et|eu|fa|fi|fr|gb|gr|he|hr|hu|it|ja|jp|ko|lt|lv|nb|nl|no|pl|pt|ro|ru"
    "|se|sk|sl|sr|sv|th|tr|ua|uk|us|vi|zh"
)
_FOLDER = re.compile(rf"/(?:{_CODES})(?:[-_][A-Za-z]{{2}})?(?=/|$)")
_LEADING_FOLDER = re.compile(rf"^[^/]*(?:/(?:shop|store))?(?:{_FOLDER.pattern}(?=/))?")
_SWITCH = re.compile(
    r"(?:id_)?(?:lang(?:uage)?|currency)(?:_?(?:id|code))?|locale|hl|___(?:from_)?store", re.IGNORECASE
)


def is_switch(pair: str) -> bool:
    """Of a `name=value`."""
    return bool(_SWITCH.fullmatch(name_of(pair)))


def is_language_folder(path: str) -> bool:
    return bool(_FOLDER.fullmatch(path.rstrip("/")))


def in_any_language(key: str) -> str:
    """A page key without its host and language."""
    address, _, query = key.partition("?")
    kept = "&".join(pair for pair in query.split("&") if not is_switch(pair))
    return f"{_LEADING_FOLDER.sub('', address)}?{kept}"
