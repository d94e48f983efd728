"""A pricing team's three nights under a real scheduler: their digests, and the view in a browser."""

import csv
import hashlib
import json
import os
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

from stocktake.browser.chromium import launch_options
from stocktake.catalog.decisions import read_decisions
from stocktake.catalog.runs import Run, list_runs, save_run
from stocktake.demo.shop import DemoShop
from stocktake.pipeline.job import today
from stocktake.pipeline.sites import remember_site
from stocktake.sites.model import Site
from stocktake_airflow.local import USER
from tests.airflow.deployment import MANUAL, finish
from tests.pipeline.shops import Nights, query
from tests.services.inboxes import mail_server, webhook

pytestmark = pytest.mark.xdist_group("pricing team")

DAYS = [today() + timedelta(days=offset) for offset in (-1, 0, 1)]


def run_night(airflow, store, site, day):
    """A run belongs to the day that its first task stores. Storing that ahead lets three nights pass in minutes."""
    run_id = f"night-{day}"
    key = f"sites/{site}/airflow-runs/{hashlib.sha256(run_id.encode()).hexdigest()[:16]}.json"
    store.write_json(key, {"day": str(day)})
    airflow.unpause(f"stocktake_{site}")
    airflow.api("POST", f"/dags/stocktake_{site}/dagRuns", {"logical_date": None, "dag_run_id": run_id})
    outcome, states = finish(airflow, f"/dags/stocktake_{site}/dagRuns/{run_id}")
    assert outcome == "success", states


@pytest.fixture(scope="module")
def team(airflow, folder):
    with DemoShop(products=20, seed=2) as shop, mail_server() as mail, webhook() as hook:
        nights = Nights(shop, folder, "rival", **MANUAL)
        plain = [
            p
            for p in shop.products
            if p.gtin and not p.variants and not p.regular_price and p.availability == "InStock"
        ]
        cut, sold, gone = plain[:3]
        with (folder / "own.csv").open("w") as file:
            csv.writer(file).writerows([("name", "gtin", "price"), *((p.name, p.gtin, p.price) for p in plain)])
        (folder / "own.yaml").write_text(
            f"name: own\nsource: {{price_list: own.csv}}\ncurrency: {cut.currency}\nschedule:\n"
        )
        alerts = [
            {"name": "Undercut", "when": "undercut", "sites": "own", "percent": 5},
            {"name": "Sold out", "when": "out_of_stock", "sites": "rival"},
        ]
        (folder.parent / "alerts.yaml").write_text(
            yaml.safe_dump({"send": [mail.address, hook.address], "alerts": alerts})
        )
        usual = cut.price
        for number, day in enumerate(DAYS):
            if number == 1:
                cut.reprice(round(usual * 8 / 10, 2))
                hook.is_down = True
            elif number == 2:
                sold.availability = "OutOfStock"
                shop.products.remove(gone)
            for site in ("rival", "own") if number == 2 else ("own", "rival"):
                hook.is_down &= number != 2
                run_night(airflow, nights.store, site, day)
        nights.day = DAYS[-1]
        yield SimpleNamespace(**locals())


def test_the_digests_are_exactly_right(team):
    cut, money = team.cut, f"{{}} {team.cut.currency}".format
    undercut = f"Undercut (1)\n- own: {cut.name} costs {money(team.usual)}, and rival asks {money(cut.price)}"
    sold_out = f"Sold out (1)\n- rival: {team.sold.name} is out of stock"
    assert team.mail == [(f"Stocktake: 1 alert on {DAYS[1]}", undercut), (f"Stocktake: 1 alert on {DAYS[2]}", sold_out)]
    assert team.hook == [(f"Stocktake: 2 alerts on {DAYS[2]}", f"{undercut}\n\n{sold_out}")]
    assert query(team.nights.home, "SELECT alert, day FROM alerts ORDER BY day") == [
        ("Undercut", DAYS[1]),
        ("Sold out", DAYS[2]),
    ]


