"""Seeded edits to a page that change nothing of what it says."""

import copy
import hashlib
import random
import re

from lxml import etree

from stocktake.html.document import Document

_HOLDS_BLOCKS = ("body", "div", "section", "main", "td", "article")
_INLINE = ("span", "a", "b", "i", "strong", "em", "br")
_LOOKS_GENERATED = re.compile(r"^(css|sc|jsx)-.*|(?<=__)(?=\w*\d)\w{5}$|^(?=.*\d)(?=.*[A-Z])\w{5,8}$|^kXqPzT$")
_BANNER = '<div class="promo"><p>Free gift this week</p><table><tr><td>Code</td><td>GIFT</td></tr></table></div>'


def _blocks(root, tags, rng, share):
    """The same seed picks the same kinds of element on every page, as an edit to the template would."""
    salt = rng.random()
    return [
        element
        for element in root.iter(*tags)
        if random.Random(f"{salt}{element.tag}{re.sub(r'[0-9]', '', element.get('class', '')).split()[:1]}").random()
        < share
    ]


def insert_banners(root, rng):
    """At the top of the page, with a table of its own; and a line of text at the top of a fifth of the blocks."""
    for element in _blocks(root, ("div", "section"), rng, 0.2):
        if any(child.tag not in _INLINE for child in element):  # Inside a value it would change what the page says.
            element.insert(0, etree.fromstring('<div class="notice">Order today and save</div>'))
    root.find("body").insert(0, etree.fromstring(_BANNER))


def add_wrappers(root, rng):
    """Around the whole page, and around a third of the kinds of block."""
    body = root.find("body")
    for element in [*body, *_blocks(body, ("div", "table", "ul", "dl", "section"), rng, 0.33)]:
        parent = element.getparent()
        if parent.tag in _HOLDS_BLOCKS:
            wrapper = parent.makeelement("div", {"class": "shell"})
            wrapper.tail, element.tail = element.tail, None
            element.addprevious(wrapper)
            wrapper.append(element)


def rebuild_classes(root, rng):
    """Generated class names change, and every element gains a new one."""
    salt = str(rng.random())

    def new(old):
        return "x" + hashlib.sha256((salt + old).encode()).hexdigest()[:4] + "Q"

    for element in root.iter("*"):
        if names := element.get("class", "").split():
            renamed = [_LOOKS_GENERATED.sub(lambda found: new(found[0]), name) for name in names]
            element.set("class", " ".join([f"css-{new(names[0])}", *renamed]))


def rename_all_classes(root, rng):
    """Harsher than any build tool: no class survives."""
    salt = str(rng.random())
    for element in root.iter("*"):
        if names := element.get("class", "").split():
            element.set(
                "class", " ".join("c" + hashlib.sha256((salt + name).encode()).hexdigest()[:6] for name in names)
            )


HARMLESS = {"banner": insert_banners, "wrapper": add_wrappers, "generated classes": rebuild_classes}


def edited(document, edit, seed=0):
    root = copy.deepcopy(document.root)
    edit(root, random.Random(seed))
    return Document.from_html(etree.tostring(root, method="html", encoding="unicode"), document.url)
