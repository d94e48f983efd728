import shutil
from pathlib import Path

import pytest

from stocktake.archive.index import Row
from stocktake.archive.store import Archive
from stocktake.crawl.refresh.collect import collect
from stocktake.errors import StocktakeError
from stocktake.sites.model import Site, Source
from stocktake.storage import open_store
from tests.crawl.refresh.night_shop import bodies, day, entries


def test_the_first_format_still_opens_and_is_built_on(tmp_path):
    """Never regenerate this fixture: it stands for the archives that users already have."""
    store = open_store(shutil.copytree(Path(__file__).parent / "archive_format_1", tmp_path / "home"))
    archive = Archive(store, "shop")
    assert archive.days() == [day(1), day(2)]
    assert ("4.00" in bodies(store, 1)["/p/mug"], "5.00" in bodies(store, 2)["/p/mug"]) == (True, True)
    assert [(path, entry.seen, entry.variants_json) for path, entry in entries(store, 2).items()] == [
        ("/p/kettle", True, None),
        ("/p/mug", True, "[]"),
    ]
    assert b"Kettle - Large" in archive.day(day(2)).variant_pages(0)[0].body
    assert archive.day(day(2)).stylesheet("https://shop.example/site.css") == b"h1{}"
    assert (list(archive.day(day(2)).statements()), list(archive.day(day(2)).listings())) == ([[], []], [])

    pan = entries(store, 1)["/p/pan"]
    (tmp_path / "pan.html").write_text("<html><h1>Pan</h1></html>")
    (tmp_path / "urls.tsv").write_text(f"pan.html\t{pan.url}")
    collect(store, Site(name="shop", source=Source(folder=str(tmp_path))), day(3))
    assert entries(store, 3)["/p/pan"].product_id == pan.product_id


def test_rows_are_reached_across_the_blocks_of_the_index(tmp_path):
    archive = Archive(open_store(tmp_path), "shop")
    archive.save_day(day(1), (Row(str(number), f"{number}.html", error="lost") for number in range(1201)), {})
    archived = archive.day(day(1))
    assert [entry.product_id for entry in archived.entries(498, 502)] == ["498", "499", "500", "501"]
    assert [archived[index].source for index in (1200, 0, -2)] == ["1200.html", "0.html", "1199.html"]
    assert len(archived) == len(list(archived.entries())) == 1201
    with pytest.raises(IndexError):
        archived[1201]
    with pytest.raises(StocktakeError, match="has no day 2026-03-02"):
        archive.day(day(2))


def test_the_second_format_opens_with_its_statements(tmp_path):
    """Never regenerate this fixture either. Its second day is a cheap night."""
    store = open_store(shutil.copytree(Path(__file__).parent / "archive_format_2", tmp_path / "home"))
    archived = Archive(store, "shop").day(day(2))
    said = dict(zip(entries(store, 2), archived.statements(), strict=True))["/products/corvo-skillet-t1005"]
    assert {(each.witness, str(each.price), each.availability) for each in said} == {
        ("card", "165.17", "OutOfStock"),
        ("feed", "165.17", "OutOfStock"),
    }
    assert [entry.refreshed_by for entry in archived.entries() if entry.seen].count("feed") == 3
    assert any(b'"165.17"' in page.body for page in archived.listings())
    assert "€165.17" in bodies(store, 2)["/products/corvo-skillet-t1005"]
