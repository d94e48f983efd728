"""Great Expectations judges the figures, and documents them."""

from __future__ import annotations

import logging
import os
from collections.abc import Sequence
from typing import Any

from stocktake.errors import StocktakeError
from stocktake.quality.checks import Check


def judge(checks: Sequence[Check], site: str, run_name: str) -> None:
    """Set each check's outcome. A check with no value stays unknown."""
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    import great_expectations as gx
    import pandas
    from great_expectations.core.run_identifier import RunIdentifier
    from great_expectations.data_context.types.base import ProgressBarsConfig

    logging.getLogger("great_expectations").setLevel(logging.WARNING)
    measured = {check.name: check for check in checks if check.value is not None}
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    # An expectation on bounds passes on an empty table and on NaN, hence the two other kinds.
    expectations: list[Any] = [gx.expectations.ExpectTableRowCountToEqual(value=1)]
    for name, check in measured.items():
        expectations += [
            gx.expectations.ExpectColumnValuesToNotBeNull(column=name),
            gx.expectations.ExpectColumnMaxToBeBetween(column=name, min_value=check.least, max_value=check.most),
        ]
    suite_name = site.replace(".", "_")
    suite = context.suites.add(gx.ExpectationSuite(name=suite_name, expectations=expectations))
    asset = context.data_sources.add_pandas("stocktake").add_dataframe_asset("figures")
    batch = asset.add_batch_definition_whole_dataframe("night")
    validation = context.validation_definitions.add(gx.ValidationDefinition(name=suite_name, data=batch, suite=suite))
    frame = pandas.DataFrame([{name: float(check.value or 0) for name, check in measured.items()}])
    result = validation.run(batch_parameters={"dataframe": frame}, run_id=RunIdentifier(run_name=run_name))
    _record_outcomes(measured, result.results)


def _record_outcomes(measured: dict[str, Check], results: Sequence[Any]) -> None:
    for check in measured.values():
        own = [result for result in results if result.expectation_config.kwargs.get("column") == check.name]
        if not own:
            raise StocktakeError(f"Great Expectations gave no result for {check.name}")
        check.outcome = "passed" if all(result.success for result in own) else "failed"
