import pytest
from warcio.archiveiterator import ArchiveIterator

from stocktake.archive.store import Archive
from stocktake.crawl.refresh import found
from stocktake.crawl.refresh.collect import collect
from stocktake.crawl.refresh.stylesheets import stylesheet_source
from stocktake.sites.model import Site, Source, Variants
from tests.crawl.loopback import Answer
from tests.crawl.refresh.night_shop import Shop, bodies, day, entries, product_page

A, B, C = "/p/kettle-aa", "/p/kettle-ab", "/p/kettle-ac"


def warc_files(store):
    return [store.local(key) for key in store.keys("sites/shop/archive/warc")]


@pytest.mark.parametrize("kind", ["urls", "sitemap", "homepage"])
def test_an_unchanged_shop_moves_under_a_twentieth_of_the_bytes_and_stores_nothing(store, kind):
    with Shop(30) as shop:
        first = shop.night(store, 1, kind)
        assert len(shop.paths) == len(set(shop.paths))
        files = warc_files(store)
        second = shop.night(store, 2, kind)
    assert 200 not in {request.status for request in shop.seen}
    assert second["bytes"] < 0.05 * first["bytes"]
    assert (second["products"], second["unchanged"], second["new"]) == (30, 30, 0)
    assert warc_files(store) == files
    assert bodies(store, 2) == shop.products
    assert all(
        entry.seen and entry.observed_at > entries(store, 1)[path].observed_at
        for path, entry in entries(store, 2).items()
    )


def test_without_validators_an_unchanged_page_is_still_stored_once(store, shop):
    shop.trouble = lambda request, answer: Answer(answer.body, answer.status)
    shop.night(store, 1)
    shop.products[B] = product_page(1, "5.00")
    assert shop.night(store, 2)["stored"] == 1
    assert [path for path in shop.products if entries(store, 1)[path].digest != entries(store, 2)[path].digest] == [B]
    assert bodies(store, 1)[B] == product_page(1) and bodies(store, 2) == shop.products


def test_a_budget_goes_to_watched_products_and_then_the_stalest(store, shop):
    watched = list(shop.products)[-1]
    visited = []
    for number in range(1, 5):
        summary = shop.night(store, number, max_pages=4, watch=shop.url + watched)
        assert len(shop.paths) == 4 and watched in shop.paths
        assert {path for path, entry in entries(store, number).items() if entry.seen} == set(shop.paths)
        assert (summary["products"], summary["withdrawn"]) == (min(12, 1 + 3 * number), 0)
        visited += shop.paths
    assert set(visited) == set(shop.products)
    assert bodies(store, 4) == shop.products


def test_a_page_that_always_fails_does_not_eat_the_budget(store, shop):
    shop.night(store, 1)
    shop.routes[A] = Answer("no", 400)
    visited = set()
    for number in range(2, 14):
        shop.night(store, number, max_pages=1)
        visited.add(shop.paths[0])
    assert visited == set(shop.products)


def test_a_long_list_is_entered_in_parts_and_stays_the_authority(store, shop, tmp_path, monkeypatch):
    monkeypatch.setattr(found, "_PART_URLS", 5)
    shop.products["/other/kettle-aa"] = product_page(77)
    file = tmp_path / "urls.txt"
    site = Site(name="shop", source=Source(urls=str(file)))
    for number, paths in ((1, list(shop.products)), (2, list(shop.products)[:0:-1])):
        file.write_text("\n".join([*(shop.url + path for path in paths * 2), "a stray line"]))
        summary = collect(store, site, day(number))
        assert set(entries(store, number)) == set(paths) and "a stray line" in summary["notes"][0]
    assert all(entry.product_id == entries(store, 1)[path].product_id for path, entry in entries(store, 2).items())


def test_collecting_a_day_again_replaces_it(store, shop):
    shop.night(store, 1)
    archive = Archive(store, "shop")
    first = archive.day(day(1)).digest
    shop.night(store, 1)
    assert archive.day(day(1)).digest == first
    shop.products[A] = product_page(0, "1.00")
    shop.night(store, 1)
    assert archive.days() == [day(1)] and archive.day(day(1)).digest != first
    assert bodies(store, 1) == shop.products


