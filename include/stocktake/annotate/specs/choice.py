"""Choosing, among all families of runs, those that make up the specification."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from stocktake.annotate.specs.buy_box import without_buy_boxes
from stocktake.annotate.specs.families import Family
from stocktake.annotate.specs.relations import (
    are_columns,
    are_neighbours,
    are_twins,
    in_area_of,
    is_inside_a_pair,
    style_of,
)
from stocktake.annotate.specs.runs import Run, SpecPage
from stocktake.annotate.specs.vocabulary import Cue
from stocktake.html.pairs.model import IN_TEXT

ACCEPTED = 2.0  # The log-odds from which a family may be the specification by itself.
_ACCEPTED_BESIDE = 0.0  # The same, for one that stands in the chosen family's area.
_LEAST_OF_A_COLUMN = -2.0  # And for its second column, which may hold a single pair.
_SURE = 5.0
_WORTH_OF_COVERAGE = 4.0
_DOUBT_OF_PROSE = 1.5
_WORTH_OF_DOUBLING, _FULL_SHEET = 0.7, 32
_MOST_COMPARED = 20
_ENOUGH_TO_TELL_RARE = 20  # Pages.


@dataclass
class Choice:
    main: list[Family] = field(default_factory=list)  # Read together, on every page.
    reserve: list[Family] = field(default_factory=list)  # Each is read only where all before it find nothing.

    def runs_on(self, page: SpecPage) -> list[Run]:
        for families in (self.main, *([family] for family in self.reserve)):
            if runs := [run for family in families for run in family.by_page.get(page, ())]:
                return sorted(runs, key=lambda run: page.order[run.container])
        return []


def choose(families: Sequence[Family], pages: Sequence[SpecPage]) -> Choice:
    choice = Choice()
    families = without_buy_boxes(families, ACCEPTED)
    ranked = sorted((family for family in families if family.score > _ACCEPTED_BESIDE), key=lambda f: -f.score)
    left = set(pages)
    while lead := _next_lead(ranked, left, choice, pages):
        ranked = [family for family in ranked if family is not lead and not _is_remark(family, lead)]
        covered = len(lead.by_page.keys() - left)
        if choice.main and covered > 0.1 * len(lead.by_page):
            choice.reserve.append(lead)
            left -= lead.by_page.keys()
            continue
        group = _with_companions(lead, ranked)
        taken = {*choice.main, *choice.reserve, *group}
        group += [family for family in families if family not in taken and _is_a_section(family, group)]
        choice.main += group
        ranked = [family for family in ranked if family not in group]
        left -= {page for family in group for page in family.by_page}
    return choice


def _next_lead(ranked: list[Family], left: set[SpecPage], choice: Choice, pages: Sequence[SpecPage]) -> Family | None:
    """The best family for the pages that have none yet."""
    served = [page for page in pages if page not in left]
    merits = {}
    for family in ranked:
        gained = [page for page in family.by_page if page in left]
        if not gained or family.score < ACCEPTED:
            continue
        if choice.main and not _stands_in(family, choice.main, gained, served, pages):
            continue
        coverage = len(gained) / len(left)
        if choice.main or family.score + _WORTH_OF_COVERAGE * min(coverage - 0.5, 0) >= ACCEPTED:
            merits[family] = _merit(family) + _WORTH_OF_COVERAGE * coverage
    return max(merits, key=merits.__getitem__, default=None)


def _merit(family: Family) -> float:
    """Among families that are all pairs of the product, the fuller one leads, and the one with its known values."""
    fullness = _WORTH_OF_DOUBLING * math.log2(min(family.pairs_a_page, _FULL_SHEET))
    return family.score + fullness + family.evidence.get("knowledge", 0.0) - _DOUBT_OF_PROSE * family.is_prose


def _is_remark(family: Family, lead: Family) -> bool:
    """Beside a block made for specifications, lines in the description count only if they say much more."""
    if not family.is_prose or lead.is_prose or lead.cue != Cue.STRONG or family.home == lead.home:
        return False
    return family.names.total() < lead.names.total() or family.pairs_a_page < 2 * lead.pairs_a_page


def _stands_in(
    family: Family, main: list[Family], gained: list[SpecPage], served: list[SpecPage], pages: Sequence[SpecPage]
) -> bool:
    """Whether a family is the specification where the main ones are absent, which is often because there is none."""
    templates = {page.template for page in gained} - {page.template for page in served}
    exclusive = len(gained) >= 0.9 * len(family.by_page)
    if exclusive and templates and 2 * len(gained) >= sum(page.template in templates for page in pages):
        return True
    if exclusive and family.home and any(family.home == other.home for other in main):
        return True  # People paste the same thing there in different markup.
    if exclusive and family.score >= _SURE and not family.is_prose:
        return True
    if exclusive and (family.cue == Cue.STRONG or _shares_names(family, main)):
        return family.score >= ACCEPTED + 1
    return family.score >= _SURE and family.cue == Cue.STRONG and _shares_names(family, main)


def _shares_names(family: Family, others: list[Family]) -> bool:
    shared = sum(count for name, count in family.names.items() if any(name in other.names for other in others))
    return 2 * shared >= family.names.total()


def _with_companions(lead: Family, ranked: list[Family]) -> list[Family]:
    group = [lead]
    for family in ranked:
        if not _overlaps(family, group) and any(_belongs_with(family, member) for member in group):
            group.append(family)
    return group


def _is_a_section(family: Family, group: list[Family]) -> bool:
    """One more group of the same sheet, however odd its title ("Accessories") or constant its words ("Warranty")."""
    if family.foreign or (family.constant and family.cue == Cue.AGAINST):
        return False
    fitting = 0
    for run in family.runs[:_MOST_COMPARED]:
        others = [other for member in group for other in member.by_page.get(run.page, ())]
        twins = [other for other in others if run.reading.layout not in IN_TEXT and are_twins(run, other)]
        is_column = family.score > _LEAST_OF_A_COLUMN and any(are_columns(run, other) for other in others)
        in_a_sheet = len(twins) > 1 and all(other.cue != Cue.STRONG or run.cue == Cue.STRONG for other in twins)
        if in_a_sheet or is_column or any(in_area_of(run, other) for other in twins):
            elsewhere = {name for other in others for name, _ in other.keys}
            fitting += 2 * sum(name in elsewhere for name, _ in run.keys) <= len(run.keys)
    return 2 * fitting > len(family.runs[:_MOST_COMPARED]) and not _overlaps(family, group)


def _overlaps(family: Family, group: list[Family]) -> bool:
    """One reads as a value what the other reads as pairs."""
    clashes = sum(
        any(
            is_inside_a_pair(run, other) or is_inside_a_pair(other, run)
            for member in group
            for other in member.by_page.get(run.page, ())
        )
        for run in family.runs
    )
    return 2 * clashes > len(family.runs)


def _belongs_with(family: Family, lead: Family) -> bool:
    together = [page for page in family.by_page if page in lead.by_page]
    if not together:
        return False
    pairs = [(run, lead.by_page[page]) for page in together for run in family.by_page[page]]
    in_area = 2 * sum(any(in_area_of(run, other) for other in others) for run, others in pairs) > len(pairs)
    alike = 2 * sum(any(style_of(run) == style_of(other) for other in others) for run, others in pairs) > len(pairs)
    if _restates(lead, family, together) and not _restates(family, lead, together):
        return True
    if in_area:
        return alike or (family.score >= _SURE - 1 and not family.constant)
    if len(family.by_page) == 1 and len(lead.by_page) >= _ENOUGH_TO_TELL_RARE:
        return False  # Pasted into one description, and no part of the template.
    if not family.constant and _continues_sheet(pairs) and not _restates(family, lead, together):
        return True
    if family.score < ACCEPTED or family.constant or _restates(family, lead, together):
        return False
    if family.cue == Cue.STRONG and (alike or family.score >= max(_SURE, lead.score - 3)):
        return True
    if family.score >= _SURE and not family.is_prose and family.pairs_a_page >= 2 * lead.pairs_a_page:
        return True  # The lead may be no more than a few key facts.
    if _own_score(family) >= max(_SURE + 2, _own_score(lead) - 1):
        return True  # Too close to call, and both are pairs of this product.
    near = 2 * sum(any(are_neighbours(run, other) for other in others) for run, others in pairs) > len(pairs)
    return alike and (family.place == lead.place or near)


def _continues_sheet(pairs: list[tuple[Run, list[Run]]]) -> bool:
    """Twins of the lead, where no heading marks the lead alone as the specification."""
    twins = sum(
        run.reading.layout not in IN_TEXT and any(lead.cue != Cue.STRONG and are_twins(run, lead) for lead in leads)
        for run, leads in pairs
    )
    return 2 * twins > len(pairs)


def _own_score(family: Family) -> float:
    return family.score - family.evidence.get("vote", 0.0) - family.evidence.get("alignment", 0.0)


def _restates(family: Family, lead: Family, pages: list[SpecPage]) -> bool:
    """A summary of the specification."""
    values = [({value for _, value in family.keys_on(p)}, {value for _, value in lead.keys_on(p)}) for p in pages]
    return 2 * sum(len(own & other) for own, other in values) >= sum(len(own) for own, _ in values)
