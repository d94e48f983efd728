"""A scraper: a rule set with a name."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import quote

from stocktake.rules.model import Rule, RuleSet, Selector
from stocktake.rules.selectors.uri import URL_TESTS, accepts_url
from stocktake.semantic.rdf.terms import RDF, RDFS, SC, SCHEMA, XSD


@dataclass(frozen=True)
class Scraper:
    name: str
    rules: RuleSet
    pages: tuple[str, ...] = ()  # Where product rules apply, as URI patterns. With none, on any page.
    iri: str | None = None  # As its file gave it.

    @property
    def identity(self) -> str:
        return self.iri or f"urn:stocktake:scraper:{quote(self.name, safe='', errors='replace')}"

    @property
    def reads_products(self) -> bool:
        """Whether the rules fill a product record, as induced ones do, or else map fragments straight to RDF."""
        rules = self.rules.rules
        return not rules or not all(rule.types or not rule.field or "://" in rule.field for rule in rules)

    @property
    def types(self) -> list[str]:
        """The classes of what it extracts."""
        if self.reads_products:
            return [SCHEMA.Product.value]
        named = dict.fromkeys(name for rule in with_descendants(self.rules.rules) for name in rule.types)
        return [name for name in named if not name.startswith((RDF.iri, RDFS.iri, XSD.iri, SC.iri))]

    def applies_to(self, url: str | None) -> bool:
        if not self.reads_products:
            return any(may_match(rule, url) for rule in self.rules.rules)
        return not self.pages or bool(url and accepts_url(Selector("uri_pattern", "\n".join(self.pages)), url))


def may_match(root: Rule, url: str | None) -> bool:
    """False if the URL alone shows that the fragment is not on the page."""
    return not root.selectors or any(
        selector.kind not in URL_TESTS or (url and accepts_url(selector, url)) for selector in root.selectors
    )


def with_descendants(rules: Iterable[Rule]) -> Iterator[Rule]:
    for rule in rules:
        yield rule
        yield from with_descendants(rule.children)


def with_piped(selectors: Iterable[Selector]) -> Iterator[Selector]:
    for selector in selectors:
        yield selector
        yield from with_piped(selector.then)
