import pickle
from datetime import UTC, datetime

import pytest

from stocktake.archive.store import Archive
from stocktake.archive.warc import payload_digest, response_record
from stocktake.crawl.refresh.collect import collect
from stocktake.crawl.refresh.stylesheets import stylesheet_source
from stocktake.errors import InputError
from stocktake.sites.model import Site, Source
from tests.crawl.refresh.night_shop import bodies, day, entries, product_page


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "pages").mkdir()
    for number in range(4):
        (tmp_path / "pages" / f"{number}.html").write_text(product_page(number))
    return tmp_path / "pages"


def night(store, number, **source):
    return collect(store, Site(name="shop", source=Source(**{k: str(v) for k, v in source.items()})), day(number))


def record(path, html, hour=1):
    when, body = datetime(2026, 3, 1, hour, tzinfo=UTC), html.encode()
    return response_record(
        f"https://shop.example{path}", when, {"Content-Type": "text/html"}, body, payload_digest(body)
    )


def test_a_folder_is_the_authority(store, folder):
    night(store, 1, folder=folder)
    (folder / "0.html").unlink()
    (folder / "1.html").rename(folder / "renamed.html")
    (folder / "2.html").write_bytes(b"\x1f\x8b broken")
    (folder / "9.html").write_text(product_page(9))
    summary = night(store, 2, folder=folder)
    assert [summary[name] for name in ("products", "withdrawn", "new", "failed", "stored")] == [4, 1, 1, 1, 1]
    archived = pickle.loads(pickle.dumps(Archive(store, "shop").day(day(2))))
    assert {entry.product_id: page.source for entry, page in zip(archived.entries(), archived, strict=True)} == {
        "1": "renamed.html", "2": "2.html", "3": "3.html", "9": "9.html",
    }  # fmt: skip


def test_an_emptied_folder_withdraws_nothing(store, folder):
    night(store, 1, folder=folder)
    for file in folder.iterdir():
        file.unlink()
    with pytest.raises(InputError, match="holds no"):
        night(store, 2, folder=folder)
    assert Archive(store, "shop").days() == [day(1)]


def test_a_folders_stylesheets_outlive_it(store, folder):
    (folder / "site.css").write_text("h1{}")
    (folder / "urls.tsv").write_text("site.css\thttps://shop.example/site.css\n")
    site = Site(name="shop", source=Source(folder=str(folder)))
    for _ in range(2):
        with stylesheet_source(store, site, day(1), live=False) as stylesheet:
            assert stylesheet("https://shop.example/site.css") == b"h1{}"
        (folder / "site.css").unlink(missing_ok=True)


def test_a_warc_gives_each_urls_latest_capture_and_its_damage_withdraws_nothing(store, tmp_path):
    warc = tmp_path / "shop.warc.gz"
    records = [
        record("/a", product_page(0, "2.00"), hour=5),
        record("/a", product_page(0)),
        record("/b", product_page(1)),
    ]
    warc.write_bytes(b"".join([*records, record("/c", product_page(2))]))
    night(store, 1, warc=warc)
    assert bodies(store, 1) == {"/a": product_page(0, "2.00"), "/b": product_page(1), "/c": product_page(2)}
    assert entries(store, 1)["/a"].observed_at == datetime(2026, 3, 1, 5, tzinfo=UTC)
    warc.write_bytes(b"".join(records)[:-500])
    assert night(store, 2, warc=warc)["withdrawn"] == 0
    assert {"/a", "/b", "/c"} <= entries(store, 2).keys()
