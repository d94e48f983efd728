"""Self-repair: induce again where a check failed, and take a second look at the rows in doubt."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from stocktake.errors import InputError
from stocktake.induce.parser_choice import with_parser_chosen
from stocktake.pipeline.baseline import last_normal
from stocktake.pipeline.check import accuracy_of, annotated_sample, checked
from stocktake.pipeline.examples import check_examples, with_examples_learnt
from stocktake.pipeline.induction import induce
from stocktake.pipeline.job import Attempt, Job
from stocktake.pipeline.overrides import EXAMPLES_OPTION, with_overrides
from stocktake.pipeline.second_look import fetch_doubted, look_again
from stocktake.pipeline.shards import extract_all
from stocktake.pipeline.verification import keep_rulings, places_of_products, rulings_of
from stocktake.quality.accuracy import Accuracy
from stocktake.quality.checks import Verdict
from stocktake.quality.sample import pages_seen
from stocktake.quality.verification import Verification
from stocktake.rules.file import rules_version
from stocktake.rules.model import Rule, RuleSet

_FAILING_PAGES_PER_REPAIR = 4
_BETTER = 0.005


def needs_repair(job: Job, number: int) -> bool:
    """Whether to make another attempt after this one, which has been checked."""
    attempt = job.attempt(number)
    verdict = Verdict.from_dict(attempt.verdict or {})
    if number >= job.site.quality.repair_rounds:
        return False
    return verdict.has_doubts or _wants_rules_of_the_day(job, verdict) or _wants_induction(job, attempt, verdict)


def repair(job: Job, number: int) -> Attempt:
    """Make attempt `number` from the one before."""
    verdict, kept = checked(job, number - 1)
    before, verification = job.attempt(number - 1), kept.verification
    job.save_attempt(before)  # Forgets what an earlier try of this step made.
    job.progress.note(f"Repairing, because {_cause(job, verdict)}.")
    rulings = rulings_of(job, number - 1)
    done = [fetch_doubted(job, verification, rulings)]
    attempt = _with_rules_of_the_day(job, before, verification) if _wants_rules_of_the_day(job, verdict) else None
    if not attempt and _wants_induction(job, before, verdict):
        attempt = _induced(job, before, verdict, verification)
    attempt = attempt or Attempt(number, before.version, "")
    if attempt.version != before.version:  # What the old rules misread, the new ones may read.
        rulings.upheld = {key: True for key, is_upheld in rulings.upheld.items() if is_upheld}
    may_learn = _may_learn(job) and number <= job.site.quality.repairs
    look = look_again(job, attempt, verification, rulings, may_learn)
    if look.amended:
        how = f"rules for a new state of {', '.join(look.amended)}"
        attempt.version = job.rulebook.add(look.rules, job.day, how, replaces=before.version)
        attempt.induced = attempt.improved = True
    attempt.how = ", ".join(filter(None, [*done, attempt.how, look.says])) or "no page was left in doubt"
    job.progress.note(f"Repair: {attempt.how}.")
    keep_rulings(job, number, rulings)
    job.save_attempt(attempt)
    return attempt


def _may_learn(job: Job) -> bool:
    return not job.accept and (job.backfill or not job.rulebook.ledger().pinned)


def _wants_rules_of_the_day(job: Job, verdict: Verdict) -> bool:
    return bool(verdict.failed and not job.accept and _rules_of_the_day(job))


def _wants_induction(job: Job, attempt: Attempt, verdict: Verdict) -> bool:
    if not _may_learn(job):
        return False
    if attempt.number == 0 and job.force_induction and not attempt.induced:
        return True
    if attempt.number >= job.site.quality.repairs:
        return False
    # A second look is cheaper, so it goes first where it may be enough and leaves a round for induction.
    can_wait = verdict.has_doubts and attempt.number + 1 < job.site.quality.repairs
    if verdict.failed and not (can_wait and all(check.statuses for check in verdict.failed)):
        return attempt.improved or bool(_failing(verdict, attempt))
    has_tried = any(earlier.induced for earlier in job.attempts()[1 : attempt.number + 1])
    return verdict.slipping and not (can_wait or has_tried)


def _cause(job: Job, verdict: Verdict) -> str:
    if verdict.has_doubts and not job.force_induction:
        return f"some rows are in doubt: {verdict.reason}" if verdict.reason else "some rows are in doubt"
    if verdict.failed:
        return str(verdict.reason)
    return "induction was asked for" if job.force_induction else "the rules find less than they did"


def _rules_of_the_day(job: Job) -> str | None:
    is_past = job.backfill or job.day.isoformat() < job.rulebook.ledger().current_day
    version = job.rulebook.version_of_day(job.day) if is_past else None
    return None if version in {attempt.version for attempt in job.attempts()} else version


def _with_rules_of_the_day(job: Job, before: Attempt, verification: Verification) -> Attempt | None:
    if version := _rules_of_the_day(job):
        with suppress(InputError):  # A damaged file: induction will do.
            old, new = _compare(job, before, job.rulebook.load(version), verification)
            fields = {"specs", *new.fields}
            if sum(new.score(field) - old.score(field) for field in fields) > 0:
                return Attempt(before.number + 1, version, f"the rules of {job.day} fit its pages better")
    return None


def _induced(job: Job, before: Attempt, verdict: Verdict, verification: Verification) -> Attempt:
    old = job.rulebook.load(before.version)
    new = induce(job, list(places_of_products(job, _failing(verdict, before)).values()))
    old_accuracy, new_accuracy = _compare(job, before, new, verification)
    fields = list(dict.fromkeys(rule.field for rule in (*new.rules, *_induced_only(old.rules))))
    better = [field for field in fields if new_accuracy.score(field) > old_accuracy.score(field) + _BETTER]
    merged = _merge(old, new, fields, better, old_accuracy) if better else old
    relearnt = _with_examples_holding(job, merged, {str(check.field) for check in verdict.failed})
    changed = better + ["the examples"] * (relearnt != merged)
    relearnt = with_parser_chosen(relearnt, job.pages) if changed else relearnt
    if not changed or rules_version(relearnt) in job.rulebook.ledger().rejected:
        return Attempt(before.number + 1, before.version, "no new rule scored better", induced=True, improved=False)
    how = f"new rules for {', '.join(changed)}"
    version = job.rulebook.add(relearnt, job.day, f"{how}, because {_cause(job, verdict)}", replaces=before.version)
    return Attempt(before.number + 1, version, how, induced=True)


def _compare(job: Job, before: Attempt, candidate: RuleSet, verification: Verification) -> tuple[Accuracy, Accuracy]:
    """Both on the same pages: ones that the candidate did not learn from, if the shop has enough."""
    sample = annotated_sample(job, extract_all(job, before), verification, pages_seen(candidate), candidate.locale)
    # Overrides run on both sides alike, and would hide which induced rules are better.
    old = job.rulebook.load(before.version)
    old_accuracy, new_accuracy = (
        accuracy_of(job, replace(rules, rules=tuple(_induced_only(rules.rules))), sample) for rules in (old, candidate)
    )
    return old_accuracy, new_accuracy


def _merge(old: RuleSet, new: RuleSet, fields: list[str], better: list[str], old_accuracy: Accuracy) -> RuleSet:
    """Rules that find nothing any more, as after a redesign, give way too."""
    taken = {field for field in fields if field in better or (new.of(field) and not old_accuracy.filled.get(field))}
    rules = [rule for rule in old.rules if EXAMPLES_OPTION in rule.options]
    for field in fields:
        rules += _induced_only((new if field in taken else old).of(field))
    return replace(new, rules=tuple(rules), canonical_names=old.canonical_names | new.canonical_names)


def _with_examples_holding(job: Job, rules: RuleSet, failed_fields: set[str]) -> RuleSet:
    """Learn a failing field's examples again. The new rules count only if the examples then hold."""
    normal = last_normal(job)
    last_values = normal.examples if normal else {}
    relearnt = with_examples_learnt(job, rules, failed_fields, last_values)
    if relearnt == rules:
        return rules
    holding = [
        sum(check.value or 0 for check in check_examples(job, with_overrides(tried, job.site), last_values)[0])
        for tried in (rules, relearnt)
    ]
    return relearnt if holding[1] >= holding[0] else rules


def _induced_only(rules: tuple[Rule, ...]) -> list[Rule]:
    return [rule for rule in rules if EXAMPLES_OPTION not in rule.options]


def _failing(verdict: Verdict, attempt: Attempt) -> list[str]:
    """The products to add to the sample. After a repair that found nothing better, the next few."""
    start = 0 if attempt.improved else attempt.number * _FAILING_PAGES_PER_REPAIR
    return verdict.failing[start : start + _FAILING_PAGES_PER_REPAIR]
