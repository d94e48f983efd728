"""Choosing, among all families of runs, those that make up the specification."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from stocktake.induce.specs.families import Family
from stocktake.induce.specs.runs import Run, SpecPage
from stocktake.induce.specs.vocabulary import Cue
from stocktake.rules.pairs.cells import Cell
from stocktake.rules.pairs.model import IN_TEXT

ACCEPTED = 2.0  # The log-odds from which a family may be the specification by itself.
_ACCEPTED_BESIDE = 0.0  # The same, for one that stands in the chosen family's area.
_SURE = 5.0
_WORTH_OF_COVERAGE = 4.0
_DOUBT_OF_PROSE = 1.5
_MOST_COMPARED = 20
_TWIN_LEVELS = 6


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
            merits[family] = family.score + _WORTH_OF_COVERAGE * coverage - _DOUBT_OF_PROSE * family.is_prose
    return max(merits, key=merits.__getitem__, default=None)


def _is_remark(family: Family, lead: Family) -> bool:
    """Beside a block made for specifications, lines in the description count only if they say much more."""
    if not family.is_prose or lead.is_prose or lead.cue != Cue.STRONG or family.home == lead.home:
        return False
    own, other = (each.names.total() for each in (family, lead))
    return own < other or own / len(family.by_page) < 2 * other / len(lead.by_page)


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
    if family.foreign or (family.constant and family.cue == Cue.AGAINST) or family.runs[0].reading.layout in IN_TEXT:
        return False
    fitting = 0
    for run in family.runs[:_MOST_COMPARED]:
        others = [other for member in group for other in member.by_page.get(run.page, ())]
        twins = [other for other in others if are_twins(run, other)]
        in_a_sheet = len(twins) > 1 and all(other.cue != Cue.STRONG or run.cue == Cue.STRONG for other in twins)
        restated = any(name == own for other in others for name, _ in other.keys for own, _ in run.keys)
        fitting += not restated and (in_a_sheet or any(in_area_of(run, other) for other in twins))
    return 2 * fitting > len(family.runs[:_MOST_COMPARED]) and not _overlaps(family, group)


def are_twins(run: Run, other: Run) -> bool:
    """Made by one loop of the template: the same markup, all the way up to a common parent."""
    if run.reading.layout != other.reading.layout or style_of(run) != style_of(other):
        return False
    lines = zip(*((each.container, *each.container.ancestors()) for each in (run, other)), strict=False)
    for level, (cell, twin) in enumerate(islice(lines, _TWIN_LEVELS)):
        if cell is twin:
            return level > 0
        if cell.tag != twin.tag or cell.look[1].split()[:1] != twin.look[1].split()[:1]:
            return False
    return False


def _overlaps(family: Family, group: list[Family]) -> bool:
    """One reads as a value what the other reads as pairs."""
    clashes = sum(
        any(
            _inside_a_pair(run, other) or _inside_a_pair(other, run)
            for member in group
            for other in member.by_page.get(run.page, ())
        )
        for run in family.runs
    )
    return 2 * clashes > len(family.runs)


def _inside_a_pair(inner: Run, outer: Run) -> bool:
    around = {inner.container, *inner.container.ancestors()}
    return (
        inner.container is outer.container
        or (bool(outer.recipe) and outer.container in around)
        or any(cell in around for pair in outer.pairs for cell in (pair.row, *pair.value_cells))
    )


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
    if not family.constant and _continues_sheet(pairs) and not _restates(family, lead, together):
        return True
    if family.score < ACCEPTED or family.constant or _restates(family, lead, together):
        return False
    if family.cue == Cue.STRONG and (alike or family.score >= max(_SURE, lead.score - 3)):
        return True
    if _own_score(family) >= max(_SURE + 2, _own_score(lead) - 1):
        return True  # Too close to call, and both are pairs of this product.
    near = 2 * sum(any(_are_neighbours(run, other) for other in others) for run, others in pairs) > len(pairs)
    return alike and (family.place == lead.place or near)


def _continues_sheet(pairs: list[tuple[Run, list[Run]]]) -> bool:
    """Twins of the lead, where no heading marks the lead alone as the specification."""
    twins = sum(
        run.reading.layout not in IN_TEXT and any(other.cue != Cue.STRONG and are_twins(run, other) for other in others)
        for run, others in pairs
    )
    return 2 * twins > len(pairs)


def _own_score(family: Family) -> float:
    return family.score - family.evidence.get("vote", 0.0) - family.evidence.get("alignment", 0.0)


def _restates(family: Family, lead: Family, pages: list[SpecPage]) -> bool:
    """A summary of the specification."""
    values = [({value for _, value in family.keys_on(p)}, {value for _, value in lead.keys_on(p)}) for p in pages]
    return 2 * sum(len(own & other) for own, other in values) >= sum(len(own) for own, _ in values)


def in_area_of(run: Run, lead: Run) -> bool:
    return lead.cue == Cue.STRONG and lead.area in (run.container, *run.container.ancestors())


def style_of(run: Run) -> tuple[object, ...]:
    pair = run.pairs[0]
    if pair.name_cell and pair.name_cell.look[1]:
        return pair.name_cell.look
    return run.reading.layout, run.container.tag, pair.name_cell and pair.name_cell.look


def _are_neighbours(run: Run, other: Run) -> bool:
    return not _nearest(run.container).isdisjoint(_nearest(other.container))


def _nearest(cell: Cell) -> set[Cell]:
    """The two nearest ancestors that are more than wrappers."""
    forks = [parent for parent in cell.ancestors() if len(parent.items) > 1][:2]
    return {parent for parent in forks if parent.size < 20 * cell.size and parent.tag not in ("body", "main")}
