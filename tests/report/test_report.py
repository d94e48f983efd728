from datetime import UTC, date, datetime, timedelta

import lxml.html
import pytest

from stocktake.catalog.runs import Run, save_run
from stocktake.pipeline.run_record import record_unstarted
from stocktake.pipeline.sites import remember_site
from stocktake.report.health import Health
from stocktake.report.pages import Report
from stocktake.sites.model import Site
from stocktake.storage import open_store

HOSTILE = "<script>alert(1)</script><img src=x onerror=alert(1)>"
NOW = datetime.now(UTC)
HOUR = timedelta(hours=1)


@pytest.fixture
def store(tmp_path):
    return open_store(tmp_path)


def report_of(store, **recalls):
    for site, figures in recalls.items():
        for number, recall in enumerate(figures):
            day = date(2030, 1, 1) + timedelta(days=number)
            status, reason = ("passed", None) if recall else ("failed", HOSTILE)
            check = {"name": "recall", "says": reason or f"night {number}", "value": recall, "least": 0.4, "most": None}
            details = {"attempts": [{"version": "v", "how": "current", "checks": [check | {"outcome": status}]}]}
            save_run(store, Run(site, day, status, reason=reason, recall=recall, run_id=str(number), details=details))
    return Report(store, None)


def ran(store, status, started, ended=None, run_id="one", **details):
    times = {"started_at": started, "finished_at": ended or started + HOUR / 10}
    save_run(store, Run("shop", started.date(), status, run_id=run_id, details=details, **times))


def test_failed_sites_come_first_and_a_shops_words_stay_words(store):
    report = report_of(store, fine=[1.0], troubled=[1.0, None])
    index = lxml.html.fromstring(report.file("index.html"))
    assert index.xpath("//td/a/b/text()") == ["troubled", "fine"]
    pages = [lxml.html.fromstring(report.file(path)) for path in report.paths()]
    assert sum(HOSTILE in page.text_content() for page in pages) == 3
    assert [page.xpath("//script | //img") for page in pages] == [[]] * 6


def test_a_day_with_no_figure_breaks_the_line(store):
    page = lxml.html.fromstring(report_of(store, shop=[1.0, 0.5, None, 1.0]).file("sites/shop/index.html"))
    stretches = [points.split() for points in page.xpath("//g[@data-name='recall']//polyline/@points")]
    assert [[float(point.split(",")[1]) for point in stretch] for stretch in stretches] == [[0, 50], [0]]


def test_each_run_links_to_its_own_checks_and_they_link_back(store):
    report = report_of(store, shop=[1.0, 0.5])
    links = lxml.html.fromstring(report.file("sites/shop/index.html")).xpath("//*[@id='runs']//a/@href")
    newer, older = (lxml.html.fromstring(report.file(f"sites/shop/{link}")) for link in links)
    assert newer.xpath("normalize-space(//tbody)") == "night 1recall passed 0.5 at least 0.4"
    assert "night 0" in older.text_content() and older.xpath("//main//a/@href") == ["../index.html"]


def test_only_the_reports_own_files_are_served(store):
    report = report_of(store, shop=[1.0])
    for path in ("catalog.duckdb", "sites/../index.html", "sites/shop/site.yaml", "sites/shop/data-docs/../x", "sites"):
        assert report.file(path) is None
    assert Report(store, None, ["other"]).file("sites/shop/index.html") is None


def test_a_cleared_run_that_passes_outranks_a_later_one_that_failed(store):
    start = NOW.replace(hour=1)
    ran(store, "failed", start + HOUR, run_id="later")
    ran(store, "passed", start, start + 2 * HOUR, run_id="cleared")
    assert Health(store, "shop").status == "passed"


@pytest.mark.parametrize(
    ("schedule", "hours_ago", "status"),
    [("@daily", 52, "overdue"), ("@daily", 2, "passed"), ("@hourly", 5, "overdue"), (None, 500, "passed")],
)
def test_a_site_that_has_stopped_running_is_overdue(store, schedule, hours_ago, status):
    remember_site(store, Site(name="shop", source={"homepage": "https://shop.example/"}, schedule=schedule))
    ran(store, "passed", NOW - hours_ago * HOUR)
    ran(store, "skipped", NOW, run_id="a backfill is no night", backfill=True)
    assert Health(store, "shop").status == status


def test_a_broken_site_file_fails_the_site(store):
    ran(store, "passed", NOW - HOUR / 2)
    record_unstarted(store, "shop", "tonight", "its site file is broken")
    assert (Health(store, "shop").status, Health(store, "shop").reason) == ("failed", "its site file is broken")
