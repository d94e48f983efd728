"""The order of a night's steps. `stocktake run` walks it, and the DAG factory makes a task of each step.

A step reads its inputs from the home, stores its outputs there, is safe to repeat, and returns a line or two for the
log. Its code is imported when it runs, so that parsing DAGs stays quick.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

from stocktake.pipeline.job import Job
from stocktake.sites.model import Site


@dataclass(frozen=True)
class Step:
    name: str  # Its task id in Airflow.
    description: str
    # Airflow stores a mapped task's repr, and would take a function's address for a new version of the DAG.
    run: Callable[[Job], str] = field(repr=False)
    # fetching: may load the shop. sharded: Airflow maps it over shards. following: its failure is not the run's.
    kind: Literal["plain", "fetching", "sharded", "publishing", "following"] = "plain"
    attempt: int = 0


@dataclass(frozen=True)
class Stage:
    """Steps that run one after another. An optional stage has a name, and a test that may give a reason to skip it."""

    steps: Sequence[Step]
    name: str | None = None
    description: str = ""
    reason_to_skip: Callable[[Job], str | None] | None = None


def plan(site: Site, alerts: Path | None = None) -> list[Stage]:
    """Return a site's night, in order. Skipping an optional stage skips the optional ones right after it too."""
    alert = Step("alerts", "Fires the alerts, and sends their digest.", partial(_alert, alerts), "following")
    last = [alert] if alerts else []
    if site.source.kind == "price_list":
        return [Stage([Step("load", "Publishes the price list as it is now.", _load, "publishing"), *last])]
    snapshot = Step("snapshot_knowledge", "Makes sure of the day's snapshot of each knowledge base.", _snapshot)
    fetch = Step("fetch", "Finds the products, and archives their pages. A killed one resumes.", _fetch, "fetching")
    induction = [
        Step("sample", "Chooses the few pages that rules are learnt from.", _sample),
        Step("render", "Lays those pages out in a browser, with the shop's stylesheets.", _render, "fetching"),
        Step("induce", "Labels the pages, and writes rules that find the labels.", _induce, "fetching"),
    ]
    learn = Step("learn", "Settles on the night's first rules, and teaches them the site file's examples.", _learn)
    click = Step("click_variants", "Reads variants by choosing each option in a browser.", _click, "fetching")
    publish = Step("publish", "Publishes what passed, and brings catalog.duckdb up to date.", _publish, "publishing")
    return [
        Stage([snapshot, fetch] if site.knowledge else [fetch]),
        Stage(induction, "induction", "Learns rules from a sample, where the site has none.", _has_rules),
        Stage([learn, *([click] if site.variants.click else []), *_attempt(0)]),
        *map(_repair_round, range(1, site.quality.repair_rounds + 1)),
        Stage([publish, *last]),
    ]


def next_stage(job: Job, stages: Sequence[Stage], done: int) -> int:
    """Return the number of the stage that follows stage `done` tonight, and log why any is skipped."""
    following = stages[done + 1] if done + 1 < len(stages) else None
    if following and following.reason_to_skip and (reason := following.reason_to_skip(job)):
        job.progress.detail(f"Skipping {following.name}: {reason}.")
        return next_required(stages, done)
    return done + 1


def next_required(stages: Sequence[Stage], done: int) -> int:
    return next(number for number in range(done + 1, len(stages)) if not stages[number].reason_to_skip)


def _attempt(number: int) -> list[Step]:
    suffix = f"_{number}" if number else ""
    extracts = "Reads each page with the rules. Records of unchanged pages are reused."
    checks = "Verifies each row against what the shop says elsewhere, and judges the catalog."
    return [
        Step(f"extract{suffix}", extracts, partial(_extract, number), "sharded", number),
        Step(f"check{suffix}", checks, partial(_check, number), attempt=number),
    ]


def _repair_round(number: int) -> Stage:
    repairs = "Looks again at the pages in doubt, induces rules with them, and keeps those that do better."
    repair = Step(f"repair_{number}", repairs, partial(_repair, number), "fetching", number)
    description = "Runs only if the check before it leaves something to repair."
    return Stage([repair, *_attempt(number)], f"repair_round_{number}", description, partial(_is_settled, number - 1))


def _load(job: Job) -> str:
    from stocktake.pipeline.price_list import load_prices

    run = load_prices(job)
    return "\n".join([f"Published {run.products:,} products.", *run.details["columns"], *run.details["warnings"]])


def _snapshot(job: Job) -> str:
    from stocktake.pipeline.knowledge import snapshot_knowledge

    return "\n".join(snapshot_knowledge(job))


def _fetch(job: Job) -> str:
    from stocktake.pipeline.fetch import begin, fetch

    begin(job)
    summary = fetch(job)
    counts = ", ".join(f"{name} {count:,}" for name, count in summary.items() if type(count) is int and count)
    limited = f" The run's limit was {job.limit} pages, so the others are carried over." if job.limit else ""
    return "\n".join([f"The archive of {job.day} has: {counts}.{limited}", *summary.get("notes", [])])


def _has_rules(job: Job) -> str | None:
    from stocktake.pipeline.learn import reason_not_to_induce

    return reason_not_to_induce(job)


def _sample(job: Job) -> str:
    from stocktake.pipeline.induction import sample_step

    forced = " Induction was forced." if job.force_induction else ""
    return f"Of {len(job.pages):,} pages, {len(sample_step(job).to_render)} are to be rendered.{forced}"


def _render(job: Job) -> str:
    from stocktake.pipeline.induction import render_step

    layouts = render_step(job)
    return "\n".join([f"Rendered {len(layouts.snapshots)} pages.", *layouts.notes])


def _induce(job: Job) -> str:
    from stocktake.pipeline.induction import induce_step

    rules = induce_step(job).rules
    return f"Induced {len(rules)} rules, for {', '.join(dict.fromkeys(rule.field for rule in rules)) or 'no field'}."


def _learn(job: Job) -> str:
    from stocktake.pipeline.learn import learn

    attempt = learn(job)
    return f"Rules {attempt.version}: {attempt.how}."


def _click(job: Job) -> str:
    from stocktake.pipeline.clicks import click_through

    return f"{click_through(job)} products have variants by clicking."


def _extract(number: int, job: Job) -> str:
    from stocktake.pipeline.shards import extract_all

    extract_all(job, job.attempt(number))
    return f"{len(job.pages):,} pages have a record."


def _check(number: int, job: Job) -> str:
    from stocktake.pipeline.check import check

    verdict = check(job, number)
    passed = sum(each.outcome == "passed" for each in verdict.checks)
    because = f", because {verdict.reason}" if verdict.reason else ""
    return f"{passed} of {len(verdict.checks)} checks passed. The verdict is {verdict.status}{because}."


def _is_settled(number: int, job: Job) -> str | None:
    from stocktake.pipeline.repair import needs_repair

    return None if needs_repair(job, number) else "nothing is left that a repair could or may mend"


def _repair(number: int, job: Job) -> str:
    from stocktake.pipeline.repair import repair

    attempt = repair(job, number)
    return f"Rules {attempt.version}: {attempt.how}."


def _publish(job: Job) -> str:
    from stocktake.pipeline.publish import publish
    from stocktake.pipeline.summary import summary_lines

    return "\n".join(summary_lines(publish(job)))


def _alert(path: Path | None, job: Job) -> str:
    from stocktake.alerts.run import run_alerts

    if job.backfill or not path:
        return "A backfill fires no alerts."
    for line in (lines := run_alerts(job.store, path, job.secrets).lines())[1:]:
        job.progress.note(line)
    return lines[0]
