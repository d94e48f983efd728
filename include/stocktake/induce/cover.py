"""Choosing the rules that give what the pages were found to hold."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from stocktake.annotate.fields.evidence import evidence_of
from stocktake.annotate.markup.claims import Place
from stocktake.errors import InputError, PageError
from stocktake.extract.fields import read_field
from stocktake.html.document import Document
from stocktake.html.tree import compiled_xpath
from stocktake.induce.field_xpaths import Path, label_before_text, paths_to
from stocktake.rules.engine import CompiledRule, Match
from stocktake.rules.model import Option, Rule, Selector, xpath

_MAX_RULES = 4
_SEED_PAGES = 4
_MAX_CANDIDATES = 120
_MAX_RIVALS = 20
_MAX_MATCHES = 40
_READ_WHOLE = ("description", "breadcrumbs")  # Their readers join all that a rule selects.
_COST_WEIGHT = 0.02  # A step up in cost must buy this share of the pages.
_SAMENESS_LOSS = 0.15
_SURE = 0.5
_CROWD_COST = 1.0
_STRAY_COST = 3.0
_LATER_PLACE_COST = 0.9


@dataclass
class Label:
    """What one page holds for one field. With no value, the page seems not to have the field."""

    document: Document
    value: Any = None
    weight: float = 0.0
    places: Sequence[Place] = ()


@dataclass(eq=False)
class Candidate:
    rule: Rule
    cost: float
    is_markup: bool = False
    seeds: list[Label] = field(default_factory=list)  # The pages from which it was made.
    _compiled: CompiledRule | None = None
    _values: dict[Document, Any] = field(default_factory=dict)

    def value(self, document: Document) -> Any | None:
        if document not in self._values:
            try:
                matches = self.matches(document)
                is_sweeping = len(matches) > _MAX_MATCHES and self.rule.field in _READ_WHOLE
                self._values[document] = (
                    None if is_sweeping else read_field(self.rule.field, self.rule, matches, document)
                )
            except (InputError, PageError):  # Made of a page's odd names, it may be no valid selector.
                self._values[document] = None
        return self._values[document]

    def matches(self, document: Document) -> list[Match]:
        self._compiled = compiled = self._compiled or CompiledRule(self.rule)
        return document.cached(("matches", self._selection), lambda: compiled.matches(document))

    @cached_property
    def _selection(self) -> str:
        return repr(self.rule.selectors)


class Cover:
    def __init__(
        self,
        name: str,
        labels: Sequence[Label],
        options: dict[str, Option] | None = None,
        agrees: Callable[[Any, Label], bool] = lambda value, label: value == label.value,
    ) -> None:
        self._name, self.labels, self._options, self._agrees = name, labels, options or {}, agrees
        self._known: dict[str, Candidate] = {}

    def choose(self, is_state: Callable[[Any, Label], bool] | None = None) -> list[Candidate]:
        chosen = self._decide()
        return self._with_exception(chosen, is_state) if chosen and is_state else chosen

    def _decide(self) -> list[Candidate]:
        """The rule that most pages agree on, then others for the pages on which it finds nothing."""
        chosen: list[Candidate] = []
        open_labels = list(self.labels)
        while len(chosen) < _MAX_RULES:
            seeds = [label for label in open_labels if label.places]
            if chosen and (self._name != "images" or len(seeds) < 2):  # Every product has a picture, not a price.
                seeds = [label for label in seeds if label.weight >= _SURE]
            if not (best := self._best(self.candidates(seeds), open_labels)):
                break
            chosen.append(best := self._challenged(best, open_labels))
            open_labels = [label for label in open_labels if best.value(label.document) is None]
        return chosen

    def _challenged(self, best: Candidate, labels: Sequence[Label]) -> Candidate:
        """The pages that it misreads may suggest a rule that is right on the others too."""
        misread = [
            v for v in labels if v.places and best.value(v.document) and not self._is_right(best.value(v.document), v)
        ]
        if self._name in (*_READ_WHOLE, "images") or not misread:
            return best
        rivals = sorted([best, *self.candidates(misread)[:_MAX_RIVALS]], key=lambda candidate: candidate.cost)
        return self._best(rivals, labels) or best

    def _with_exception(self, chosen: list[Candidate], is_state: Callable[[Any, Label], bool]) -> list[Candidate]:
        """Puts a rule first for pages in another state, such as on sale. It must spoil no other page."""
        given = [(label, self.result(chosen, label)) for label in self.labels]
        missed = [
            label
            for label, value in given
            if value and label.weight >= _SURE and label.value and is_state(value, label)
        ]
        right = [label for label, value in given if value is not None and self._is_right(value, label)]
        harmless = (
            candidate
            for candidate in self.candidates(missed)
            if all(
                (value := candidate.value(label.document)) is None or self._is_right(value, label) for label in right
            )
        )
        best = self._best(harmless, missed)
        return [best, *(other for other in chosen if other is not best)] if best else chosen

    def reserve(self, chosen: list[Candidate], offered: Sequence[Candidate]) -> Candidate | None:
        """A further rule that agrees wherever the others are right, for states that none of these pages is in."""
        results = [(label, self.result(chosen, label)) for label in self.labels]
        taken = [candidate.rule.selectors for candidate in chosen]
        fresh = [candidate for candidate in offered if candidate.rule.selectors not in taken]
        for candidate in (candidate for candidate in fresh if not self._strays(candidate)):
            if all(candidate.value(label.document) in (None, value) for label, value in results) and (
                2 * sum(candidate.value(label.document) is not None for label in self.labels) > len(self.labels)
            ):
                return candidate
        return None

    def _strays(self, candidate: Candidate) -> bool:
        """Whether it also selects part of a teaser or the like, which it would read on a page that lacks the field."""
        if candidate.rule.selectors[0].then or candidate.rule.field in ("images", "description", "breadcrumbs"):
            return False
        return any(
            len(candidate.matches(label.document)) > 1 and _selects_others(label.document, candidate.rule)
            for label in self.labels[:_SEED_PAGES]
        )

    def is_faultless(self, candidate: Candidate) -> bool:
        return all(candidate.value(label.document) in (None, label.value) for label in self.labels)

    def result(self, chosen: Sequence[Candidate], label: Label) -> Any | None:
        return next((value for rule in chosen if (value := rule.value(label.document)) is not None), None)

    def agreement(self, candidate: Candidate) -> float:
        """The share of the labels that the rule meets where it gives a value, and no more than the surest of them."""
        cast = [(label, candidate.value(label.document)) for label in self.labels if label.value is not None]
        fired = [(label.weight, self._is_right(value, label)) for label, value in cast if value is not None]
        met = [weight for weight, is_right in fired if is_right]
        share = (sum(met) + 0.5) / (sum(weight for weight, _ in fired) + 1)
        return round(min(share, max(met, default=0.4) + 0.1), 2)

    def candidates(self, labels: Sequence[Label]) -> list[Candidate]:
        """The cheapest first, from a few of the pages."""
        surest = sorted(labels, key=lambda label: -label.weight)
        surest = surest[: max(_SEED_PAGES, 3 * len(surest) // 4)]
        found: dict[Candidate, None] = {}
        for label in surest[:: max(1, len(surest) // _SEED_PAGES)][:_SEED_PAGES]:
            for rank, place in enumerate(label.places[:5]):
                for candidate in self.for_place(place, _LATER_PLACE_COST * min(rank, 2)):
                    candidate.seeds.append(label)
                    found[candidate] = None
        return sorted(found, key=lambda candidate: candidate.cost)[:_MAX_CANDIDATES]

    def for_place(self, place: Place, extra_cost: float = 0) -> Iterator[Candidate]:
        options = {**place.options, **({} if place.options.get("machine") else self._options)}
        for cost, selector in _selectors(place):
            rule = Rule(self._name, (selector,), options=options)
            is_markup = place.selector is not None or place.suffix.startswith("/@")
            yield self._known.setdefault(repr(rule), Candidate(rule, cost + extra_cost, is_markup))

    def _is_right(self, value: Any, label: Label) -> bool:
        return label.value is not None and self._agrees(value, label)

    def _best(self, candidates: Iterable[Candidate], labels: Sequence[Label]) -> Candidate | None:
        """Branch and bound: a candidate is dropped as soon as it can no longer beat the best so far."""
        possible = sum(label.weight for label in labels if label.value is not None)
        price = _COST_WEIGHT * possible
        best, least_loss = None, 0.8 * possible
        for candidate in candidates:
            loss = price * candidate.cost
            if loss >= least_loss:
                break
            if all(self._loss(candidate.value(seed.document), seed) for seed in candidate.seeds[:2]):
                continue
            for label in labels:
                loss += self._loss(candidate.value(label.document), label)
                if loss >= least_loss:
                    break
            else:
                loss += price * _CROWD_COST * self._crowding(candidate, labels)
                loss += price * _STRAY_COST * self._strays(candidate)
                loss += _SAMENESS_LOSS * possible * self._never_varies(candidate, labels)
                if loss < least_loss:
                    best, least_loss = candidate, loss
        return best

    def _loss(self, value: Any, label: Label) -> float:
        if label.value is None:
            return 0 if value is None else label.weight
        return label.weight if value is None else 0 if self._agrees(value, label) else 1.5 * label.weight

    def _never_varies(self, candidate: Candidate, labels: Sequence[Label]) -> bool:
        """Then it may read a menu that merely holds the same words."""
        values = [str(value) for label in labels if (value := candidate.value(label.document)) is not None]
        return self._name not in ("currency", "availability") and len(values) > 3 and len(set(values)) == 1

    def _crowding(self, candidate: Candidate, labels: Sequence[Label]) -> int:
        """A rule that also selects other things will read one of them on a page that lacks the field."""
        if candidate.rule.options.get("join") or candidate.rule.selectors[0].then:
            return 0
        return max(len(candidate.matches(label.document)) for label in labels[:4]).bit_length() - 1


def _selects_others(document: Document, rule: Rule) -> bool:
    marks = evidence_of(document).marks
    found = compiled_xpath(re.sub(r"/(?:@[\w-]+|text\(\)(?:\[\d+\])?)$", "", rule.selectors[0].value))(document.root)
    parts = (marks.outline.part_of.get(element) for element in found[:_MAX_CANDIDATES])
    return any(part and marks.is_elsewhere(part) for part in parts)


def _wrappers(element: HtmlElement) -> Iterator[HtmlElement]:
    """The elements around it that hold nothing else, one of which may have the better name."""
    for _ in range(2):
        parent = element.getparent()
        if parent is None or len(parent) > 1 or (parent.text or "").strip() or (element.tail or "").strip():
            break
        yield parent
        element = parent


def _wrapped(element: HtmlElement) -> Iterator[HtmlElement]:
    while len(element) == 1 and not (element.text or "").strip() and not (element[0].tail or "").strip():
        element = element[0]
        yield element


def _selectors(place: Place) -> list[tuple[float, Selector]]:
    if place.selector:
        query = place.selector.then[0] if place.selector.then else None
        is_state = query and "ld+json" not in place.selector.value  # Large, and slow to parse on every page.
        return [(4 if is_state else 2 if query else 1, place.selector)]
    assert place.element is not None
    paths = [Path(path.cost, path.xpath + place.suffix) for path in paths_to(place.element)]
    if not place.suffix and not place.options.get("buy_control"):
        paths += [
            Path(path.cost + 0.2, path.xpath)
            for box in islice(_wrapped(place.element), 3)
            for path in paths_to(box)[:4]
        ]
        paths += [Path(path.cost + 0.2, path.xpath) for box in _wrappers(place.element) for path in paths_to(box)[:6]]
    elif numbered := re.fullmatch(r"/text\(\)\[(\d+)\]", place.suffix):
        paths = [Path(path.cost + 0.5 * int(numbered[1]), path.xpath) for path in paths]
        paths += label_before_text(place.element, int(numbered[1]))
    elif place.suffix.startswith("/@") and place.suffix not in ("/@content", "/@href", "/@value"):
        paths.append(Path(2, f"//{place.element.tag!s}{place.suffix}"))
    then = [Selector("regex", place.pattern)] if place.pattern else []
    return [(path.cost, xpath(path.xpath, *then)) for path in paths]
