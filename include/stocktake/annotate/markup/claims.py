"""What markup claims, and where a rule would find the same."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from lxml.html import HtmlElement

from stocktake.extract.fields import FieldReader
from stocktake.html.document import Document
from stocktake.html.json_paths import Located
from stocktake.html.schema import Inline
from stocktake.html.tree import Node, Tree
from stocktake.record import Offer
from stocktake.rules.items import Data, Item
from stocktake.rules.model import Option, Selector, xpath

MACHINE: dict[str, Option] = {"machine": True}


@dataclass(frozen=True)
class Place:
    """Either an element, for which an XPath must still be found, or a finished selector."""

    element: HtmlElement | None = None
    suffix: str = ""  # Leads on from the element, as "/@content" or "/text()" does.
    selector: Selector | None = None
    options: dict[str, Option] = field(default_factory=dict)
    pattern: str = ""  # Picks the value out of a longer text.


@dataclass(frozen=True)
class Claim:
    value: Any
    place: Place


class Selected(NamedTuple):
    """Texts, and the XPath that selects them."""

    texts: list[str]
    xpath: str


class _Mention(NamedTuple):
    source: Located | Inline | Selected
    options: dict[str, Option]
    offer: int | None  # Equal for what one offer states.


@dataclass
class Described:
    """One product as one kind of markup describes it. A page may describe many. Values are read when asked for."""

    syntax: str
    document: Document
    tree: Tree
    scope: Node | None = None
    listed: bool = False  # One of a list, or another product's accessory.
    other_offers: list[Offer] = field(default_factory=list)
    mentions: dict[str, list[_Mention]] = field(default_factory=dict)  # By Record's fields, "url" and "id".

    def note(
        self,
        name: str,
        source: Located | Inline | Selected,
        options: dict[str, Option] | None = None,
        offer: int | None = None,
    ) -> None:
        if not isinstance(source, Located) or source.value is not None:
            self.mentions.setdefault(name, []).append(_Mention(source, options or {}, offer))

    def values(self, name: str) -> list[Any]:
        return [value for mention in self.mentions.get(name, ()) if (value := self._read(name, mention))]

    def first(self, name: str) -> Any | None:
        return next(filter(None, (self._read(name, mention) for mention in self.mentions.get(name, ()))), None)

    @cached_property
    def claims(self) -> dict[str, list[Claim]]:
        claims: dict[str, list[Claim]] = {}
        for name, claim, _ in self._claimed:
            claims.setdefault(name, []).append(claim)
        return claims

    @cached_property
    def offers(self) -> list[dict[str, Claim]]:
        """The claims that were made together."""
        offers: dict[int, dict[str, Claim]] = {}
        for name, claim, offer in self._claimed:
            if offer is not None:
                offers.setdefault(offer, {}).setdefault(name, claim)
        return [offers[number] for number in sorted(offers)]

    @cached_property
    def _claimed(self) -> list[tuple[str, Claim, int | None]]:
        return [
            (name, Claim(value, self._place(name, mention)), mention.offer)
            for name, mentions in self.mentions.items()
            for mention in mentions
            if (value := self._read(name, mention))
        ]

    def _read(self, name: str, mention: _Mention) -> Any | None:
        source, options, _ = mention
        items: list[Item]
        if isinstance(source, Located):
            items = [Data(source.value) if isinstance(source.value, (dict, list)) else str(source.value)]
        elif isinstance(source, Selected):
            items = list(source.texts)
        elif attribute := self._attribute(name, source):
            items = [self.tree.attribute(source.node, attribute)]
        else:
            items, options = [source.node], _as_shown(options)
        return FieldReader(self.document, self.tree, options).read(name, items) if items else None

    def _place(self, name: str, mention: _Mention) -> Place:
        source, options, _ = mention
        if isinstance(source, Located):
            query = Selector("json", source.path, {"after": source.after} if source.after else {})
            return Place(selector=xpath(source.holder, query), options=options)
        if isinstance(source, Selected):
            return Place(selector=xpath(source.xpath), options=options)
        if attribute := self._attribute(name, source):
            return Place(source.node, f"/@{attribute}", options=options)
        return Place(source.node, options=_as_shown(options))

    def _attribute(self, name: str, source: Inline) -> str | None:
        names = ("content", "href", "resource") if name in ("availability", "url") else ("content",)
        return next((attribute for attribute in names if self.tree.attribute(source.node, attribute)), None)


def _as_shown(options: dict[str, Option]) -> dict[str, Option]:
    """An element's text is written for people."""
    return {name: value for name, value in options.items() if name not in ("machine", "lowest")}
