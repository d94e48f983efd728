import json

import pytest

from stocktake.errors import InputError
from stocktake.extract.product import Extractor
from stocktake.html.document import Document
from stocktake.html.page import Page
from stocktake.rules.engine import CompiledRule
from stocktake.rules.file import dump_rules, load_rules, rules_version
from stocktake.rules.model import Rule, RuleSet, Selector, xpath

PAGE = Document.from_html("<ul><li id=a><b>Weight: 5 g</b><li id=b>bare<li><b>Size: L</b></ul>")
NAME = Rule("name", (Selector("css", "b", then=(Selector("slice", ":"),)),), min_count=1)
ITEM = Rule("item", (xpath("//li"),), children=(NAME,))


def test_a_child_that_is_missing_drops_its_parent():
    assert [match.of("name")[0].text(PAGE) for match in CompiledRule(ITEM).matches(PAGE)] == ["Weight", "Size"]


def test_a_result_without_its_identifier_is_dropped():
    rule = Rule("item", (xpath("//li"),), identifier=(Selector("attribute", "id"),))
    assert [match.identifier for match in CompiledRule(rule).matches(PAGE)] == ["a", "b"]


def test_rule_file_round_trip():
    rules = RuleSet((ITEM, Rule("price", options={"scale": 100, "mark": ",", "on": True})), learnt_from={"pages": 3})
    assert load_rules(dump_rules(rules)) == rules
    assert rules_version(rules) == rules_version(RuleSet(rules.rules)) != rules_version(RuleSet((ITEM,)))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, "upgrade"),
        ({"format": "other"}, "not a Stocktake rule file"),
        ({"rules": [{"field": "name", "selector": []}]}, r"rules\.0\.selector: unknown key"),
        ({"rules": [{"field": "name", "selectors": [{"kind": "xpath", "value": "//["}]}]}, "invalid xpath"),
        ({"rules": [{"field": "name", "selectors": [{"kind": "magic"}]}]}, "unknown selector kind"),
    ],
)
def test_a_bad_rule_file_names_the_cause(change, message):
    with pytest.raises(InputError, match=f"r.json.*{message}"):
        load_rules(json.dumps({**json.loads(dump_rules(RuleSet())), **change}), "r.json")


def test_a_pattern_that_backtracks_without_end_costs_only_its_page():
    rules = RuleSet((Rule("sku", (Selector("regex", r"^(a|aa)+$"),)),))
    assert "ran for over 1 s" in Extractor(rules).extract(Page.from_html("a" * 200 + "!")).error
