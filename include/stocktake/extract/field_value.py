"""Which reader turns a rule's matches into its field's value."""

from __future__ import annotations

from typing import Any

from stocktake.extract.fields import read_field
from stocktake.extract.specs import read_specs
from stocktake.extract.variants.read import read_variants
from stocktake.html.document import Document
from stocktake.html.tree import collapse
from stocktake.record import LIST_FIELDS, SCALAR_FIELDS
from stocktake.rules.engine import Match
from stocktake.rules.model import Rule


def is_built_in(rule: Rule) -> bool:
    """Whether the rule fills a field of the record, not a custom one.

    Custom fields named like the newer fields, such as `rating`, are older than those and stay custom.
    """
    return rule.field in SCALAR_FIELDS or rule.field in LIST_FIELDS or bool(rule.options.get("built_in"))


def read_value(rule: Rule, matches: list[Match], document: Document) -> Any:
    if rule.field == "specs":
        return read_specs(matches, document)
    if rule.field == "variants":
        return read_variants(rule, matches, document)
    if is_built_in(rule):
        return read_field(rule.field, rule, matches, document)
    return next(filter(None, (collapse(match.text(document)) for match in matches)), None)
