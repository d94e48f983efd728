"""A page's variant controls, picked from all its controls by a classifier."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from stocktake.annotate.pagetype.heading import find_heading
from stocktake.annotate.pagetype.outline import Outline, Part, outline_of
from stocktake.crawl.clicks.candidates import HIDDEN, Control, find_candidates
from stocktake.crawl.clicks.features import buy_controls, control_features
from stocktake.extract.variants.names import numbered_name
from stocktake.html.document import Document
from stocktake.model import load_models

MODEL_FILE = Path(__file__).with_name("controls.json")
_OPTION_LIST = re.compile(r"varia|swatch|option")  # A lone button is an option only in a list so named.


@dataclass(slots=True)
class Survey:
    """One state of a page."""

    document: Document
    outline: Outline
    buy: Part | None
    controls: dict[str, Control]  # By option name, in the page's order.


def survey(document: Document) -> Survey:
    outline = outline_of(document.root, find_heading(document.root).element)
    buy = next((part for part in buy_controls(outline) if part.element.get(HIDDEN) is None), None)
    scorer = load_models(MODEL_FILE)["variant"]
    shown = filter(_is_shown, safe_candidates(document, outline))
    found = [control for control in shown if scorer.probability(control_features(control, outline, buy)) >= 0.5]
    controls: dict[str, Control] = {}
    for place, control in enumerate(_without_copies(found)):
        controls[control.name if control.name and control.name not in controls else numbered_name(place)] = control
    return Survey(document, outline, buy, controls)


def safe_candidates(document: Document, outline: Outline) -> list[Control]:
    """What the classifier may choose from. Nothing that could be a buy button is ever among it."""
    buys = {part.element for part in buy_controls(outline)}
    return [
        control
        for control in find_candidates(document, outline)
        if not any(choice.element in buys or choice.label == "Default Title" for choice in control.choices)
        and (control.kind != "buttons" or len(control.choices) > 1 or _OPTION_LIST.search(_names_around(control.part)))
    ]


def _names_around(part: Part) -> str:
    return f"{part.names} {part.parent.names if part.parent else ''}"


def _is_shown(control: Control) -> bool:
    """A select behind a styled stand-in, or a closed list, is hidden itself but lies in something shown."""
    part = control.part
    may_be_closed = (
        control.kind == "select" or part.element.get("role") in {"listbox", "menu"} or "dropdown" in part.names
    )
    return (part.parent if may_be_closed and part.parent else part).element.get(HIDDEN) is None


def _without_copies(controls: list[Control]) -> list[Control]:
    """Drop a second control for the same option, and the hidden select that lists whole combinations."""
    kept: list[Control] = []
    for control in sorted(controls, key=lambda control: control.part.element.get(HIDDEN) is not None):
        if not any(_repeats(control, other) for other in kept):
            kept.append(control)
    return [control for control in controls if any(control is other for other in kept)]


def _repeats(control: Control, other: Control) -> bool:
    labels, others = ({choice.label.casefold() for choice in each.choices} for each in (control, other))
    if control.part.element.get(HIDDEN) is not None:
        return (
            all(not others.isdisjoint([label, *label.split(" / ")]) for label in labels) or control.name == other.name
        )
    return labels == others and (control.name == other.name or not control.name or not other.name)
