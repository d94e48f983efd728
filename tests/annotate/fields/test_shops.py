"""Shops in the manner of their platforms. A page in each state is read alone, and by rules learnt on plain pages.

A file in `shops/` has a `page` with `{{slots}}`, their `plain` contents, and what to `expect` of product number 12.
Each of its `states` replaces some slots and some expected values. An empty string expects no value.
"""

import re
import tomllib
from decimal import Decimal
from functools import cache
from pathlib import Path

import pytest

from stocktake.annotate.fields.judge import judge_fields
from stocktake.extract.product import Extractor
from stocktake.html.document import Document
from stocktake.induce.field_rules import induce_field_rules
from stocktake.rules.model import RuleSet

SHOPS = {file.stem: tomllib.loads(file.read_text("utf-8")) for file in sorted(Path(__file__).parent.glob("shops/*"))}
MODELS = "Alva Brio Cora Dune Elba Faro Gaia Halo Iris Juno Kilo Luna Mira".split()  # noqa: SIM905


def page_of(shop, number, state=None):
    slots = {"n": str(number), "model": MODELS[number], **shop["plain"], **(state or {})}

    def filled(text):
        return re.sub(r"\{\{(\w+)\}\}", lambda slot: filled(slots.get(slot[1], "")), text)

    return Document.from_html(filled(shop["page"]), filled(shop["url"]))


@cache
def rules_of(name):
    pages = [page_of(SHOPS[name], number) for number in range(1, 7)]
    return Extractor(RuleSet(tuple(induce_field_rules(pages[:3], pages))))


def faults(name, state, way):
    shop = SHOPS[name]
    changes = shop["states"].get(state, {})
    page = page_of(shop, 12, changes)
    record = judge_fields(page) if way == "alone" else rules_of(name).extract(page.page)
    found = record.to_dict() | {"offers": " ".join(f"{o.kind}:{o.price}" for o in record.offers if o.price)}
    expected = {"regular_price": ""} | shop["expect"] | changes.get("expect", {})
    return {
        field: (found[field], value)
        for field, value in expected.items()
        if comparable(field, found[field]) != comparable(field, value)
    }


def comparable(field, value):
    return Decimal(value) if value and field.endswith("price") else value or None


def cases():
    for name, shop in SHOPS.items():
        ways = shop.get("ways", ["alone", "rules"])
        for state in [*shop["states"], *["plain"] * ("rules" in ways)]:
            failures = shop["states"].get(state, {}).get("known_failures", {})
            for way in ways:
                marks = [pytest.mark.xfail(reason=failures[way], strict=True)] if way in failures else []
                yield pytest.param(name, state, way, marks=[*marks, pytest.mark.xdist_group(name)])


@pytest.mark.parametrize(("name", "state", "way"), list(cases()))
def test_shop(name, state, way):
    assert faults(name, state, way) == {}
