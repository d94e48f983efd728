"""Rules for states of stock that no sampled page need be in."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from itertools import islice

from stocktake.annotate.fields.evidence import evidence_of
from stocktake.annotate.fields.judge import Findings
from stocktake.annotate.markup.claims import Place
from stocktake.html.document import Document
from stocktake.induce.cover import Candidate, Cover
from stocktake.rules.model import Option, Rule, xpath
from stocktake.text.availability import UNAVAILABLE

_OFFER_BOX_CHARS = 1500
_LINES_BELOW_NAME = 150
_NOT_IN_LIST = "not(ancestor::li | ancestor::a | ancestor::select | ancestor::script | ancestor::template)"
_NOT_ONE_CHOICE = "not(ancestor::label | ancestor::select | ancestor::script) and count(ancestor::button/../button) < 3"


def with_unseen_states(cover: Cover, chosen: list[Candidate]) -> list[Candidate]:
    """What a page says of its stock is more exact than what its button implies, but the button is never stale.

    So the button comes late, and has the last word on `InStock` where it is live on every such page.
    """
    chosen = sorted(chosen, key=lambda each: _is_control(each) or not cover.is_faultless(each))
    chosen = [_with_disabled_as_sold_out(each, cover) if _is_control(each) else each for each in chosen]
    on_sale = [label.document for label in cover.labels if label.value == "InStock"]
    notices = _unseen_sell_out(cover, on_sale)
    for control in filter(_is_control, chosen):
        if on_sale and all(control.value(page) == "InStock" for page in on_sale):
            chosen = [_with_option(each, "last_word") if each is control else each for each in chosen]
            return chosen + [_with_option(notice, "last_word") for notice in notices]
    return chosen + notices


def gone_with_its_price(names: list[Candidate], judged: Mapping[Document, Findings]) -> list[Rule]:
    """A product that cannot be had often loses its whole offer, for one line somewhere below its name."""
    paths = [name.path.xpath for name in names if name.path and not name.is_markup]
    if not paths or not any("price" in findings for findings in judged.values()):
        return []
    lines = f"({paths[0]})[1]/following::text()[normalize-space()][position() <= {_LINES_BELOW_NAME}][{_NOT_IN_LIST}]"
    options: dict[str, Option] = {"only_unavailable": True, "if_no_price": True}
    last = Candidate(Rule("availability", (xpath(lines),), confidence=0.5, options=options), 0)
    stocks = {page: found["availability"].value for page, found in judged.items() if "availability" in found}
    unpriced = [page for page, stock in stocks.items() if "price" not in judged[page] and stock not in UNAVAILABLE]
    return [] if any(map(last.value, unpriced)) else [last.rule]


def _is_control(candidate: Candidate) -> bool:
    return bool(candidate.rule.options.get("buy_control"))


def _with_option(candidate: Candidate, option: str) -> Candidate:
    return replace(candidate, rule=replace(candidate.rule, options={**candidate.rule.options, option: True}))


def _with_disabled_as_sold_out(control: Candidate, cover: Cover) -> Candidate:
    """On a site that disables its buy control for sold-out products, and for no others."""
    strict = _with_option(control, "sold_out_if_disabled")
    disabled = [label for label in cover.labels if strict.value(label.document) != control.value(label.document)]
    return strict if disabled and all(label.value in UNAVAILABLE for label in disabled) else control


def _unseen_sell_out(cover: Cover, on_sale: list[Document]) -> list[Candidate]:
    """When the buy control is gone, a line that says so will most likely stand in a box around its place."""
    for marks in (evidence_of(page).marks for page in on_sale[:1]):
        for control in marks.buy_controls[:1]:
            boxes = [up for up in control.lineage(9) if control.shared_with(marks.anchor).holds(up)][1:]
            for box in [box for box in reversed(boxes) if box.chars < _OFFER_BOX_CHARS][:3]:
                lines = Place(box.element, f"//text()[{_NOT_ONE_CHOICE}]", options={"only_unavailable": True})
                for candidate in islice(cover.for_place(lines), 3):
                    is_quiet = not any(map(_with_option(candidate, "last_word").value, on_sale))
                    if is_quiet and all(map(candidate.matches, on_sale[:4])):
                        return [candidate] if candidate.cost < 3 else []
    return []
