from decimal import Decimal

import pytest

from stocktake.alerts.file import load_alerts
from stocktake.errors import InputError


def load(tmp_path, text):
    (tmp_path / "alerts.yaml").write_text(text)
    return load_alerts(tmp_path / "alerts.yaml")


@pytest.mark.parametrize("percent", ["2.5", "2,5", "2.5%", "2,5 %"])
def test_a_file_reads_the_same_however_it_is_typed(tmp_path, percent):
    text = (
        f"Send: json://127.0.0.1\r\nALERTS:\r\n- Name: Cuts\r\n  when: Price drop\r\n  percent: {percent}\r\n  sites: 7"
    )
    file = load(tmp_path, text)
    (alert,) = file.alerts
    assert (file.send, alert.when, alert.percent, alert.sites) == (
        ("json://127.0.0.1",),
        "price_drop",
        Decimal("2.5"),
        ("7",),
    )


@pytest.mark.parametrize(
    ("alert", "cause"),
    [
        ("{name: a, when: price_drop, amount: 1.234}", "read in two ways"),
        ("{name: a, when: price_drop, amount: 5%}", "not a plain number"),
        ("{name: a, when: price_drop, percnt: 5}", "did you mean percent"),
        ("{name: a, when: new_product, percent: 5}", "percent has no meaning with new_product"),
        ("{name: a, when: cheaper}", "'undercut'"),
        ("{name: a, when: undercut}", "needs sites"),
        ("{name: a}", "either when or sql"),
        ("{name: a, when: new_product}, {name: a, sql: x}", "two alerts are named 'a'"),
    ],
)
def test_a_wrong_alert_is_refused_with_the_cause(tmp_path, alert, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path, f"alerts: [{alert}]")


def test_the_manuals_example_reads(tmp_path, request):
    example = (request.config.rootpath / "docs/alerts.md").read_text().split("```yaml")[1].split("```")[0]
    assert [alert.when for alert in load(tmp_path, example).alerts] == ["undercut", "price_drop", None]
