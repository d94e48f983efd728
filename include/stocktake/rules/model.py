"""The rule model. Induced rules, overrides and RDF scrapers are all made of these."""

from __future__ import annotations

from dataclasses import dataclass
from dataclasses import field as default
from typing import Any, Literal

_NO_UNKNOWN_KEYS = {"extra": "forbid"}  # Read by pydantic, which checks rule files.

Option = str | int | float | bool
Origin = Literal["induced", "override", "imported"]
# How a rule joins the others of its field, in order:
#   fallback  runs only while the field is still empty
#   add       its values are appended to a list field
#   set       replaces all rules of the field that are not `set`
#   exclude   removes what it selects, or with no selector the whole field
Mode = Literal["fallback", "add", "set", "exclude"]


@dataclass(frozen=True)
class Selector:
    """Takes one item (a node, a string or a JSON value) and gives any number of items."""

    __pydantic_config__ = _NO_UNKNOWN_KEYS

    kind: str
    value: str = ""
    options: dict[str, Option] = default(default_factory=dict)
    then: tuple[Selector, ...] = ()  # Each result is piped into all of these.


@dataclass(frozen=True)
class Rule:
    """A fragment of a page and what it means."""

    __pydantic_config__ = _NO_UNKNOWN_KEYS

    field: str  # A record's field, a part such as `pair` or `value`, an RDF predicate, or "" for an RDF root.
    selectors: tuple[Selector, ...] = ()  # Their results are concatenated. With none, the parent's item.
    children: tuple[Rule, ...] = ()  # Evaluated inside each result.
    identifier: tuple[Selector, ...] = ()  # The first value names the result; a result with no name is dropped.
    types: tuple[str, ...] = ()
    min_count: int | None = None  # On a child: fewer or more results drop the parent's result.
    max_count: int | None = None
    mode: Mode = "fallback"
    origin: Origin = "induced"
    confidence: float = 1.0
    options: dict[str, Option] = default(default_factory=dict)  # For whoever reads the results, such as a decimal mark.
    # Only RDF scrapers use the rest.
    more_fields: tuple[str, ...] = ()  # Further predicates from the parent's result to this one.
    same_as: tuple[str, ...] = ()
    superclasses: tuple[str, ...] = ()
    presentation: dict[str, Option] = default(default_factory=dict)  # How the fragment looks. It selects nothing.


@dataclass(frozen=True)
class RuleSet:
    __pydantic_config__ = _NO_UNKNOWN_KEYS

    rules: tuple[Rule, ...] = ()
    locale: str | None = None
    needs_rendering: bool = False  # The data is absent until the page's scripts have run.
    canonical_names: dict[str, str] = default(default_factory=dict)  # The page's name -> the knowledge base's.
    learnt_from: dict[str, Any] = default(default_factory=dict)  # Evidence, as JSON. It never changes extraction.
    parser: Literal["lxml", "html5"] = "lxml"  # The faster html5, where it was seen to give the same records.
    known_slips: tuple[str, ...] = ()  # Malformed markup of the template, with which that was seen.

    def of(self, field: str) -> tuple[Rule, ...]:
        return tuple(rule for rule in self.rules if rule.field == field)


def xpath(expression: str, *then: Selector) -> Selector:
    return Selector("xpath", expression, then=then)
