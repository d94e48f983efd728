"""The step that chooses a run's first rules."""

from __future__ import annotations

from stocktake.errors import InputError, StocktakeError
from stocktake.induce.parser_choice import with_parser_chosen
from stocktake.pipeline.examples import with_examples_learnt
from stocktake.pipeline.induction import induce
from stocktake.pipeline.job import Attempt, Job
from stocktake.rules.model import RuleSet


def learn(job: Job) -> Attempt:
    """Make attempt 0, from the stored rules or the newly induced ones, with the site file's examples learnt."""
    version, rules, how = _stored_rules(job)
    induced = rules is None
    if rules is None:
        rules = induce(job)
    taught = with_examples_learnt(job, rules)
    if induced or taught != rules:
        how = how if induced else "learnt from the site file's examples"
        taught = with_parser_chosen(taught, job.pages)
        version = job.rulebook.add(taught, job.day, how, replaces=version)
        if version in job.rulebook.ledger().rejected:
            how += ", which outrank the rollback until they are removed"
    assert version
    attempt = Attempt(0, version, how, induced)
    job.save_attempt(attempt)
    return attempt


def reason_not_to_induce(job: Job) -> str | None:
    """Say why tonight needs no induction ahead of its first attempt, or return None if it does."""
    version, rules, how = _stored_rules(job)
    if rules is None or (job.force_induction and not job.accept and (how != "pinned" or job.backfill)):
        return None
    return f"the site has rules, {version}, which are {how}"


def _stored_rules(job: Job) -> tuple[str | None, RuleSet | None, str]:
    ledger = job.rulebook.ledger()
    version, how = ledger.current, "pinned" if ledger.pinned else "current"
    if job.accept and not ledger.pinned:
        from stocktake.catalog.runs import list_runs

        tried = [run.rules_version for run in list_runs(job.store, job.site.name) if run.rules_version]
        version = str(tried[-1]) if tried else version
    if not version:
        return None, None, "induced, as the site had no rules"
    try:
        return version, job.rulebook.load(version), how
    except InputError as error:
        if ledger.pinned:
            raise StocktakeError(f"the pinned rules cannot be read ({error}); pin another version or unpin") from error
        job.progress.detail(f"The current rules cannot be read, so they are induced again: {error}")
        return None, None, f"induced, as the file of {version} was damaged"
