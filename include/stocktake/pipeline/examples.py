"""Corrections by example: rules are induced from them, and the gate checks them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from stocktake.errors import InputError
from stocktake.extract.product import Extractor
from stocktake.html.document import Document
from stocktake.html.tree import collapse
from stocktake.pipeline.job import Job
from stocktake.pipeline.lookup import places_of
from stocktake.pipeline.overrides import EXAMPLES_OPTION, examples_key, examples_of
from stocktake.quality.annotated import parsed
from stocktake.quality.checks import Check
from stocktake.record import Record
from stocktake.rules.model import Rule, RuleSet
from stocktake.sites.model import Override
from stocktake.text.availability import parse_availability
from stocktake.text.prices import parse_price

_POOL_PAGES = 30


def with_examples_learnt(
    job: Job, rules: RuleSet, again: Collection[str] = (), last_values: dict[str, str] | None = None
) -> RuleSet:
    """Induce rules for examples that have none, and for the fields in `again`.

    A shop may have changed a value since the example was written. `last_values` has what each page last gave.
    """
    for field in dict.fromkeys(override.field for override in job.site.overrides if override.example):
        key = examples_key(job.site, field)
        if field not in again and any(rule.options.get(EXAMPLES_OPTION) == key for rule in rules.of(field)):
            continue
        learnt = _induce(job, field, last_values or {}) or (_induce(job, field, {}) if last_values else [])
        if learnt:
            marked = [
                replace(r, mode="set", origin="override", options={**r.options, EXAMPLES_OPTION: key}) for r in learnt
            ]
            others = [rule for rule in rules.rules if rule.field != field or EXAMPLES_OPTION not in rule.options]
            rules = replace(rules, rules=(*marked, *others))
    return rules


def check_examples(
    job: Job, rules: RuleSet, last_values: dict[str, str]
) -> tuple[list[Check], list[str], dict[str, str]]:
    """A check for each example, warnings, and what each example's page gives now."""
    checks, warnings, values = [], [], {}
    examples = [override for override in job.site.overrides if override.example]
    for number, (example, document) in enumerate(zip(examples, _documents(job, examples), strict=True), 1):
        told = f"the example {example.field} = {example.example} on {example.page}"
        if document is None:
            warnings.append(f"{told} cannot be checked: that page is not in the catalog")
            continue
        record = Extractor(rules).extract(document.page)
        given = _value(record, example.field)
        holds = given is not None and _same(example.field, given, str(example.example))
        may_go = example.field not in Record.__slots__  # A custom field, such as a coupon.
        has_held = _id(example) in last_values and (given is not None or may_go)
        if not holds and has_held and _was_changed(example, document, record):
            warnings.append(f"{told} is out of date: the page now gives {given or 'nothing'}")
            holds = True
        if holds and given is not None:
            values[_id(example)] = str(given)
        says = f"{told} " + ("holds" if holds else f"does not hold: the rules give {given or 'nothing'}")
        checks.append(Check(f"example_{number}", example.field, float(holds), says, least=1))
    return checks, warnings, values


def _induce(job: Job, field: str, last_values: dict[str, str]) -> list[Rule]:
    examples = examples_of(job.site, field)
    shown = [
        (document, last_values.get(_id(example), str(example.example)))
        for example, document in zip(examples, _documents(job, examples), strict=True)
        if document
    ]
    places = range(0, len(job.pages), max(1, len(job.pages) // _POOL_PAGES))
    pool = [document for place in places if (document := parsed(job.pages[place]))]
    return _rules_for(field, shown, pool) if shown else []


def _rules_for(field: str, shown: list[tuple[Document, str]], pool: Sequence[Document] = ()) -> list[Rule]:
    from stocktake.induce.field_rules import rules_for_examples

    try:
        return rules_for_examples(field, shown, pool)
    except InputError:  # The value is not on the page, which the example's check reports.
        return []


def _was_changed(example: Override, document: Document, record: Record) -> bool:
    """The shop changed the value, rather than the rule its aim: the old one is gone, or is now the regular price."""
    if example.field == "price" and record.regular_price and _same("price", record.regular_price, str(example.example)):
        return True
    return not _rules_for(example.field, [(document, str(example.example))])


def _documents(job: Job, examples: list[Override]) -> list[Document | None]:
    places = places_of(job.pages, [str(example.page) for example in examples])
    return [None if place is None else parsed(job.pages[place]) for place in places]


def _id(example: Override) -> str:
    return f"{example.field} {example.example} {example.page}"


def _value(record: Record, field: str) -> Any:
    value = getattr(record, field) if field in Record.__slots__ else record.custom.get(field)
    if isinstance(value, list):
        return (" > ".join(value) if field == "breadcrumbs" else next(iter(value), None)) or None
    return value


def _same(field: str, given: Any, stated: str) -> bool:
    if field in {"price", "regular_price"}:
        return bool(given == parse_price(stated).amount)
    if field == "availability":
        return bool(given == parse_availability(stated))
    given, stated = collapse(str(given)).casefold(), collapse(stated).casefold()
    return stated in given if field in {"description", "images", "breadcrumbs"} else bool(given == stated)
