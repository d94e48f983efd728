"""The address of the largest picture that an element offers."""

from __future__ import annotations

import re

from stocktake.page.tree import Node, Tree
from stocktake.values import loose_json

_FULL_SIZE = ("data-zoom-image", "data-large_image", "data-large-image", "data-image-large-src", "data-old-hires",
              "data-zoom-src", "data-zoom", "data-large", "data-full", "data-full-src", "data-hires")  # fmt: skip
_LAZY = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-lazyload", "data-echo", "data-image")
_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_PICTURE_FILE = re.compile(r"\.(?:jpe?g|png|webp|avif|gif)(?:$|[?#])", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    r"(?:^|[/_-])(?:blank|spacer|pixel|transparent|loading|loader|ajax-loader|spinner|lazy(?:load)?|1x1|clear|grey|empty)\.(?:gif|png|svg)"
    r"|placeholder|no[-_]?(?:image|photo|picture)|image[-_]not[-_](?:found|available)",
    re.IGNORECASE,
)
_SET_ENTRY = re.compile(r"[\s,]*(\S+?)(?:\s+(\d+(?:\.\d+)?)[wx]\s*(?:,|$)|,\s|,?\s*$)")
_BACKGROUND = re.compile(r"url\(\s*['\"]?([^'\")]+)")
_TEMPLATE_WIDTH = "2048"


def usable(address: str | None) -> bool:
    """False for what stands in for a picture: inline data, a spacer, a template, a 'no image' file."""
    if not address or not (address := address.strip()):
        return False
    scheme = re.match(r"([a-zA-Z][\w+.-]*):", address)
    if (scheme and scheme[1].lower() not in ("http", "https")) or address[0] in "#{[" or "{{" in address:
        return False
    return not _PLACEHOLDER.search(address)


def image_address(tree: Tree, node: Node) -> str | None:
    """As written in the page. For an element that is no picture itself, its link or its background."""
    if tree.tag(node) != "img":
        background = _BACKGROUND.search(tree.attribute(node, "style") or "")
        offered = [tree.attribute(node, name) for name in ("content", *_FULL_SIZE, "href", *_LAZY, "src")]
        offered += [_largest(tree, node), background[1] if background else None]
        return next((address for address in offered if usable(address)), None)
    for name in _FULL_SIZE:
        if usable(address := tree.attribute(node, name)) and address and re.search("[/.]", address):
            return address
    return _enlargement(tree, node) or _largest(tree, node) or shown_address(tree, node) or _of_picture(tree, node)


def shown_address(tree: Tree, node: Node) -> str | None:
    """What an `img` shows once lazy loading has run."""
    for name in (*_LAZY, "src"):
        if usable(address := tree.attribute(node, name)) and address and re.search("[/.]", address):
            return address.replace("{width}", _TEMPLATE_WIDTH)
    sizes = loose_json.loads(tree.attribute(node, "data-a-dynamic-image") or "")
    return next(iter(sizes), None) if isinstance(sizes, dict) else None


def _enlargement(tree: Tree, node: Node) -> str | None:
    parent = tree.parent(node)
    link = tree.attribute(parent, "href") if parent is not None and tree.tag(parent) == "a" else None
    return link if link and usable(link) and _PICTURE_FILE.search(link) else None


def _largest(tree: Tree, node: Node) -> str | None:
    for name in _SETS:
        entries = _SET_ENTRY.findall(tree.attribute(node, name) or "")
        if sized := [(float(size or 1), address) for address, size in entries if usable(address)]:
            return max(sized, key=lambda entry: entry[0])[1]
    return None


def _of_picture(tree: Tree, node: Node) -> str | None:
    sources = tree.select(node, "parent::picture/source")
    return next(filter(None, (_largest(tree, source) for source in sources)), None)
