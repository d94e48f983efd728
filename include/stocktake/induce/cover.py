"""The synthesiser: a greedy cover of labelled pages by the rules with the fewest errors and the least fragility."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

from lxml.etree import XPathError
from lxml.html import HtmlElement

from stocktake.annotate.fields.evidence import evidence_of
from stocktake.annotate.markup.claims import Place
from stocktake.errors import InputError, PageError
from stocktake.extract.field_value import read_value
from stocktake.html.document import Document
from stocktake.html.tree import compiled_xpath
from stocktake.induce.xpaths import Cost, Path, narrowed, paths_to, paths_to_text
from stocktake.rules.engine import CompiledRule, Match
from stocktake.rules.model import Option, Rule, Selector, xpath

WRONG = 1.5  # A wrong value counts as this many missing ones.
SURE = 0.5  # The weight from which one label may get a rule of its own.
_LEAST_GAIN = 0.2  # The share of what is left that a rule must read.
_SAMENESS = 7.5  # The cost of reading the same words on every page.
_STRAYING = 3.0  # And of also selecting another product's element.
# And of reading markup, which is then no witness. It may cut a name short, or state a price that has conditions.
_UNSHOWN = {"name": 20.0, "price": 8.0}
_MOST_RULES, _SEED_PAGES, _TRIAL_PAGES, _MOST_CANDIDATES, _MOST_RIVALS, _MOST_MATCHES = 4, 4, 6, 120, 20, 40
_READ_WHOLE = ("description", "breadcrumbs")  # Their readers join all that a rule selects.


@dataclass(eq=False)
class Label:
    """What one page holds for one field, and where. With no value, the page seems not to have the field."""

    document: Document
    value: Any = None
    weight: float = 0.0
    places: Sequence[Place] = ()


@dataclass(eq=False)
class Candidate:
    rule: Rule
    cost: float
    is_markup: bool = False
    path: Path | None = None  # To the elements. The rule's XPath may lead on to their text or attributes.
    seeds: list[Label] = field(default_factory=list)  # The pages from which it was made.

    def value(self, document: Document) -> Any | None:
        if document not in self._values:
            try:
                self._values[document] = self._read(document)
            except (InputError, PageError):  # Made of a page's odd names, it may be no valid selector.
                self._values[document] = None
        return self._values[document]

    def matches(self, document: Document) -> list[Match]:
        return document.cached(("matches", self._selection), lambda: self._compiled.matches(document))

    def elements(self, document: Document) -> list[HtmlElement]:
        if not (path := self.path):
            return []
        try:
            return document.cached(("elements", path.xpath), lambda: compiled_xpath(path.xpath)(document.root))
        except (XPathError, ValueError):  # Made of a page's odd characters, it may be no valid XPath.
            return []

    def on(self, path: Path) -> Candidate:
        """The same reading of other elements."""
        assert self.path
        old = self.rule.selectors[0]
        selector = replace(old, value=path.xpath + old.value.removeprefix(self.path.xpath))
        cost = self.cost + path.cost - self.path.cost
        return replace(self, rule=replace(self.rule, selectors=(selector,)), cost=cost, path=path, seeds=[])

    def _read(self, document: Document) -> Any | None:
        matches = self.matches(document)
        if not matches or (len(matches) > _MOST_MATCHES and self.rule.field in _READ_WHOLE):
            return None
        return read_value(self.rule, matches, document)

    @cached_property
    def _values(self) -> dict[Document, Any]:
        return {}

    @cached_property
    def _compiled(self) -> CompiledRule:
        return CompiledRule(self.rule)

    @cached_property
    def _selection(self) -> str:
        return repr(self.rule.selectors)


class Cover:
    """Finds one field's rules. A subclass may propose other candidates, and say how much of a value is wrong."""

    cost_weight = 0.02  # A step up in cost must buy this share of the labels.
    most_rules = _MOST_RULES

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
        """The best rule, then others for what it leaves.

        Before them come rules for misread pages of which `is_state(value read, label)` holds, such as those on sale.
        """
        chosen: list[Candidate] = []
        while len(chosen) < self.most_rules:
            seeds, labels = self.left_by(chosen)
            if not (best := self.best(self.candidates(seeds), labels)):
                break
            chosen.append(self._improved(best, labels))
        for _ in range(_MOST_RULES):
            if not (chosen and is_state and (first := self._for_state(chosen, is_state))):
                break
            chosen = [first, *(other for other in chosen if other is not first)]
        return chosen

    def left_by(self, chosen: Sequence[Candidate]) -> tuple[list[Label], list[Label]]:
        """The labels from which to make the next rule, and those on which to judge it."""
        labels = [label for label in self.labels if self.result(chosen, label) is None]
        seeds = [label for label in labels if label.places]
        if chosen and (self._name != "images" or len(seeds) < 2):  # Every product has a picture, not a price.
            seeds = [label for label in seeds if label.weight >= SURE]
        return seeds, labels

    def result(self, chosen: Sequence[Candidate], label: Label) -> Any | None:
        return next((value for rule in chosen if (value := rule.value(label.document)) is not None), None)

    def loss(self, value: Any, label: Label) -> float:
        if label.value is None:
            return 0 if value is None else label.weight
        return label.weight if value is None else 0 if self._agrees(value, label) else WRONG * label.weight

    def best(self, candidates: Iterable[Candidate], labels: Sequence[Label]) -> Candidate | None:
        """Of candidates in order of cost. Each is dropped as soon as it can no longer beat the best so far."""
        possible = sum(self.loss(None, label) for label in labels)
        price = self.cost_weight * possible
        best, least, best_fragility, trial_loss = None, (1 - _LEAST_GAIN) * possible, 0.0, 0.0
        for candidate in candidates:
            if price * candidate.cost >= least:
                break
            seeds = candidate.seeds[:2]
            if seeds and not any(self._gain(candidate, seed) > 0 for seed in seeds):
                continue
            is_no_better = best and self._loss_within(trial_loss, candidate, labels[:_TRIAL_PAGES]) >= trial_loss
            if is_no_better and (candidate.cost >= best_fragility or self.fragility(candidate) >= best_fragility):
                continue
            loss = price * candidate.cost + self._loss_within(least - price * candidate.cost, candidate, labels)
            if loss < least and (loss := loss + price * (self.fragility(candidate) - candidate.cost)) < least:
                best, least, best_fragility = candidate, loss, self.fragility(candidate)
                # Later candidates are tried first where this one does worst.
                labels = sorted(labels, key=lambda label: -self.loss(candidate.value(label.document), label))
                trial_loss = self._loss_within(possible, candidate, labels[:_TRIAL_PAGES])
        return best

    def _gain(self, candidate: Candidate, label: Label) -> float:
        return self.loss(None, label) - self.loss(candidate.value(label.document), label)

    def _loss_within(self, bound: float, candidate: Candidate, labels: Sequence[Label]) -> float:
        """The candidate's loss on the labels, or any part of it that reaches the bound."""
        total = 0.0
        for label in labels:
            if total >= bound:
                break
            total += self.loss(candidate.value(label.document), label)
        return total

    def fragility(self, candidate: Candidate) -> float:
        """Its cost, and more if it selects other things too, which it would read on a page that lacks the field."""
        some = [label.document for label in self.labels if label.value is not None]
        values = list(
            islice((value for page in some if (value := candidate.value(page)) is not None), _TRIAL_PAGES * 2)
        )
        is_constant = len(values) > 3 and len(set(map(str, values))) == 1  # It may read a menu with the same words.
        cost = candidate.cost + _SAMENESS * (is_constant and self._name not in ("currency", "availability"))
        cost += _UNSHOWN.get(self._name, 0) * candidate.is_markup
        if candidate.rule.options.get("join") or candidate.rule.selectors[0].then:
            return cost
        crowd = max((len(candidate.matches(page)) for page in some[:_SEED_PAGES]), default=0)
        return cost + max(0, crowd.bit_length() - 1) + _STRAYING * self._strays(candidate)

    def _strays(self, candidate: Candidate) -> bool:
        if candidate.rule.selectors[0].then or candidate.rule.field in ("images", *_READ_WHOLE):
            return False
        pages = (label.document for label in self.labels[:_SEED_PAGES])
        return any(len(candidate.matches(page)) > 1 and _selects_others(candidate, page) for page in pages)

    def _improved(self, best: Candidate, labels: Sequence[Label]) -> Candidate:
        """The pages that it misreads may suggest a rule that is right on the others too."""
        if self._name in (*_READ_WHOLE, "images"):
            return best
        for _ in range(_MOST_RULES):
            misread = [label for label in labels if self.misreads(best, label)]
            rivals = [*self.candidates(misread)[:_MOST_RIVALS], *self.narrowed(best, labels)] if misread else []
            best.seeds.clear()  # It may now have misread pages among them, which would bar it from the comparison.
            better = rivals and self.best(sorted([best, *rivals], key=lambda rival: rival.cost), labels)
            if not better or better is best:
                break
            best = better
        return best

    def misreads(self, candidate: Candidate, label: Label) -> bool:
        return bool(label.places) and self._gain(candidate, label) < 0

    def narrowed(self, candidate: Candidate, labels: Sequence[Label]) -> list[Candidate]:
        """Versions of the candidate that pass over the elements by which it misreads sure labels."""
        misread = [label for label in labels if label.weight >= SURE and self.misreads(candidate, label)]
        if not candidate.path or not misread:
            return []
        wanted, unwanted = self.sort_out(candidate, labels, misread)
        return [candidate.on(path) for path in narrowed(candidate.path, wanted, unwanted)]

    def sort_out(
        self, candidate: Candidate, labels: Sequence[Label], misread: Sequence[Label]
    ) -> tuple[list[HtmlElement], list[HtmlElement]]:
        """The elements that the candidate must keep, and those that it should not select."""
        right = [label for label in labels if self._gain(candidate, label) > 0]
        wanted = [element for label in right for element in candidate.elements(label.document)[:1]]
        wanted += [place.element for label in misread for place in label.places[:1] if place.element is not None]
        return wanted, [element for label in misread for element in candidate.elements(label.document)[:1]]

    def _for_state(self, chosen: list[Candidate], is_state: Callable[[Any, Label], bool]) -> Candidate | None:
        """A rule to put first, which mends pages in another state and spoils no page."""
        given = {label: self.result(chosen, label) for label in self.labels}
        sure = {label: value for label, value in given.items() if value and label.value and label.weight >= SURE}
        missed = [label for label, value in sure.items() if self.loss(value, label) and is_state(value, label)]

        def is_harmless(candidate: Candidate) -> bool:
            read = ((label, candidate.value(label.document)) for label in self.labels)
            return all(new is None or self.loss(new, each) <= self.loss(given[each], each) for each, new in read)

        for labels in [missed, *([label] for label in missed[:_SEED_PAGES] if len(missed) > 1)]:
            offered = self.candidates(labels)
            offered += [narrow for candidate in chosen for narrow in self.narrowed(candidate, self.labels)]
            offered += [later for candidate in chosen for later in _later_matches(candidate, labels)]
            useful = (each for each in offered if any(self._gain(each, label) > 0 for label in labels))
            if best := self.best(filter(is_harmless, sorted(useful, key=lambda each: each.cost)), labels):
                return best
        return None

    def reserve(self, chosen: list[Candidate], offered: Sequence[Candidate]) -> Candidate | None:
        """A further rule that agrees wherever the others are right, for states that none of these pages is in."""
        results = {label.document: self.result(chosen, label) for label in self.labels}
        taken = [candidate.rule.selectors for candidate in chosen]
        for candidate in offered:
            if candidate.rule.selectors in taken or self._strays(candidate):
                continue
            agrees = all(candidate.value(page) in (None, value) for page, value in results.items())
            if agrees and 2 * sum(candidate.value(page) is not None for page in results) > len(results):
                return candidate
        return None

    def is_faultless(self, candidate: Candidate) -> bool:
        return all(candidate.value(label.document) in (None, label.value) for label in self.labels)

    def agreement(self, candidate: Candidate) -> float:
        """The share of the labels that the rule meets where it gives a value, and no more than the surest of them."""
        fired = [each for each in self.labels if each.value is not None and candidate.value(each.document) is not None]
        met = [label.weight for label in fired if self._gain(candidate, label) > 0]
        share = (sum(met) + 0.5) / (sum(label.weight for label in fired) + 1)
        return round(min(share, max(met, default=0.4) + 0.1), 2)

    def candidates(self, labels: Sequence[Label]) -> list[Candidate]:
        """The cheapest first, from a few of the surest labels."""
        surest = sorted(labels, key=lambda label: -label.weight)
        surest = surest[: max(_SEED_PAGES, 3 * len(surest) // 4)]
        found: dict[Candidate, None] = {}
        for label in surest[:: max(1, len(surest) // _SEED_PAGES)][:_SEED_PAGES]:
            for candidate in self.for_label(label):
                candidate.seeds.insert(0, label)
                found[candidate] = None
        return sorted(found, key=lambda candidate: candidate.cost)[:_MOST_CANDIDATES]

    def for_label(self, label: Label) -> Iterator[Candidate]:
        for rank, place in enumerate(label.places[:5]):
            yield from self.for_place(place, Cost.STATE * min(rank, 2))

    def for_place(self, place: Place, extra_cost: float = 0) -> Iterator[Candidate]:
        options = {**place.options, **({} if place.options.get("machine") else self._options)}
        is_markup = place.selector is not None or place.suffix.startswith("/@")
        for cost, selector, path in _selectors(place):
            yield self.once(
                Candidate(Rule(self._name, (selector,), options=options), cost + extra_cost, is_markup, path)
            )

    def once(self, candidate: Candidate) -> Candidate:
        """The first candidate made with this rule, which remembers what it has read."""
        return self._known.setdefault(repr(candidate.rule), candidate)


def _later_matches(candidate: Candidate, labels: Sequence[Label]) -> Iterator[Candidate]:
    """The last of what the candidate selects, on pages where it selects as many elements as on these."""
    for count in {len(candidate.elements(label.document)) for label in labels} - {0, 1}:
        assert candidate.path
        cost, start, _ = candidate.path
        for number in range(2, min(count, _SEED_PAGES) + 1):
            yield candidate.on(Path(cost + Cost.POSITION, f"({start})[last() = {count}][{number}]", "position"))


def _selects_others(candidate: Candidate, document: Document) -> bool:
    marks = evidence_of(document).marks
    parts = (marks.outline.part_of.get(element) for element in candidate.elements(document)[:_MOST_CANDIDATES])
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


def _selectors(place: Place) -> Iterator[tuple[float, Selector, Path | None]]:
    if place.selector:
        query = place.selector.then[0] if place.selector.then else None
        is_state = query and "ld+json" not in place.selector.value  # Large, and slow to parse on every page.
        yield 4 if is_state else 2 if query else 1, place.selector, None
        return
    assert place.element is not None
    then = [Selector("regex", place.pattern)] if place.pattern else []
    paths, surcharge = paths_to(place.element), 0.0
    if not place.suffix and not place.options.get("buy_control"):
        boxes = [*islice(_wrapped(place.element), 3), *_wrappers(place.element)]
        paths += [path._replace(cost=path.cost + Cost.LEVEL) for box in boxes for path in paths_to(box)[:6]]
    elif numbered := re.fullmatch(r"/text\(\)\[(\d+)\]", place.suffix):
        surcharge = 0.5 * int(numbered[1])
        for path in paths_to_text(place.element, int(numbered[1])):
            yield path.cost, xpath(path.xpath, *then), None
    elif place.suffix.startswith("/@") and place.suffix not in ("/@content", "/@href", "/@value"):
        paths.append(Path(Cost.CONTENT, f"//{place.element.tag!s}"))
    for path in paths:
        yield path.cost + surcharge, xpath(path.xpath + place.suffix, *then), path
