from datetime import date, timedelta

import lxml.html

from stocktake.catalog.runs import Run, save_run
from stocktake.report.pages import Report
from stocktake.storage import open_store

HOSTILE = "<script>alert(1)</script><img src=x onerror=alert(1)>"


def report_of(tmp_path, **recalls):
    store = open_store(tmp_path)
    for site, figures in recalls.items():
        for number, recall in enumerate(figures):
            day = date(2030, 1, 1) + timedelta(days=number)
            status, reason = ("passed", None) if recall else ("failed", HOSTILE)
            save_run(store, Run(site, day, status, reason=reason, recall=recall, run_id=str(number)))
    return Report(store, None)


def test_failed_sites_come_first_and_a_shops_words_stay_words(tmp_path):
    report = report_of(tmp_path, fine=[1.0], troubled=[1.0, None])
    index = lxml.html.fromstring(report.file("index.html"))
    assert index.xpath("//td/a/b/text()") == ["troubled", "fine"]
    for path in ("index.html", "sites/troubled/index.html"):
        page = lxml.html.fromstring(report.file(path))
        assert HOSTILE in page.text_content()
        assert page.xpath("//script | //img") == []


def test_a_day_with_no_figure_breaks_the_line(tmp_path):
    page = lxml.html.fromstring(report_of(tmp_path, shop=[1.0, 0.5, None, 1.0]).file("sites/shop/index.html"))
    stretches = [points.split() for points in page.xpath("//g[@class='recall']/polyline/@points")]
    assert [[float(point.split(",")[1]) for point in stretch] for stretch in stretches] == [[15, 107.5], [15]]


def test_only_the_reports_own_files_are_served(tmp_path):
    report = report_of(tmp_path, shop=[1.0])
    assert list(report.paths()) == ["index.html", "sites/shop/index.html"]
    for path in ("catalog.duckdb", "sites/../index.html", "sites/shop/site.yaml", "sites/shop/data-docs/../x", "sites"):
        assert report.file(path) is None
