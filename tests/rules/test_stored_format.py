"""`format_1/` holds rules as version 0.1 wrote them. Never write it anew: add a folder for each later format."""

from decimal import Decimal
from pathlib import Path

from stocktake.extract.product import Extractor
from stocktake.html.page import Page
from stocktake.pipeline.rulebook import Rulebook
from stocktake.rules.file import rules_version
from stocktake.storage import open_store

FOLDER = Path(__file__).with_name("format_1")


def test_rules_in_the_first_format_open_and_extract():
    rulebook = Rulebook(open_store(FOLDER), "shop")
    version = rulebook.ledger().current
    rules = rulebook.load(version)
    assert rules_version(rules) == version
    record = Extractor(rules).extract(Page("page", "https://shop.example/p", (FOLDER / "page.html").read_bytes()))
    assert (record.page_type, record.name, record.sku) == ("product", "Calvex Birch S120 Speaker 40 W", "SPE-10003")
    assert (record.price, record.currency, record.availability) == (Decimal("65.50"), "EUR", "InStock")
    assert (record.images, record.breadcrumbs) == (["https://shop.example/images/1003.png"], ["Audio", "Speakers"])
    assert (len(record.specs), record.specs[5].section, record.specs[5].value) == (10, "Build", "1645 g")
    assert [variant.sku[-2:] for variant in record.variants] == ["BL", "SI", "FO"]
