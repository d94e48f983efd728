"""docker-compose.yaml, as far as it can be checked with no Docker engine."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from cryptography.fernet import Fernet

ROOT = Path(__file__).resolve().parents[2]

pytestmark = pytest.mark.services


@pytest.fixture
def config(tmp_path):
    program = shutil.which("docker-compose") or shutil.which("docker-compose", path=ROOT / ".tools/bin")
    if not program:
        pytest.skip("needs docker-compose: micromamba create -p .tools -c conda-forge docker-compose")
    shutil.copy(ROOT / "docker-compose.yaml", tmp_path)
    command, bare = [program, "config", "--format", "json"], {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    return lambda: subprocess.run(command, cwd=tmp_path, env=bare, capture_output=True, text=True)


def test_there_is_no_default_secret(config, tmp_path):
    subprocess.run([ROOT / "scripts/compose-env"], cwd=tmp_path, check=True)
    assert subprocess.run([ROOT / "scripts/compose-env"], cwd=tmp_path).returncode == 1
    lines = (tmp_path / ".env").read_text().splitlines()
    for left_out in lines:
        (tmp_path / ".env").write_text("\n".join(line for line in lines if line != left_out))
        refused = config()
        assert refused.returncode and left_out.partition("=")[0] in refused.stderr


def test_services_are_checked_and_ports_are_on_loopback(config, tmp_path):
    subprocess.run([ROOT / "scripts/compose-env"], cwd=tmp_path, check=True)
    services = json.loads(config().stdout)["services"]
    assert [name for name, service in services.items() if "healthcheck" not in service] == ["migrate"]
    assert [port["host_ip"] for service in services.values() for port in service.get("ports", [])] == ["127.0.0.1"]
    worker = services["worker"]
    assert (worker["environment"]["AIRFLOW__CORE__EXECUTOR"], worker["deploy"]["replicas"]) == ("CeleryExecutor", 2)
    assert Fernet(services["api-server"]["environment"]["AIRFLOW__CORE__FERNET_KEY"]).encrypt(b"a password")
    secrets = dict(line.split("=", 1) for line in (tmp_path / ".env").read_text().splitlines()[1:])
    assert [name for name, value in secrets.items() if value in json.dumps(worker)] == ["REDIS_PASSWORD"]


@pytest.mark.parametrize(("setting", "tasks"), [("", 8), ("STOCKTAKE_WORKERS=5", 20), ("STOCKTAKE_PARALLELISM=3", 3)])
def test_the_scheduler_hands_out_as_many_tasks_as_there_are_slots(config, tmp_path, setting, tasks):
    subprocess.run([ROOT / "scripts/compose-env"], cwd=tmp_path, check=True)
    with (tmp_path / ".env").open("a") as settings:
        print(setting, file=settings)
    shell = json.loads(config().stdout)["services"]["scheduler"]["command"][-1].replace("$$", "$")
    probe = shell.replace("airflow scheduler --skip-serve-logs", "printenv AIRFLOW__CORE__PARALLELISM")
    assert subprocess.run(["sh", "-c", probe], capture_output=True, text=True).stdout == f"{tasks}\n"