def test_warcio_reads_and_verifies_the_archive_and_no_secret_is_in_it(store, shop):
    secret = "s3cr3t-t0ken-value"
    shop.routes[A] = Answer(
        product_page(0, head=f"<meta content='{secret}'>"), headers={"Set-Cookie": "sid=session-77"}
    )
    site = shop.site(headers={"X-Key": "${KEY}"}, cookies={"auth": "${KEY}"})
    collect(store, site, day(1), secrets={"KEY": secret}.get)
    assert all(request.headers["x-key"] == secret for request in shop.seen)
    found = {}
    with warc_files(store)[0].open("rb") as file:
        for record in ArchiveIterator(file, check_digests="raise"):
            assert record.rec_headers.protocol == "WARC/1.1"
            if record.rec_type == "response":
                found[record.rec_headers["WARC-Target-URI"]] = (
                    str(record.http_headers) + record.content_stream().read().decode()
                )
                assert record.digest_checker.passed
    assert found.keys() == {shop.url + path for path in shop.products}
    assert found[shop.url + B].endswith(shop.products[B])
    assert secret not in str(found) and "session-77" not in str(found)


def test_pruning_keeps_what_kept_days_refer_to(store, shop):
    for number in (1, 2, 3):
        shop.products[A] = product_page(0, f"{number}.00")
        shop.night(store, number)
    archive = Archive(store, "shop")
    archive.prune(day(30))
    assert archive.days() == [day(3)]
    assert [file.name[:10] for file in warc_files(store)] == ["2026-03-01", "2026-03-03"]
    assert bodies(store, 3) == shop.products
    assert shop.night(store, 4)["unchanged"] == 12


def test_variant_pages_belong_to_their_product(store, shop):
    name = "Copper Kettle No. 0"
    links = f'<h2>Variants</h2><a href="{B}">{name} - Small</a><a href="/p/large">{name} - Large</a>'
    shop.products[A] = product_page(0, body=links)
    shop.routes["/p/large"] = product_page(50)

    def variant_pages(number):
        return [page.body.decode() for page in Archive(store, "shop").day(day(number)).variant_pages(0)]

    assert shop.night(store, 1)["products"] == 11 and B not in entries(store, 1)
    assert variant_pages(1) == [shop.products[B], product_page(50)]
    shop.routes["/p/large"] = product_page(50, "3.00")
    shop.night(store, 2)
    assert entries(store, 2)[A].digest != entries(store, 1)[A].digest
    shop.routes["/p/large"] = Answer("no", 400)
    assert shop.night(store, 3)["products"] == 11
    assert variant_pages(3) == [shop.products[B], product_page(50, "3.00")]


def test_clicked_variants_last_while_the_site_clicks(store, shop):
    shop.night(store, 1)
    archive, last = Archive(store, "shop"), list(shop.products)[-1]
    before = archive.day(day(1)).digest
    archive.save_variants(day(1), {entries(store, 1)[path].product_id: "[1]" for path in (A, last)})
    assert archive.day(day(1)).digest != before and entries(store, 1)[A].variants_json == "[1]"
    collect(store, shop.site().model_copy(update={"variants": Variants(click=True)}), day(2))
    assert {path for path, entry in entries(store, 2).items() if entry.variants_json} == {A, last}
    shop.night(store, 3)
    assert not any(entry.variants_json for entry in entries(store, 3).values())


def test_a_past_day_keeps_its_stylesheets(store, shop):
    url, site = shop.url + "/site.css", shop.site()
    for number, colour in ((1, b"red"), (2, b"blue"), (3, b"blue")):
        shop.routes["/site.css"] = Answer(colour, headers={"Content-Type": "text/css"})
        shop.night(store, number)
        with stylesheet_source(store, site, day(number), live=True) as stylesheet:
            assert (stylesheet(url), stylesheet(shop.url + "/missing.css")) == (colour, None)
    assert len(warc_files(store)) == 3
    shop.seen.clear()
    for number, colour in ((1, b"red"), (9, b"blue")):
        with stylesheet_source(store, site, day(number), live=False) as stylesheet:
            assert stylesheet(url) == colour
    Archive(store, "shop").prune(day(3))
    assert shop.seen == [] and Archive(store, "shop").day(day(3)).stylesheet(url) == b"blue"
