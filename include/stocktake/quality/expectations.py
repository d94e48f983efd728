"""Great Expectations judges the night's figures and rows."""

from __future__ import annotations

import hashlib
import logging
import os
from collections.abc import Mapping, Sequence
from typing import Any

from stocktake.errors import StocktakeError
from stocktake.quality.checks import Check
from stocktake.quality.verification import STATUSES


def judge(checks: Sequence[Check], statuses: Mapping[str, bytes | bytearray], met: Sequence[str] = ()) -> None:
    """Set each check's outcome. One with no value stays unknown. `statuses` has each row's status, by field.

    A check whose `check_key` is in `met` has passed before with the same value and bounds, and is not run again.
    """
    for check in checks:
        if check.value is not None and check_key(check) in met:
            check.outcome = "passed"
    if waiting := [check for check in checks if check.value is not None and check_key(check) not in met]:
        _run(waiting, statuses)


def check_key(check: Check) -> str:
    return hashlib.sha256(repr((check.name, check.value, check.least, check.most)).encode()).hexdigest()[:12]


def _run(checks: Sequence[Check], statuses: Mapping[str, bytes | bytearray]) -> None:
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    logging.getLogger("great_expectations").setLevel(logging.ERROR)
    import great_expectations as gx  # It takes seconds.
    import numpy
    import pandas
    from great_expectations.data_context.types.base import ProgressBarsConfig

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    source = context.data_sources.add_pandas("stocktake")
    on_rows = [check for check in checks if check.statuses]
    on_figures = [check for check in checks if not check.statuses]
    rows = {check.name: numpy.frombuffer(statuses[str(check.field)], numpy.uint8) for check in on_rows}
    figures = {check.name: [float(check.value or 0)] for check in on_figures}
    for name, own, columns in (("rows", on_rows, rows), ("figures", on_figures, figures)):
        if own:
            expectations = [expectation for check in own for expectation in _expectations(gx.expectations, check)]
            definition = source.add_dataframe_asset(name).add_batch_definition_whole_dataframe("night")
            batch = definition.get_batch({"dataframe": pandas.DataFrame(columns)})
            suite = gx.ExpectationSuite(name=name, expectations=expectations)
            _record_outcomes(own, batch.validate(suite, result_format="BOOLEAN_ONLY").results)


def _expectations(kinds: Any, check: Check) -> list[Any]:
    if check.statuses:
        allowed = [code for code, status in enumerate(STATUSES) if status not in check.statuses]
        return [kinds.ExpectColumnValuesToBeInSet(column=check.name, value_set=allowed, mostly=1 - (check.most or 0))]
    return [
        kinds.ExpectColumnValuesToNotBeNull(column=check.name),  # An expectation on bounds passes on NaN.
        kinds.ExpectColumnMaxToBeBetween(column=check.name, min_value=check.least, max_value=check.most),
    ]


def _record_outcomes(checks: Sequence[Check], results: Sequence[Any]) -> None:
    for check in checks:
        own = [result for result in results if result.expectation_config.kwargs.get("column") == check.name]
        if not own:
            raise StocktakeError(f"Great Expectations gave no result for {check.name}")
        check.outcome = "passed" if all(result.success for result in own) else check.otherwise
