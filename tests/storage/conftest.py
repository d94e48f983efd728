import uuid

import pytest

from stocktake.storage import open_store
from tests.services.seaweed import BUCKET, seaweed


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    with seaweed(tmp_path_factory.mktemp("seaweed")) as environment:
        yield environment


@pytest.fixture
def s3_store(s3_server, tmp_path, monkeypatch):
    for name, value in {**s3_server, "STOCKTAKE_CACHE": str(tmp_path / "cache")}.items():
        monkeypatch.setenv(name, value)
    return open_store(f"s3://{BUCKET}/{uuid.uuid4().hex}/home")


@pytest.fixture(params=["folder", pytest.param("s3", marks=pytest.mark.services)])
def store(request, tmp_path):
    return request.getfixturevalue("s3_store") if request.param == "s3" else open_store(tmp_path / "home")
