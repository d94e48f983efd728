"""A site file's overrides, as rules."""

from __future__ import annotations

from dataclasses import replace

from stocktake.errors import InputError
from stocktake.extract.specs import block_rule
from stocktake.record import LIST_FIELDS
from stocktake.rules.engine import CompiledRule
from stocktake.rules.model import Rule, RuleSet, Selector
from stocktake.sites.model import Override, Site

EXAMPLES_OPTION = "examples"  # On a rule that was induced from examples: which ones.
_JSON_SCRIPTS = "//script[contains(@type, 'json')]"


def with_overrides(learnt: RuleSet, site: Site) -> RuleSet:
    """The rules that run. Selectors are added from the site file each time, so they outlive any induction."""
    kept = [
        rule
        for rule in learnt.rules
        if rule.options.get(EXAMPLES_OPTION, "") in {"", examples_key(site, rule.field)}
        and (rule.field != "variants" or site.variants.embedded)
    ]
    own = selector_rules(site)
    # The faster parser was compared with lxml on the learnt rules alone.
    parser = "lxml" if any(rule.selectors for rule in own) else learnt.parser
    return replace(learnt, rules=(*own, *kept), locale=site.locale or learnt.locale, parser=parser)


def selector_rules(site: Site) -> list[Rule]:
    """Raises InputError for an invalid selector."""
    rules = []
    for number, override in enumerate(site.overrides, 1):
        if not override.example:
            try:
                rules.append(CompiledRule(_rule(override)).rule)
            except InputError as error:
                raise InputError(f"{site.name}: overrides[{number}]: {error}") from error
    return rules


def examples_of(site: Site, field: str) -> list[Override]:
    return [override for override in site.overrides if override.field == field and override.example]


def examples_key(site: Site, field: str) -> str:
    return "; ".join(f"{example.example} on {example.page}" for example in examples_of(site, field))


def _rule(override: Override) -> Rule:
    field, mode = override.field, override.action
    only_regex = not (override.css or override.xpath or override.json_path)
    if mode == "exclude" and only_regex:
        options = {"matching": override.regex} if override.regex else {}
        if override.regex:
            CompiledRule(Rule(field, (Selector("regex", override.regex),)))
        return Rule(field, mode=mode, origin="override", options={**options})
    selectors = _pipe(override, only_regex)
    rule = block_rule(selectors) if field == "specs" else Rule(field, selectors)
    return replace(rule, mode="fallback" if mode == "add" and field not in LIST_FIELDS else mode, origin="override")


def _pipe(override: Override, only_regex: bool) -> tuple[Selector, ...]:
    """Element, attribute, JSON path, regular expression: each narrows what the one before it found."""
    xpath = override.xpath or (_JSON_SCRIPTS if override.json_path and not override.css else None)
    steps = {
        "css": override.css,
        "xpath": xpath,
        "attribute": override.attribute,
        "json": override.json_path,
        "regex": override.regex,
    }
    piped: tuple[Selector, ...] = ()
    for kind, value in reversed(steps.items()):
        if value:
            piped = (Selector(kind, value, {"source": True} if only_regex else {}, piped),)
    return piped
