"""The address of the largest picture that an element offers."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import repeat

from stocktake.html.tree import Node, Tree
from stocktake.text import loose_json

_FULL_SIZE = ("data-zoom-image", "data-large_image", "data-large-image", "data-image-large-src", "data-old-hires",
              "data-zoom-src", "data-zoom", "data-large", "data-full", "data-full-src", "data-hires")  # fmt: skip
_LAZY = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-lazyload", "data-echo", "data-srcload",
         "data-flickity-lazyload", "data-splide-lazy", "data-cfsrc", "data-ks-lazyload", "ec-data-src", "lazy-src",
         "data-img-url", "data-image-src", "data-img-src", "data-original-src", "nitro-lazy-src")  # fmt: skip
_SINGLE = (*_LAZY, "src", "data-image")
_BACKGROUNDS = ("data-bg", "data-background", "data-background-image", "data-bg-src")
_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_PICTURE_FILE = re.compile(r"\.(?:jpe?g|png|webp|avif|gif)(?:$|[?#])", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    r"(?:^|[/_-])(?:blank|spacer|pixel|transparent|loading|loader|ajax-loader|spinner|lazy(?:load)?|1x1|clear|gr[ae]y|empty|dot|px|trans|dummy)\.(?:gif|png|svg)"
    r"|placeholder|(?<![a-z])no[-_]?(?:image|img|photo|foto|picture)|image[-_]not[-_](?:found|available)",
    re.IGNORECASE,
)
_MAY_BE_PLACEHOLDER = re.compile(r"\.gif|\.png|\.svg|placeholder|no")  # Much quicker to look for.
_SET_ENTRY = re.compile(r"[\s,]*(\S+?)(?:\s+(\d+(?:\.\d+)?)[wx]\s*(?:,|$)|,\s|,?\s*$)")
_BACKGROUND = re.compile(r"url\(\s*['\"]?([^'\")]+)")
_SIZE_IN_PATH = re.compile(
    r"(?:[-_/](?:\d{2,4}x\d{0,4}|x\d{2,4}|thumb(?:nail)?s?|small|medium|large|grande|big|zoom)(?:@\dx)?)(?=[./_])"
    r"|\._[\w,]+_(?=\.)|/cache/(?:\d+/\w+/)?(?:\d*x\d*/)?[0-9a-f]{32}|-[a-z]+_default(?=/)",
    re.IGNORECASE,
)
_SIZE_IN_QUERY = re.compile(r"(?:w|h|wid|hei|width|height|size|q|qlt|quality|v|fmt|format|fit)=|\$", re.IGNORECASE)
_NAMED_SIZES = {"thumb": 100, "small": 150, "medium": 400, "grande": 600, "large": 800, "big": 800, "zoom": 1500}
_THUMBNAIL_WIDTH = 150
_TEMPLATE_WIDTH = "2048"


@lru_cache(maxsize=1024)  # Each address is asked about several times.
def usable(address: str | None) -> bool:
    """False for what stands in for a picture: inline data, a spacer, a template, a 'no image' file."""
    if not address or not (address := address.strip()):
        return False
    scheme = re.match(r"([a-zA-Z][\w+.-]*):", address)
    if (scheme and scheme[1].lower() not in ("http", "https")) or address[0] in "#{[" or "{{" in address:
        return False
    return not (_MAY_BE_PLACEHOLDER.search(address.lower()) and _PLACEHOLDER.search(address))


def image_address(tree: Tree, node: Node) -> str | None:
    """As written in the page. For an element that is no picture itself, its link or its background."""
    if tree.tag(node) != "img":
        background = _BACKGROUND.search(tree.attribute(node, "style") or "")
        offered = [
            tree.attribute(node, name) for name in ("content", *_FULL_SIZE, "href", *_LAZY, *_BACKGROUNDS, "src")
        ]
        offered += [max(_set_entries(tree, node), default=(0, None))[1], background[1] if background else None]
        return next((address for address in offered if usable(address)), None)
    return _enlargement(tree, node) or displayed_address(tree, node)


def main_addresses(tree: Tree, node: Node) -> list[str | None]:
    """The main picture as the page displays it, then its enlargement. Of a mere thumbnail, only the enlargement."""
    width = tree.attribute(node, "width") or ""
    if tree.tag(node) != "img" or (width.isdecimal() and int(width) < _THUMBNAIL_WIDTH):
        return [image_address(tree, node)]
    shown, larger, source = displayed_address(tree, node), _enlargement(tree, node), tree.attribute(node, "src")
    if shown == larger == tree.attribute(node, "data-src") and usable(source) and "lazy" not in tree.html(node):
        shown = source  # Here data-src feeds a lightbox.
    return [shown, larger]


def displayed_address(tree: Tree, node: Node) -> str | None:
    """What an `img` shows on the widest screen, once lazy loading has run."""
    parent = tree.parent(node)
    is_in_picture = parent is not None and tree.tag(parent) in ("picture", "source")  # lxml leaves a source open.
    sources = tree.select(node, "ancestor::picture[1]//source") if is_in_picture else []
    sized = [entry for source in (node, *sources) for entry in _set_entries(tree, source)]
    if sized and (max(sized)[0] > 1 or not _single_address(tree, node)):
        return max(sized, key=lambda entry: entry[0])[1]
    if address := _single_address(tree, node):
        return address
    spare = tree.select(node, "following-sibling::*[1][self::noscript]/img/@src")
    return next(filter(usable, spare), None)


def shows_picture(tree: Tree, node: Node) -> bool:
    if tree.tag(node) in ("img", "amp-img") or "url(" in (tree.attribute(node, "style") or ""):
        return True
    return any(_PICTURE_FILE.search(tree.attribute(node, name) or "") for name in _BACKGROUNDS)


def _first_address(tree: Tree, node: Node, names: tuple[str, ...]) -> str | None:
    for address in filter(None, map(tree.attribute, repeat(node), names)):
        if usable(address) and ("/" in address or "." in address):
            return address
    return None


def _single_address(tree: Tree, node: Node) -> str | None:
    if address := _first_address(tree, node, _SINGLE):
        return address.replace("{width}", _TEMPLATE_WIDTH)
    sizes = loose_json.loads(tree.attribute(node, "data-a-dynamic-image") or "")
    return next(iter(sizes), None) if isinstance(sizes, dict) else None


def _enlargement(tree: Tree, node: Node) -> str | None:
    if address := _first_address(tree, node, _FULL_SIZE):
        return address
    parent = tree.parent(node)
    link = tree.attribute(parent, "href") if parent is not None and tree.tag(parent) == "a" else None
    return link if link and usable(link) and _PICTURE_FILE.search(link) else None


def _set_entries(tree: Tree, node: Node) -> list[tuple[float, str]]:
    for name in _SETS:
        if listed := tree.attribute(node, name):
            return [(float(size or 1), address) for address, size in _SET_ENTRY.findall(listed) if usable(address)]
    return []


@lru_cache(maxsize=1024)
def picture_key(address: str) -> str:
    """The same for one picture at any size."""
    path, _, query = address.partition("//")[2].partition("?") if "//" in address else address.partition("?")
    if _PICTURE_FILE.search(path):
        query = ""
    return _SIZE_IN_PATH.sub("", path).lower() + "&".join(p for p in query.split("&") if not _SIZE_IN_QUERY.match(p))


def distinct_pictures(addresses: list[str]) -> list[str]:
    """Each picture at its largest. The first address stays first, even if its enlargement follows."""
    if len(addresses) < 2:
        return addresses
    largest: dict[str, str] = {}
    for address in addresses:
        key = picture_key(address)
        if key not in largest or _size(address) > _size(largest[key]):
            largest[key] = address
    return list(dict.fromkeys([addresses[0], *largest.values()]))


def _size(address: str) -> int:
    """A rank by what the address says of the size. One that says nothing is the original."""
    path, _, query = address.lower().partition("?")
    said = " ".join([*_SIZE_IN_PATH.findall(path), *filter(_SIZE_IN_QUERY.match, query.split("&"))])
    if numbers := re.findall(r"(?<![\da-f])\d{2,4}(?![\da-f])", said):
        return max(map(int, numbers))
    return next((size for word, size in _NAMED_SIZES.items() if word in said), 10_000)
