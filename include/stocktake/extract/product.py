"""A site's rules, applied to a page, give its record."""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from stocktake.errors import PageError
from stocktake.extract.attributes import find_attributes
from stocktake.extract.exclusion import Exclusion
from stocktake.extract.field_value import is_built_in, read_value
from stocktake.extract.fields import FieldReader, offer_reading, set_field, settle
from stocktake.extract.readers.offer import OFFER_FIELDS
from stocktake.extract.unused_boilerplate import unused_stretches
from stocktake.extract.variants.settle import settle_variants
from stocktake.html.document import Document, FastPath
from stocktake.html.page import Page, PageSet
from stocktake.record import LIST_FIELDS, Offer, Provenance, Record, Spec
from stocktake.rules.engine import CompiledRule, Match
from stocktake.rules.model import Rule, RuleSet
from stocktake.text.availability import UNAVAILABLE
from stocktake.text.currencies import share_a_sign
from stocktake.text.quantities import parse_value

Trace = Callable[[Rule, list[Match], Any], None]  # Is told each rule that ran, what it matched and the value read.

ASK_FOR_CURRENCY = "The currency stays empty until the site file gives it, as `currency: CODE`."
PAGES_WORTH_STUDYING = 200
_STUDIED_PAGES = 5
_SURE_CURRENCY = 0.8


@dataclass(frozen=True)
class _Field:
    name: str
    rules: list[CompiledRule]
    exclusions: list[Exclusion]
    is_custom: bool


