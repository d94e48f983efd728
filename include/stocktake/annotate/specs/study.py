"""From pages to the choice of their specification."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from stocktake.annotate.specs.choice import Choice, choose
from stocktake.annotate.specs.embedded import embedded_families
from stocktake.annotate.specs.evidence import weigh
from stocktake.annotate.specs.example_xpaths import runs_like
from stocktake.annotate.specs.families import Family, Places, gather_families
from stocktake.annotate.specs.relations import style_of
from stocktake.annotate.specs.runs import Run, SpecPage
from stocktake.annotate.specs.visual import VisualStudy
from stocktake.annotate.specs.vocabulary import Cue, fold, kind_of_name
from stocktake.html.pairs.model import IN_TEXT
from stocktake.html.pairs.reader import read
from stocktake.knowledge.base import KnowledgeBase
from stocktake.record import Spec

_MOST_KNOWN_NAMES = 5000
_NO_DOUBT = 7.0  # The score from which pairs in the HTML need no comparing with the page's JSON.
_ACCEPTED_IN_JSON = 4.0  # Higher than in HTML: nothing shows that a visitor ever sees them.
_DIGIT = re.compile(r"\d")


class Study:
    """All the evidence on some pages of one shop. `without` names sources of evidence to ignore, to measure them."""

    def __init__(
        self, pages: Sequence[SpecPage], knowledge: KnowledgeBase | None, without: Collection[str] = ()
    ) -> None:
        self._pages, self._without = pages, without
        common = knowledge.feature_names.most_common(_MOST_KNOWN_NAMES) if knowledge else []
        self._known_names = {fold(name) for name, _ in common}
        self._places = Places(pages)
        self.visual = VisualStudy(pages, self._places)
        self.families = self._weighed([run for page in pages for run in page.runs])
        if "alignment" not in without and not self.visual.is_explained():
            self.families += self._weighed(self.visual.runs())
        for family in list(filter(_has_values_first, self.families))[:2]:
            self._read_again(family, turned=True)
        for family in list(filter(self._is_told_by_luck, self.families))[:2]:
            self._read_again(family, turned=False)
        choice = choose(self.families, pages)
        for family in choice.main:
            self._complete(family, choice)
        self.choice = self._or_embedded(choice)

    def specs_on(self, page: SpecPage) -> list[Spec]:
        runs = self.choice.runs_on(page)
        specs: dict[tuple[str, str], Spec] = {}
        for run in runs:
            heading = run.headings[0][0] if run.headings and len(runs) > 1 else None
            for pair in run.pairs:
                specs.setdefault((pair.name, pair.value), Spec(pair.name, pair.value, pair.section or heading))
        return list(specs.values())

    def _weighed(self, runs: list[Run]) -> list[Family]:
        return self._weigh(gather_families(runs, len(self._pages), self._places))

    def _weigh(self, families: list[Family]) -> list[Family]:
        for family in families:
            weigh(family, self._pages, self._known_names)
            self.visual.weigh(family)
            family.evidence = {source: odds for source, odds in family.evidence.items() if source not in self._without}
        return families

    def _read_again(self, family: Family, turned: bool) -> None:
        """Replace a family by what XPaths from its examples find. If `turned`, names and values change places."""
        examples = {
            page: [
                (pair.value_cells[0], pair.name_cell) if turned else (pair.name_cell, pair.value_cells[0])
                for run in runs
                for pair in run.pairs
                if pair.name_cell and pair.value_cells
            ]
            for page, runs in family.by_page.items()
        }
        if runs := runs_like(examples, self._pages, self._places):
            self.families.remove(family)
            self.families += self._weighed(runs)

    def _is_told_by_luck(self, family: Family) -> bool:
        """Names and values look alike, and only on some pages did their words tell them apart."""
        run = family.runs[0]
        pair = run.pairs[0]
        if run.reading.layout != "alternating" or family.score <= 0 or len(family.by_page) == len(self._pages):
            return False
        return not pair.declared and pair.name_cell is not None and pair.name_cell.look == pair.value_cells[0].look

    def _complete(self, family: Family, choice: Choice) -> None:
        """Add the containers in the family's place that passed for part of another, as one with a lone pair does."""
        model = family.runs[0]
        if model.recipe or model.reading.layout in IN_TEXT:
            return
        for page in self._pages:
            judged = {run.container for run in page.runs}
            chosen = {key for run in choice.runs_on(page) for key in run.keys}
            for cell in self._places.cells_like(model.container, page):
                if cell not in judged and (reading := read(cell)) and reading.layout == model.reading.layout:
                    run = page.run_of(cell, reading)
                    if run.cue >= min(family.cue, Cue.NONE) and style_of(run) == style_of(model) and run.keys - chosen:
                        family.add(run)

    def _or_embedded(self, choice: Choice) -> Choice:
        lead = choice.main[0] if choice.main else None
        if lead and (lead.score >= _NO_DOUBT or lead.cue == Cue.STRONG):
            return choice
        embedded = self._weigh(embedded_families(self._pages))
        self.families += embedded
        best = max(embedded, key=lambda family: family.score + 4 * len(family.by_page) / len(self._pages), default=None)
        return (
            Choice([best]) if best and best.score >= max(_ACCEPTED_IN_JSON, lead.score + 2 if lead else 0) else choice
        )


def _has_values_first(family: Family) -> bool:
    """Tiles such as "24 MP" over "Resolution": what comes second is the attribute, and what comes first is not."""
    pairs = [pair for run in family.runs[:30] for pair in run.pairs if pair.name_cell and pair.value_cells]
    if family.constant or family.cue == Cue.AGAINST or len(pairs) < 3 * min(30, len(family.runs)):
        return False
    second = sum(kind_of_name(pair.value[:60]) == "attribute" and not _DIGIT.search(pair.value) for pair in pairs)
    first = sum(kind_of_name(pair.name) == "attribute" or pair.declared for pair in pairs)
    return 2 * second >= len(pairs) > 5 * first and all(len(pair.value) < 60 for pair in pairs)
