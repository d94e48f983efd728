"""Each event fires once, only on settled values, and reaches every address once."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest
import yaml
from apprise.plugins.slack import NotifySlack

from stocktake.alerts import digest
from stocktake.alerts.run import last_problems, run_alerts
from stocktake.catalog.marks import Doubt, Mark, write_marks
from stocktake.catalog.runs import Run, save_run
from stocktake.record import Variant
from stocktake.storage import open_store
from tests.catalog.helpers import command, failure, night, product, publish, rows
from tests.services.inboxes import mail_server, webhook

CUTS = {"name": "Cuts", "when": "price_drop"}
GTIN = "036000291452"


@pytest.fixture
def store(tmp_path):
    return open_store(tmp_path / "home")


@pytest.fixture
def fire(store, tmp_path, monkeypatch):
    monkeypatch.setattr(digest, "_PAUSES", (0, 0))

    def run(*alerts, send=()):
        run.file.write_text(yaml.safe_dump({"alerts": list(alerts), "send": list(send)}))
        return [event.message for event in run_alerts(store, run.file).fired]

    run.file = tmp_path / "alerts.yaml"
    return run


def marked(store, *marks):
    with store.writing("marks.parquet") as path:
        write_marks(path, marks)
    return {"marks_key": "marks.parquet"}


def test_the_ready_made_changes(store, fire):
    def sizes(price, stock):
        return [Variant({"Size": "S"}, "s", price=Decimal(price), availability=stock)]

    yes, no = {"availability": "InStock"}, {"availability": "OutOfStock"}
    shirt = product("shirt", variants=sizes(10, "InStock"), **yes)
    publish(store, 1, [product("cut"), product("nudged"), product("euro"), shirt, product("back", **no)])
    kinds = [
        CUTS | {"percent": 5},
        *({"name": when, "when": when} for when in ("out_of_stock", "back_in_stock", "new_product")),
    ]
    assert fire(*kinds) == []
    shirt = product("shirt", "8", variants=sizes(8, "OutOfStock"), **no)
    others = [product("euro", "5", currency="GBP"), shirt, product("back", **yes), product("new")]
    publish(store, 2, [product("cut", "9.50"), product("nudged", "9.51"), *others])
    assert fire(*kinds) == [
        "shop: Product cut fell from 10.00 EUR to 9.50 EUR",
        "shop: Product shirt, S fell from 10.00 EUR to 8.00 EUR",
        "shop: Product shirt is out of stock",
        "shop: Product back is back in stock",
        "shop: Product new is new",
    ]
    assert fire(*kinds) == []
    assert rows(store, "SELECT day, site, product_id FROM alerts WHERE alert = 'new_product'") == [
        (night(2), "shop", "new")
    ]


def test_an_undercut_fires_once_a_spell_and_a_held_price_does_not_end_the_spell(store, fire):
    undercut = {"name": "Undercut", "when": "undercut", "sites": "own", "amount": "1"}
    publish(store, 1, [product("mine", gtin=GTIN, name="Acme Kettle K20")], "own")
    told = []
    for day, price in enumerate(["9.50", "8", None, "7", "12", "9"], 1):
        offer = product("theirs", price, gtin=GTIN, name="Acme Kettle K20") if price else failure("theirs")
        publish(store, day, [offer], "rival")
        told.append(fire(undercut))
    said = "own: Acme Kettle K20 costs 10.00 EUR, and rival asks {} EUR".format
    assert told == [[], [said("8.00")], [], [], [], [said("9.00")]]


def test_nothing_fires_on_a_doubted_value_or_from_a_backfill(store, fire):
    cheap = {"name": "Cheap", "sql": "SELECT site, product_id FROM products WHERE price < 5"}
    publish(store, 1, [product("a"), product("b")])
    doubt = Mark("a", doubts=[Doubt("price", "1", "card", "10", "upheld")])
    publish(store, 2, [product("a", "1"), product("b")], **marked(store, doubt))
    assert fire(CUTS, cheap) == []
    publish(store, 2, [product("a", "1"), product("b", "2")])
    details = {"published": True, "backfill": True}
    save_run(store, Run("shop", night(2), "passed", finished_at=datetime.now(UTC), details=details, run_id="backfill"))
    assert fire(CUTS, cheap) == []
    publish(store, 3, [product("a", "1"), product("b")])
    save_run(
        store,
        Run("shop", night(3), "passed", finished_at=datetime.now(UTC), details={"published": True, "backfill": False}),
    )
    history = {"name": "History", "sql": "SELECT site, day, product_id FROM changes"}
    assert fire(CUTS, cheap, history) == [
        "shop: Product a fell from 10.00 EUR to 1.00 EUR",  # It waited since the night of the doubt.
        "site shop, product_id a",
        "site shop, day 2026-03-03, product_id b",
    ]


def test_a_change_in_doubt_is_told_once_it_is_settled_if_it_still_stands(store, fire):
    def shirt(price):
        return product("shirt", "5", variants=[Variant({"Size": "S"}, "s", price=Decimal(price))])

    publish(store, 1, [product("a"), product("b"), product("free"), shirt(10)])
    marks = [Mark(key, doubts=[Doubt("price", "2", "yesterday", "10", "upheld")]) for key in "ab"]
    marks += [Mark("shirt", confirmed_fields=["price"], doubts=[Doubt("price", "6", "feed", "10", "upheld", "s")])]
    publish(store, 2, [product("a", "2"), product("b", "2"), product("free", "0"), shirt(6)], **marked(store, *marks))
    assert fire(CUTS) == []
    publish(store, 3, [product("a", "2"), product("b"), shirt(6)])
    assert fire(CUTS) == [
        "shop: Product a fell from 10.00 EUR to 2.00 EUR",
        "shop: Product shirt, S fell from 10.00 EUR to 6.00 EUR",
    ]
    assert fire(CUTS) == fire(CUTS) == []


def test_an_older_list_that_is_loaded_later_fires_nothing(store, fire):
    publish(store, 2, [product("a")])
    assert fire(CUTS) == []
    publish(store, 1, [product("a", "20")])
    assert fire(CUTS) == []
    publish(store, 3, [product("a", "9")])
    assert fire(CUTS) == ["shop: Product a fell from 10.00 EUR to 9.00 EUR"]


def test_sql_can_only_read_the_catalog_and_a_wrong_one_stops_no_other(store, fire, tmp_path, capsys):
    publish(store, 1, [product("a")])
    wrong = [
        f"COPY products TO '{tmp_path}/out.csv'",
        f"FROM read_text('{fire.file}')",
        "SELECT 1; SELECT 2",
        "FROM prodcts",
    ]
    alerts = [{"name": f"q{number}", "sql": sql} for number, sql in enumerate([*wrong, "SELECT 'fine' AS message"])]
    assert fire(*alerts) == ["fine"]
    assert [problem.split()[2] for problem in last_problems(store)] == ["q0", "q1", "q2", "q3"]
    assert not (tmp_path / "out.csv").exists()
    status, said = command(store, capsys, "alerts", fire.file)
    assert status == 1 and "q3 did not run" in said


def test_a_failed_delivery_goes_with_the_next_digest_and_nobody_is_told_twice(store, fire):
    with mail_server() as mail, webhook() as hook:
        send = [hook.address, mail.address]
        publish(store, 1, [product("a"), product("b")])
        publish(store, 2, [product("a", "9"), product("b")])
        hook.is_down = True
        fire(CUTS, send=send)
        assert hook == [] and "did not reach address 1" in last_problems(store)[0]
        hook.is_down = False
        publish(store, 3, [product("a", "9"), product("b", "8")])
        fire(CUTS, send=send)
        fire(CUTS, send=send)
    a, b = (f"- shop: Product {name} fell from 10.00 EUR to {price}.00 EUR" for name, price in ("a9", "b8"))
    assert hook == [("Stocktake: 2 alerts on 2026-03-03", f"Cuts (2)\n{a}\n{b}")] and hook.last == "/hook?key=1"
    assert [body for _, body in mail] == [f"Cuts (1)\n{a}", f"Cuts (1)\n{b}"]
    assert last_problems(store) == []


def test_a_shops_words_stay_words_in_mail_and_slack(store, fire, monkeypatch):
    name = "@here <!channel> <b>Żółć</b>\r\nBcc: x@other.example\n- forged"
    publish(store, 1, [product("a", name=name)])
    publish(store, 2, [product("a", "9", name=name)])
    with mail_server() as mail, webhook() as slack:
        monkeypatch.setattr(NotifySlack, "webhook_url", slack.address.partition("?")[0])
        fire(CUTS, send=[mail.address, "slack://T0000000A/B0000000A/aaaaaaaaaaaaaaaaaaaaaaaa?image=no"])
    line = "- shop: @here <!channel> <b>Żółć</b> Bcc: x@other.example - forged fell from 10.00 EUR to 9.00 EUR"
    assert (mail.last.get_content_type(), mail.last["bcc"], mail[0][1]) == ("text/plain", None, f"Cuts (1)\n{line}")
    assert "&lt;!channel&gt;" in str(slack) and "<!channel>" not in str(slack) and slack[0]["mrkdwn"] is False
    assert "@here" not in str(slack)
