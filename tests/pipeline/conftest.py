import pytest

from stocktake.demo.shop import DemoShop
from tests.pipeline.shops import Nights


@pytest.fixture
def shop():
    with DemoShop() as started:
        yield started


@pytest.fixture
def nights(shop, tmp_path):
    return Nights(shop, tmp_path)
