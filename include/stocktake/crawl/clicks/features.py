"""A control as numbers: what it is called, what it offers, and where it stands between the name and the buy button."""

from __future__ import annotations

import re
from functools import cache
from itertools import islice
from math import log1p

from stocktake.crawl.clicks.candidates import Control
from stocktake.html.landmarks import Landmarks
from stocktake.html.outline import Part
from stocktake.html.tree import text_of
from stocktake.text.lexicon import concepts, words
from stocktake.text.prices import find_amounts

_NAMES = {
    "variant": r"varia|swatch|super_attribute|attribute|configur|product[-_]*option|"
    r"option[-_]?(?:sel|val|list)|options?\[",
    "dimension": r"size|colou?r|dimension|shade|flavou?r",
    "option": r"option|choice|picker|selector",
    "quantity": r"qty|quant|menge|cantidad|aantal",
    "order": r"sort|orderby|filter|facet|search|paginat|pager|per[-_]?page",
    "locale": r"currenc|country|langu|locale|region|state\b|store",
    "review": r"review|rating|\bstars?\b|vote|feedback|comment|question|\bbv-",
    "media": r"thumb|galler|carousel|slide|slick|swiper|dots|zoom|video|media|player|vjs",
    "sections": r"\btabs?\b|tablist|tab-|accordion|\bnav|menu|collaps|toggle",
    "social": r"share|social|wish|compar|print|favou?rite",
    "service": r"ship|deliver|pickup|fulfil|warrant|protect|subscri|selling_plan|frequen|gift|payment|financ|add-?on",
    "aside": r"related|recommend|upsell|cross-?sell|similar|quick|modal|pop-?(?:up|over)|dialog|bundle",
}
_NAME_PATTERNS = {hint: re.compile(pattern) for hint, pattern in _NAMES.items()}
_MEASURE = re.compile(r"""\d+(?:[.,/]\d+)?\s?(?:[a-z]{1,3}\b|["'”]|$)""")
_CURRENCY_CODE = re.compile(r"\b(?:USD|EUR|GBP|CAD|AUD|JPY|CHF)\b")
_READ_ATTRIBUTES = ("class", "id", "name", "role", "data-testid", "data-test", "data-role", "aria-label")
_FAR = 5000


def control_features(control: Control, marks: Landmarks, buy: Part | None) -> dict[str, float]:
    found = {"select": control.kind == "select", "radio": control.kind == "radio"}
    merged = found | _names(control, marks) | _offer(control) | _place(control.part, marks, buy)
    return {name: float(value) for name, value in merged.items()}


def _above(part: Part, marks: Landmarks) -> list[Part]:
    """The part's nearest ancestors, below the block that holds the heading."""
    return [up for up in part.lineage(5) if not up.holds(marks.anchor)][1:]


def _names(control: Control, marks: Landmarks) -> dict[str, float]:
    first = control.choices[0].element
    near = [control.part.element, first, *islice(first.iterancestors(), 1)]
    around = [part.element for part in _above(control.part, marks)]
    own, outer = (
        " ".join(
            f"{element.tag!s} " + " ".join(_plain(element.get(name)) for name in _READ_ATTRIBUTES) for element in group
        )
        for group in (near, around)
    )
    name = (control.name or "").lower()
    return {
        **{
            f"named_{hint}": 1 if found.search(own) else 0.6 * bool(found.search(outer))
            for hint, found in _NAME_PATTERNS.items()
        },
        "has_name": bool(name),
        "short_name": 0 < len(name.split()) <= 2,
        "dimension_word": bool(words("option_name").search(name)),
        "other_word": bool(words("other_control").search(name)),
    }


def _plain(names: str | None) -> str:
    """Without utility classes such as `size-4` or `aria-selected:ring`, which say nothing of purpose."""
    return re.sub(r"\S*[:&]\S*|\bsize-\d\S*|\btransition\S*", "", names.lower()) if names else ""


@cache
def _colours() -> re.Pattern[str]:
    return words(
        *(concept for concept in concepts() if concept.startswith("title_colour_") and "feature" not in concept)
    )


def _offer(control: Control) -> dict[str, float]:
    labels = [choice.label.lower() for choice in control.choices]

    def share(pattern: re.Pattern[str]) -> float:
        return sum(bool(pattern.search(label)) for label in labels) / len(labels)

    counts = len(labels) > 2 and [re.sub(r"\D", "", label) for label in labels[:3]] in (
        list("123"),
        list("012"),
        list("543"),
    )
    return {
        "single": len(labels) == 1,
        "single_button": len(labels) == 1 and control.kind == "buttons",
        "two_buttons": len(labels) == 2 and control.kind == "buttons",
        "priced": any(
            amount.sign for choice in control.choices[:3] for amount in find_amounts(text_of(choice.element))
        ),
        "very_many": len(labels) > 45,
        "counting": counts,
        "sizes": 0
        if counts
        else sum(bool(_MEASURE.match(label) or words("clothing_size").match(label)) for label in labels) / len(labels),
        "colours": share(_colours()),
        "actions": share(words("control_action")),
        "wordless": sum(not any(map(str.isalnum, label)) for label in labels) / len(labels),
        "currencies": any(_CURRENCY_CODE.search(choice.label) for choice in control.choices),
        "label_length": log1p(sum(map(len, labels)) / len(labels)),
        "one_selected": sum(choice.selected for choice in control.choices) == 1,
    }


def _place(part: Part, marks: Landmarks, buy: Part | None) -> dict[str, float]:
    gap = part.start - marks.anchor.start
    form = next(part.element.iterancestors("form"), None)
    return {
        "heading_distance": log1p(min(gap if gap >= 0 else -5 * gap, _FAR) / 100),
        "before_buy": buy is not None and gap >= 0 and buy.start >= part.start and buy.start - part.stop < 800,
        "after_buy": buy is not None and part.start > buy.start,
        "in_buy_form": buy is not None and form is not None and form in buy.element.iterancestors("form"),
        "in_teaser": marks.teaser_of(part) is not None,
        "beside_link_away": any(above.leads_away and above.chars < 500 for above in _above(part, marks)),
        "is_elsewhere": marks.is_elsewhere(part),
        "is_hidden": part.hidden,
        "alike": log1p(sum(other.path == part.path and other.names == part.names for other in marks.outline.parts)),
        "price_near": any(part.start - 300 <= price.start < part.stop + 300 for price in marks.outline.prices),
    }
