"""Figures over days, as coordinates for an SVG line chart."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

Series = Mapping[date, float | Decimal | None]


@dataclass
class Point:
    x: float  # Both in percent, from the top left.
    y: float
    day: date
    value: float


@dataclass
class Line:
    name: str
    stretches: list[list[Point]]  # A day with no figure breaks the line: unknown is not zero.


@dataclass
class Chart:
    lines: list[Line]
    first: date
    last: date
    low: float
    high: float


def chart_of(series: Mapping[str, Series], span: tuple[float, float] | None = None) -> Chart | None:
    """Return a chart of the series that have any figure. `span` fixes the vertical axis."""
    values = [float(value) for figures in series.values() for value in figures.values() if value is not None]
    if not values:
        return None
    days = [day for figures in series.values() for day in figures]
    margin = (max(values) - min(values)) / 10 or max(values) / 10 or 1
    chart = Chart([], min(days), max(days), *(span or (max(0, min(values) - margin), max(values) + margin)))
    lines = (Line(name, _stretches(figures, chart)) for name, figures in series.items())
    chart.lines = [line for line in lines if line.stretches]
    return chart


def _stretches(figures: Series, chart: Chart) -> list[list[Point]]:
    length = (chart.last - chart.first).days
    stretches: list[list[Point]] = [[]]
    for day, figure in sorted(figures.items()):
        if figure is None:
            stretches.append([])
        else:
            x = 100 * (day - chart.first).days / length if length else 50
            y = 100 * (chart.high - float(figure)) / (chart.high - chart.low)
            stretches[-1].append(Point(round(x, 2), round(y, 2), day, float(figure)))
    return [stretch for stretch in stretches if stretch]
