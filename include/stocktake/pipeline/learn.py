"""The step that chooses a run's first rules, inducing them if there are none."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from stocktake.errors import InputError, StocktakeError
from stocktake.induce.parser_choice import with_parser_chosen
from stocktake.pipeline.examples import with_examples_learnt
from stocktake.pipeline.fetch import collect_pages
from stocktake.pipeline.job import Attempt, Job
from stocktake.rules.model import RuleSet


def learn(job: Job) -> Attempt:
    version, rules, how = _stored_rules(job)
    induced = rules is None
    if rules is None:
        rules = induce(job)
    taught = with_examples_learnt(job, rules)
    if induced or taught != rules:
        how = how if induced else "learnt from the site file's examples"
        taught = taught if taught == rules else with_parser_chosen(taught, job.pages)
        version = job.rulebook.add(taught, job.day, how, replaces=version)
        if version in job.rulebook.ledger().rejected:
            how += ", which outrank the rollback until they are removed"
    assert version
    attempt = Attempt(0, version, how, induced)
    job.save_attempt(attempt)
    return attempt


def induce(job: Job, must_include: Sequence[int] = ()) -> RuleSet:
    """New rules from the day's pages. If those turn out to be built by scripts, they are fetched again, rendered."""
    rules = _induce(job, must_include)
    rendered = bool(job.recall("fetch").get("rendered") or job.pages.summary.get("rendered"))
    can_render = job.may_fetch and job.site.source.is_live and job.site.crawl.render == "auto"
    if rules.needs_rendering and can_render and not rendered:
        job.progress.note("The data is absent until the pages' scripts run, so they are fetched again in a browser.")
        collect_pages(job, render=True)
        rules, rendered = _induce(job, ()), True
    return replace(rules, needs_rendering=True) if rendered and job.site.crawl.render == "auto" else rules


def _induce(job: Job, must_include: Sequence[int]) -> RuleSet:
    from stocktake.crawl.refresh.stylesheets import stylesheet_source
    from stocktake.induce.site import induce_rules

    if not len(job.pages):
        notes = " ".join(job.pages.summary.get("notes", []))
        raise StocktakeError(f"{job.site.name} has no product pages on {job.day}. {notes}".strip())
    with stylesheet_source(job.store, job.site, job.day, live=job.may_fetch, secrets=job.secrets) as stylesheets:
        return induce_rules(
            job.pages, job.knowledge or None, must_include=must_include, stylesheets=stylesheets, progress=job.progress
        )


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
        job.progress.note(f"The current rules cannot be read, so they are induced again: {error}")
        return None, None, f"induced, as the file of {version} was damaged"
