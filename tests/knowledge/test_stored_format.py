"""`format_1/` is a snapshot as version 0.1 wrote it. Never write it anew: add a folder for each later format."""

from datetime import date
from pathlib import Path

from stocktake.knowledge.snapshots import load_knowledge
from stocktake.sites.model import KnowledgeSource
from stocktake.storage import open_store


def test_a_snapshot_in_the_first_format_opens():
    store, source = open_store(Path(__file__).with_name("format_1")), KnowledgeSource(file="/shop/known.jsonl")
    known, taught = load_knowledge(store, [source], date(2026, 3, 2), exclude_site="shop")
    assert (known.name, known.brand, known.mpn) == ("Acme Z5", "Acme", "Z5-B")
    assert (int(known.gtins[0]), known.features) == (4006381333931, {"Weight": "540 g", "Größe": "L"})
    assert (taught.name, taught.features, taught.origin) == ("Acme Z6", {"Weight": "610 g"}, "site:rival")
