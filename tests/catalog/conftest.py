import pytest

from stocktake.storage import open_store
from tests.storage.conftest import s3_server, s3_store

__all__ = ["s3_server", "s3_store"]


@pytest.fixture
def store(tmp_path):
    """At a path that trips careless quoting, globbing and Hive partitioning."""
    return open_store(tmp_path / "it's [a] name=home*")
