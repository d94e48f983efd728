"""What class names and ids say: what they hint at, and whether they will outlast the shop's next release."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from lxml.html import HtmlElement

_WORDS: dict[str, str] = tomllib.loads(Path(__file__).with_name("class_hints.toml").read_text(encoding="utf-8"))
_TAGS = {
    "nav": "nav", "header": "header", "footer": "footer", "aside": "aside", "dialog": "popup", "main": "main",
    "a": "link", "h1": "h1", "h2": "h2", "h3": "h3", "h4": "h3", "h5": "h3", "h6": "h3", "b": "bold", "strong": "bold",
    "ins": "now", "del": "old", "s": "old", "strike": "old", "form": "form", "table": "table", "dl": "table",
    "li": "li", "button": "control", "label": "control", "p": "p", "small": "thumb",
}  # fmt: skip
NAMED_HINTS = tuple(_WORDS)
HINTS = tuple(dict.fromkeys((*_WORDS, *_TAGS.values())))
HINT = {name: 1 << place for place, name in enumerate(HINTS)}
_TAG_HINTS = {tag: HINT[name] for tag, name in _TAGS.items()}
_PATTERNS = [(re.compile(pattern), HINT[name]) for name, pattern in _WORDS.items()]
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")

# Attributes that developers add for tests and scripts. They outlast a restyling.
HOOKS = ("data-testid", "data-test", "data-test-id", "data-qa", "data-cy", "data-auto", "data-automation-id",
         "data-role", "data-hook", "data-ui-id", "data-component", "data-section-type", "data-tab",
         "data-price-type")  # fmt: skip
_NAMING_ATTRIBUTES = frozenset({"class", "id", "data-testid", "data-test", "data-qa", "data-automation-id", "role"})

_BUILD_PREFIX = re.compile(r"(?:css|sc|jsx|jss|svelte|emotion|styled|ng-tns|astro|data-v|radix)-|jss\d|_ng|:[rR]")
_HASH = re.compile(r"\d{3}|\d[A-Za-z]+\d|[A-Za-z]\d+[A-Za-z]{2}|^\d(?=.*[a-z])(?=.*[A-Z]).{4}|[A-Z]{2}[a-z]+[A-Z]{2}")
_AUTHORED = re.compile(r"[A-Za-z][A-Za-z_-]{4,}")
_MODULE_HASH = re.compile(r"(?:_|--)(?=[A-Za-z\d]{4,8}$)[a-zA-Z]*(?:\d[a-zA-Z]|[A-Z]\d|[a-z][A-Z]{2})")
_STYLING = re.compile(
    r"(?:tw-)?(?:[mp][trblxyse]?|col|row|span|grid|flex|gap|space|text|font|bg|border|rounded|shadow|w|h|min|max|d|u"
    r"|justify|align|items|float|pull|overflow|divide|list|table|fa|is|js|ng|small|medium|large|sm|md|lg|xl)(?:[-\d]|$)|.*[:\[/]"
    r"|(?:clear(?:fix)?|container|wrap(?:per)?|inner|left|right|center|block|bold|relative|hidden|hide|show|fade|in"
    r"|collapse|columns?|first|last|odd|even)$"
)
_STATE = re.compile(
    r"active|selected|current|loaded|lazy|(?:in|out|of|low|no)[-_]?stock|(?<![a-z])(?:un)?available|on-?sale|success"
    r"|green|^has-|(?:^|[-_])(?:open|opened|visible|expanded|collapsed)$|[-_]hidden$",
    re.IGNORECASE,
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|left\s*:\s*-\d{4}", re.IGNORECASE)
_HIDING_CLASS = re.compile(r"(?:^|\s)(?:(?:\w{1,3}-)?hid(?:e|den)|d-none|invisible|displaynone)(?:\s|$)", re.IGNORECASE)
_SHOWN_WHEN_WIDE = re.compile(r"(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid|table)")


def hints_of(element: HtmlElement) -> int:
    """What the element's tag and names hint at, one bit of `HINT` for each."""
    return hints_of_tag(str(element.tag)) | hints_of_attributes(dict(element.items()))


def hints_of_tag(tag: str) -> int:
    return _TAG_HINTS.get(tag, 0)


def hints_of_attributes(attributes: Mapping[str, str]) -> int:
    hints = 0
    for name, value in attributes.items():
        if name in _NAMING_ATTRIBUTES:
            hints |= hints_in(value)
    return hints


@lru_cache(maxsize=16384)
def hints_in(names: str) -> int:
    """What a class attribute, an id or a file name hints at, one bit of `HINT` for each."""
    hints = 0
    for word in _WORD.findall(names):
        hints |= _hints_of_word(word.lower())
    return hints


@lru_cache(maxsize=16384)
def _hints_of_word(word: str) -> int:
    return sum(bit for pattern, bit in _PATTERNS if pattern.search(word))


def any_of(*names: str) -> int:
    return sum(HINT[name] for name in names)


@lru_cache(maxsize=16384)
def is_generated(name: str) -> bool:
    """Whether a build tool or a database made this class or id, so that it will differ tomorrow or on the next page."""
    if _BUILD_PREFIX.match(name) or _MODULE_HASH.search(name):
        return True
    return any(_HASH.search(piece) or _is_scrambled(piece) for piece in re.split(r"[-_]+", name))


def _is_scrambled(piece: str) -> bool:
    """Letters that change case more often than camelCase does, or that cannot be pronounced."""
    if len(piece) < 5 or hints_in(piece):
        return False
    humps = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", piece)
    return (len(humps) > 2 and len(piece) < 3 * len(humps)) or bool(re.search("[b-df-hj-np-tv-xz]{6}", piece.lower()))


def stable_prefix(name: str) -> str | None:
    """The part of a generated name that its author wrote, such as `price__` of `price__1xK9a`."""
    if _BUILD_PREFIX.match(name):
        return None
    prefixes = (name[: found.end()] for found in re.finditer(r"[-_]+", name))
    lasting = [prefix for prefix in prefixes if _AUTHORED.fullmatch(prefix) and not is_generated(prefix.rstrip("-_"))]
    return lasting[-1] if lasting else None


def is_styling(name: str) -> bool:
    """Whether the class only sets looks or layout, as those of Bootstrap and Tailwind do."""
    return bool(_STYLING.match(name))


def says_hidden(attributes: Mapping[str, str]) -> bool:
    """Whether an element's own attributes hide it on a wide screen."""
    if "hidden" in attributes or ((style := attributes.get("style")) and _HIDING_STYLE.search(style)):
        return True
    return _hides(attributes.get("class", ""))


@lru_cache(maxsize=16384)
def _hides(classes: str) -> bool:
    return bool(_HIDING_CLASS.search(classes) and not _SHOWN_WHEN_WIDE.search(classes))


def is_state(name: str) -> bool:
    """Whether the class comes and goes with the state of a control or of the product."""
    return bool(_STATE.search(name))
