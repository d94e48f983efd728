"""Replies with status 200 that are not the product's page. None is told by its words."""

import re
import shutil
from dataclasses import replace

import pytest

from stocktake.archive.store import Archive
from stocktake.crawl.refresh.again import collect_again
from stocktake.storage import open_store
from tests.crawl.loopback import Answer, redirect
from tests.crawl.refresh.changing_shop import ChangingShop, archived_truth, etag_of
from tests.crawl.refresh.night_shop import day, entries


@pytest.fixture(scope="module")
def first_night(tmp_path_factory):
    home = tmp_path_factory.mktemp("first") / "home"
    with ChangingShop(16) as shop:
        shop.night(open_store(home), day(1))
        yield shop, home, dict(shop.items)


@pytest.fixture
def shop(first_night):
    shop, _, items = first_night
    shop.items = {path: replace(item) for path, item in items.items()}
    shop.routes, shop.etags, shop.has_tokens, shop.frozen, shop.badges = {}, {}, False, None, True
    return shop


@pytest.fixture
def store(first_night, tmp_path):
    return open_store(shutil.copytree(first_night[1], tmp_path / "home"))


def ids(store, number):
    return {path: entry.product_id for path, entry in entries(store, number).items()}


def soft_404(shop):
    return shop.frame("Hoppla", f"<h1>Hier ist nichts</h1>{shop.cards(list(shop.items.values())[:4])}")


def test_what_stands_in_for_a_listed_product_is_a_failed_visit(shop, store):
    items = list(shop.items.values())
    pages = [shop.page(item) for item in items]
    emptied = re.sub(r'<p class="price">.*</table>', "</div></div>", pages[7], flags=re.DOTALL)
    replies = [
        shop.frame("Ikäraja", "<h1>Oletko 18?</h1><form><button>Kyllä</button></form>"),
        "<title>Fila</title><h1>Aguarde a sua vez</h1><p>1432</p>",
        '{"ok": false}',
        "upstream connect error",
        pages[4].partition('<p class="price">')[0] + "<b>Allvarligt fel</b>",
        pages[5].partition("<table")[0] + "<pre>Traceback</pre></body></html>",
        pages[15],
        emptied,
        re.sub(r"<link[^>]*>", "", pages[12]),
        redirect("/sala", 302),
        redirect("/", 302),
        Answer("", 404),
    ]
    shop.routes = {item.path: reply for item, reply in zip(items, replies, strict=False)}
    shop.routes["/sala"] = "<title>Sala</title><h1>Sala de espera</h1>"
    summary = shop.night(store, day(2))
    assert {path for path, entry in entries(store, 2).items() if entry.error and not entry.seen} == {
        item.path for item in items[:12]
    }
    assert (summary["failed"], summary["withdrawn"], ids(store, 2)) == (12, 0, ids(store, 1))
    assert archived_truth(store, day(2)) == shop.truth()
    shop.routes = {}
    assert shop.night(store, day(3))["failed"] == 0


def test_a_product_that_nothing_lists_is_withdrawn_whatever_its_address_shows(shop, store):
    gone = [shop.items.pop(path) for path in list(shop.items)[:5]]
    successor, unrelated = shop.add(), shop.add()
    unrelated.sku = gone[4].sku
    targets = ["/collections/teapot", next(iter(shop.items)), successor.path]
    replies = [soft_404(shop), *map(redirect, targets)]
    shop.routes = {item.path: reply for item, reply in zip(gone, replies, strict=False)}
    summary = shop.night(store, day(2))
    assert (summary["withdrawn"], summary["new"], summary["failed"]) == (5, 2, 0)
    assert archived_truth(store, day(2)) == shop.truth()
    assert not {ids(store, 2)[item.path] for item in (successor, unrelated)} & set(ids(store, 1).values())


def test_thin_evidence_withdraws_a_product_only_after_three_days(shop, store):
    shop.freeze_listings()
    still_offered, bare = list(shop.items)[:2]
    del shop.items[still_offered], shop.items[bare], shop.frozen[bare]
    shop.routes[bare] = "<h1>?</h1>"
    assert [shop.night(store, day(number))["withdrawn"] for number in (2, 4, 5)] == [0, 0, 2]


