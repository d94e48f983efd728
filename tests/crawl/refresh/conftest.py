import pytest

from stocktake.crawl.http import pace
from stocktake.storage import open_store
from tests.crawl.refresh.night_shop import Shop


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    """How long the fetcher waits has tests of its own."""
    monkeypatch.setattr(pace, "_LONGEST_BACKOFF", 0.01)
    monkeypatch.setattr(pace, "_LEAST_THROTTLE", 0.01)


@pytest.fixture
def store(tmp_path):
    return open_store(tmp_path / "home")


@pytest.fixture
def shop():
    with Shop() as running:
        yield running
