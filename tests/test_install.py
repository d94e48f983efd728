"""The package as a user installs it: into a clean environment, outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from stocktake.demo.shop import DemoShop
from tests.pipeline.shops import catalog_products, true_products

UV = Path(sys.executable).with_name("uv")
DAG_FILE = """\
from stocktake_airflow import stocktake_dags

globals().update(stocktake_dags({sites!r}, home={home!r}))
"""


def run(*words, cwd, **environment):
    done = subprocess.run(list(map(str, words)), cwd=cwd, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]


def install(requirement, root, folder):
    run(UV, "venv", "--python", sys.executable, "env", cwd=folder)
    run(UV, "pip", "install", "--python", "env/bin/python", "-c", root / "requirements.txt", requirement, cwd=folder)
    return folder / "env/bin"


@pytest.fixture
def shop(monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    with DemoShop(products=16) as started:
        yield started


def test_from_a_git_url_without_airflow(shop, tmp_path, pytestconfig):
    repository = tmp_path / "repository"
    run("git", "init", repository, cwd=tmp_path)
    git = ["git", "--git-dir", repository / ".git", "--work-tree", ".", "-c", "user.name=t", "-c", "user.email=t@t"]
    run(*git, "add", "pyproject.toml", "README.md", "include", "plugins", cwd=pytestconfig.rootpath)
    run(*git, "commit", "--no-gpg-sign", "-m", "The work tree", cwd=pytestconfig.rootpath)
    programs = install(f"git+{repository.as_uri()}", pytestconfig.rootpath, tmp_path)
    assert not (programs / "airflow").exists()
    run(programs / "stocktake", "run", shop.url, "--home", "home", cwd=tmp_path)
    assert catalog_products(tmp_path / "home", f"127-0-0-1-{shop.port}") == true_products(shop)
    run(programs / "stocktake", "report", "--no-pictures", "--home", "home", cwd=tmp_path)


def test_from_a_wheel_into_someone_elses_airflow(shop, tmp_path, pytestconfig):
    run(UV, "build", "--wheel", "--out-dir", tmp_path, cwd=pytestconfig.rootpath)
    programs = install(f"{next(tmp_path.glob('*.whl'))}[airflow]", pytestconfig.rootpath, tmp_path)
    (dags := tmp_path / "airflow/dags").mkdir(parents=True)
    (dags / "shop.yaml").write_text(f"name: shop\nsource: {shop.url}\nairflow: {{retries: 0}}\n")
    (dags / "shops.py").write_text(DAG_FILE.format(sites=str(dags), home=str(tmp_path / "home")))
    settings = {"AIRFLOW_HOME": str(tmp_path / "airflow"), "AIRFLOW__CORE__LOAD_EXAMPLES": "False"}
    run(programs / "airflow", "db", "migrate", cwd=tmp_path, **settings)
    run(programs / "airflow", "dags", "test", "stocktake_shop", cwd=tmp_path, **settings)
    assert catalog_products(tmp_path / "home", "shop") == true_products(shop)

    shop.products[0].reprice("7.50")
    run(programs / "stocktake", "run", "shop", "--home", "home", cwd=tmp_path)
    assert catalog_products(tmp_path / "home", "shop") == true_products(shop)
