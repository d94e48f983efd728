from dataclasses import replace
from decimal import Decimal

import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stocktake.catalog import records
from stocktake.catalog.records import Observation, RecordWriter, read_observations, variant_ids
from stocktake.catalog.runs import Run, list_runs, save_run
from stocktake.record import Provenance, Record, Spec, Variant
from stocktake.storage.store import StorageError
from tests.catalog.helpers import moment, night, product, rows, write

text = st.text(max_size=5)
maybe = st.none() | text
price = st.none() | st.decimals(0, 10**9, places=3)
specs = st.lists(st.builds(Spec, text, text, maybe, maybe, st.none() | st.floats(-9, 9), maybe), max_size=2)
record = st.builds(
    Record,
    text,
    name=maybe,
    price=price,
    images=st.lists(text, max_size=2),
    specs=specs,
    variants=st.lists(st.builds(Variant, st.dictionaries(text, maybe, max_size=2), maybe, price=price), max_size=2),
    custom=st.dictionaries(text, text, max_size=2),
    provenance=st.dictionaries(text, st.builds(Provenance, text, st.floats(0, 1)), max_size=2),
    error=maybe,
)


@settings(max_examples=30)
@given(st.lists(st.builds(Observation, text, record, st.just(moment(1)), st.booleans(), text), max_size=5))
def test_records_come_back_as_written(tmp_path_factory, observations):
    path = tmp_path_factory.mktemp("records") / "part.parquet"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "BATCH_ROWS", 2)
        with RecordWriter(path) as writer:
            for observation in observations:
                writer.add(observation)
    assert list(read_observations(path)) == observations


def test_a_value_that_cannot_be_stored_does_not_fail_its_batch(store):
    odd = [product("a", "1e20", name="half \ud83d"), product("b", "0.123456"), product("c", "NaN"), product("d", "9.9")]
    found = [observation.record for observation in read_observations(store.local(write(store, odd)))]
    assert [str(record.price) for record in found] == ["None", "0.1235", "None", "9.90"]
    assert found[0].name == "half \ufffd"


def test_damaged_and_newer_files_are_named(store):
    path = store.local(write(store, [product("a")]))
    pq.write_table(pq.ParquetFile(path).read().replace_schema_metadata({"format_version": "99"}), path)
    with pytest.raises(StorageError, match="newer Stocktake"):
        list(read_observations(path))
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(StorageError, match="damaged"):
        list(read_observations(path))


def test_variant_ids_are_distinct_and_ignore_order_and_price():
    variants = [
        Variant({"Size": "S"}, "own"),
        Variant({"Size": "M", "Colour": None}, "shared"),
        Variant({"Size": "L"}, "shared", price=Decimal(1)),
    ]
    assert variant_ids(variants) == ["own", "Colour=*; Size=M", "Size=L"] == variant_ids(variants[::-1])[::-1]
    assert variant_ids([Variant({}), Variant({})]) == ["variant", "variant #2"]


def test_a_run_is_saved_once_for_each_site_day_and_id(store):
    first = Run("a", night(1), "failed", "3", moment(1), reason="it's \ud83d", details={"n": 1}, run_id="manual/1")
    second = replace(first, run_id="retry", started_at=moment(2), stale_fields=("price",), precision=float("inf"))
    save_run(store, second)
    save_run(store, first)
    assert rows(store, "SELECT status FROM runs") == [("failed",), ("failed",)]
    first.status = "passed"
    save_run(store, first)
    save_run(store, Run("ab", night(1), "skipped"))
    assert list_runs(store, "a") == [first, second]
    assert rows(store, "SELECT site, day, status, rules_version, details->>'n' FROM runs") == [
        ("a", night(1), "passed", "3", "1"),
        ("a", night(1), "failed", "3", "1"),
        ("ab", night(1), "skipped", None, None),
    ]
