"""A page's variant controls, picked from all its controls by a classifier."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from stocktake.crawl.clicks.candidates import HIDDEN, Control, find_candidates
from stocktake.crawl.clicks.features import control_features
from stocktake.extract.variants.names import numbered_name
from stocktake.html.classes import HINT
from stocktake.html.document import Document
from stocktake.html.landmarks import Landmarks, landmarks_of
from stocktake.html.outline import Part
from stocktake.model import load_models
from stocktake.text.lexicon import words

MODEL_FILE = Path(__file__).with_name("controls.json")
_LONGEST_BUY_LABEL = 60
_OPTION_LIST = re.compile(r"varia|swatch|option")  # A lone button is an option only in a list so named.


@dataclass(slots=True)
class Survey:
    """One state of a page."""

    document: Document
    marks: Landmarks
    buy: Part | None
    controls: dict[str, Control]  # By option name, in the page's order.


def survey(document: Document) -> Survey:
    marks = landmarks_of(document)
    buy = own_buy_control(marks)
    scorer = load_models(MODEL_FILE)["variant"]
    shown = filter(_is_shown, safe_candidates(marks))
    found = [control for control in shown if scorer.probability(control_features(control, marks, buy)) >= 0.5]
    controls: dict[str, Control] = {}
    for place, control in enumerate(_without_copies(found)):
        controls[control.name if control.name and control.name not in controls else numbered_name(place)] = control
    return Survey(document, marks, buy, controls)


def own_buy_control(marks: Landmarks) -> Part | None:
    """The button that buys, or the one that stands in its place and says that the choice is sold out."""
    buttons = (part for part in marks.outline.parts if part.tag == "button" and part.start >= marks.anchor.start)
    sold_out = (part for part in buttons if words("out_of_stock").fullmatch(marks.outline.text_of(part)))
    return next((part for part in chain(marks.buy_controls, sold_out) if part.element.get(HIDDEN) is None), None)


def safe_candidates(marks: Landmarks) -> list[Control]:
    """What the classifier may choose from. Nothing that could be a buy button is ever among it."""
    buys = {up.element for part in marks.all_buy_controls for up in part.lineage(3) if up.chars == part.chars}
    buttons = (part for part in marks.outline.parts if part.tag in ("button", "a"))
    buys |= {part.element for part in buttons if _may_buy(part, marks.outline.text_of(part))}
    return [
        control
        for control in find_candidates(marks)
        if not any(choice.element in buys or choice.label == "Default Title" for choice in control.choices)
        and (control.kind != "buttons" or len(control.choices) > 1 or _OPTION_LIST.search(_names_around(control.part)))
    ]


def _may_buy(part: Part, label: str) -> bool:
    """A wider test than that for a buy control, since pressing one would do harm."""
    is_named = bool(part.hints & HINT["buy"]) and not part.hints & HINT["option"]
    return is_named or (len(label) < _LONGEST_BUY_LABEL and bool(words("buy", "buy_button").search(label)))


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
