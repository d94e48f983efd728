"""Each kind of file in a home is cut short in turn. The next night is right, or names a remedy that makes it so."""

import re
import shutil
from decimal import Decimal

import pytest

from stocktake.catalog.decisions import decide, pair_of, read_decisions
from stocktake.demo.shop import DemoShop
from stocktake.pipeline.mending import find_damage
from stocktake.storage import open_store
from tests.pipeline.shops import DAY, Nights, query

pytestmark = pytest.mark.xdist_group("damage")

HISTORY = "SELECT day, product_id, variant_id, price FROM price_history WHERE site = 'demo' ORDER BY ALL"
CHANGES = "SELECT day, product_id, variant_id, change, old_value, new_value FROM changes ORDER BY ALL"
# A pattern for each kind of file. Those in one line are independent of each other, and share a night to save time.
KINDS = [
    ["catalog/demo/*/complete-*"],
    ["catalog/demo/*/offers-*", "runs/demo/*", "sites/demo/last-extraction.json", "alerts/state.json"],
    ["catalog/demo/*/contents-*", "sites/demo/rules/ledger.json", "knowledge/content/*", "catalog.json"],
    ["catalog/demo/*/changes-*", "sites/demo/extracted/*/*.parquet", "knowledge/sources/*/*", "catalog.duckdb"],
    ["catalog/demo/manifest.json", "sites/demo/extracted/*/plan.json", "sites/demo/site.yaml", "alerts/fired/*"],
    ["sites/demo/normal/*", "sites/demo/work/*/*/*.json", "catalog/own/manifest.json"],
    ["sites/demo/archive/days/*", "sites/demo/archive/stylesheets/*", "sites/demo/rules/????????????.json"],
    ["sites/demo/archive/index/*.products.*", "sites/demo/site-file.json"],
    ["sites/demo/archive/index/*.memory.*", "sites/demo/archive/warc/*"],
]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """Two nights of a home with all that it can hold, and the history that its third night should lead to."""
    folder = tmp_path_factory.mktemp("whole")
    with DemoShop(products=12) as shop:
        nights = Nights(shop, folder)
        (folder / "own.csv").write_text(f"name,price\n{shop.products[0].name},999.00\nA spoon,2.00\n")
        (folder / "alerts.yaml").write_text("alerts: [{name: Cuts, when: price_drop}]")
        assert nights.command("load", folder / "own.csv", "--site", "own", "--currency", "EUR") == 0
        for price in ("7.70", "6.60"):
            shop.products[0].reprice(price)
            assert nights.next("--alerts", folder / "alerts.yaml") == 0
        for number in range(3):
            decide(nights.store, pair_of(("own", "A spoon"), ("demo", str(shop.products[number].id))), "rejected")
        shutil.copytree(nights.home, folder / "before")
        shop.products[1].reprice(Decimal("5.50"))
        assert nights.next("--alerts", folder / "alerts.yaml") == 0
        yield nights


@pytest.fixture
def nights(whole, tmp_path):
    copy = Nights.__new__(Nights)
    home = shutil.copytree(whole.home.with_name("before"), tmp_path / "home")
    vars(copy).update(vars(whole), home=home, store=open_store(home), day=whole.day - DAY)
    return copy


def truncate(nights, pattern):
    """Cuts the newest such file in half."""
    path = max(nights.home.glob(pattern), key=lambda path: (path.stat().st_mtime_ns, path))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    return path


@pytest.mark.parametrize("patterns", KINDS, ids=lambda patterns: patterns[0])
def test_the_next_night_publishes_the_right_catalog(whole, nights, patterns):
    for pattern in patterns:
        truncate(nights, pattern)
    assert nights.next("--alerts", whole.file.with_name("alerts.yaml")) == 0
    nights.assert_right()
    assert query(nights.home, HISTORY) == query(whole.home, HISTORY)
    assert query(nights.home, CHANGES) == query(whole.home, CHANGES) != []
    assert query(nights.home, "SELECT count(*) FROM products WHERE site = 'own'") == [(2,)]
    assert query(nights.home, "SELECT count(*) = count(DISTINCT message) FROM alerts") == [(True,)]


def test_decisions_are_given_up_only_by_the_command_that_the_error_names(nights, capsys):
    cut = truncate(nights, "matches/decisions.json").read_bytes()
    assert nights.next() == 1
    assert f"run `stocktake doctor --mend --home {nights.home}`" in capsys.readouterr().err
    assert nights.command("doctor", "--mend", "--sites", nights.file) == 0
    assert len(read_decisions(nights.store)) == 1
    assert [path.read_bytes() for path in nights.home.glob("damaged/*/matches/decisions.json")] == [cut]
    assert nights.next() == 0
    nights.assert_right()


def test_doctor_finds_and_mends_what_no_night_reads(whole, nights, capsys):
    history = query(nights.home, HISTORY)
    first_day = truncate(nights, f"catalog/demo/{nights.day - DAY}/complete-*")
    truncate(nights, "runs/demo/*")
    assert nights.command("doctor", "--sites", nights.file) == 1
    assert re.search(rf"FAULT  files: .*--mend.*{first_day.name}", capsys.readouterr().out, re.DOTALL)
    assert nights.command("doctor", "--mend", "--sites", nights.file) == 0
    assert "was published again from its archive" in capsys.readouterr().out
    assert list(find_damage(nights.store)) == [] and query(nights.home, HISTORY) == history
