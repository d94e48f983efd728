"""Floors for URL clustering, pagination and the crawl of the mirror. docs/figures/crawl.md has the figures."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.completeness import is_honest, trials
from benchmarks.mirrors import Mirror
from stocktake.crawl.discovery.paging import find_paging
from stocktake.crawl.urls.normal import normalise
from stocktake.html.document import Document
from stocktake.html.page import Page

pytestmark = pytest.mark.shared


def score(shared, suite):
    command = [
        sys.executable,
        shared / "score.py",
        suite,
        "--json",
        "--command",
        Path(sys.executable).parent / "stocktake",
    ]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def test_url_clusters(shared):
    scores = score(shared, "urls")["all"]
    assert scores["recall"] >= 0.98
    assert scores["others_rejected"] >= 0.75
    assert scores["cost"] <= 0.05


def test_crawl_of_the_mirror(shared):
    scores = score(shared, "crawl")["atsurgical"]
    assert scores["precision"] == 1
    assert scores["recall"] >= 0.995
    assert scores["fetches_per_product"] <= 1.5


@pytest.mark.parametrize("name", ["homestore", "mimistok", "cypher", "scooterworld"])
def test_a_real_shop_gives_its_products_three_nights_running(shared, tmp_path, name):
    mirror = Mirror(shared / "data" / "mirrors" / f"{name}.tar.xz", tmp_path)
    found = first = mirror.discover()
    assert mirror.found(first) >= mirror.reachable
    assert len(mirror.found(first)) == len(first.products)
    assert first.complete is not False
    for _ in range(2):
        found = mirror.discover(memory=found.memory)
        assert {product.url for product in found.products} == {product.url for product in first.products}
    assert all(is_honest(*trial) for trial in trials(mirror, 3))


def test_pagination(shared):
    folder = shared / "data" / "pagination"
    nexts, rights = [], []
    for row in map(json.loads, (folder / "gold.jsonl").read_text().splitlines()):
        body = gzip.decompress((folder / "pages" / f"{row['id']}.html.gz").read_bytes())
        paging = find_paging(Document(Page(row["id"], row["url"], body, f"text/html; charset={row['encoding']}")))
        found = set(map(normalise, [*paging.onward, *paging.back]))
        labelled = {normalise(url) for kind in ("next", "prev", "page") for url in row.get(kind, [])}
        nexts += [normalise(row["next"][0]) in found] if row.get("next") else []
        rights += [url in labelled for url in found - {normalise(row["url"])}]
    print(f"next pages found: {sum(nexts)} of {len(nexts)}; links that are right: {sum(rights)} of {len(rights)}")
    assert sum(nexts) / len(nexts) >= 0.95
    assert sum(rights) / len(rights) >= 0.8
