"""A quick test of whether data that a page embeds is about the page's own product, or about a related one."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from urllib.parse import unquote

from stocktake.html.document import Document
from stocktake.html.schema import meta_contents

SAME_NAME = 0.75
_OTHER_NAME = 0.4
# Scripts written without spaces count a word per character.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|[^\W_\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+")


def words_of(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.lower()))


def overlap(first: frozenset[str], second: frozenset[str]) -> float:
    """The share of their words that two texts have in common."""
    return 2 * len(first & second) / (len(first) + len(second) or 1)


@dataclass(frozen=True, slots=True)
class Subject:
    slugs: frozenset[str]  # The last segments of the page's own addresses.
    names: tuple[frozenset[str], ...]  # The words of each of its titles and first headings.

    def also_named(self, name: str | None) -> Subject:
        return replace(self, names=(*self.names, words)) if (words := words_of(name or "")) else self

    def likeness(self, name: str) -> float:
        words = words_of(name)
        return max((len(words & own) / len(words | own) for own in self.names), default=0)

    def evidence(self, name: str | None, address: str | None) -> int:
        """Positive if a product of this name and address, or slug, is the page's; negative if it is another."""
        score = 0
        if address and (slug := _slug(address)) and self.slugs:
            score += 4 if slug in self.slugs else -2
        if name and self.names:
            words, likeness = words_of(name), self.likeness(name)
            quoted = any(words <= own or own <= words for own in self.names)
            score += 3 if likeness >= SAME_NAME else 2 if quoted else -2 if likeness < _OTHER_NAME else 0
        return score


def subject_of(document: Document) -> Subject:
    """Reads `document.tree`, and needs no outline."""

    def read() -> Subject:
        tree = document.tree
        addresses = [document.url or "", *tree.select(tree.root, "//link[@rel='canonical']/@href")]
        addresses += meta_contents(document, tree, "og:url")
        names = [tree.text(node) for node in tree.select(tree.root, "//h1")[:3]]
        names += [*meta_contents(document, tree, "og:title"), *tree.select(tree.root, "/html/head/title/text()")]
        return Subject(frozenset(map(_slug, addresses)) - {""}, tuple(filter(None, map(words_of, names))))

    return document.cached(Subject, read)


def _slug(address: str) -> str:
    path = re.sub(r"^(?:\w+:)?//[^/]*|[?#].*", "", address)
    return unquote(path).rstrip("/").rpartition("/")[2].lower().removesuffix(".html")
