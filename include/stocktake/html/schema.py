"""schema.org in JSON-LD, microdata and RDFa, as one kind of object. Types and properties are in lower case."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from stocktake.html.document import Document
from stocktake.html.json_paths import Located
from stocktake.html.scripts import embedded_json
from stocktake.html.tree import Node, Tree, xpath_literal

SYNTAXES = ("json-ld", "microdata", "rdfa")
PRODUCT_TYPES = frozenset({"product", "productgroup", "productmodel", "individualproduct", "someproducts", "book",
                           "vehicle", "car", "softwareapplication", "videogame"})  # fmt: skip
NO_ITEM = "no item"  # The type of the thing that gathers what a page states outside any item.

_ATTRIBUTES = {"microdata": ("itemtype", "itemprop"), "rdfa": ("typeof", "property")}
_PAGE_TYPES = frozenset({"webpage", "itempage"})
# Shops nest these under any property, or none.
_USUAL_PROPERTY = {
    **dict.fromkeys(("offer", "aggregateoffer", "offer-aggregate", "offering"), "offers"),
    **dict.fromkeys(("pricespecification", "unitpricespecification"), "pricespecification"),
}
_OPEN_GRAPH = ("og:", "product:", "twitter:", "al:", "fb:", "article:")
_TELLING_TYPES = ('"ProductGroup"', '"Product"', '"BreadcrumbList"')
_MOST_LINKED = 2500  # A Shopify product may have 2,048 variants.


class Inline(NamedTuple):
    """The element that states a property in microdata or RDFa."""

    node: Node
    tree: Tree

    @property
    def value(self) -> str:
        stated = (self.tree.attribute(self.node, name) for name in ("content", "href", "src", "resource", "value"))
        return next(filter(None, stated), None) or self.tree.text(self.node)


Stated = Located | Inline


class Thing(ABC):
    syntax: str
    types: frozenset[str]
    node: Node | None  # Its element, or its script.
    relations: frozenset[str]  # The properties under which it is nested.

    @abstractmethod
    def stated(self, name: str, *inner: str) -> list[Stated]:
        """Where the property is stated. If that is a separate thing, where it states the first of `inner`."""

    @abstractmethod
    def things(self, name: str) -> list[Thing]:
        """The things under a property, with references followed."""

    def values(self, name: str) -> list[Any]:
        """The property's strings, numbers and JSON objects."""
        stated = self.stated(name)
        return [each.value for found in stated for each in (found.members() if isinstance(found, Located) else [found])]

    def text(self, *names: str) -> str:
        """The first plain value of the first of these properties that has one."""
        values = (value for name in names for value in self.values(name))
        return next((str(value) for value in values if type(value) in (str, int, float) and value != ""), "")

    def term(self, name: str) -> str:
        """The value of an enumeration, such as `instock`."""
        return local_name(self.text(name) or next((thing.text("@id") for thing in self.things(name)), ""))

    def _stated_inside(self, name: str, inner: tuple[str, ...]) -> list[Stated]:
        return [found for thing in self.things(name) for found in next(filter(None, map(thing.stated, inner)), [])]


@lru_cache(maxsize=4096)
def local_name(term: str) -> str:
    """`product` from `https://schema.org/Product` or `schema:Product`."""
    return term.strip().rstrip("/").rpartition("/")[2].rpartition("#")[2].rpartition(":")[2].lower()


def things_of(document: Document, tree: Tree, syntaxes: Iterable[str] = SYNTAXES) -> list[Thing]:
    """Every thing that the page describes, outer ones first. Each syntax is read once for a page and parser."""

    def read(syntax: str) -> list[Thing]:
        return document.cached(
            (Thing, syntax, type(tree)),
            lambda: json_things(_blocks(document, tree)) if syntax == "json-ld" else _inline_things(tree, syntax),
        )

    return [thing for syntax in syntaxes for thing in read(syntax)]


def _blocks(document: Document, tree: Tree) -> Iterable[tuple[Located, Node]]:
    for script in tree.select(tree.root, "//script[@type]"):
        if "ld+json" in (kind := tree.attribute(script, "type") or "").lower():
            text, holder = tree.text(script), f"//script[@type={xpath_literal(kind)}]"
            if word := next((word for word in _TELLING_TYPES if word in text), None):
                holder += f"[contains(., {xpath_literal(word)})]"  # Spares a rule the parsing of the other scripts.
            yield Located(embedded_json(text, document), holder), script


def json_things(blocks: Iterable[tuple[Located, Node | None]]) -> list[Thing]:
    """The things in JSON-LD values, each given with its script. They may refer to each other."""
    index: dict[int | str, _JsonThing] = {}  # By `id` of the object, and by `@id`.
    things = [_JsonThing(found, script, index) for block, script in blocks for found in block.objects()]
    for thing in sorted(things, key=lambda thing: not thing.types):
        value = thing.parts[0].value
        index[id(value)] = thing
        if isinstance(name := value.get("@id"), str) and not _is_reference(value):
            first = index.setdefault(name, thing)
            if first is not thing and not thing.types:  # Review and price apps add to the theme's product.
                first.parts += thing.parts
    return list(things)


