"""The step that puts an attempt's records through the quality gate."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import asdict
from pathlib import Path

from stocktake.errors import PageError
from stocktake.extract.product import Extractor
from stocktake.pipeline.baseline import last_normal
from stocktake.pipeline.examples import check_examples
from stocktake.pipeline.job import Attempt, Job
from stocktake.pipeline.overrides import selector_rules
from stocktake.pipeline.shards import record_files
from stocktake.quality.accuracy import Accuracy, measure
from stocktake.quality.checks import Check, Verdict
from stocktake.quality.evidence import Witness, gather
from stocktake.quality.expectations import judge
from stocktake.quality.gate import assess
from stocktake.quality.profile import FIELDS, Profile, profile_records
from stocktake.quality.sample import choose_products, pages_seen
from stocktake.rules.engine import CompiledRule
from stocktake.rules.model import RuleSet


def check(job: Job, number: int) -> Verdict:
    attempt = job.attempt(number)
    earlier = job.attempt(number - 1).verdict if number and not attempt.improved else None
    if earlier and job.recall("checked").get("archive") == job.pages.digest:
        verdict = Verdict.from_dict(earlier)
    else:
        verdict = _judge(job, attempt)
    attempt.verdict = asdict(verdict)
    job.save_attempt(attempt)
    return verdict


def witnesses_for(job: Job, files: Sequence[Path], seen: Collection[str], locale: str | None) -> list[Witness]:
    chosen = choose_products(files, job.knowledge, seen, job.day.isoformat())
    places = _places(job, chosen)
    return gather(job.pages, [(places[product], known) for product, known in chosen.items()], job.knowledge, locale)


def accuracy_of(job: Job, rules: RuleSet, witnesses: Sequence[Witness]) -> Accuracy:
    extractor = Extractor(rules, job.site.currency)
    records = [extractor.extract(witness.document.page) for witness in witnesses]
    return measure(witnesses, records, job.site.quality.min_evidence)


def _judge(job: Job, attempt: Attempt) -> Verdict:
    files, rules = record_files(job, attempt), job.rules(attempt)
    job.progress.start("Checking quality")
    custom = list(dict.fromkeys(override.field for override in job.site.overrides if override.field not in FIELDS))
    now, normal = profile_records(files, custom), last_normal(job)
    witnesses = witnesses_for(job, files, pages_seen(rules), rules.locale)
    places = _places(job, now.fields["name"].panel)
    verdict = assess(job.site, now, None if job.accept else normal, accuracy_of(job, rules, witnesses), places)
    example_checks, verdict.warnings, now.examples = check_examples(job, rules, normal.examples if normal else {})
    verdict.checks[:0] = example_checks
    _check_selectors(job, now, witnesses, verdict)
    judge(verdict.checks, job.site.name, f"{job.day} attempt {attempt.number + 1}")
    job.remember("checked", {"archive": job.pages.digest, "profile": asdict(now.keeping(verdict.stale_fields, normal))})
    return verdict


def _check_selectors(job: Job, now: Profile, witnesses: Sequence[Witness], verdict: Verdict) -> None:
    """Report overrides that have stopped matching."""
    for number, rule in enumerate(selector_rules(job.site), 1):
        if not rule.selectors:
            continue
        told = f"the override of {rule.field} ({rule.selectors[0].value})"
        if rule.mode == "set":
            filled = now.fields[rule.field].filled
            says = f"{told} gives a value for {filled} of {now.products} products"
            verdict.checks.insert(0, Check(f"override_{number}", rule.field, filled, says, least=1))
        elif witnesses and not any(_matches(CompiledRule(rule), witness) for witness in witnesses):
            verdict.warnings.append(f"{told} matches none of the {len(witnesses)} pages that were checked")


def _matches(rule: CompiledRule, witness: Witness) -> bool:
    try:
        return bool(rule.matches(witness.document))
    except PageError:
        return False


def _places(job: Job, products: Collection[str]) -> dict[str, int]:
    return {entry.product_id: place for place, entry in enumerate(job.pages.entries()) if entry.product_id in products}
