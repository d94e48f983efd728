import shutil

import pytest

from stocktake.demo.shop import DemoShop
from tests.pipeline.shops import Nights


@pytest.fixture(scope="session")
def _server():
    with DemoShop() as started:
        yield started


@pytest.fixture
def shop(_server):
    """As new, but always at one address, so that tests can share a first night."""
    vars(_server).update(vars(DemoShop(port=_server.port)), url=_server.url)
    return _server


@pytest.fixture
def nights(shop, tmp_path):
    return Nights(shop, tmp_path)


@pytest.fixture(scope="session")
def _first_night(tmp_path_factory):
    return tmp_path_factory.mktemp("first-night") / "home"


@pytest.fixture
def learnt(nights, _first_night):
    """Nights, of which the first has passed."""
    if _first_night.exists():
        shutil.copytree(_first_night, nights.home)
        nights.day = nights.last.day
    else:
        assert nights.next() == 0
        shutil.copytree(nights.home, _first_night)
    return nights
