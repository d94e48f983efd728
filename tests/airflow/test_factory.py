import subprocess
import sys
from types import SimpleNamespace

import pytest
from airflow.sdk import BaseNotifier
from airflow.sdk.exceptions import AirflowFailException
from airflow.serialization.serialized_objects import DagSerialization

from stocktake.catalog.runs import list_runs
from stocktake.errors import InputError
from stocktake.storage import open_store
from stocktake_airflow import catalog_asset, stocktake_dags
from stocktake_airflow.jobs import airflow_secrets

GOOD = "name: good\nsource: https://www.shop.example/\n"


class Bell(BaseNotifier):
    def __init__(self, text):
        super().__init__()
        self.text = text

    def notify(self, context):
        print(self.text)


def dags_of(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.yaml").write_text(text)
    return stocktake_dags(folder)


def test_a_site_file_gives_a_nightly_dag(tmp_path):
    notice = "airflow: {on_failure: {notifier: tests.airflow.test_factory.Bell, arguments: {text: ring}}}"
    dags = dags_of(tmp_path, a=GOOD + "knowledge: kb.csv\nquality: {repairs: 1}\n" + notice)
    dag = dags.pop("stocktake_good")
    assert [other.task_ids for other in dags.values()] == [["snapshot"]]
    assert dag.get_task("check").downstream_task_ids == {"repair_1", "publish"}
    assert dag.get_task("check_1").downstream_task_ids == {"publish"}
    assert dag.get_task("fetch").downstream_task_ids == {"sample", "learn"}
    pooled = {task.task_id for task in dag.tasks if task.pool == "stocktake_host_shop_example"}
    assert pooled == {"fetch", "render", "induce", "repair_1"}
    groups = {name: list(group.children) for name, group in dag.task_group_dict.items()}
    assert groups == {
        "induction": ["sample", "render", "induce"],
        "repair_round_1": ["repair_1", "extract_1", "check_1"],
    }
    assert [other.tasks[0].outlets for other in dags.values()] == [dag.get_task("snapshot_knowledge").inlets]
    assert dag.get_task("publish").outlets == [catalog_asset("good")]
    for task in dag.tasks:
        assert task.retries and task.execution_timeout and task.doc_md
        assert [notifier.text for notifier in task.on_failure_callback] == ["ring"]


@pytest.mark.parametrize(
    ("text", "dag_id", "message"),
    [
        ("name: [", "stocktake_z", "z.yaml, line"),
        ("name: bad\nsorce: x", "stocktake_bad", "did you mean source"),
        ("name: bad\nsource: x\nschedule: often", "stocktake_bad", "schedule: 'often'"),
        (
            "name: bad\nsource: x\nairflow: {on_failure: {notifier: os.getcwd}}",
            "stocktake_bad",
            "not an Airflow notifier",
        ),
        (GOOD, "stocktake_good_again", "already the name in"),
    ],
)
def test_a_broken_site_file_breaks_only_its_own_dag(tmp_path, monkeypatch, text, dag_id, message):
    monkeypatch.setenv("STOCKTAKE_HOME", str(tmp_path / "home"))
    dags = dags_of(tmp_path, a=GOOD, z=text)
    assert dags.keys() == {"stocktake_good", dag_id}
    assert "fetch" in dags["stocktake_good"].task_ids
    assert message in dags[dag_id].description
    with pytest.raises(AirflowFailException, match=message):
        dags[dag_id].tasks[0].execute({"dag_run": SimpleNamespace(run_id="tonight")})
    recorded = {run.site: run.status for run in list_runs(open_store())}
    assert recorded == ({} if text == GOOD else {dag_id.removeprefix("stocktake_"): "failed"})


def test_a_price_list_is_loaded_nightly_and_alerts_follow_publishing(tmp_path):
    (tmp_path / "sites").mkdir()
    (tmp_path / "alerts.yaml").write_text("alerts: []")
    dags = dags_of(tmp_path / "sites", a=GOOD, b="name: own\nsource: {price_list: prices.csv}")
    assert dags["stocktake_own"].task_ids == ["load", "alerts", "conclude"]
    assert dags["stocktake_own"].get_task("load").outlets == [catalog_asset("own")]
    assert dags["stocktake_good"].get_task("alerts").upstream_task_ids == {"publish"}


def test_a_dag_is_stored_with_no_address_in_memory(tmp_path):
    """Else each parse makes a new version of it."""
    stored = str(DagSerialization.to_dict(dags_of(tmp_path, a=GOOD)["stocktake_good"]))
    assert "extract_1" in stored and " at 0x" not in stored


def test_parsing_dags_loads_no_heavy_library():
    heavy = "{'duckdb', 'pyarrow', 'pandas', 'great_expectations', 'playwright'}"
    code = f"import runpy, sys; print(sorted(runpy.run_path('dags/stocktake_sites.py')), {heavy} & set(sys.modules))"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "'stocktake_demo'" in printed
    assert printed.strip().endswith("set()")


def test_secrets_come_from_connections(monkeypatch):
    monkeypatch.setenv("AIRFLOW_CONN_SHOP", '{"conn_type": "http", "password": "sesame", "extra": {"key": "k"}}')
    assert [airflow_secrets(f"conn:shop.{part}") for part in ("password", "key")] == ["sesame", "k"]
    with pytest.raises(InputError, match="has no login"):
        airflow_secrets("conn:shop.login")
