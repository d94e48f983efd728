"""`format_1/` has costs, rates and alerts in their first formats. Never write it anew: add a folder for a later one."""

import shutil
from pathlib import Path

from stocktake.alerts.run import run_alerts
from stocktake.storage import open_store
from tests.catalog.helpers import rows
from tests.services.inboxes import webhook


def test_an_alert_that_fired_and_was_not_delivered_is_sent_once(tmp_path, monkeypatch):
    store = open_store(shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "home"))
    message = "own: Kettle costs 10.00 EUR, and rival asks 8.00 EUR"
    query = "SELECT cost, private, other_price, message FROM costs JOIN variant_comparison USING (site), alerts"
    assert rows(store, query) == [(6, {"Margin": "40%"}, 8, message)]
    file = tmp_path / "alerts.yaml"
    file.write_text("send: ${HOOK}\nalerts: [{name: Undercut, when: undercut, sites: own}]")
    with webhook() as hook:
        monkeypatch.setenv("HOOK", hook.address)
        assert run_alerts(store, file).fired == run_alerts(store, file).fired == []
    assert hook == [("Stocktake: 1 alert on 2026-03-01", f"Undercut (1)\n- {message}")]
