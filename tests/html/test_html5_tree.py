"""The faster parser gives what lxml gives, and is not used where it does not."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stocktake.extract.product import Extractor
from stocktake.extract.specs import block_rule
from stocktake.html.document import Document, FastPath
from stocktake.html.page import Page, PageList
from stocktake.induce.parser_choice import with_parser_chosen
from stocktake.rules.model import Rule, RuleSet, xpath

WORD = "contains(concat(' ', normalize-space(@class), ' '), ' price ')"
PATHS = [
    f"//span[{WORD}]",
    f"(//*[{WORD}])[2]",
    "//div[@id='main']//b",
    "//div[@id='main'][2]",
    "//div[contains(@class, 'ric')]/*[1]",
    "//div[contains(@class, 'ric')] | //li",
    "//div[@class='Price']/@id",
    "//b[normalize-space(text())='Weight:']/following-sibling::text()[1]",
    "//table//tr/*[last()]",
    "count(//li)",
    "//script",
]
RULES = RuleSet((
    *(Rule(f"custom_{number}", (xpath(path),)) for number, path in enumerate(PATHS)),
    *(Rule(field, (xpath(PATHS[0]),)) for field in ("price", "currency", "name")),
    *(Rule(field, (xpath("//div[@id='main']"),)) for field in ("description", "breadcrumbs", "images")),
    block_rule((xpath("//body"),)),
))  # fmt: skip

texts = st.sampled_from(
    ["Weight:", "1,20 €", "$5", " ", "\n", "a&amp;b", "&nbsp;", "Ünï 語", "x\x0by", "x\x00y", "x\x1ay",
     "<!-- c -->", "<br>", "<img src=a.png>", "<script>1<2</script>", "<style>b{}</style>", "Size: L"]
)  # fmt: skip
attributes = st.sampled_from(["", " id=main", " class=price", ' class=" old\tprice "', " class=Price id=x", " hidden"])


def element(tags, inside):
    return st.builds("<{0}{1}>{2}</{0}>".format, st.sampled_from(tags), attributes, inside)


def several(parts):
    return st.lists(parts, max_size=4).map("".join)


inline = st.recursive(texts, lambda inner: element(["span", "b", "del"], several(inner)), max_leaves=5)
blocks = st.recursive(
    inline,
    lambda inner: st.one_of(
        element(["div", "section"], several(inner)),
        element(["p", "h2"], several(inline)),
        element(["ul"], several(element(["li"], inner))),
        element(["dl"], several(element(["dt", "dd"], inline))),
        element(["table"], several(element(["tr"], several(element(["td", "th"], inline))))),
    ),
    max_leaves=12,
)
pages = several(blocks).map(lambda body: Page.from_html(f"<html><body><div id=main>{body}</div>", "https://a.example/"))


@settings(max_examples=200)
@given(pages)
def test_on_well_nested_markup_both_parsers_give_the_same_record(page):
    plain = Extractor(RULES).extract(page)
    assert plain.error is None
    assert Extractor(replace(RULES, parser="html5")).extract(page) == plain


@given(pages, st.sampled_from(PATHS[:-2]))
def test_an_xpath_selects_the_same_in_both_trees(page, path):
    def selected(tree):
        return [item if isinstance(item, str) else tree.text(item) for item in tree.select(tree.root, path)]

    assert selected(Document(page, FastPath()).tree) == selected(Document(page).tree)


@pytest.mark.parametrize(
    "body",
    [
        "<table><tr><div id=main><table><tr><td>Size<td>L</table></div></table>",
        "<div id=main><dl><dt>Size<dd>L<strong></dd></dl> <dl><dt>Weight<dd>1 kg</dl></div>",
        "<table><tr><td><font>Size<td><font>L<tr><td><font>Weight<td><font>1 kg</table>",
    ],
)
def test_slips_in_pasted_text_give_the_same_record(body):
    rules = RuleSet(
        (Rule("name", (xpath("//div[@id='main']/*[2]"),)), block_rule((xpath("//*[@id='main'] | //table"),)))
    )
    page = Page.from_html(body)
    plain = Extractor(rules).extract(page)
    assert plain.specs
    assert Extractor(replace(rules, parser="html5")).extract(page) == plain


def test_one_page_that_reads_differently_keeps_the_shop_on_lxml():
    rules = RuleSet((Rule("name", (xpath("//div[@id='name']"),)),))
    tidy = [Page.from_html(f"<div id=name>Lamp {number}</div><p>In stock") for number in range(20)]
    assert with_parser_chosen(rules, PageList(tidy)).parser == "html5"
    self_closed = Page.from_html("<div id=name><div/>Lamp</div><p>In stock")
    assert with_parser_chosen(rules, PageList([*tidy, self_closed])).parser == "lxml"