def test_changes_to_a_page_are_no_failures(shop, store):
    items = list(shop.items.values())
    pages = [shop.page(item) for item in items]
    changed = [
        pages[0].replace('class="', 'class="v2-').replace("<footer>", "<aside>").replace("h1", "h2"),
        pages[1].replace("</body></html>", ""),
        re.sub(r'<p class="price">.*</table>', "<p>Sold out</p></div></div>", pages[2], flags=re.DOTALL),
        re.sub(r"<h2>.*</table>", "", pages[3]),
        pages[4].replace(items[4].name, "Théière du Nord"),
        pages[5].replace(items[5].sku, "NEW-1").replace("<title>", "<title>New: "),
        pages[6].replace('<div class="description">', "<div><div>"),
    ]
    shop.routes = {item.path: page for item, page in zip(items, changed, strict=False)}
    summary = shop.night(store, day(2))
    assert (summary["stored"], summary["failed"], ids(store, 2)) == (7, 0, ids(store, 1))


def test_a_new_product_at_an_old_address_gets_a_new_id(shop, store):
    path, old = next(iter(shop.items.items()))
    shop.items[path] = replace(old, number=500, name="Zenit Teapot X9", sku="ZN-1", cents=100)
    summary = shop.night(store, day(2))
    assert (summary["withdrawn"], summary["new"]) == (1, 1)
    assert ids(store, 2)[path] not in ids(store, 1).values() and archived_truth(store, day(2)) == shop.truth()
    shop.night(store, day(3))
    assert ids(store, 3) == ids(store, 2)


def test_a_changed_card_exposes_stale_etags_on_every_page(shop, store):
    shop.etags = {path: etag_of(shop.page(item)) for path, item in shop.items.items()}
    items = list(shop.items.values())
    shop.freeze_listings()
    items[0].cents = shop.frozen[items[0].path].cents = 1
    items[1].cents = 2  # No card shows this.
    assert "its ETag or date did not" in " ".join(shop.night(store, day(2))["notes"])
    assert archived_truth(store, day(2)) == shop.truth()
    items[2].cents = 3
    assert shop.night(store, day(3))["unchanged"] == 0


def test_validators_are_checked_in_time_with_no_card_to_help(shop, store):
    shop.freeze_listings()
    item = next(iter(shop.items.values()))
    shop.etags[item.path] = etag_of(shop.page(item))
    item.cents = 1
    shop.night(store, day(1).replace(month=4, day=12))
    assert archived_truth(store, day(1).replace(month=4, day=12)) == shop.truth()


def test_new_tokens_store_few_pages_and_hide_no_change(shop, store):
    shop.has_tokens = True
    shop.night(store, day(2))
    *_, priced, pictured = shop.items.values()
    priced.cents += 1
    pictured.number += 10**12
    shop.night(store, day(3))
    before, after = entries(store, 2), entries(store, 3)
    changed = {path for path in after if after[path].digest != before[path].digest}
    assert {priced.path, pictured.path} <= changed and len(changed) <= 2 + 4
    assert all(entry.seen for entry in after.values())


def test_a_value_that_the_rules_read_is_no_token_though_it_changes_on_every_page(shop, store):
    for number in (2, 3):
        shop.routes = {
            path: shop.page(item).replace('"/l/', f'"/l/version-{number}/') for path, item in shop.items.items()
        }
        assert shop.night(store, day(number))["stored"] == 16


def test_fetching_again_changes_those_pages_and_nothing_else(shop, store):
    archive, (changed, same, walled) = Archive(store, "shop"), list(shop.items.values())[:3]
    before, names = archive.day(day(1)), ids(store, 1)
    shop.etags[changed.path] = etag_of(shop.page(changed))
    changed.cents, shop.routes[walled.path] = 1, "<h1>Stop</h1>"
    wanted = [names[item.path] for item in (changed, same, walled)]
    results = collect_again(store, shop.site(), day(1), [*wanted, "unknown"])
    assert results == dict(zip(wanted, ["changed", "unchanged", "failed"], strict=True))
    after = archive.day(day(1))
    assert archived_truth(store, day(1)) == shop.truth() and list(ids(store, 1).items()) == list(names.items())
    assert all(entry.seen for entry in after.entries()) and after.summary["fetched_again"] == 3
    assert list(after.statements()) == list(before.statements()) and all(after.statements())
    assert list(after.listings()) == list(before.listings()) != []
