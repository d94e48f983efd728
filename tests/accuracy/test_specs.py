"""Floors for induced rules on the real sites. Each site meets the floors of the whole, so the whole does too."""

import json
import random
import tarfile
from dataclasses import replace
from decimal import Decimal

import pytest

from benchmarks.spec_scores import pairs_of, tally, text_key
from stocktake.annotate.specs.blocks import SpecPage
from stocktake.extract.product import Extractor
from stocktake.html.document import Document
from stocktake.html.page import Page, PageList
from stocktake.induce.sampling import Sampler
from stocktake.induce.spec_rules import induce_spec_rules
from stocktake.knowledge.base import KnowledgeBase, KnownProduct
from stocktake.progress import LOGGED
from stocktake.rules.model import RuleSet
from tests.induce.spec_edits import HARMLESS, edited
from tests.semantic.round_trip import assert_round_trip


def spec_reader(pages, knowledge=None):
    """From specification rules alone, learnt with no browser."""
    sampler = Sampler(PageList(pages), LOGGED)
    sampler.fill(knowledge, ())
    studied = [SpecPage(each.document, each.product) for each in sampler.products]
    extractor = Extractor(RuleSet(tuple(induce_spec_rules(studied, knowledge).rules)))
    return lambda page: pairs_of(extractor.extract(page).specs)


def test_pairs_with_a_knowledge_base(induced):
    found = tally(zip(induced.site.gold, (pairs_of(record.specs) for record in induced.records), strict=True))
    assert found.precision >= 0.98
    assert found.recall >= 0.97


def test_pairs_of_unseen_pages_with_no_knowledge_base(induced):
    labelled = list(zip(induced.site.gold, induced.site.pages, strict=True))
    read = spec_reader([page for _, page in labelled[:15]])
    assert tally((row, read(page)) for row, page in labelled[15:45]).f1 >= 0.95


@pytest.mark.parametrize(("field", "key"), [("name", text_key), ("price", Decimal)])
def test_names_and_prices(induced, field, key):
    outcomes = [
        (found := getattr(record, field)) is not None and key(found) == key(row[field])
        for row, record in zip(induced.site.gold, induced.records, strict=True)
        if row.get(field) and not row[field].endswith("...")  # Some public labels are cut short.
    ]
    assert sum(outcomes) >= 0.97 * len(outcomes)


def test_rules_keep_their_recall_under_harmless_edits(induced):
    extractor = Extractor(replace(induced.rules, rules=induced.rules.of("specs")))
    pages = [(row, Document(induced.site.pages[place])) for place, row in enumerate(induced.site.gold[:4])]

    def right(change):
        return tally(
            ({"pairs": row["pairs"]}, pairs_of(extractor.read(change(page)).specs)) for row, page in pages
        ).right

    before = right(lambda page: page)
    for name, edit in HARMLESS.items():
        assert right(lambda page, edit=edit: edited(page, edit)) >= 0.95 * before > 0, name


def test_rules_survive_rdf(induced):
    assert_round_trip(induced.rules, [induced.site.pages[0], induced.site.pages[1]])


@pytest.mark.shared
def test_the_mirror_gives_its_tables_and_not_the_lists_in_its_descriptions(shared):
    gold = [json.loads(line) for line in (shared / "data/shops/atsurgical.gold.jsonl").read_text("utf-8").splitlines()]
    gold = random.Random(0).sample(gold, 150)
    paths = {f"atsurgical{row['path']}index.html": row["path"] for row in gold}
    with tarfile.open(shared / "data/shops/atsurgical.tar.xz") as archive:
        bodies = {paths[file.name]: archive.extractfile(file).read() for file in archive if file.name in paths}
    pages = [Page(row["path"], f"http://shop.example{row['path']}", bodies[row["path"]]) for row in gold]
    known = [KnownProduct(row["path"], row["name"], features=dict(row["pairs"])) for row in gold if row["pairs"]]
    for knowledge in (KnowledgeBase(known[:10]), None):
        found = tally(zip(gold, map(spec_reader(pages, knowledge), pages), strict=True))
        assert found.right > 0 == found.wrong == found.missed
