"""Where a statement came from: the page, the scraper's fragment, the selector and the presentation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from lxml import etree
from lxml.html import HtmlElement
from pyoxigraph import BlankNode, NamedNode

from stocktake.html.document import Document
from stocktake.rules.engine import Match
from stocktake.rules.items import Span, text_of_item
from stocktake.rules.located import Located, content_of, nodes_of
from stocktake.rules.model import Rule, Selector
from stocktake.rules.selectors import compile_selectors
from stocktake.semantic.rdf.graph import Graph
from stocktake.semantic.rdf.terms import RDF, SC, ST, Resource, Term, text
from stocktake.semantic.scrapers.model import Scraper
from stocktake.semantic.scrapers.to_rdf import Place, add_selectors, fragment_iri
from stocktake.semantic.scrapers.values import literal

_TEXT_LENGTH = 300


class Sources:
    """Adds `sc:source` nodes beside the plain statements. The document's tree must be lxml's."""

    def __init__(self, graph: Graph, document: Document, scraper: Scraper | None) -> None:
        self._graph, self._document, self._scraper = graph, document, scraper
        self._places = {id(rule): place for place, rule in _placed(scraper.rules.rules if scraper else (), ())}

    def add(
        self, subject: Resource, relation: NamedNode | None, value: Term | None, trail: Sequence[Match]
    ) -> BlankNode:
        """The source of one statement, or of the subject itself. `trail` is the match, after those that enclose it."""
        graph, url = self._graph, self._document.url
        source = graph.add_node(subject, SC.source)
        graph.add(source, SC.relation, relation)
        graph.add(source, RDF.value, value)
        selector = graph.add_node(source, SC.selector, SC.UnivocalSelector)
        graph.add(selector, SC.document, text(url) if url else None)
        if trail:
            graph.add(source, ST.fragment, self._fragment(trail[-1].rule))
            node, attribute = self._locate(trail)
            graph.add(selector, SC.path, text(node.getroottree().getpath(node)))
            graph.add(selector, SC.tag, text(str(node.tag)))
            graph.add(selector, SC.attribute, text(attribute) if attribute else None)
            self._presentation(source, node, trail[-1])
        return source

    def _fragment(self, rule: Rule) -> NamedNode | None:
        return fragment_iri(self._scraper, self._places[id(rule)]) if self._scraper else None

    def _locate(self, trail: Sequence[Match]) -> tuple[HtmlElement, str | None]:
        node, attribute = self._document.root, None
        for match in trail:
            if nodes := nodes_of(match.item):
                content = content_of(match.item)
                whole = isinstance(content, Span) and content.parts != nodes[:1]
                node = nodes[0].getparent() if whole else nodes[0]
                attribute = match.item.attribute if isinstance(match.item, Located) else None
            else:
                node, attribute = self._behind_text(match, node)
        return node, attribute

    def _behind_text(self, match: Match, context: HtmlElement) -> tuple[HtmlElement, str | None]:
        """Plain selectors give text without its node, so ask which of the first step's nodes leads to that text."""
        document, wanted = self._document, match.text(self._document)
        for selector in match.rule.selectors:
            rest = compile_selectors(selector.then) if selector.then else None
            for item, node, attribute in self._first_step(selector, context):
                if wanted in (text_of_item(found, document) for found in (rest(item, document) if rest else [item])):
                    return node, attribute or next((s.value for s in selector.then if s.kind == "attribute"), None)
        words = [child.text(document) for child in match.children if child.rule.field != "section"]
        return self._smallest_holder(context, words or [wanted]), None

    def _smallest_holder(self, node: HtmlElement, words: list[str]) -> HtmlElement:
        """Go down for as long as just one child shows all the words."""
        while True:
            texts = ((child, self._document.tree.text(child)) for child in node.iterchildren("*"))
            holders = [child for child, shown in texts if all(word in shown for word in words)]
            if len(holders) != 1:
                return node
            node = holders[0]

    def _first_step(self, selector: Selector, context: HtmlElement) -> Iterator[tuple[object, HtmlElement, str | None]]:
        if selector.kind != "xpath":
            items = compile_selectors([Selector(selector.kind, selector.value, selector.options)])(
                context, self._document
            )
            yield from ((item, node, None) for item in items for node in nodes_of(item)[:1])
            return
        with suppress(etree.XPathError):
            found: Any = context.xpath(selector.value)  # With lxml's own strings, which know their element.
            for item in found if isinstance(found, list) else []:
                if isinstance(item, HtmlElement):
                    yield item, item, None
                elif hasattr(item, "attrname") and (node := item.getparent()) is not None:
                    yield str(item), node.getparent() if item.is_tail else node, item.attrname

    def _presentation(self, source: BlankNode, node: HtmlElement, match: Match) -> None:
        graph, rendering = self._graph, self._document.rendering
        looks = graph.add_node(source, SC.presentation, SC.Presentation)
        shown = match.text(self._document) if node.tag in {"script", "meta"} else self._document.tree.text(node)
        graph.add(looks, SC.text, text(shown[:_TEXT_LENGTH]))
        if box := rendering and rendering.box(node):
            for name in ("x", "y", "width", "height", "font_size", "font_weight"):
                graph.add(looks, SC[name], literal(round(getattr(box, name))))
            for name in ("font_family", "color", "background"):
                graph.add(looks, SC[name], text(getattr(box, name)))


def describe_fragments(graph: Graph, scrapers: Sequence[Scraper]) -> None:
    """Add the selectors of each fragment that a source names, once, however many pages it served."""
    named = {value for _, predicate, value in graph if predicate == ST.fragment}
    for scraper in scrapers if named else ():
        for place, rule in _placed(scraper.rules.rules, ()):
            if (fragment := fragment_iri(scraper, place)) in named:
                graph.add(fragment, RDF.type, SC.Fragment)
                graph.add(fragment, ST.scraper, NamedNode(scraper.identity))
                add_selectors(graph, fragment, SC.selector, rule.selectors)


def _placed(rules: Sequence[Rule], above: Place) -> Iterator[tuple[Place, Rule]]:
    for position, rule in enumerate(rules, 1):
        yield (*above, position), rule
        yield from _placed(rule.children, (*above, position))
