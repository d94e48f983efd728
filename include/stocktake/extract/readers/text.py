"""Names, codes, descriptions and breadcrumbs, cleaned."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable

from stocktake.errors import PageError
from stocktake.html.tree import BLOCK_TAGS, UNSHOWN_TAGS, LxmlTree, Node, Tree, collapse, parse_lxml
from stocktake.text.lexicon import label, words

_MAX_CODE, _MAX_SPACED_CODE = 120, 64
_CUT_NAME = 20  # Letters. A shorter beginning of the name is more likely its category.
_BLANK = re.compile(r"[-–—?.0]*|.*\{\{.*")
_NOT_LETTER = re.compile(r"[\W_]+")
_TAG = re.compile(r"</?(?:p|br|div|span|b|i|em|strong|ul|ol|li|a|h\d|table|sup|font|img|meta)\b[^<>]*>", re.IGNORECASE)
_NOT_PROSE = UNSHOWN_TAGS | {"button", "select", "textarea"}
_HOST = re.compile(r"//(?:www\.)?(([^./]+)[^/]*)")
_CRUMB_MARKS = " >›»/|→‹«<\\·•:-–—＞❯"
_CRUMB_SPLIT = re.compile(r"\s*[>›»→＞❯]+\s*|\s+[/|\\]\s+|\s*::\s*")
_SITE_ROOT = re.compile(
    r"(?:(?:https?:)?//[^/]+/?|/|(?:\.\./)+|(?=index\.))(?:[a-z]{2}(?:[-_][a-zA-Z]{2})?/?)?(?:(?:index|default)\.\w+)?"
)


def plain(text: str) -> str:
    """A string from markup, where entities and tags are often left in."""
    if "&" in text:
        text = html.unescape(html.unescape(text))
    return collapse(_TAG.sub(" ", text) if "<" in text else text)


def is_placeholder(text: str) -> bool:
    """Whether the text stands where a value is missing, as N/A does."""
    return bool(_BLANK.fullmatch(text) or words("no_value").fullmatch(text))


def with_spaces(tree: Tree, node: Node) -> str | None:
    """The text of elements that follow each other with no space, as a brand and a model on two lines do."""
    parts = tree.contents(node)
    if len(parts) < 2 or any(isinstance(part, str) for part in parts):
        return None
    text = ""
    for piece in (tree.text_of_parts([part]) for part in parts):
        text += " " * (len(text) > 1 and piece[:1].isalnum()) + piece
    return text


def unlabelled(field: str, text: str) -> str | None:
    """A code or brand without the label before it: `SKU: A-1` gives `A-1`, and `SKU-12` stays whole."""
    kinds = ("sku", "mpn", "weak_sku") if field in ("sku", "mpn") else (field,)
    labels = [found for kind in kinds if (found := label(kind).match(text))] if re.search(r"[\s:：#]", text) else []
    if labels and (field != "brand" or re.search("[:：]", labels[0][0])):
        text = text[max(found.end() for found in labels) :]
    text = text.strip(" :：|,;〉】）")
    if text.count("(") != text.count(")") or (text[:1], text[-1:]) == ("(", ")"):
        text = text.strip("() ")
    is_prose = len(text) > (_MAX_SPACED_CODE if " " in text else _MAX_CODE)
    return None if is_placeholder(text) or is_prose or "://" in text else text


def prose(tree: Tree, parts: Iterable[Node | str]) -> str:
    """Text with a line for each paragraph or list item, and without a heading that only says 'Description'."""
    pieces = []
    pending: list[Node | str | None] = list(parts)[::-1]
    while pending:
        part = pending.pop()
        if part is None:
            pieces.append("\0")
        elif isinstance(part, str):
            pieces.append(part)
        elif (tag := tree.tag(part)) not in _NOT_PROSE:
            if tag in ("td", "th"):
                pieces.append(" ")
            elif tag in BLOCK_TAGS:
                pieces.append("\0")
                pending.append(None)
            pending.extend(reversed(tree.contents(part)))
    lines = [line for line in map(collapse, "".join(pieces).split("\0")) if line]
    while lines and len(lines[0]) < 40 and words("description").fullmatch(lines[0].rstrip(" :：")):
        del lines[0]
    return "\n".join(lines)


def prose_of_string(text: str) -> str:
    if "&" in text and not _TAG.search(text):
        text = html.unescape(text)
    if not _TAG.search(text):
        return "\n".join(line for line in map(plain, text.splitlines()) if line)
    try:
        return prose(LxmlTree(), [parse_lxml(text)])
    except PageError:
        return plain(text)


def crumbs(tree: Tree, parts: Iterable[Node | str], url: str | None = None) -> list[str]:
    """The steps of a trail, from its container, its items or its text. The home page is not a step."""
    steps: list[str] = []
    pending = list(parts)[::-1]
    while pending:
        part = pending.pop()
        if isinstance(part, str):
            steps += _CRUMB_SPLIT.split(plain(part))
        elif (tag := tree.tag(part)) == "a":
            if not _leads_home(tree, part):
                steps.append(tree.text(part))
        elif tag not in _NOT_PROSE and not _is_menu(tree, part, tag):
            pending.extend(reversed(tree.contents(part)))
    steps = [step for raw in steps if not raw.endswith(":") and (step := raw.strip(_CRUMB_MARKS + ",…"))]
    steps = [_once(step) for step in steps]
    if steps and words("trail_preface").fullmatch((parted := steps[0].partition(": "))[0]):
        steps[0] = parted[2] or parted[0]
    while steps and (words("home", "trail_preface").fullmatch(steps[0]) or _is_shop(steps[0], url)):
        del steps[0]
    return [step for place, step in enumerate(steps) if place == 0 or step != steps[place - 1]]


def _once(step: str) -> str:
    """A step is often written twice, for wide and for narrow screens."""
    half = len(step) // 2
    return step[:half] if half > 3 and step == f"{step[:half]} {step[:half]}" else step


def _is_shop(step: str, url: str | None) -> bool:
    host = _HOST.search(url or "")
    return bool(host and _letters(step) in (_letters(host[1]), _letters(host[2])))


def _leads_home(tree: Tree, link: Node) -> bool:
    address = (tree.attribute(link, "href") or "").strip()
    return bool(address and _SITE_ROOT.fullmatch(address))


def _is_menu(tree: Tree, node: Node, tag: str) -> bool:
    """A list that drops down from a step."""
    return tag == "ul" and (parent := tree.parent(node)) is not None and tree.tag(parent) == "li"


def without_product(steps: list[str], name: str | None) -> list[str]:
    """The trail without the product at its end, whose name may be cut short, or split at a mark inside it."""
    if not steps or not name:
        return steps
    whole, tail = _letters(name), ""
    for place in range(len(steps) - 1, -1, -1):
        tail = _letters(steps[place]) + tail
        if tail == whole or (len(tail) >= _CUT_NAME and whole.startswith(tail)):
            return steps[:place]
    return steps


def _letters(text: str) -> str:
    return _NOT_LETTER.sub("", text.casefold())
