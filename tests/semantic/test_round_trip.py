import dataclasses
import random

import pytest
import rdflib
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from rdflib.compare import isomorphic

from stocktake.html.page import Page
from stocktake.rules.model import Rule, RuleSet, Selector, xpath
from stocktake.semantic.rdf import formats
from stocktake.semantic.rdf.read import read_graph
from stocktake.semantic.rdf.write import write_graph
from stocktake.semantic.scrapers import vocabulary
from stocktake.semantic.scrapers.from_rdf import scrapers_in
from stocktake.semantic.scrapers.model import Scraper
from stocktake.semantic.scrapers.to_rdf import scraper_graph
from tests.semantic.round_trip import assert_round_trip, through_rdf
from tests.semantic.world import KETTLE, RDFLIB_NAMES, SHOP_RULES

AWKWARD = [
    "",
    " ",
    "\n",
    " a ",
    "a\r\nb",
    "a\nb",
    "b\na",
    "\x00",
    "\ud800",
    '"\\',
    "<&>]]>",
    "true",
    "1",
    "Html",
    "é\x85",
]

texts = st.sampled_from(AWKWARD) | st.text(max_size=4)
iris = st.sampled_from(["https://schema.org/name", "http://rdfs.org/sioc/ns#Post", "urn:x:1", "a:b"]) | texts
values = texts | st.booleans() | st.integers() | st.floats(allow_nan=False)
options = st.dictionaries(st.sampled_from(["index", "format", "keyword", "min_x", "text"]) | texts, values, max_size=2)
kinds = st.sampled_from(sorted(vocabulary.CLASS_OF_KIND)) | texts
counts = st.none() | st.integers(-1, 3)
evidence = st.recursive(
    values | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=5,
)


def tuples(of):
    return st.lists(of, max_size=2).map(tuple)


def selectors(then):
    return tuples(st.builds(Selector, kinds, texts, options, then))


def rules(children):
    parts = {
        "field": st.sampled_from(["", "price", "specs"]) | iris,
        "selectors": selectors(selectors(st.just(()))),
        "children": children,
        "identifier": selectors(st.just(())),
        "types": tuples(iris),
        "min_count": counts,
        "max_count": counts,
        "mode": st.sampled_from(["fallback", "add", "set", "exclude"]),
        "origin": st.sampled_from(["induced", "override", "imported"]),
        "confidence": st.floats(0, 1),
        "options": options,
        "more_fields": tuples(iris),
        "same_as": tuples(iris),
        "superclasses": tuples(iris),
        "presentation": options,
    }
    assert set(parts) == {field.name for field in dataclasses.fields(Rule)}, "teach the RDF export the new field"
    return tuples(st.builds(Rule, **parts))


SET_PARTS = {
    "rules": rules(rules(st.just(()))),
    "locale": st.none() | texts,
    "parser": st.sampled_from(["lxml", "html5"]),
    "known_slips": st.sampled_from([(), ("p > b", "div.a > i")]),
    "needs_rendering": st.booleans(),
    "canonical_names": st.dictionaries(texts, texts, max_size=2),
    "learnt_from": st.dictionaries(texts, evidence, max_size=2),
}
SHOP = RuleSet(
    (
        Rule("price", (xpath("//b", Selector("slice", " ", {"index": -1})),), options={"scale": 100, "mark": ","}),
        Rule("price", (xpath("//i"), xpath("//u")), confidence=0.25),
        Rule(
            "specs", (xpath("//table"),), (Rule("pair", (xpath(".//tr"),), (Rule("name"), Rule("value"))),), mode="add"
        ),
    ),
    locale="de",
    canonical_names={"Gewicht": "Weight", "Größe\r": "Size\x01"},
    learnt_from={"sample": ["b.html", "a.html", "b.html"], "share": 1.0, "none": None},
)


def typed(value):
    """Tells 1, 1.0 and True apart, which == does not."""
    if dataclasses.is_dataclass(value):
        return typed(vars(value))
    if isinstance(value, dict):
        return {name: typed(each) for name, each in value.items()}
    return [typed(each) for each in value] if isinstance(value, (list, tuple)) else repr(value)


def test_the_property_covers_every_field():
    assert set(SET_PARTS) == {field.name for field in dataclasses.fields(RuleSet)}
    assert [field.name for field in dataclasses.fields(Selector)] == ["kind", "value", "options", "then"]


@settings(suppress_health_check=list(HealthCheck))
@given(st.builds(RuleSet, **SET_PARTS), st.booleans())
def test_any_rule_set_comes_back_the_same(rule_set, mappings):
    for syntax in formats.STANDARD:
        assert typed(through_rdf(rule_set, syntax, mappings)) == typed(rule_set), syntax.name
    lines = write_graph(scraper_graph(Scraper("s", rule_set), mappings=mappings), formats.N_TRIPLES).split(b"\n")
    random.Random(0).shuffle(lines)
    assert typed(scrapers_in(read_graph(b"\n".join(lines)), "s")[0].rules) == typed(rule_set)


@pytest.mark.parametrize("syntax", formats.STANDARD, ids=lambda syntax: syntax.name)
def test_rules_survive_a_second_library(syntax):
    graph = scraper_graph(Scraper("shop", SHOP, ("https://shop.example/*",)))
    other = rdflib.Graph().parse(data=write_graph(graph, syntax), format=RDFLIB_NAMES[syntax.name])
    assert isomorphic(other, rdflib.Graph().parse(data=write_graph(graph, formats.N_TRIPLES), format="nt"))
    (back,) = scrapers_in(read_graph(other.serialize(format=RDFLIB_NAMES[syntax.name]).encode()), "file")
    assert typed(back) == typed(Scraper("shop", SHOP, ("https://shop.example/*",)))


def test_the_export_is_structured_rdf():
    graph = rdflib.Graph().parse(data=write_graph(scraper_graph(Scraper("shop", SHOP)), formats.TURTLE))
    rows = graph.query("""PREFIX sc: <http://lab.gsi.dit.upm.es/scraping.rdf#>
        SELECT ?xpath
        WHERE { ?scraper sc:extracts/sc:subfragment+/sc:selector [ a sc:XPathSelector ; rdf:value ?xpath ] }""")
    assert {str(row.xpath) for row in rows} == {"//b", "//i", "//u", "//table", ".//tr"}


@pytest.mark.parametrize("syntax", formats.STANDARD, ids=lambda syntax: syntax.name)
def test_awkward_text_comes_back_in_every_place(syntax):
    made = [Rule(text, (Selector("slice", text, {"keyword": text, text: text}),), types=(text,)) for text in AWKWARD]
    assert through_rdf(RuleSet(tuple(made)), syntax) == RuleSet(tuple(made))


def test_imported_rules_extract_the_same_records():
    assert_round_trip(SHOP_RULES, [Page.from_html(KETTLE, "https://shop.example/k2")])