def _is_reference(value: Any) -> bool:
    if isinstance(value, dict):
        return "@id" in value and value.keys() <= {"@id", "@type"}
    return isinstance(value, str) and "#" in value


class _JsonThing(Thing):
    syntax = "json-ld"

    def __init__(self, found: Located, script: Node | None, index: dict[int | str, _JsonThing]) -> None:
        kinds = found.value.get("@type") or found.value.get("type") or []
        self.types = frozenset(local_name(str(kind)) for kind in (kinds if isinstance(kinds, list) else [kinds]))
        self.relations = frozenset(local_name(step) for step in found.steps if isinstance(step, str))
        self.node, self.parts, self._index = script, [found], index

    @cached_property
    def _keys(self) -> dict[str, list[tuple[Located, str]]]:
        keys: dict[str, list[tuple[Located, str]]] = {}
        for part in self.parts:
            for key, value in part.value.items():
                if value is not None:
                    keys.setdefault(local_name(key), []).append((part, key))
        return keys

    def stated(self, name: str, *inner: str) -> list[Stated]:
        if name not in self._keys:
            return []
        found: list[Stated] = [part.get(key) for part, key in self._keys[name]]
        is_elsewhere = inner and any(map(_is_reference, self.values(name)))
        return (self._stated_inside(name, inner) if is_elsewhere else None) or found

    def things(self, name: str) -> list[Thing]:
        return [thing for value in self.values(name)[:_MOST_LINKED] if (thing := self._thing(value))]

    def _thing(self, value: Any) -> Thing | None:
        name = str(value["@id"] if isinstance(value, dict) else value) if _is_reference(value) else ""
        return (self._index.get(name) if name else None) or self._index.get(id(value))


class _InlineThing(Thing):
    def __init__(self, syntax: str, types: frozenset[str], node: Node | None, relations: frozenset[str]) -> None:
        self.syntax, self.types, self.node, self.relations = syntax, types, node, relations
        self.elements: dict[str, list[Stated]] = {}
        self.items: dict[str, list[Thing]] = {}

    def stated(self, name: str, *inner: str) -> list[Stated]:
        return (self._stated_inside(name, inner) if inner else None) or self.elements.get(name, [])

    def things(self, name: str) -> list[Thing]:
        return self.items.get(name, [])[:_MOST_LINKED]


def _inline_things(tree: Tree, syntax: str) -> list[Thing]:
    """Microdata and RDFa differ only in the names of their attributes."""
    type_attribute, property_attribute = _ATTRIBUTES[syntax]
    outside = _InlineThing(syntax, frozenset({NO_ITEM}), None, frozenset())
    things: list[Thing] = [outside]
    scopes: dict[Node, _InlineThing] = {}
    for node in tree.having(type_attribute, property_attribute):
        terms = (tree.attribute(node, property_attribute) or "").split()
        names = [local_name(term) for term in terms if not term.lower().startswith(_OPEN_GRAPH)]
        types = frozenset(map(local_name, (tree.attribute(node, type_attribute) or "").split()))
        owner = _scope_of(node, scopes, tree) or outside
        for name in names:
            owner.elements.setdefault(name, []).append(Inline(node, tree))
        if types or (names and tree.attribute(node, "itemscope") is not None):
            if "addon" not in names:
                names = [_USUAL_PROPERTY[kind] for kind in types & _USUAL_PROPERTY.keys()][:1] or names
            things.append(thing := _InlineThing(syntax, types, node, owner.relations.union(names)))
            scopes[node] = owner if types & _PAGE_TYPES and not types & PRODUCT_TYPES else thing
            for name in names:
                owner.items.setdefault(name, []).append(thing)
    return things


def _scope_of(node: Node, scopes: dict[Node, _InlineThing], tree: Tree) -> _InlineThing | None:
    while scopes and (node := tree.parent(node)) is not None:
        if node in scopes:
            return scopes[node]
    return None


def meta_tags(document: Document, tree: Tree) -> dict[str, list[Node]]:
    """The <meta> elements by their property or name, in lower case. Open Graph is among them."""

    def read() -> dict[str, list[Node]]:
        found: dict[str, list[Node]] = {}
        for meta in tree.select(tree.root, "//meta[@content]"):
            if name := tree.attribute(meta, "property") or tree.attribute(meta, "name"):
                found.setdefault(name.lower(), []).append(meta)
        return found

    return document.cached((meta_tags, type(tree)), read)


def meta_contents(document: Document, tree: Tree, *names: str) -> list[str]:
    tags = meta_tags(document, tree)
    return [content for name in names for meta in tags.get(name, ()) if (content := tree.attribute(meta, "content"))]