@pytest.fixture
def log_in(airflow, team, tmp_path):
    """Gives a tab and the view's frame in it. STOCKTAKE_SCREENSHOTS names a folder for pictures of the pages."""
    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(**launch_options() | {"args": []}).new_page(
            viewport={"width": 1400, "height": 900}
        )
        tab.set_default_timeout(90_000)
        # Airflow's own UI asks other hosts for fonts and the like.
        tab.route(lambda url: not url.startswith("http://127.0.0.1:"), lambda route: route.abort())
        tab.look = lambda name: tab.screenshot(
            path=Path(os.environ.get("STOCKTAKE_SCREENSHOTS", tmp_path), f"{name}.png")
        )

        def enter(user):
            for path in ("", "products.csv", "sites/rival/index.html", "sites/rival/sample-1.png"):
                assert tab.request.get(f"{airflow.url}/stocktake/{path}").status == 401
            tab.goto(airflow.url)
            tab.fill("input[name=username]", user)
            tab.fill("input[name=password]", json.loads((airflow.folder / "passwords.json").read_text())[user])
            tab.keyboard.press("Enter")
            tab.get_by_role("link", name="Stocktake", exact=True).click()
            return tab, tab.frame_locator("iframe")

        yield enter


def test_from_last_night_to_a_product_its_picture_and_a_download(airflow, team, log_in):
    tab, view = log_in(USER)
    expect(view.locator("#alerts")).to_contain_text(f"{team.sold.name} is out of stock")
    expect(view.locator("#changes tr", has_text=team.gone.name)).to_contain_text("withdrawn")
    tab.look("last-night")
    view.locator("#undercuts").get_by_role("link", name=team.cut.name).click()
    expect(view.locator("#history .legend span")).to_have_text(["own", "rival"])
    view.locator("#rivals").get_by_role("link", name=team.cut.name).click()
    expect(
        view.locator("#values tr", has_text="confirmed").filter(has_text="Price").locator("code").first
    ).to_contain_text("//")
    view.locator("#picture").scroll_into_view_if_needed()
    airflow.wait_for(lambda: view.locator("#picture img").evaluate("image => image.naturalWidth"), "the picture", 90)

    view.get_by_role("link", name="Products").press("Enter")
    view.get_by_label("Search").fill(team.cut.gtin)
    tab.keyboard.press("Enter")
    expect(view.get_by_text("2 found")).to_be_visible()
    with tab.expect_download() as download:
        view.get_by_role("link", name="CSV").click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        assert [row["name"] for row in csv.DictReader(file)] == [team.cut.name] * 2

    tab.set_viewport_size({"width": 390, "height": 800})
    for path in ("", "products", "undercuts", "sites/rival/index.html", f"product?site=rival&id={team.cut.id}"):
        tab.goto(f"{airflow.url}/stocktake/{path}", wait_until="domcontentloaded")
        assert tab.evaluate("document.documentElement.scrollWidth") <= 390, path
    light = tab.evaluate(background := "getComputedStyle(document.body).backgroundColor")
    tab.emulate_media(color_scheme="dark")
    assert tab.evaluate(background) != light


def test_from_a_site_to_its_checks_and_its_run_in_airflow(airflow, team, log_in):
    tab, view = log_in(USER)
    view.locator("#sites").get_by_role("link", name="rival").click()
    view.get_by_role("link", name="Data Docs").click()
    said = list_runs(team.nights.store, "rival")[-1].details["attempts"][-1]["checks"][0]["says"]
    expect(view.locator("tr", has_text=said).first).to_contain_text("passed")
    view.get_by_role("link", name="Back to rival").click()
    view.get_by_role("link", name=f"night-{DAYS[0]}").click()
    expect(view.get_by_text("induction").first).to_be_visible()
    tab.look("run")


