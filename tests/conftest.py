import os
from pathlib import Path

import pytest
from hypothesis import settings

from stocktake.browser.render import Renderer

SHARED = Path(__file__).resolve().parents[2] / "shared"
# What `make quick` runs: the tests in these places that need no browser, service or labelled data.
QUICK = ("text", "html", "rules", "extract", "sites", "cases", "quality", "test_manual.py")
SLOW = {"renderer", "shared", "services", "learnt", "nights"}

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    """Workers must agree on ids, and compressed bytes hold the time."""
    return argname if isinstance(val, bytes) else None


def pytest_collection_modifyitems(items):
    for item in items:
        path = item.path.relative_to(Path(__file__).parent)
        if not any(path.is_relative_to(part) for part in QUICK) or SLOW & {*item.fixturenames, *item.keywords}:
            item.add_marker("slow")


def pytest_runtest_setup(item):
    if item.get_closest_marker("shared") and not (SHARED / "data").is_dir():
        pytest.skip("needs ../shared/data")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("STOCKTAKE_SKIP_NO_TEST"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def shared():
    """The folder of labelled pages and score.py. Mark the test `shared`."""
    return SHARED


@pytest.fixture(scope="session")
def renderer():
    with Renderer() as started:
        yield started


@pytest.fixture(autouse=True)
def isolated_home(tmp_path, monkeypatch):
    monkeypatch.setenv("STOCKTAKE_HOME", str(tmp_path / "default-home"))
