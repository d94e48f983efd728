"""Inducing rules from a day's pages: as three steps whose results are stored, or at once for a repair."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

from stocktake.crawl.refresh.stylesheets import Stylesheets, stylesheet_source
from stocktake.errors import StocktakeError
from stocktake.induce.sampling import Sample
from stocktake.induce.site import Layouts, induce_from, render_sample, sample_pages
from stocktake.pipeline.fetch import collect_pages
from stocktake.pipeline.job import Job
from stocktake.rules.model import RuleSet


@dataclass
class Induction:
    """How far a run's induction has come. It holds page numbers, so it is good for one archive only."""

    archive: str
    sample: Sample | None = None
    layouts: Layouts | None = None
    rules: RuleSet | None = None


def sample_step(job: Job) -> Sample:
    sample = _sample(job, ())
    job.keep(Induction(job.pages.digest, sample))
    return sample


def render_step(job: Job) -> Layouts:
    sample = _so_far(job).sample or sample_step(job)
    layouts = _render(job, sample)
    job.keep(Induction(job.pages.digest, sample, layouts))
    return layouts


def induce_step(job: Job) -> RuleSet:
    layouts = _so_far(job).layouts or render_step(job)
    sample = _so_far(job).sample or sample_step(job)
    rules = _for_scripts(job, induce_from(job.pages, job.knowledge or None, sample, layouts, job.progress))
    job.keep(Induction(job.pages.digest, rules=rules))  # The layouts are large, and have served.
    return rules


def induce(job: Job, must_include: Sequence[int] = ()) -> RuleSet:
    """Return new rules, learnt with these pages in the sample. With none, those of the three steps serve."""
    if must_include:
        return _for_scripts(job, _at_once(job, must_include))
    return _so_far(job).rules or induce_step(job)


def _so_far(job: Job) -> Induction:
    kept = job.kept(Induction)
    return kept if kept and kept.archive == job.pages.digest else Induction(job.pages.digest)


def _for_scripts(job: Job, rules: RuleSet) -> RuleSet:
    """Where the pages turn out to be built by scripts, fetch them again in a browser and learn from those."""
    rendered = bool(job.pages.summary.get("rendered"))
    can_render = job.may_fetch and job.site.source.is_live and job.site.crawl.render == "auto"
    if rules.needs_rendering and can_render and not rendered:
        job.progress.note("The data is absent until the pages' scripts run, so they are fetched again in a browser.")
        collect_pages(job, render=True)
        plain, rules, rendered = rules, _at_once(job, ()), True
        if not _finds_more(rules, plain):
            job.progress.note("The browser showed no more than the HTML, so later runs will not use it.")
            return replace(plain, needs_rendering=False)
    return replace(rules, needs_rendering=True) if rendered and job.site.crawl.render == "auto" else rules


def _finds_more(rendered: RuleSet, plain: RuleSet) -> bool:
    counts = ("pages_with_price", "pages_with_specs")
    has_new_field = any(rendered.of(name) and not plain.of(name) for name in ("name", "price", "specs"))
    return has_new_field or any(rendered.learnt_from[count] > plain.learnt_from[count] for count in counts)


def _at_once(job: Job, must_include: Sequence[int]) -> RuleSet:
    sample = _sample(job, must_include)
    return induce_from(job.pages, job.knowledge or None, sample, _render(job, sample), job.progress)


def _sample(job: Job, must_include: Sequence[int]) -> Sample:
    if not len(job.pages):
        notes = " ".join(job.pages.summary.get("notes", []))
        raise StocktakeError(f"{job.site.name} has no product pages on {job.day}. {notes}".strip())
    return sample_pages(job.pages, job.knowledge or None, must_include, job.progress)


def _render(job: Job, sample: Sample) -> Layouts:
    with _stylesheets(job) as stylesheets:
        return render_sample(job.pages, sample, stylesheets, job.progress)


def _stylesheets(job: Job) -> AbstractContextManager[Stylesheets]:
    return stylesheet_source(job.store, job.site, job.day, live=job.may_fetch, secrets=job.secrets)