def test_a_user_with_rights_to_one_dag_sees_one_site(airflow, team, log_in):
    tab, view = log_in("analyst")
    expect(view.locator("#sites tbody b")).to_have_text(["own"])
    expect(view.locator("body")).not_to_contain_text("rival")
    for path in (
        "sites/rival/index.html",
        "sites/rival/index.html?dag_id=stocktake_own",
        f"product?site=rival&id={team.cut.id}",
    ):
        assert tab.request.get(f"{airflow.url}/stocktake/{path}").status == 404
    assert "rival" not in tab.request.get(f"{airflow.url}/stocktake/products.csv").text()


def test_an_editor_rejects_a_match_and_another_sites_page_cannot(airflow, team, log_in):
    tab, view = log_in(USER)
    view.locator("#undercuts").get_by_role("link", name=team.cut.name).click()
    form = view.locator("#rivals form").first.evaluate("form => form.outerHTML")
    forger = tab.context.pages[0]
    forger.goto(f"{team.shop.url}robots.txt")
    forger.set_content(form.replace('action="match"', f'action="{airflow.url}/stocktake/match"'))
    with forger.expect_response("**/match") as reply:
        forger.get_by_role("button", name="Reject").click()
    assert reply.value.status == 403 and read_decisions(team.nights.store) == {}

    tab.goto(f"{airflow.url}/plugin/stocktake")
    view.locator("#undercuts").get_by_role("link", name=team.cut.name).click()
    view.get_by_role("button", name="Reject").click()
    expect(view.locator("#rivals .status")).to_have_text("rejected")
    assert list(read_decisions(team.nights.store).values()) == ["rejected"]


def test_an_editor_accepts_a_real_change(airflow, team, log_in):
    del team.shop.products[8:]
    assert team.nights.next() == 1
    tab, view = log_in(USER)
    view.locator(".warning").get_by_role("link", name="rival").click()
    view.get_by_role("button", name="Accept the change").click()
    expect(view.get_by_role("status")).to_contain_text("queued")
    (run,) = (run for run in airflow.api("GET", "/dags/stocktake_rival/dagRuns")["dag_runs"] if run["conf"])
    assert finish(airflow, f"/dags/stocktake_rival/dagRuns/{quote(run['dag_run_id'])}")[0] == "success"
    team.nights.assert_right()
    tab.goto(f"{airflow.url}/stocktake/sites/rival/index.html", wait_until="domcontentloaded")
    expect(tab.locator("#runs tbody tr").first).to_contain_text("Accepted as the new normal")


def test_a_broken_file_a_stopped_site_and_a_cleared_run_show_as_they_are(airflow, team, log_in, folder):
    store, now, hour = team.nights.store, datetime.now(UTC), timedelta(hours=1)
    for site, status, run_id, started, ended in (
        ("typo", "passed", "before", now - 30 * hour, now - 29 * hour),
        ("stopped", "passed", "last", now - 80 * hour, now - 79 * hour),
        ("cleared", "failed", "second", now - 2 * hour, now - 2 * hour),
        ("cleared", "passed", "first", now - 3 * hour, now - hour),
    ):
        day = today() if site == "cleared" else started.date()
        save_run(store, Run(site, day, status, run_id=run_id, started_at=started, finished_at=ended))
    remember_site(store, Site(name="stopped", source={"homepage": team.shop.url}, schedule="@daily"))
    (folder / "typo.yaml").write_text(f"name: typo\nsorce: {team.shop.url}\n")
    airflow.unpause("stocktake_typo")  # Which starts the last night's run.
    airflow.wait_for(lambda: list_runs(store, "typo")[1:], "the run", 120)
    _, view = log_in(USER)
    for site, status in {"typo": "failed", "stopped": "overdue", "cleared": "passed"}.items():
        expect(view.locator("#sites tr", has=view.get_by_role("link", name=site)).locator(".status")).to_have_text(
            status
        )
    expect(view.locator(".warning", has_text="typo")).to_contain_text("its site file is broken")
