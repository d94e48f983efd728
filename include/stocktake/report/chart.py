"""Precision, recall and coverage over time, as coordinates for an SVG."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from stocktake.catalog.runs import Run

FIGURES = ("precision", "recall", "coverage")


@dataclass
class Point:
    x: float  # Both from 0 to 1.
    y: float
    day: date


@dataclass
class Line:
    name: str
    stretches: list[list[Point]]  # A day with no figure breaks the line: unknown is not zero.


def lines(runs: Sequence[Run]) -> list[Line]:
    """`runs` has one run for each day, oldest first."""
    drawn = []
    for name in FIGURES:
        stretches: list[list[Point]] = [[]]
        for run in runs:
            if (figure := getattr(run, name)) is None:
                stretches.append([])
            else:
                stretches[-1].append(Point(position(run.day, runs), figure, run.day))
        drawn.append(Line(name, [stretch for stretch in stretches if stretch]))
    return drawn


def position(day: date, runs: Sequence[Run]) -> float:
    span = (runs[-1].day - runs[0].day).days
    return (day - runs[0].day).days / span if span else 0.5
