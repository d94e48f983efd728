"""Runs that fill the same slot of a template, gathered across pages."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from stocktake.annotate.specs.runs import Key, Run, SpecPage
from stocktake.annotate.specs.vocabulary import Cue, holds_price, kind_of_name
from stocktake.html.pairs.cells import Cell
from stocktake.html.pairs.model import IN_TEXT
from stocktake.rules.model import Rule

_NUMBERS = re.compile(r"\d+")
_DESCRIPTION = re.compile(r"desc|beschr|opis|\brte\b", re.I)
_TEMPLATE_CLASS = re.compile(r"(?!Mso|a-|ql-|has-)[A-Za-z_-]{4}")  # As against those that editors paste in.
_MARKS_IN_A_PLACE = 3
_FEWEST_TO_TELL_CONSTANT = 3


@dataclass(eq=False)
class Family:
    place: Hashable
    cue: Cue
    constant: bool  # The same words stand on nearly every page.
    runs: list[Run] = field(default_factory=list)
    evidence: dict[str, float] = field(default_factory=dict)  # Log-odds of being the specification, by source.
    home: str = ""  # The id or class of the block that it stands in.
    rule: Rule | None = None  # The rule that found the runs, if one did.
    foreign: bool = False  # Mostly prices or contact details.

    @property
    def score(self) -> float:
        return sum(self.evidence.values())

    @cached_property
    def by_page(self) -> dict[SpecPage, list[Run]]:
        pages: dict[SpecPage, list[Run]] = defaultdict(list)
        for run in self.runs:
            pages[run.page].append(run)
        return dict(pages)

    @cached_property
    def names(self) -> Counter[str]:
        """On how many pages each name stands."""
        return Counter(name for page in self.by_page for name in {name for name, _ in self.keys_on(page)})

    @cached_property
    def is_prose(self) -> bool:
        """Lines that someone typed into the description, not a block that the template fills."""
        run = self.runs[0]
        around = islice((run.container, *run.container.ancestors()), 5)
        marks = (f"{cell.get('id')} {cell.get('class')}" for cell in around)
        pair = run.pairs[0]
        styled = any(_TEMPLATE_CLASS.match(cell.get("class")) for cell in (pair.row, pair.name_cell) if cell)
        return run.reading.layout in IN_TEXT and not styled and any(map(_DESCRIPTION.search, marks))

    @property
    def pairs_a_page(self) -> float:
        return self.names.total() / len(self.by_page)

    def add(self, run: Run) -> None:
        self.runs.append(run)
        for derived in ("by_page", "names"):
            vars(self).pop(derived, None)

    def keys_on(self, page: SpecPage) -> frozenset[Key]:
        return frozenset().union(*(run.keys for run in self.by_page.get(page, ())))


def gather_families(runs: Sequence[Run], page_count: int, places: Places) -> list[Family]:
    copies = Counter(keys for keys, _ in {(run.keys, run.page) for run in runs})
    place_of = {run: (run.reading.layout, places.of(run.container)) for run in runs}
    pages_at = Counter(place for place, _ in {(place_of[run], run.page) for run in runs})
    families: dict[Hashable, Family] = {}
    for run in runs:
        place = place_of[run]
        constant = copies[run.keys] >= max(_FEWEST_TO_TELL_CONSTANT, 0.8 * pages_at[place], 0.3 * page_count)
        constant |= page_count == 2 == copies[run.keys]
        key = (place, run.cue, constant, foreign := _is_foreign(run))
        if key not in families:
            families[key] = Family(place, run.cue, constant, home=places.home(run.container), foreign=foreign)
        families[key].runs.append(run)
    return list(families.values())


def _is_foreign(run: Run) -> bool:
    """Prices or contact details, which must not be judged together with a specification in the same markup."""
    foreign = sum(kind_of_name(pair.name) == "foreign" or holds_price(pair.value[:30]) for pair in run.pairs)
    return 3 * foreign > 2 * len(run.pairs)


class Places:
    """Names a container by the nearest ids and classes around it that the template, not the product, put there."""

    def __init__(self, pages: Sequence[SpecPage]) -> None:
        self._marks: dict[Cell, list[str]] = {}
        counts: Counter[str] = Counter()
        for page in pages:
            around = {cell for run in page.runs for cell in (run.container, *run.container.ancestors())}
            counts.update({mark for cell in around for mark in self._marks_of(cell)})
        least = 1 if len(pages) < 3 else max(2, len(pages) // 20)
        self._stable = {mark for mark, count in counts.items() if count >= least}

    def _marks_of(self, cell: Cell) -> list[str]:
        if cell not in self._marks:
            marks = ["#" + cell.get("id")] * bool(cell.get("id")) + cell.get("class").split()[:3]
            self._marks[cell] = [_NUMBERS.sub("", mark) for mark in marks]
        return self._marks[cell]

    def mark(self, cell: Cell) -> str:
        return next((mark for mark in self._marks_of(cell) if mark in self._stable), "")

    def home(self, container: Cell) -> str:
        around = (container, *container.ancestors()) if container.tag == "div" else container.ancestors()
        return next(filter(None, (self.mark(cell) for cell in around if cell.tag not in ("body", "html"))), "")

    def cells_like(self, container: Cell, page: SpecPage) -> Iterator[Cell]:
        """The elements of a page that stand in the container's place."""
        mark, place = self.mark(container), self.of(container)
        for cell in page.cells.values():
            if cell.tag == container.tag and self.mark(cell) == mark and self.of(cell) == place:
                yield cell

    def of(self, container: Cell) -> tuple[str, ...]:
        steps = [f"{container.tag} {self.mark(container)}"]
        marks = 0
        for cell in container.ancestors():
            if mark := self.mark(cell) if cell.tag not in ("body", "html") else "":
                steps.append(mark)
                marks += 1
                if marks == _MARKS_IN_A_PLACE:
                    break
            elif not marks and cell.tag != "tbody":
                steps.append(cell.tag)
        return tuple(steps)
