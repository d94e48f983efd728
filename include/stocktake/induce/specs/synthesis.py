"""Writing rules that read the chosen runs, and choosing among them by what each extracts from all the pages."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from stocktake.errors import PageError
from stocktake.extract.specs import pair_rule, read_specs
from stocktake.induce.specs.anchors import Anchor, anchors_for, narrowed
from stocktake.induce.specs.choice import Choice
from stocktake.induce.specs.plain import block_section_rule, plain_pair_rules
from stocktake.induce.specs.runs import Key, Run, SpecPage, key_of
from stocktake.induce.specs.steps import GENERATED, PATH
from stocktake.rules.engine import CompiledRule
from stocktake.rules.model import Mode, Rule, xpath
from stocktake.rules.pairs.cells import Cell
from stocktake.rules.pairs.model import LAYOUTS
from stocktake.rules.selectors.pairs import pairs_in

_CANDIDATES = 40
_FIRST_ROUND_PAGES = 8
_FINALISTS = 12
_MOST_RULES = 5
_FALLBACKS = 2
_NARROWINGS = 3
_LOSS_PER_COST = 0.004  # The share of the pairs that we give up for an anchor that is one unit more lasting.
_LOSS_PER_WRONG_PAIR = 1.5

Wanted = dict[SpecPage, set[Key]]


@dataclass
class _Trial:
    """What one candidate extracts."""

    anchor: Anchor
    right: Wanted = field(default_factory=dict)
    wrong: int = 0
    hits: list[Cell] = field(default_factory=list)
    misses: list[tuple[SpecPage, Cell]] = field(default_factory=list)

    def gain(self, left: Wanted) -> int:
        return sum(len(keys & left.get(page, set())) for page, keys in self.right.items())

    def merit(self, left: Wanted) -> float:
        return (self.gain(left) - _LOSS_PER_WRONG_PAIR * self.wrong) * (1 - _LOSS_PER_COST * self.anchor.cost)


def write_rules(choice: Choice, pages: Sequence[SpecPage]) -> list[Rule]:
    rules: list[Rule] = []
    served: set[SpecPage] = set()
    for families in (choice.main, *([family] for family in choice.reserve)):
        runs = [run for family in families for run in family.runs]
        if runs:
            own = {run.page for run in runs}
            rules += _Writer(runs, [page for page in pages if page in own or page not in served]).rules(not rules)
            served |= own
    return rules


class _Writer:
    def __init__(self, runs: list[Run], pages: Sequence[SpecPage]) -> None:
        self._runs, self._pages = runs, pages
        self._wanted: Wanted = {}
        for run in runs:
            self._wanted.setdefault(run.page, set()).update(run.keys)
        self._names = {name for keys in self._wanted.values() for name, _ in keys}
        self._layouts: tuple[str, ...] = ()
        self._recipe: tuple[Rule, ...] = ()
        self._read: dict[tuple[Cell, bool], set[Key]] = {}

    def rules(self, first: bool) -> list[Rule]:
        left = {page: set(keys) for page, keys in self._wanted.items()}
        total = sum(map(len, left.values()))
        rules: list[Rule] = []
        for _ in range(_MOST_RULES if first else 1):
            runs = self._next_runs(left)
            if not runs:
                break
            trials = self._trials(runs, left)
            best = trials[0]
            if best.merit(left) < (max(3, 0.002 * total) if rules else 0.5):
                if not rules:
                    break
                for run in runs:
                    left[run.page] -= run.keys
                continue
            rules += [self._rule(best, "add", plain=True)] if rules else self._with_fallbacks(trials, left, first)
            for page, keys in best.right.items():
                left[page] -= keys
        return rules

    def _next_runs(self, left: Wanted) -> list[Run]:
        """The unread runs that one rule might read."""
        runs = [run for run in self._runs if 2 * len(run.keys & left[run.page]) > len(run.keys)]
        if not runs:
            return []
        self._recipe = max(runs, key=lambda run: len(run.pairs)).recipe
        runs = [run for run in runs if run.recipe == self._recipe]
        layouts = {run.reading.layout for run in runs}
        if "lines" in layouts or ("rows" in layouts and any(pair.declared for run in runs for pair in run.pairs)):
            layouts |= {"lines", "rows"}
        self._layouts = tuple(layout for layout in LAYOUTS if layout in layouts)
        self._read = {}
        return runs

    def _with_fallbacks(self, trials: list[_Trial], left: Wanted, wanted: bool) -> list[Rule]:
        """The best rule, then some that read the same by other anchors, for the day when its own is gone."""
        best = trials[0]
        rules = [self._rule(best, "fallback", plain=True)]
        bases = {best.anchor.basis}
        for trial in trials[1:] if wanted else ():
            sound = trial.wrong <= best.wrong and trial.gain(left) >= 0.9 * best.gain(left)
            lasting = trial.anchor.cost < (PATH if best.anchor.cost < PATH else GENERATED)
            if sound and lasting and trial.anchor.basis not in bases and len(rules) <= _FALLBACKS:
                bases.add(trial.anchor.basis)
                rules.append(self._rule(trial, "fallback", plain=False))
        return rules

    def _trials(self, runs: list[Run], left: Wanted) -> list[_Trial]:
        """Candidates come from a few pages, and are judged on all. The best comes first."""
        with_runs = list(dict.fromkeys(run.page for run in runs))
        few = with_runs[:: max(1, len(with_runs) // _FIRST_ROUND_PAGES)][:_FIRST_ROUND_PAGES]
        anchors = anchors_for(runs[:: 1 + len(runs) // 120], _CANDIDATES)
        few += [page for page in self._pages if page not in self._wanted][:2]
        heats = [self._try(anchor, few) for anchor in anchors if not (anchor.nested and self._recipe)]
        heats.sort(key=lambda trial: -trial.merit(left))
        best_by_basis = list({trial.anchor.basis: trial for trial in reversed(heats)}.values())
        best_by_basis.sort(key=lambda trial: -trial.merit(left))
        widest = sorted(heats, key=lambda trial: (-trial.gain(left), trial.wrong))[:2]
        finalists = dict.fromkeys(trial.anchor for trial in (*heats[: _FINALISTS // 2], *best_by_basis[:6], *widest))
        trials = [self._try(anchor, self._pages) for anchor in finalists]
        if all(
            trial.wrong or trial.anchor.cost >= PATH or trial.gain(left) < self._most(trials, left) for trial in trials
        ):
            promising = sorted(trials, key=lambda trial: (-trial.gain(left), trial.wrong, trial.anchor.cost))
            trials += [self._narrow(trial, left) for trial in promising[:3] if trial.wrong]
        return sorted(trials, key=lambda trial: -trial.merit(left))

    @staticmethod
    def _most(trials: list[_Trial], left: Wanted) -> int:
        return max(trial.gain(left) for trial in trials)

    def _narrow(self, trial: _Trial, left: Wanted) -> _Trial:
        for _ in range(_NARROWINGS):
            variants = narrowed(trial.anchor, trial.hits[:60], trial.misses[:60]) if trial.wrong else []
            better = max(
                (self._try(anchor, self._pages) for anchor in variants), key=lambda t: t.merit(left), default=trial
            )
            if better.merit(left) <= trial.merit(left):
                break
            trial = better
        return trial

    def _try(self, anchor: Anchor, pages: Sequence[SpecPage]) -> _Trial:
        trial = _Trial(anchor)
        for page in pages:
            wanted = self._wanted.get(page, set())
            wrong: set[Key] = set()
            for cell in page.select(anchor.xpath):
                keys = self._keys(page, cell, anchor.nested)
                if keys & wanted:
                    trial.right.setdefault(page, set()).update(keys & wanted)
                    trial.hits.append(cell)
                elif keys:
                    trial.misses.append((page, cell))
                # On a page with no chosen run, the usual names are more likely a lone pair that we overlooked.
                wrong.update(key for key in keys - wanted if wanted or key[0] not in self._names)
            trial.wrong += len(wrong)
        return trial

    def _keys(self, page: SpecPage, cell: Cell, nested: bool) -> set[Key]:
        if (cell, nested) not in self._read:
            if self._recipe:
                pairs = page.read_by(self._recipe, cell)
            else:
                pairs = [pair for pair, _ in pairs_in(cell, self._layouts, nested)]
            self._read[cell, nested] = set(map(key_of, pairs))
        return self._read[cell, nested]

    def _rule(self, trial: _Trial, mode: Mode, plain: bool) -> Rule:
        anchor = trial.anchor
        hits = set(trial.hits)
        runs = [run for run in self._runs if run.container in hits and not anchor.nested]
        section = block_section_rule(runs) if runs else None
        extra = (section,) if section else ()
        right = sum(map(len, trial.right.values()))
        confidence = round(right / (right + trial.wrong + 1), 2)
        children = self._recipe or (pair_rule(self._layouts, anchor.nested),)
        general = Rule("specs", (xpath(anchor.xpath),), (*children, *extra), mode=mode, confidence=confidence)
        if not plain or not runs or self._recipe:
            return general
        guesses = (replace(general, children=(guess, *extra)) for guess in plain_pair_rules(runs))
        expected: dict[SpecPage, object] = {}
        return next((guess for guess in guesses if self._reads_the_same(guess, general, expected)), general)

    def _reads_the_same(self, guess: Rule, general: Rule, expected: dict[SpecPage, object]) -> bool:
        compiled, reference = CompiledRule(guess), CompiledRule(general)
        try:
            for page in self._pages:
                document = page.document
                if page not in expected:
                    expected[page] = read_specs(reference.matches(document), document)
                if read_specs(compiled.matches(document), document) != expected[page]:
                    return False
        except PageError:
            return False
        return True
