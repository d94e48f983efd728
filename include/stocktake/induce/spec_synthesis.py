"""Writing the rules that read the chosen runs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from stocktake.annotate.specs.choice import Choice
from stocktake.annotate.specs.families import Family
from stocktake.annotate.specs.pair_xpaths import block_section_rule, plain_pair_rules
from stocktake.annotate.specs.relations import are_columns, are_twins, in_area_of, style_of
from stocktake.annotate.specs.runs import Run, SpecPage
from stocktake.annotate.specs.steps import GENERATED, PATH
from stocktake.errors import PageError
from stocktake.extract.specs import pair_rule, read_specs
from stocktake.induce.spec_trials import Contest, Keys, Trial
from stocktake.record import Spec
from stocktake.rules.engine import CompiledRule
from stocktake.rules.model import Mode, Rule, xpath

_MOST_CONTESTS = 6
_FALLBACKS = 2
_LEAST_SHARE = 0.002  # Of all pairs, for a further rule to be worth its time on every page.


def write_rules(choice: Choice, pages: Sequence[SpecPage]) -> list[Rule]:
    rules = _rules_for(choice.main, pages, main=True)
    served = {page for family in choice.main for page in family.by_page}
    for family in choice.reserve:
        rules += _rules_for([family], [page for page in pages if page in family.by_page or page not in served], False)
        served.update(family.by_page)
    return rules


def _rules_for(families: list[Family], pages: Sequence[SpecPage], main: bool) -> list[Rule]:
    """The best rule, its fallbacks, and then a rule for each part that it leaves unread."""
    wanted: Keys = {}
    for family in families:
        for page in family.by_page:
            wanted.setdefault(page, set()).update(family.keys_on(page))
    least = max(3, _LEAST_SHARE * sum(map(len, wanted.values())))
    unread = {family: list(family.runs) for family in families}
    rules: list[Rule] = []
    for _ in range(_MOST_CONTESTS if main else 1):
        if not unread:
            break
        runs = _next_runs(unread)
        contest = Contest(runs, wanted, pages)
        best, *others = contest.trials()
        done = set(runs)
        if best.merit >= (least if rules else 0.5):
            fallbacks = _fallbacks(best, others) if main and not rules else []
            rules.append(_plainest(_rule(best, contest, runs, "add" if rules else "fallback"), best, runs, pages))
            rules += [_rule(trial, contest, runs, "fallback") for trial in fallbacks]
            every = (run for left in unread.values() for run in left)
            done = {run for run in every if 2 * len(run.keys & best.right.get(run.page, set())) > len(run.keys)} or done
        unread = {family: left for family, old in unread.items() if (left := [r for r in old if r not in done])}
    return rules


def _next_runs(unread: dict[Family, list[Run]]) -> list[Run]:
    """The unread runs of the first family, with those that one anchor might reach as well."""
    lead, *others = unread
    return [run for family in (lead, *(f for f in others if _is_beside(f, lead))) for run in unread[family]]


def _is_beside(family: Family, lead: Family) -> bool:
    if family.runs[0].recipe != lead.runs[0].recipe:
        return False
    shared = [(run, other) for run in family.runs[:10] for other in lead.by_page.get(run.page, ())]
    if family.home and family.home == lead.home:
        return True
    if not shared or any(are_twins(run, other) or are_columns(run, other) for run, other in shared):
        return style_of(family.runs[0]) == style_of(lead.runs[0])
    return family.place == lead.place or any(in_area_of(run, other) for run, other in shared)


def _fallbacks(best: Trial, others: list[Trial]) -> list[Trial]:
    """Some that read the same by other anchors, for the day when the best one's is gone."""
    chosen = {best.anchor.basis: best}
    for trial in others:
        if _is_sound(trial, best) and trial.cost < (PATH if best.cost < PATH else GENERATED):
            chosen.setdefault(trial.anchor.basis, trial)
    fallbacks = list(chosen.values())[1 : 1 + _FALLBACKS]
    if best.anchor.basis == "names" and not fallbacks:  # Another kind of product has other names.
        return [trial for trial in others if _is_sound(trial, best) and trial.anchor.basis != "names"][:1]
    return fallbacks


def _is_sound(trial: Trial, best: Trial) -> bool:
    return trial.wrong <= best.wrong and trial.gain >= 0.9 * best.gain


def _runs_of(trial: Trial, runs: list[Run]) -> list[Run]:
    hits = set() if trial.anchor.nested else set(trial.hits)
    return [run for run in runs if run.container in hits]


def _rule(trial: Trial, contest: Contest, runs: list[Run], mode: Mode) -> Rule:
    section = block_section_rule(own) if (own := _runs_of(trial, runs)) else None
    children = (*(contest.recipe or [pair_rule(contest.layouts, trial.anchor.nested)]), *([section] if section else []))
    confidence = round(trial.gain / (trial.gain + trial.wrong + 1), 2)
    return Rule("specs", (xpath(trial.anchor.xpath),), children, mode=mode, confidence=confidence)


def _by_block(rule: CompiledRule, page: SpecPage) -> list[list[Spec]]:
    return [read_specs([match], page.document) for match in rule.matches(page.document)]


def _plainest(general: Rule, trial: Trial, runs: list[Run], pages: Sequence[SpecPage]) -> Rule:
    """The rule in plain XPath, if that reads on every page exactly what the layout reader does."""
    own = _runs_of(trial, runs)
    if not own or own[0].recipe:
        return general
    reference = CompiledRule(general)
    expected: dict[SpecPage, list[list[Spec]]] = {}

    def agrees(guess: CompiledRule, page: SpecPage) -> bool:
        if page not in expected:
            expected[page] = _by_block(reference, page)
        return _by_block(guess, page) == expected[page]

    for pairs in plain_pair_rules(own):
        guess = CompiledRule(replace(general, children=(pairs, *general.children[1:])))
        try:
            if all(agrees(guess, page) for page in pages):
                return guess.rule
        except PageError:
            break
    return general
