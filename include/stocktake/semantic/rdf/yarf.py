"""YARF, Scrappy's syntax. It looks like YAML but repeats keys; indentation alternates resources and predicates."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from pyoxigraph import BlankNode, Literal, NamedNode

from stocktake.errors import InputError
from stocktake.semantic.rdf.graph import Graph
from stocktake.semantic.rdf.terms import PREFIXES, Resource, Term, expand, shorten, text

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_DECLARATION = re.compile(r"([A-Za-z][\w.-]*):\s+<?([A-Za-z][\w+.-]*:[^\s<>]+)>?")
_KEY = re.compile(r'([^\s"]+?)\s*:(?:\s+(.*))?')
_VALUE = re.compile(rf'({_QUOTED}|[^\s"]+?)\s*(?:,\s+|$)')
_BEFORE_COMMENT = re.compile(rf'(?:{_QUOTED}|[^"#]|(?<=\S)#|"(?!.*"))*')
_ESCAPES = re.compile(r'(?:\\u[0-9A-Fa-f]{4}|\\["\\/nrt])+')


@dataclass
class _Level:
    """An open line: a resource, or one of its predicates."""

    indent: int
    subject: Resource
    predicate: NamedNode | None = None


@dataclass
class _Reader:
    graph: Graph = field(default_factory=Graph)
    prefixes: dict[str, str] = field(default_factory=PREFIXES.copy)
    named: dict[str, BlankNode] = field(default_factory=dict)
    open: list[_Level] = field(default_factory=list)
    closed_at: int | None = None  # The indent of the last line, if nothing may be nested in it.

    def read(self, line: str, indent: int) -> None:
        if self.closed_at is not None and indent > self.closed_at:
            raise InputError("it is indented under a line that takes nothing more")
        while self.open and self.open[-1].indent >= indent:
            self.open.pop()
        above = self.open[-1] if self.open else None
        key = _KEY.fullmatch(line)
        self.closed_at = None if key and not key[2] else indent
        if above is None and (declared := _DECLARATION.fullmatch(line)):
            self.prefixes[declared[1]] = declared[2]
        elif above and above.predicate is None:
            if not key:
                raise InputError("expected `predicate:` or `predicate: value`")
            self._predicate(above.subject, expand(key[1], self.prefixes), key[2], indent)
        elif key and not key[2]:
            self.open.append(_Level(indent, resource := self._resource(key[1])))
            if above and above.predicate:
                self.graph.add(above.subject, above.predicate, resource)
        elif above and above.predicate and not key:
            self._predicate(above.subject, above.predicate, line, indent)
        else:
            raise InputError("expected a value or `*:`" if above else "expected `prefix: IRI` or `subject:`")

    def _predicate(self, subject: Resource, predicate: NamedNode, values: str | None, indent: int) -> None:
        if not values:
            self.open.append(_Level(indent, subject, predicate))
        while values:
            if not (value := _VALUE.match(values)):
                raise InputError(f"cannot read {values!r}; put text in double quotes")
            self.graph.add(subject, predicate, self._term(value[1]))
            values = values[value.end() :]

    def _term(self, word: str) -> Term:
        if word.startswith('"'):  # An unknown escape, such as a pattern's \d, stays as it is.
            return text(_ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), word[1:-1]))
        return Literal(word) if re.fullmatch(r"true|false|-?\d+(\.\d+)?", word) else self._resource(word)

    def _resource(self, word: str) -> Resource:
        if word.startswith("_:"):
            return self.named.setdefault(word, BlankNode())
        return BlankNode() if word == "*" else expand(word, self.prefixes)


def read_yarf(source: str) -> Graph:
    reader = _Reader()
    for number, whole in enumerate(re.split(r"\r\n|\r|\n", source), 1):
        line = _BEFORE_COMMENT.match(whole)[0].strip()  # type: ignore[index]
        if line and line != "---":
            try:
                reader.read(line, len(whole[: len(whole) - len(whole.lstrip())].expandtabs()))
            except InputError as error:
                raise InputError(f"line {number}: {error}") from None
    return reader.graph


def write_yarf(graph: Graph, prefixes: dict[str, str]) -> str:
    """YARF has no datatypes, so every literal becomes plain text."""
    nested = graph.nestable()

    def word(term: Term) -> str:
        if isinstance(term, Literal):
            return json.dumps(term.value, ensure_ascii=False)
        if isinstance(term, NamedNode):
            return shorten(term.value) or (term.value if re.fullmatch(r"https?://.*[^:,]", term.value) else str(term))
        return "*" if term in nested else str(term)

    def lines(subject: Term, indent: str) -> Iterator[str]:
        yield f"{indent}{word(subject)}:"
        for predicate, values in graph.properties(subject).items():
            if len(values) == 1 and nested.isdisjoint(values):
                yield f"{indent}  {word(predicate)}: {word(next(iter(values)))}"
                continue
            yield f"{indent}  {word(predicate)}:"
            for value in values:
                yield from lines(value, indent + "    ") if value in nested else [f"{indent}    {word(value)}"]

    blocks = ["\n".join(lines(subject, "")) for subject in graph.subjects() if subject not in nested]
    return "\n\n".join(["\n".join(f"{prefix}: {iri}" for prefix, iri in prefixes.items()), *blocks]).strip() + "\n"
