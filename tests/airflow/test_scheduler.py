"""The DAGs under a real scheduler, driven through the API that Airflow's UI uses."""

import json
import tarfile
import threading
from datetime import timedelta
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote

import pytest

from stocktake.crawl.refresh.collect import collect
from stocktake.demo.shop import DemoShop
from stocktake.pipeline.job import today
from stocktake.pipeline.rulebook import Rulebook
from stocktake.sites.files import load_site
from tests.airflow.deployment import MANUAL, finish, logged
from tests.pipeline.shops import Nights, query

pytestmark = pytest.mark.xdist_group("airflow")


def test_a_shop_is_learnt_repaired_and_kept_when_repair_is_impossible(airflow, folder):
    with DemoShop() as shop:
        nights = Nights(shop, folder, **MANUAL)
        airflow.unpause("downstream")
        outcome, states = finish(airflow, first := airflow.trigger("stocktake_demo"))
        assert (outcome, states["induce"], states["repair_1"]) == ("success", "success", "skipped"), states
        assert "Read 25 of the day's 40 pages" in logged(airflow, first, "extract", 0)[0]
        told, other_lines = logged(airflow, first, "check")
        assert "The verdict is passed" in told and "Skipping repair_round_1" in told and other_lines < 30
        assert sum(task["task_id"] == "extract" for task in airflow.tasks(first)) == 2
        assert airflow.api("GET", f"/pools/stocktake_host_127_0_0_1_{shop.port}")["slots"] == 1
        nights.assert_right()
        airflow.wait_for(lambda: airflow.api("GET", "/dags/downstream/dagRuns")["dag_runs"], "the Asset's consumer", 60)

        shop.design = "modern"
        shop.products[0].reprice("5.55")
        outcome, states = finish(airflow, second := airflow.trigger("stocktake_demo"))
        assert (outcome, states["sample"], states["check_1"]) == ("success", "skipped", "success"), states
        assert "Skipping induction: the site has rules" in logged(airflow, second, "fetch")[0]
        nights.assert_right()

        clearing = {"dry_run": False, "only_failed": False, "task_ids": ["extract_1", "publish"]}
        clearing["dag_run_id"] = unquote(second.rpartition("/")[2])
        assert airflow.api("POST", "/dags/stocktake_demo/clearTaskInstances", clearing)["total_entries"] == 3
        assert finish(airflow, second)[0] == "success"
        assert query(nights.home, "SELECT count(*) FROM runs WHERE site = 'demo'") == [(2,)]
        nights.assert_right()

        shop.design = "broken"
        outcome, states = finish(airflow, airflow.trigger("stocktake_demo"))
        assert (outcome, states["publish"]) == ("failed", "failed"), states
        assert "pairs per page fell" in nights.last.reason
        nights.assert_right()


def test_a_backfill_that_includes_today_fetches_today(airflow, folder):
    with DemoShop(products=12) as shop:
        nights = Nights(shop, folder, "new", **MANUAL | {"schedule": "0 0 * * *"})
        airflow.wait_for(lambda: airflow.api("GET", "/dags/stocktake_new"), "the DAG", 120)
        span = {"from_date": f"{today() - timedelta(days=1)}T00:00:00Z", "to_date": f"{today()}T00:00:00Z"}
        airflow.api("POST", "/backfills", {"dag_id": "stocktake_new", **span})
        airflow.unpause("stocktake_new")
        runs = airflow.api("GET", "/dags/stocktake_new/dagRuns?order_by=logical_date")["dag_runs"]
        past, _ = paths = [f"/dags/stocktake_new/dagRuns/{quote(run['dag_run_id'])}" for run in runs]
        assert [finish(airflow, path)[0] for path in paths] == ["success", "success"]
        nights.assert_right()
    assert query(nights.home, "SELECT status FROM runs WHERE site = 'new' ORDER BY day") == [("skipped",), ("passed",)]
    assert "Skipping, because new has no archive" in logged(airflow, past, "fetch")[0]


