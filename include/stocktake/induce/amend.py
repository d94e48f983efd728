"""Teaching existing rules one new state of the template, from as little as one page, without spoiling other pages."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from lxml.html import HtmlElement

from stocktake.annotate.fields.judge import findings_of
from stocktake.annotate.markup.claims import Place
from stocktake.errors import InputError, PageError
from stocktake.extract.product import Extractor
from stocktake.html.document import Document
from stocktake.html.tree import xpath_literal
from stocktake.induce.cover import Cover, Label
from stocktake.induce.examples import example_label
from stocktake.induce.spec_rules import SpecPage, induce_spec_rules
from stocktake.induce.xpaths import paths_to
from stocktake.knowledge.base import KnowledgeBase
from stocktake.rules.engine import CompiledRule
from stocktake.rules.items import is_node
from stocktake.rules.model import Rule, RuleSet, Selector, xpath
from stocktake.text.prices import find_amounts, plain_digits

OFFER_FIELDS = ("price", "regular_price", "currency", "availability")

Same = Callable[[str, Any, Any], bool]  # Whether, for a field, what rules give counts as the value wanted.

_CANDIDATES = 40
_GUARDS = 2
_NEARBY_LEVELS = 3
_NEARBY_ELEMENTS = 60
_CONFIDENCE = 0.8


def amend(
    rules: RuleSet,
    field: str,
    wanted: Mapping[Document, Any],
    others: Sequence[Document],
    same: Same,
    knowledge: KnowledgeBase | None = None,
) -> RuleSet | None:
    """Rules that give each wanted value, None for no value, and read `others` as before. None if there are none."""
    kept = dict(zip(others, read_field(rules, field, others), strict=True))
    if field == "specs":
        trials = _with_spec_rules(rules, list(wanted), others, knowledge)
    elif any(value is None for value in wanted.values()):
        trials = _restricted(rules, field, list(wanted), others)
    else:
        trials = _extended(rules, field, wanted, others)
    for trial in trials:
        with suppress(InputError, PageError):  # Made of a page's odd names, it may be no valid selector.
            given = zip(read_field(trial, field, list(wanted)), wanted.values(), strict=True)
            if all(same(field, *pair) for pair in given) and all(
                value == old for value, old in zip(read_field(trial, field, others), kept.values(), strict=True)
            ):
                return trial
    return None


def read_field(rules: RuleSet, field: str, documents: Sequence[Document]) -> Iterator[Any]:
    """What the rules give for one field on each page, None for nothing."""
    needed = {field, "name", *(OFFER_FIELDS if field in OFFER_FIELDS else ())}
    extractor = Extractor(replace(rules, rules=tuple(rule for rule in rules.rules if rule.field in needed)))
    return (getattr(extractor.read(document), field) or None for document in documents)


def _extended(
    rules: RuleSet, field: str, wanted: Mapping[Document, Any], others: Sequence[Document]
) -> Iterator[RuleSet]:
    """With a further rule: last if the others find nothing here, else first, and then behind a guard if need be."""
    labels = [label for document, value in wanted.items() if (label := _label(field, document, value))]
    options: dict[str, Any] = {"main": True} if field == "images" else {}
    found = [candidate.rule for candidate in Cover(field, labels, options).candidates(labels)[:_CANDIDATES]]
    if field == "availability":
        found = [*_wording_rules(rules, wanted), *found]
    found = [replace(rule, confidence=_CONFIDENCE) for rule in found]
    if not any(read_field(rules, field, list(wanted))):
        yield from (replace(rules, rules=(*rules.rules, rule)) for rule in found)
    shown = [place.element for label in labels[:1] for place in label.places[:1] if place.element is not None]
    guards = islice(_guards(shown, list(wanted), others), _GUARDS)
    for rule in chain(found, (_guarded(rule, guard) for guard in guards for rule in found)):
        yield replace(rules, rules=(rule, *rules.rules))


def _restricted(rules: RuleSet, field: str, pages: list[Document], others: Sequence[Document]) -> Iterator[RuleSet]:
    """With the rules that select something here barred from such pages."""
    matches = {n: CompiledRule(rule).matches(pages[0]) for n, rule in enumerate(rules.rules) if rule.field == field}
    shown = [found[0].item for found in matches.values() if found and is_node(found[0].item)]
    for guard in islice(_guards(shown[:1], pages, others), _GUARDS):
        barred = (_guarded(rule, f"not({guard})") if matches.get(n) else rule for n, rule in enumerate(rules.rules))
        yield replace(rules, rules=tuple(barred))


def _with_spec_rules(
    rules: RuleSet, pages: list[Document], others: Sequence[Document], knowledge: KnowledgeBase | None
) -> Iterator[RuleSet]:
    """Other pages show what is the same throughout the shop, which one page alone cannot."""
    for contrast in (others, ()):
        studied = [SpecPage(document, None) for document in (*pages, *contrast)]
        found = [replace(rule, mode="fallback") for rule in induce_spec_rules(studied, knowledge).rules]
        for rule in found:
            yield replace(rules, rules=(*rules.rules, rule))
            yield replace(rules, rules=(rule, *rules.rules))


def _label(field: str, document: Document, value: Any) -> Label | None:
    found = findings_of(document).get("main image" if field == "images" else field)
    if found and (found.value == value or isinstance(value, list)):
        label = Label(document, found.value, 1.0, found.places)
    else:
        try:
            label = example_label(field, document, str(value))
        except InputError:
            return None
    if field in OFFER_FIELDS[:2] and label.places:
        label.places = [label.places[0], *_by_word_before(label.places[0], value), *label.places[1:]]
    return label


def _by_word_before(place: Place, value: Any) -> Iterator[Place]:
    """Where one text holds several amounts, no XPath tells them apart."""
    text = plain_digits(place.element.text_content()) if place.element is not None else ""
    start = 0
    for amount in find_amounts(text)[:_NEARBY_LEVELS] if len(find_amounts(text)) > 1 else ():
        if amount.value == value and (words := re.findall(r"[^\W\d]+", text[start : amount.start])):
            yield replace(place, suffix="", pattern=re.escape(words[-1]) + r"(\D{0,6}\d[\d.,\s]*\D{0,3})")
        start = amount.end


def _wording_rules(rules: RuleSet, wanted: Mapping[Document, str]) -> Iterator[Rule]:
    """Rules that give a fixed value where the stock line has just these words."""
    document, value = next(iter(wanted.items()))
    for rule in rules.of("availability"):
        first = rule.selectors[0]
        if first.kind == "xpath" and not rule.options.keys() & {"buy_control", "only_unavailable", "machine"}:
            for match in CompiledRule(Rule("", (xpath(first.value),))).matches(document)[:1]:
                if is_node(match.item) and (text := match.text(document)):
                    pattern = "^" + re.sub(r"\d+", r"\\d+", re.escape(text)).replace("\\ ", " ") + "$"
                    said = Selector("regex", pattern, then=(Selector("constant", value),))
                    yield Rule("availability", (xpath(f"({first.value})[1]", said),))


def _guards(shown: Sequence[HtmlElement], pages: Sequence[Document], others: Sequence[Document]) -> Iterator[str]:
    """XPaths, to things near the value, that find something on all these pages and on none of the others."""
    for element in shown:
        around = [element, *islice(element.iterancestors(), _NEARBY_LEVELS)]
        nearby = list(islice(dict.fromkeys(inner for up in around for inner in up.iter("*")), _NEARBY_ELEMENTS))
        paths = sorted({path for node in nearby for path in paths_to(node)[:4]})
        worded = [
            f"{path.xpath}[contains(., {xpath_literal(word)})]"
            for box in around[:2]
            for path in paths_to(box)[:1]
            for word in re.findall(r"[^\d\s.,]+", box.text_content())[:8]
        ]
        for test in [path.xpath for path in paths] + worded:
            if all(page.root.xpath(test) for page in pages) and not any(other.root.xpath(test) for other in others):
                yield test


def _guarded(rule: Rule, test: str) -> Rule:
    return replace(rule, selectors=(xpath(f"self::*[{test}]", *rule.selectors),))
