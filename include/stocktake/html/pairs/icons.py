"""Values that are shown as a tick or a cross."""

from __future__ import annotations

import re

from stocktake.html.tree import Node, Tree, collapse
from stocktake.text import lexicon

_YES = "yes|true|tick|ticked|check|checked|checkmark|ok|done|available|included|supported|success|ja|oui|sim|si|da"
_NO = "no|not|false|cross|x|xmark|times|close|cancel|clear|remove|minus|unchecked|unavailable|ban|nein|non|nao|net"
_YES_WORD = re.compile(rf"(?<![a-z0-9])({_YES})(?![a-z])")
_NO_WORD = re.compile(
    rf"(?<![a-z0-9])({_NO})(?![a-z]|-(gutter|wrap|margin|padding|border|repeat|print|js|image|\d|auto))"
)
_PICTURE_WORD = re.compile(r"icon|tick|check|cross|mark|\.\w{3}$", re.I)
_ICON_TAGS = frozenset({"i", "img", "svg", "use", "em"})
_ICON_CLASS = re.compile(r"ico|sprite|\b(fa|bi|mdi)-", re.I)
# On other elements, most of those words are styling: "clear", "no-pad", "success".
_PLAIN_ANSWER = re.compile(r"(?<![a-zA-Z])(?:yes|no|true|false|tick|check|checked|checkmark|cross)(?!\S)", re.I)
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_LIGATURE = re.compile(r"(check|done|close|clear|cancel|remove)(_\w+)?")
_NAMING = ("class", "src", "data-src", "href", "xlink:href", "data-icon", "data-testid", "name", "data-value")
_MOST_NODES = 12


def icon_text(tree: Tree, node: Node, text: str = "") -> str:
    """The page's own word for the icon in a node, else "Yes" or "No", else nothing. `text` is the node's text."""
    if text:  # Icon fonts draw the word "check" as a tick.
        if not _LIGATURE.fullmatch(text) or "material-" not in tree.html(node):
            return ""
        return "Yes" if _YES_WORD.search(text) else "No"
    nodes = [node]
    for current in nodes:
        if len(nodes) < _MOST_NODES:
            nodes += [part for part in tree.contents(current) if not isinstance(part, str)]
    if label := _label(tree, nodes):
        return label
    for current in reversed(nodes):
        if tree.tag(current) == "input" and tree.attribute(current, "type") == "checkbox":
            return "No" if tree.attribute(current, "checked") is None else "Yes"
        names = " ".join((tree.attribute(current, name) or "").rsplit("/", 1)[-1][:200] for name in _NAMING)
        is_icon = tree.tag(current) in _ICON_TAGS or _ICON_CLASS.search(names)
        if answer := _answer(names if is_icon else " ".join(_PLAIN_ANSWER.findall(names))):
            return answer
    return ""


def _label(tree: Tree, nodes: list[Node]) -> str:
    """A label that says yes or no in the page's language."""
    for node in nodes:
        labels = [tree.attribute(node, name) for name in ("alt", "aria-label", "title")]
        if tree.tag(node) == "title":
            labels += [part for part in tree.contents(node) if isinstance(part, str)]
        for label in filter(None, labels):
            words = collapse(label)
            if _PICTURE_WORD.search(words):
                if answer := _answer(words):
                    return answer
            elif 0 < len(words) <= 14 and (_answer(words) or lexicon.words("yes", "no").fullmatch(words)):
                return words
    return ""


def _answer(names: str) -> str:
    words = _CAMEL.sub("-", names).lower()
    if _NO_WORD.search(re.sub(r"\S*(gap|space|overflow|border|divide|translate|inset)-x\S*", "", words)):
        return "No"
    return "Yes" if _YES_WORD.search(words) else ""