def test_a_backfill_across_a_redesign(airflow, folder):
    days = [today() - timedelta(days=back) for back in (5, 4, 3, 2)]
    prices = {}
    with DemoShop(products=24, seed=1) as shop:
        # A backfill needs a schedule. This one's tick for today is the run that makes the current rules.
        nights = Nights(shop, folder, "past", **MANUAL | {"schedule": "0 0 * * *"})
        for number, day in enumerate(days[1:]):
            shop.design = "modern" if number else "classic"
            shop.products[number].reprice(f"{number + 1}.25")
            collect(nights.store, load_site(nights.file), day)
            prices[day] = {shop.product_url(product): product.price for product in shop.products}
        shop.products[5].reprice("9.75")
        airflow.unpause("stocktake_past")
        runs = "/dags/stocktake_past/dagRuns"
        tonight = airflow.wait_for(lambda: airflow.api("GET", runs)["dag_runs"], "the scheduled run", 60)[0]
        assert finish(airflow, f"{runs}/{quote(tonight['dag_run_id'])}")[0] == "success"
        current = Rulebook(nights.store, "past").ledger().current
        shop.requests.clear()

        span = {"from_date": f"{days[0]}T00:00:00Z", "to_date": f"{days[-1]}T00:00:00Z", "max_active_runs": 3}
        backfill = airflow.api("POST", "/backfills", {"dag_id": "stocktake_past", **span})

        def states():
            found = [run["state"] for run in airflow.api("GET", f"{runs}?run_type=backfill")["dag_runs"]]
            return found if len(found) == 4 and set(found) <= {"success", "failed"} else None

        assert airflow.wait_for(states, f"backfill {backfill['id']}", 500) == ["success"] * 4
        assert shop.requests == []
        nights.assert_right()
    assert Rulebook(nights.store, "past").ledger().current == current
    statuses = query(nights.home, "SELECT status FROM runs WHERE site = 'past' ORDER BY day")
    assert [status for (status,) in statuses] == ["skipped", "passed", "passed", "passed", "passed"]
    for day, expected in prices.items():
        sql = """SELECT url, h.price FROM price_history h JOIN products USING (site, product_id)
                 WHERE site = 'past' AND variant_id IS NULL AND h.day = ?"""
        assert dict(query(nights.home, sql, day)) == expected


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.mark.shared
def test_the_real_mirror_reaches_duckdb(airflow, folder, shared, tmp_path):
    with tarfile.open(shared / "data/shops/atsurgical.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    gold = [json.loads(line) for line in (shared / "data/shops/atsurgical.gold.jsonl").read_text().splitlines()]
    known = [{"name": row["name"], "features": dict(row["pairs"])} for row in gold if len(row["pairs"]) > 1][::20][:10]
    (folder / "mirror.jsonl").write_text("".join(json.dumps(line) + "\n" for line in known))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=tmp_path / "atsurgical")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        (folder / "mirror.txt").write_text("".join(f"{address}{row['path']}\n" for row in gold))
        (folder / "mirror.yaml").write_text("name: mirror\nsource: mirror.txt\nknowledge: mirror.jsonl\nschedule:\n")
        outcome, states = finish(airflow, airflow.trigger("stocktake_mirror"))
        server.shutdown()
    assert outcome == "success", states
    home = folder / "home"
    assert query(home, "SELECT count(*) FROM products WHERE site = 'mirror'") == [(len(gold),)] == [(607,)]
    sql = "SELECT url, s.name, value FROM specs s JOIN products USING (site, product_id) WHERE site = 'mirror'"
    found = {(unquote(url).removeprefix(address), name, value) for url, name, value in query(home, sql)}
    assert found == {(unquote(row["path"]), name, value) for row in gold for name, value in row["pairs"]}
    assert query(home, "SELECT count(*) FROM variants WHERE site = 'mirror'") == [(943,)]
