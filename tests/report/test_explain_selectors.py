import pytest

from stocktake.html.document import Document
from stocktake.report.explain import explain
from stocktake.rules.model import Rule, RuleSet, Selector, xpath

PAGE = '<div class="box" data-note="Hello"><i>Note</i> Hello</div>'


@pytest.mark.parametrize(
    ("selector", "holders"),
    [
        (xpath("//div//text()"), ["i", "div"]),
        (xpath("//i/following-sibling::text()[1]"), ["div"]),
        (xpath("//div/text()[contains(., 'Hello') or .='[/]']"), ["div"]),
        (xpath("//div/@data-note | //i/text()"), ["div", "i"]),
        (xpath("count(//div) = 1", Selector("constant", "yes")), []),
        (xpath("substring-after(//div, ' ')"), []),
        (Selector("css", "div.box", then=(Selector("attribute", "data-note"),)), ["div"]),
    ],
)
def test_a_rule_that_gives_text_is_traced_to_its_elements(selector, holders):
    _, findings = explain(Document.from_html(PAGE), RuleSet((Rule("note", (selector,)),)))
    assert findings[-1].value
    assert [element.tag for element in findings[-1].elements] == holders