class Extractor:
    """Compiles the rules once. `page_type` stays None on a page that no rule recognises."""

    def __init__(self, rules: RuleSet, currency: str | None = None) -> None:
        self.rules = rules
        self._currency = currency
        self.fast_path = FastPath(rules.known_slips) if rules.parser == "html5" else None
        self._known_names = frozenset({*rules.canonical_names, *rules.canonical_names.values()})
        by_field: dict[tuple[str, bool], list[Rule]] = {}
        for rule in rules.rules:
            by_field.setdefault((rule.field, not is_built_in(rule) and rule.field != "page_type"), []).append(rule)
        self._fields = [_plan(name, own, is_custom) for (name, is_custom), own in by_field.items()]
        self._box_rule = next((CompiledRule(rule) for rule in rules.of("price") if rule.options.get("also")), None)
        self._overridden = {rule.field for rule in rules.rules if rule.mode in ("set", "exclude") and is_built_in(rule)}

    def study(self, pages: PageSet) -> None:
        """Learn from a few of the pages what need not be parsed in the others. It pays from some hundred pages on."""
        if self.fast_path:
            sample = [pages[place] for place in range(0, len(pages), max(1, -(-len(pages) // _STUDIED_PAGES)))]
            plain, fast_path = self.fast_path, FastPath(self.rules.known_slips, unused_stretches(self.rules, sample))
            if all(guarded(page, self.read, fast_path) == guarded(page, self.read, plain) for page in sample):
                self.fast_path = fast_path

    def extract(self, page: Page) -> Record:
        return guarded(page, self.read, self.fast_path)

    def read(self, document: Document, trace: Trace | None = None) -> Record:
        record = Record(document.page.source, document.url)
        giving = {field.name: self._fill(record, field, document, trace) for field in self._fields}
        if price := giving.get("price"):
            self._fill_from_price_box(record, *price, document)
        if (mpn := giving.get("mpn")) and mpn[0].options.get("unless_sku") and record.mpn == record.sku:
            record.mpn = None
        if record.name and record.price is None and record.availability in UNAVAILABLE and (record.specs or record.sku):
            record.page_type = record.page_type or "product"  # With no offer it would look like an article.
        settle(record, document)
        self._settle_currency(record)
        settle_variants(record, document)
        if not record.specs and record.description and self._known_names:
            record.attributes = find_attributes(record.description, self._known_names)
        make_comparable([*record.specs, *record.attributes], self.rules.locale, self.rules.canonical_names)
        return record

    def _settle_currency(self, record: Record) -> None:
        """The site's pin decides where the page names no currency, or shows only a sign that the two share."""
        found, origin = record.currency, record.provenance.get("currency")
        is_guess = origin is None or origin.confidence < _SURE_CURRENCY
        if (
            self._currency
            and record.price is not None
            and (not found or (is_guess and share_a_sign(found, self._currency)))
        ):
            record.currency = self._currency
            record.provenance["currency"] = Provenance("override", 1.0)
        for variant in record.variants:
            if variant.price is not None:
                variant.currency = variant.currency or record.currency
        for offer in record.offers:
            offer.currency = offer.currency or record.currency

    def _fill_from_price_box(self, record: Record, rule: Rule, matches: list[Match], document: Document) -> None:
        """The fields that a price rule names in `also`, where no rule of their own gave a value."""
        if reading := offer_reading(rule, matches, document):
            record.provenance["price"].confidence = min(rule.confidence, round(reading.confidence, 2))
        elif box := self._box_rule:  # The price came from markup or a correction, and its box may show the same.
            rule, reading = box.rule, offer_reading(box.rule, box.matches(document), document)
        if not reading or reading.price != record.price:
            return
        signed = next((shown.amount.sign for shown in (reading.chosen, *reading.amounts) if shown.amount.sign), None)
        if not record.currency and signed and "currency" not in self._overridden:
            options = next((own.options for own in self.rules.of("currency")), {})
            if code := FieldReader(document, document.tree, options).read("currency", [signed]):
                record.currency, record.provenance["currency"] = code, Provenance("rule", _SURE_CURRENCY / 2)
        for name in str(rule.options.get("also", "")).split():
            is_open = (
                name in OFFER_FIELDS
                and name not in self._overridden
                and (name == "offers" or not getattr(record, name))
            )
            if is_open and (value := reading.value(name)):
                set_field(record, name, value)
                record.provenance.setdefault(name, Provenance("rule", record.provenance["price"].confidence))

    def _fill(
        self, record: Record, field: _Field, document: Document, trace: Trace | None
    ) -> tuple[Rule, list[Match]] | None:
        """Returns the first rule that gave a value, and what it matched."""
        first = None
        is_list = field.name in LIST_FIELDS or (field.name == "offers" and not field.is_custom)
        value: Any = None
        for compiled in field.rules:
            rule = compiled.rule
            is_check = value == "InStock" and rule.options.get("last_word") and first and _is_provisional(first[0])
            if value is not None and not is_check and not (is_list and rule.mode != "fallback"):
                continue
            if record.price is not None and rule.options.get("if_no_price"):
                continue
            matches = compiled.matches(document)
            found = read_value(rule, matches, document) if matches else None
            for exclusion in field.exclusions:
                found = found and exclusion.apply(found, document)
            if trace:
                trace(rule, matches, found)
            if found is None or found in ([], ""):
                continue
            if is_check and found == value:
                break
            if value is None or is_check:
                value, first = None, (rule, matches)
                origin = "override" if rule.origin == "override" else "rule"
                if field.name not in record.custom:  # A custom field may have the name of a newer one.
                    record.provenance[field.name] = Provenance(origin, rule.confidence)
            value = found if value is None else _joined(value, found)
        if value is not None and field.is_custom:
            record.custom[field.name] = value
        elif value is not None:
            set_field(record, field.name, value)
        return first


def guarded(page: Page, read: Callable[[Document], Record], fast_path: FastPath | None = None) -> Record:
    """The page's record. Whatever goes wrong with one page becomes its `error`, and ends nothing else."""
    try:
        return read(Document(page, fast_path))
    except PageError as error:
        return Record(page.source, page.url, error=str(error))
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        logging.getLogger("stocktake").debug("extraction failed on %s", page.source, exc_info=True)
        return Record(page.source, page.url, error=f"extraction failed: {type(error).__name__}: {error}")


def make_comparable(specs: list[Spec], locale: str | None, canonical_names: dict[str, str]) -> None:
    for spec in specs:
        spec.canonical_name = canonical_names.get(spec.name, spec.canonical_name)
        if typed := parse_value(spec.value, locale):
            spec.number, spec.unit, spec.boolean = typed.number, typed.unit, typed.boolean


def _is_provisional(rule: Rule) -> bool:
    """Markup and a template's line often go on saying `InStock` when the buy control has gone, or takes pre-orders."""
    return rule.origin != "override" and not rule.options.get("last_word")


def _joined(values: list[Any], more: list[Any]) -> list[Any]:
    if isinstance(more[0], Offer):
        return [*values, *(new for new in more if all((new.kind, new.price) != (o.kind, o.price) for o in values))]
    if not isinstance(more[0], Spec):
        return [*values, *(item for item in more if item not in values)]
    known = {(spec.name, spec.value, spec.section) for spec in values}
    return [*values, *(spec for spec in more if (spec.name, spec.value, spec.section) not in known)]


def _plan(name: str, rules: list[Rule], is_custom: bool) -> _Field:
    exclusions = [Exclusion(rule) for rule in rules if rule.mode == "exclude"]
    giving = [rule for rule in rules if rule.mode == "set"] or [rule for rule in rules if rule.mode != "exclude"]
    if any(exclusion.takes_all for exclusion in exclusions):
        giving = []
    # A person's rule is tried first; in a list it comes last, so that the learnt fallbacks still run.
    giving.sort(key=lambda rule: (rule.origin == "override") == (name in LIST_FIELDS))
    return _Field(name, [CompiledRule(rule) for rule in giving], exclusions, is_custom)
