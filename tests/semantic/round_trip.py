"""Checks that rules survive RDF. The accuracy tests call this with the rules that they induce."""

from stocktake.rules.file import dump_rules, load_rules, rules_version
from stocktake.semantic.rdf import formats
from stocktake.semantic.rdf.read import read_graph
from stocktake.semantic.rdf.write import write_graph
from stocktake.semantic.scrapers.from_rdf import scrapers_in
from stocktake.semantic.scrapers.model import Scraper
from stocktake.semantic.scrapers.to_rdf import scraper_graph


def through_rdf(rules, syntax=formats.TURTLE, mappings=True):
    written = write_graph(scraper_graph(Scraper("shop", rules), mappings=mappings), syntax)
    (scraper,) = scrapers_in(read_graph(written), "file")
    return scraper.rules


def assert_round_trip(rules, pages):
    """The rules come back the same from every syntax, and extract the same records from the pages."""
    from stocktake.extract.product import Extractor

    stored = load_rules(dump_rules(rules))
    for syntax in formats.STANDARD:
        back = through_rdf(rules, syntax)
        assert back == stored, syntax.name
        assert rules_version(back) == rules_version(rules), syntax.name
    before, after = Extractor(rules), Extractor(back)
    pages = list(pages)
    assert pages
    for page in pages:
        assert after.extract(page).to_json() == before.extract(page).to_json(), page.source
