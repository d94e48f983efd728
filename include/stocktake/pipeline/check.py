"""The step that verifies an attempt's rows and puts them through the quality gate."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace

from stocktake.errors import PageError
from stocktake.extract.product import ASK_FOR_CURRENCY, Extractor
from stocktake.pipeline.baseline import last_normal
from stocktake.pipeline.examples import check_examples
from stocktake.pipeline.job import Attempt, Job
from stocktake.pipeline.overrides import selector_rules
from stocktake.pipeline.shards import Extraction, extract_all
from stocktake.pipeline.verification import places_of_products, row_source, rows_of, verify
from stocktake.quality.accuracy import Accuracy, estimate_of, measure
from stocktake.quality.annotated import AnnotatedPage, gather
from stocktake.quality.checks import Check, Verdict
from stocktake.quality.expectations import check_key, judge
from stocktake.quality.gate import assess
from stocktake.quality.profile import FIELDS, Estimate, Profile, profile_records
from stocktake.quality.sample import choose_products, pages_seen
from stocktake.quality.verification import Verification
from stocktake.rules.engine import CompiledRule
from stocktake.rules.model import RuleSet

_WORTH_A_NEW_SAMPLE = 0.05  # The share of pages that must have changed since the last estimate.


@dataclass
class Checked:
    """What the last check leaves for repair and publishing, beside its verdict."""

    attempt: int
    archive: str
    profile: Profile
    verification: Verification


def check(job: Job, number: int) -> Verdict:
    attempt = job.attempt(number)
    keys, rules, normal = extract_all(job, attempt), job.rules(attempt), last_normal(job)
    job.progress.start("Checking quality")
    verification, statuses = verify(job, attempt, row_source(job, keys), normal)
    now = _profile(job, attempt, keys, verification, normal)
    verdict = assess(job.site, now, None if job.accept else normal, verification, job.pages.summary)
    example_checks, warnings, now.examples = check_examples(job, rules, normal.examples if normal else {})
    verdict.checks[:0] = example_checks
    verdict.warnings[:0] = warnings
    if not job.site.currency:
        verdict.warnings += [note for note in rules.learnt_from.get("notes", []) if note.endswith(ASK_FOR_CURRENCY)]
    _check_overrides(job, now, verdict)
    earlier = job.kept(Checked)
    judge(verdict.checks, statuses, [*(normal.met if normal else ()), *(earlier.profile.met if earlier else ())])
    now.met = [check_key(check) for check in verdict.checks if check.outcome == "passed"]
    job.keep(Checked(number, job.pages.digest, now, verification))
    attempt.verdict = asdict(verdict)
    job.save_attempt(attempt)
    return verdict


def checked(job: Job, number: int) -> tuple[Verdict, Checked]:
    """The attempt's check, made again if another run has since replaced the day's archive."""
    kept, stored = job.kept(Checked), job.attempt(number).verdict
    if not (stored and kept and (kept.attempt, kept.archive) == (number, job.pages.digest)):
        check(job, number)
        return checked(job, number)
    return Verdict.from_dict(stored), kept


def annotated_sample(
    job: Job, keys: Sequence[str], verification: Verification, seen: Collection[str], locale: str | None
) -> list[AnnotatedPage]:
    """Pages that are not among those `seen`, if the shop has enough, annotated without the rules."""
    files = [job.store.local(key) for key in keys]
    chosen = choose_products(files, job.knowledge, seen, job.day.isoformat())
    if len(chosen) < job.site.quality.min_evidence:
        chosen = choose_products(files, job.knowledge, (), job.day.isoformat())
    places, rows = places_of_products(job, chosen), rows_of(row_source(job, keys), chosen)
    pages = [(product, job.pages[places[product]], known) for product, known in chosen.items()]
    sample = gather(pages, job.knowledge, locale)
    believed = {(trust.witness, trust.field) for trust in verification.trusts if trust.standing == "believed"}
    for page in sample:
        said = rows[page.product_id].evidence.said
        page.stated = [(name, said[witness][name]) for witness, name in believed if name in said.get(witness, ())]
    return sample


def accuracy_of(job: Job, rules: RuleSet, sample: Sequence[AnnotatedPage]) -> Accuracy:
    extractor = Extractor(rules, job.site.currency)
    return measure(sample, [extractor.extract(page.document.page) for page in sample], job.site.quality.min_evidence)


def _profile(
    job: Job, attempt: Attempt, keys: Sequence[str], verification: Verification, normal: Profile | None
) -> Profile:
    custom = list(dict.fromkeys(override.field for override in job.site.overrides if override.field not in FIELDS))
    now = profile_records([job.store.local(key) for key in keys], custom)
    now.products += verification.promoted
    for name in ("name", "price"):
        now.fields[name].filled += verification.promoted
    now.recipe = Extraction.of(job, attempt).recipe
    now.states, now.trusts, now.pages_close = verification.states, verification.trusts, verification.pages_close
    basis = f"{now.recipe} {job.site.quality.model_dump_json()} {len(job.knowledge)}"
    now.estimate = _standing_estimate(job, basis, verification, normal) or _estimate(
        job, job.rules(attempt), keys, verification, normal
    )
    now.estimate.basis = basis
    for name, score in now.estimate.scores.items():
        now.fields[name].score = score
    return now


def _standing_estimate(job: Job, basis: str, verification: Verification, normal: Profile | None) -> Estimate | None:
    """An estimate stands while the rules and nearly all pages are those that it was made from."""
    earlier = job.kept(Checked)
    if earlier and earlier.archive == job.pages.digest and (own := earlier.profile.estimate) and own.basis == basis:
        return own
    if normal and normal.estimate and normal.estimate.basis == basis and not job.accept:
        changed = normal.estimate.changed_since + verification.changed
        if changed <= _WORTH_A_NEW_SAMPLE * verification.products:
            return replace(normal.estimate, changed_since=changed)
    return None


def _estimate(
    job: Job, rules: RuleSet, keys: Sequence[str], verification: Verification, normal: Profile | None
) -> Estimate:
    sample = annotated_sample(job, keys, verification, pages_seen(rules), rules.locale)
    overridden = {override.field for override in job.site.overrides}
    estimate = estimate_of(
        accuracy_of(job, rules, sample), None if job.accept else normal, job.site.quality, overridden
    )
    for rule in selector_rules(job.site):
        if sample and rule.selectors and rule.mode != "set" and not _matches_any(CompiledRule(rule), sample):
            told = f"the override of {rule.field} ({rule.selectors[0].value})"
            estimate.warnings.append(f"{told} matches none of the {len(sample)} pages that were checked")
    return estimate


def _check_overrides(job: Job, now: Profile, verdict: Verdict) -> None:
    """An override that gives nothing fails its field. A custom field, such as a coupon, may well be absent."""
    for number, rule in enumerate(selector_rules(job.site), 1):
        if rule.selectors and rule.mode == "set":
            filled = now.fields[rule.field].filled
            told = f"the override of {rule.field} ({rule.selectors[0].value})"
            says = f"{told} gives a value for {filled} of {now.products} products"
            if rule.field in FIELDS:
                verdict.checks.insert(0, Check(f"override_{number}", rule.field, filled, says, least=1))
            elif not filled:
                verdict.warnings.append(says)


def _matches_any(rule: CompiledRule, sample: Sequence[AnnotatedPage]) -> bool:
    try:
        return any(rule.matches(page.document) for page in sample)
    except PageError:
        return False
