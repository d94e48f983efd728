"""Floors for fields. The model was trained on the Zyte and Fathom pages: those floors only guard against harm."""

import gzip
import json
from decimal import Decimal

import pytest

from benchmarks.fields import alone, by_rules, read_mirror, site_gold
from benchmarks.real_sites import DATA, RealSite
from stocktake.annotate.fields.judge import judge_fields
from stocktake.html.document import Document
from stocktake.html.page import Page
from stocktake.text.prices import parse_price
from training.elements.scoring import Scores

pytestmark = pytest.mark.shared


def rows(folder):
    return [json.loads(line) for line in (folder / "gold.jsonl").read_text(encoding="utf-8").splitlines()]


def scored(folder, renderer=None):
    scores = Scores()
    for row in rows(folder):
        body = gzip.decompress((folder / f"pages/{row['id']}.html.gz").read_bytes())
        document = Document(Page(row["id"], row["url"], body))
        if renderer:
            renderer.render(document)
        scores.add(judge_fields(document), row)
    return scores


@pytest.mark.parametrize(
    ("name", "floors"),
    [
        ("zyte", {"price": 0.92, "sku": 0.90, "availability": 0.95}),
        ("fathom", {"price": 0.94, "image": 0.88, "name": 0.97}),
    ],
)
def test_public_sets_with_no_browser(shared, name, floors):
    scores = scored(shared / "data/fields" / name)
    assert all(scores.f1()[field] >= floor for field, floor in floors.items()), (scores.f1(), scores.faults)


def test_every_tricky_page(shared, renderer):
    assert scored(shared / "data/fields/tricky", renderer).faults == []


def test_pages_of_other_shops_judged_alone():
    sites = [RealSite(gold.parent) for gold in sorted(DATA.glob("*/gold.jsonl"))]
    tally = alone([(site_gold(site.gold[n]), site.pages[n]) for site in sites for n in range(5)])
    assert min(tally.share("name"), tally.share("price")) >= 0.92, tally.faults


def test_induced_rules_on_the_mirror(shared, renderer):
    tally = by_rules(*read_mirror(shared / "data/shops"), renderer)
    assert len(tally.labelled) == 6
    assert all(tally.share(field) >= (0.98 if field == "images" else 0.99) for field in tally.labelled), tally.faults


def test_price_strings(shared):
    labelled = [row for row in rows(shared / "data/prices") if row["text"] and row["amount"]]
    wrong = [
        row
        for row in labelled
        if parse_price(row["text"], row.get("decimal_separator")).amount != Decimal(row["amount"])
    ]
    assert len(wrong) <= 0.025 * len(labelled), wrong
