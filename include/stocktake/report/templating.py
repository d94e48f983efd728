"""Filling the HTML templates. Every value is escaped."""

from __future__ import annotations

from datetime import UTC, datetime
from decimal import Decimal
from functools import cache
from typing import Any

import jinja2

from stocktake.catalog.records import plain_price

# The pages have no script of their own, so none can run, whatever a shop puts in a name.
POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src 'self' file:; base-uri 'none'; form-action 'self'"


def render(template: str, **values: object) -> bytes:
    return _templates().get_template(template).render(now=datetime.now(UTC), **values).encode("utf-8", "replace")


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("stocktake.report")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.globals["policy"] = POLICY
    environment.filters |= {"share": _share, "shown": _shown}
    environment.tests["web_address"] = lambda text: str(text).lower().startswith(("http://", "https://"))
    return environment


def _share(share: float | None) -> str:
    """Never rounds to all or none, since 99.96% right is not all right."""
    if share is None:
        return "–"
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.001), 0.999):.1%}"


def _shown(value: Any) -> str:
    match value:
        case None | "" | []:
            return "–"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:,.2f}"
        case Decimal():
            return f"{plain_price(value):,f}"
        case datetime():
            return f"{value.astimezone(UTC):%Y-%m-%d %H:%M}"
        case list():
            return ", ".join(map(_shown, value))
        case dict():
            return ", ".join(f"{name}: {item or 'any'}" for name, item in value.items()) or "–"
    return str(value)
