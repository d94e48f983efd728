import pytest

from stocktake.storage import open_store
from tests.crawl.night.night_shop import Shop


@pytest.fixture
def store(tmp_path):
    return open_store(tmp_path / "home")


@pytest.fixture
def shop():
    with Shop() as running:
        yield running
