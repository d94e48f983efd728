"""A small graph that keeps its statements in the order in which they were made."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from pyoxigraph import BlankNode, Literal, NamedNode

from stocktake.semantic.rdf.terms import RDF, Resource, Term

Statement = tuple[Resource, NamedNode, Term]


class Graph:
    """Order matters twice: Scrappy's files rely on it, and people read what we write."""

    def __init__(self, statements: Iterable[Statement] = ()) -> None:
        self._about: dict[Term, dict[NamedNode, dict[Term, None]]] = {}
        self.update(statements)

    def __iter__(self) -> Iterator[Statement]:
        for subject in self.subjects():
            for predicate, values in self._about[subject].items():
                for value in values:
                    yield subject, predicate, value

    def __len__(self) -> int:
        return sum(len(values) for properties in self._about.values() for values in properties.values())

    def add(self, subject: Resource, predicate: NamedNode, value: Term | None) -> None:
        """State it, unless the value is missing."""
        if value is not None:
            self._about.setdefault(subject, {}).setdefault(predicate, {})[value] = None

    def add_node(self, subject: Resource, predicate: NamedNode, kind: NamedNode | None = None) -> BlankNode:
        """Link the subject to a new blank node of that class."""
        node = BlankNode()
        self.add(subject, predicate, node)
        self.add(node, RDF.type, kind)
        return node

    def update(self, statements: Iterable[Statement]) -> None:
        for statement in statements:
            self.add(*statement)

    def subjects(self) -> list[Resource]:
        return [subject for subject in self._about if not isinstance(subject, Literal)]

    def properties(self, subject: Term) -> dict[NamedNode, dict[Term, None]]:
        return self._about.get(subject, {})

    def values(self, subject: Term, predicate: NamedNode) -> list[Term]:
        return list(self.properties(subject).get(predicate, ()))

    def value(self, subject: Term, predicate: NamedNode) -> Term | None:
        return next(iter(self.properties(subject).get(predicate, ())), None)

    def is_a(self, subject: Term, kind: NamedNode) -> bool:
        return kind in self.properties(subject).get(RDF.type, ())

    def instances(self, kind: NamedNode) -> list[Resource]:
        return [subject for subject in self.subjects() if self.is_a(subject, kind)]

    def nestable(self) -> set[Term]:
        """The blank nodes that can be written inside the one statement that mentions them."""
        uses = Counter(value for _, _, value in self if isinstance(value, BlankNode))
        once: set[Term] = {node for node, count in uses.items() if count == 1}
        pending: list[Term] = [subject for subject in self.subjects() if subject not in once]
        reached: set[Term] = set()  # A ring of blank nodes is never reached, and so keeps its labels.
        while pending:
            inner = [value for values in self.properties(pending.pop()).values() for value in values if value in once]
            reached.update(inner)
            pending += inner
        return reached

    def relabelled(self) -> Graph:
        """The same graph with its blank nodes numbered in order, so that equal input gives equal output."""
        labels: dict[Term, BlankNode] = {}

        def label(node: BlankNode) -> BlankNode:
            return labels.setdefault(node, BlankNode(f"n{len(labels) + 1}"))

        return Graph(
            (label(s) if isinstance(s, BlankNode) else s, p, label(o) if isinstance(o, BlankNode) else o)
            for s, p, o in self
        )
