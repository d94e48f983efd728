"""What a candidate anchor extracts, measured against the chosen runs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from stocktake.annotate.specs.runs import Key, Run, SpecPage, key_of
from stocktake.html.pairs.cells import Cell
from stocktake.html.pairs.model import LAYOUTS
from stocktake.induce.spec_xpaths import Anchor, anchors_for, narrowed
from stocktake.rules.selectors.pairs import pairs_in

_CANDIDATES = 40
_FIRST_ROUND_PAGES = 6
_FINALISTS = 5  # By merit, and as many again for having another basis.
_NARROWINGS = 3
_MOST_EXAMPLES = 120
_LOSS_PER_COST = 0.005  # The share of the pairs that we give up for an anchor that is one unit more lasting.
_LOSS_PER_WRONG_PAIR = 1.5

Keys = dict[SpecPage, set[Key]]


@dataclass
class Trial:
    anchor: Anchor
    right: Keys = field(default_factory=dict)
    gain: int = 0  # The right pairs that no earlier rule reads.
    wrong: int = 0
    hits: list[Cell] = field(default_factory=list)
    misses: list[Cell] = field(default_factory=list)
    selected_size: int = 0
    useful_size: int = 0

    @property
    def cost(self) -> float:
        """An anchor that selects much else is likely to meet other pairs on pages that we have not seen."""
        return self.anchor.cost + math.log2(max(1.0, self.selected_size / (self.useful_size + 1)))

    @property
    def merit(self) -> float:
        return (self.gain - _LOSS_PER_WRONG_PAIR * self.wrong) * (1 - _LOSS_PER_COST * self.cost)


class Contest:
    """Candidates for one rule. They are sifted on a few pages, and the finalists are judged on all."""

    def __init__(self, runs: list[Run], wanted: Keys, pages: Sequence[SpecPage]) -> None:
        """The rule should read `runs`, and may read anything else that is `wanted`."""
        self._runs, self._wanted, self._pages = runs, wanted, pages
        self.recipe = runs[0].recipe
        self.layouts = tuple(layout for layout in LAYOUTS if any(run.reading.layout == layout for run in runs))
        self._targets: dict[SpecPage, list[Run]] = {}
        for run in runs:
            self._targets.setdefault(run.page, []).append(run)
        self._names = {name for run in runs for name, _ in run.keys}
        self._read: dict[tuple[Cell, bool], set[Key]] = {}

    def trials(self) -> list[Trial]:
        """The best comes first."""
        few = list(self._targets)[:: max(1, len(self._targets) // _FIRST_ROUND_PAGES)][:_FIRST_ROUND_PAGES]
        few += [page for page in self._pages if page not in self._wanted][:2]
        anchors = anchors_for(self._runs[:: 1 + len(self._runs) // _MOST_EXAMPLES], _CANDIDATES)
        heats = _by_merit([self._try(anchor, few) for anchor in anchors if not (anchor.nested and self.recipe)])
        varied = _by_merit(list({trial.anchor.basis: trial for trial in reversed(heats)}.values()))
        finalists = (*heats[:_FINALISTS], *varied[:_FINALISTS], *_by_gain(heats)[:2])
        trials = _by_merit([self._try(anchor, self._pages) for anchor in dict.fromkeys(t.anchor for t in finalists)])
        best = trials[0]
        hopeful = [
            t for t in _by_gain(trials) if t.wrong and (t is best or t.gain > best.gain or t.cost + 2 < best.cost)
        ]
        return _by_merit([*trials, *map(self._narrow, hopeful[:3])])

    def _narrow(self, trial: Trial) -> Trial:
        for _ in range(_NARROWINGS):
            variants = narrowed(trial.anchor, trial.hits[:60], trial.misses[:60]) if trial.wrong else []
            better = _by_merit([trial, *(self._try(anchor, self._pages) for anchor in variants)])[0]
            if better is trial:
                break
            trial = better
        return trial

    def _try(self, anchor: Anchor, pages: Sequence[SpecPage]) -> Trial:
        trial = Trial(anchor)
        for page in pages:
            wanted = self._wanted.get(page, set())
            found: set[Key] = set()
            for cell in page.select(anchor.xpath):
                keys = self._keys(page, cell, anchor.nested)
                found |= keys
                trial.selected_size += cell.size
                if keys:
                    (trial.misses if keys.isdisjoint(wanted) else trial.hits).append(cell)
            targets = [run for run in self._targets.get(page, ()) if not found.isdisjoint(run.keys)]
            trial.right[page] = found & wanted
            trial.gain += len(found & frozenset().union(*(run.keys for run in targets)))
            trial.useful_size += sum(run.container.size for run in targets)
            # On a page with no chosen run, the usual names are more likely a lone pair that we overlooked.
            trial.wrong += sum(1 for key in found - wanted if wanted or key[0] not in self._names)
        return trial

    def _keys(self, page: SpecPage, cell: Cell, nested: bool) -> set[Key]:
        if (cell, nested) not in self._read:
            if self.recipe:
                pairs = page.read_by(self.recipe, cell)
            else:
                pairs = [pair for pair, _ in pairs_in(cell, self.layouts, nested)]
            self._read[cell, nested] = set(map(key_of, pairs))
        return self._read[cell, nested]


def _by_merit(trials: list[Trial]) -> list[Trial]:
    return sorted(trials, key=lambda trial: -trial.merit)


def _by_gain(trials: list[Trial]) -> list[Trial]:
    return sorted(trials, key=lambda trial: (-trial.gain, trial.wrong > 0, trial.cost))
