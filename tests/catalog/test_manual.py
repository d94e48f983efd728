import re
from datetime import UTC, datetime

from benchmarks.queries import MANUAL, documented_queries
from stocktake.catalog.comments import RELATIONS
from stocktake.catalog.database import open_catalog, rebuild
from stocktake.catalog.runs import Run, save_run
from stocktake.demo.shop import DemoShop
from tests.catalog.helpers import night, observed, publish


def test_the_manual_is_true_of_the_demo_shop(store):
    today = (datetime.now(UTC).date() - night(0)).days
    products = DemoShop().products
    publish(store, today - 1, map(observed, products), "demo")
    products[2].reprice("9.90")
    publish(store, today, map(observed, products), "demo")
    publish(store, today, map(observed, DemoShop(seed=1).products), "rival")
    save_run(store, Run("demo", night(today), "passed"))
    rebuild(store)
    queries = documented_queries()
    listed = dict(re.findall(r"^\| `(\w+)` \|[^|]+\| (.+) \|$", MANUAL.read_text(encoding="utf-8"), re.MULTILINE))
    assert len(queries) == 10 and listed.keys() >= RELATIONS.keys()
    with open_catalog(store) as catalog:
        assert [title for title, query in queries.items() if not catalog.execute(query).fetchall()] == []
        for view in RELATIONS:
            if named := re.fullmatch(r"`([\w, ]+)`", listed[view]):
                columns = {column[0] for column in catalog.execute(f"FROM {view}").description}
                assert columns - {"site", "product_id"} == set(named[1].split(", ")) - {"site"}
