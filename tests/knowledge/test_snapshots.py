import gzip
from datetime import date, timedelta

import pytest

from stocktake.errors import InputError
from stocktake.knowledge import contributions
from stocktake.knowledge.base import KnownProduct
from stocktake.knowledge.snapshots import contribute, load_knowledge, take_snapshot
from stocktake.sites.model import KnowledgeSource
from stocktake.storage.local import LocalStore
from stocktake.storage.store import StorageError


def may(day):
    return date(2025, 5, day)


@pytest.fixture
def store(tmp_path):
    return LocalStore(tmp_path / "home")


@pytest.fixture
def source(tmp_path):
    return KnowledgeSource(file=str(tmp_path / "kb.csv"))


@pytest.fixture
def snap(store, source, tmp_path):
    def write_and_take(weight, day):
        (tmp_path / "kb.csv").write_text(f"name,Weight\nAcme Z5,{weight}\n")
        return take_snapshot(store, source, may(day))

    return write_and_take


def weights(store, sources, day, site="me"):
    return [product.features["Weight"] for product in load_knowledge(store, sources, day, exclude_site=site)]


def test_each_day_sees_the_snapshot_of_its_time(store, source, snap):
    snap("1 g", 10)
    snap("2 g", 12)
    assert [weights(store, [source], may(day)) for day in (1, 10, 11, 12, 30)] == [["1 g"]] * 3 + [["2 g"]] * 2


def test_a_change_on_the_same_day_is_a_new_snapshot_and_content_is_stored_once(store, source, snap):
    first = snap("1 g", 10)
    before = {key: store.read(key) for key in store.keys("knowledge")}
    assert snap("1 g", 10) == snap("1 g", 11) == first
    assert len({first, snap("2 g", 11), snap("1 g", 11)}) == 3
    assert weights(store, [source], may(11)) == ["1 g"]
    assert len(store.keys("knowledge/content")) == 2
    assert {key: store.read(key) for key in before} == before


def test_a_backfill_does_not_give_new_content_an_old_date(store, source, snap):
    first = snap("1 g", 10)
    assert snap("2 g", 3) == first
    assert weights(store, [source], may(3)) == ["1 g"]


def test_an_unreadable_source_leaves_the_last_snapshot(store, source, snap, tmp_path, caplog):
    with pytest.raises(InputError, match="No such file"):
        take_snapshot(store, source, may(9))
    first = snap("1 g", 10)
    (tmp_path / "kb.csv").write_text('name,Weight\nAcme Z5,2 g\n"cut')
    assert take_snapshot(store, source, may(11)) == first
    assert "stays as it was on 2025-05-10" in caplog.text and "line 3" in caplog.text
    assert weights(store, [source], may(11)) == ["1 g"]
    with pytest.raises(InputError):
        take_snapshot(store, source, may(11), strict=True)


@pytest.mark.parametrize(("content", "message"), [(b"x", "damaged"), (gzip.compress(b'{"format_version":2}'), "newer")])
def test_a_snapshot_that_cannot_be_read_says_why(store, source, snap, content, message):
    snap("1 g", 10)
    store.write(store.keys("knowledge/content")[0], content)
    with pytest.raises(StorageError, match=message):
        weights(store, [source], may(10))


def products(count, weight="5 g"):
    return (KnownProduct(str(number), f"Acme Z{number}", features={"Weight": weight}) for number in range(count))


def test_shops_teach_each_other_but_never_themselves(store, source, snap):
    snap("1 g", 1)
    contribute(store, "east", may(2), products(1, "2 g"))
    contribute(store, "east", may(4), [*products(1, "3 g"), KnownProduct("9", "No features")])
    assert [weights(store, [source], may(day)) for day in (1, 3, 4)] == [["1 g"], ["1 g", "2 g"], ["1 g", "3 g"]]
    assert weights(store, [source], may(4), site="east") == ["1 g"]
    known = load_knowledge(store, [source], may(4), exclude_site="west")
    assert [product.origin for product in known] == ["file:kb.csv", "site:east"]


def test_contributions_are_bounded_and_shared_out(store, monkeypatch):
    for name, limit in {"PRODUCTS_PER_SHOP": 20, "PRODUCTS_IN_ALL": 30, "SHOPS": 5}.items():
        monkeypatch.setattr(contributions, name, limit)
    contribute(store, "shop0", may(1), products(50))
    assert len(weights(store, [], may(1))) == 20
    for number in range(1, 8):
        contribute(store, f"shop{number}", may(1), products(50))
    origins = [product.origin for product in load_knowledge(store, [], may(1), exclude_site="me")]
    assert [origins.count(origin) for origin in set(origins)] == [6] * 5


def test_old_contributions_thin_out_to_one_a_month(store):
    for offset in range(45):
        contribute(store, "east", may(1) + timedelta(offset), products(1, f"{offset} g"))
    assert len(store.keys("knowledge/shops")) == 8
    assert weights(store, [], date(2025, 6, 3)) == ["30 g"]


def test_one_damaged_contribution_stops_nobody(store, caplog):
    for site in ("east", "west"):
        contribute(store, site, may(1), products(1))
    store.write(store.keys("knowledge/shops/east")[0], b"damaged")
    assert weights(store, [], may(1)) == ["5 g"]
    assert "shops/east" in caplog.text
