"""The alerts file. docs/alerts.md explains its keys."""

from __future__ import annotations

import os
import re
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from stocktake.errors import InputError
from stocktake.sites.model import Settings, Texts
from stocktake.sites.yaml_settings import parse_yaml, tidy_keys, validated

Kind = Literal["undercut", "price_drop", "out_of_stock", "back_in_stock", "new_product"]


def _number(written: Any) -> str:
    text = str(written).strip()
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        raise ValueError(f"{text} can be read in two ways; write it with no thousands mark, and at most two decimals")
    if not re.fullmatch(r"\d+(?:[.,]\d+)?", text):
        raise ValueError(f"{text!r} is not a plain number, such as 5 or 2.50")
    return text.replace(",", ".")


def _percent(written: Any) -> str:
    return _number(str(written).strip().removesuffix("%"))


def _kind(written: Any) -> str:
    return re.sub(r"[\s-]+", "_", str(written).strip().lower())


class Alert(Settings):
    name: str = Field(min_length=1, max_length=100)
    when: Annotated[Kind, BeforeValidator(_kind)] | None = None
    sql: str | None = None
    sites: Texts = ()
    rivals: Texts = ()
    percent: Annotated[Decimal, BeforeValidator(_percent), Field(le=100)] = Decimal(0)
    amount: Annotated[Decimal, BeforeValidator(_number)] = Decimal(0)

    @model_validator(mode="after")
    def _keys_fit_the_kind(self) -> Alert:
        if bool(self.when) == bool(self.sql):
            raise ValueError("give either when or sql")
        if self.when == "undercut" and not self.sites:
            raise ValueError("an undercut needs sites: the shops whose prices are yours")
        allowed = {"undercut": {"rivals", "percent", "amount"}, "price_drop": {"percent", "amount"}}
        own = {"when", "sites", *allowed.get(self.when, ())} if self.when else {"sql"}
        if unused := sorted(self.model_fields_set - own - {"name"}):
            raise ValueError(f"{unused[0]} has no meaning with {self.when or 'sql'}")
        return self


class AlertsFile(Settings):
    format_version: Literal["1"] = "1"
    send: Texts = ()  # Apprise URLs, which may hold `${…}` references.
    alerts: tuple[Alert, ...]


def default_alerts_file(sites: Path) -> Path | None:
    """Return the file that $STOCKTAKE_ALERTS names, else the alerts.yaml beside the sites folder if there is one."""
    if named := os.environ.get("STOCKTAKE_ALERTS"):
        return Path(named)
    beside = (sites.parent if sites.is_file() else sites).absolute().parent / "alerts.yaml"
    return beside if beside.is_file() else None


def load_alerts(path: Path) -> AlertsFile:
    try:
        data = parse_yaml(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if not isinstance(data, dict):
        raise InputError(f"{path}: an alerts file needs the key alerts, and a list under it")
    file = validated(AlertsFile, tidy_keys(data, AlertsFile, str(path)), str(path))
    if repeated := [name for name, count in Counter(alert.name for alert in file.alerts).items() if count > 1]:
        raise InputError(f"{path}: two alerts are named {repeated[0]!r}")
    return file
