"""The second look: fetch doubted pages again, render a few of each group, and teach the rules what they show."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from stocktake.annotate.pairs import annotate_specs
from stocktake.browser.chromium import BrowserError
from stocktake.browser.render import Renderer
from stocktake.catalog.records import RecordWriter
from stocktake.crawl.refresh.stylesheets import stylesheet_source
from stocktake.errors import PageError
from stocktake.html.document import Document
from stocktake.induce.amend import OFFER_FIELDS, amend, read_field
from stocktake.induce.parser_choice import with_parser_chosen
from stocktake.pipeline.baseline import last_normal
from stocktake.pipeline.fetch import fetch_again
from stocktake.pipeline.job import Attempt, Job
from stocktake.pipeline.overrides import with_overrides
from stocktake.pipeline.shards import Extraction
from stocktake.pipeline.verification import can_fetch, places_of_products, row_source, verifier_for
from stocktake.quality.annotated import parsed
from stocktake.quality.rows import Row
from stocktake.quality.second_look import Labeller, Open, is_as_labelled
from stocktake.quality.verification import Verification
from stocktake.quality.verifier import TEMPLATE, Question, Rulings, Verifier
from stocktake.rules.file import rules_version
from stocktake.rules.model import RuleSet

_MOST_PAGES = 24


@dataclass
class LookResult:
    rules: RuleSet
    pages: int = 0
    amended: list[str] = field(default_factory=list)  # The fields whose rules gained a state.

    @property
    def says(self) -> str:
        taught = f", which taught the rules a new state of {', '.join(self.amended)}" * bool(self.amended)
        return f"a second look at {self.pages} page{'s' * (self.pages > 1)}{taught}" if self.pages else ""


@dataclass(eq=False)
class _Case:
    """One page that is looked at."""

    row: Row
    document: Document
    questions: list[Question]
    labels: dict[str, Any] = field(default_factory=dict)


def fetch_doubted(job: Job, verification: Verification, rulings: Rulings) -> str:
    """Ask for the doubted pages again, each once in a run, and say in words what was done."""
    doubted = [
        product for product in (*_examples(verification), *verification.to_fetch) if product not in rulings.fetched
    ]
    budget = min(filter(None, (job.limit, job.site.crawl.max_pages)), default=None)
    wanted = set(list(dict.fromkeys(doubted))[:budget])
    if not (wanted and can_fetch(job, last_normal(job))):
        return ""
    fetch_again(job, sorted(wanted))
    rulings.fetched |= wanted
    return f"{len(wanted)} doubted page{'s' * (len(wanted) > 1)} fetched again"


def look_again(job: Job, attempt: Attempt, verification: Verification, rulings: Rulings, may_learn: bool) -> LookResult:
    """Add to the rulings. `verification`, of the attempt before, says which pages to read with this one's rules."""
    look = LookResult(job.rulebook.load(attempt.version))
    verifier = replace(verifier_for(job, attempt, last_normal(job), verification), rulings=rulings)
    products = _examples(verification)
    places = places_of_products(job, [*products, *verification.sound])
    cases = _open_cases(job, _rows(job, attempt, look.rules, places, products), places, verifier)
    if not cases:
        return look
    look.pages = len(cases)
    _render(job, [case.document for case in cases])
    sound = [
        page for product in verification.sound if product in places and (page := parsed(job.pages[places[product]]))
    ]
    _label(job, cases, sound, verifier)
    if may_learn:
        _teach(job, look, cases, sound, verifier.overridden)
    rows = _rows(job, attempt, look.rules, places, [case.row.product_id for case in cases])
    rulings.upheld |= _rulings(with_overrides(look.rules, job.site), cases, rows, verifier)
    return look


def _examples(verification: Verification) -> list[str]:
    """One page of each group, the largest first, and then further ones while there is room."""
    groups = [group.examples for group in verification.groups]
    turns = (examples[turn] for turn in range(3) for examples in groups if turn < len(examples))
    return list(dict.fromkeys(turns))[:_MOST_PAGES]


def _rows(job: Job, attempt: Attempt, rules: RuleSet, places: dict[str, int], products: Collection[str]) -> list[Row]:
    """These products' pages as they are now in the archive, read by these rules."""
    if not (chosen := sorted(places[product] for product in products if product in places)):
        return []
    key = f"{job.folder}/looked-at.parquet"
    extraction = replace(Extraction.of(job, attempt), rules=with_overrides(rules, job.site))
    with job.store.writing(key) as path, RecordWriter(path) as writer:
        for observation in extraction.observations(chosen):
            writer.add(observation)
    return list(row_source(job, [key]).rows())


def _open_cases(job: Job, rows: Sequence[Row], places: dict[str, int], verifier: Verifier) -> list[_Case]:
    asked = ((row, verifier.verify(row).open) for row in rows)
    pages = ((row, parsed(job.pages[places[row.product_id]]), questions) for row, questions in asked if questions)
    return [_Case(row, document, questions) for row, document, questions in pages if document]


def _render(job: Job, documents: Sequence[Document]) -> None:
    job.progress.start("Rendering doubted pages", len(documents))
    sheets = stylesheet_source(job.store, job.site, job.day, live=job.may_fetch, secrets=job.secrets)
    with sheets as stylesheets, Renderer() as renderer:
        try:
            for document in documents:
                with suppress(PageError):  # It is annotated without its layout.
                    renderer.render(document, stylesheets)
                job.progress.advance()
        except BrowserError as error:
            job.progress.note(f"The doubted pages are studied without their layout, which is less accurate. {error}")


def _label(job: Job, cases: Sequence[_Case], sound: Sequence[Document], verifier: Verifier) -> None:
    for case in cases:
        asked = {question.field for question in case.questions}
        offer = OFFER_FIELDS[:3] if asked.intersection(OFFER_FIELDS[:3]) else ()
        with suppress(PageError):
            labeller = Labeller(case.row, case.document, verifier)
            case.labels = {name: labeller.label(name) for name in {*asked, *offer} - {"specs"}}
    if about_specs := [case for case in cases if any(question.field == "specs" for question in case.questions)]:
        pairs = annotate_specs([*(case.document for case in about_specs), *sound], job.knowledge or None)
        for case, specs in zip(about_specs, pairs, strict=False):
            case.labels["specs"] = specs or None


def _teach(
    job: Job, look: LookResult, cases: Sequence[_Case], sound: Sequence[Document], overridden: Collection[str]
) -> None:
    """Amend the rules for each field and state that they misread. The price comes first, as others lean on it."""
    untaught = look.rules
    labelled = sorted({name for case in cases for name in case.labels} - {*overridden, "variants"})
    for name in sorted(labelled, key=lambda name: name != "price"):
        for group in _by_state(name, [case for case in cases if name in case.labels]):
            misread = _misread(look.rules, name, cases)
            if wanted := {case.document: case.labels[name] for case in group if case in misread}:
                right = [case.document for case in cases if case not in misread and _is_labelled(case, name)]
                amended = amend(look.rules, name, wanted, [*sound, *right], is_as_labelled, job.knowledge or None)
                if amended:
                    look.rules = amended
                    look.amended += [name] * (name not in look.amended)
    if look.amended:
        look.rules = with_parser_chosen(look.rules, job.pages)
        if rules_version(look.rules) in job.rulebook.ledger().rejected:
            look.rules, look.amended = untaught, []


def _by_state(name: str, cases: Sequence[_Case]) -> Iterator[list[_Case]]:
    groups = defaultdict(list)
    for case in cases:
        states, label = case.row.evidence.states, case.labels[name]
        groups[states.get(name, states["price"]), label if name == "availability" else label is None].append(case)
    yield from groups.values()


def _is_labelled(case: _Case, name: str) -> bool:
    return not isinstance(case.labels.get(name, Open.UNSURE), Open)


def _misread(rules: RuleSet, name: str, cases: Sequence[_Case]) -> list[_Case]:
    labelled = [case for case in cases if _is_labelled(case, name)]
    given = zip(labelled, read_field(rules, name, [case.document for case in labelled]), strict=True)
    return [case for case, value in given if not is_as_labelled(name, value, case.labels[name])]


def _rulings(rules: RuleSet, cases: Sequence[_Case], rows: Sequence[Row], verifier: Verifier) -> dict[str, bool]:
    """For each question that the pages still raise under the final rules, whether most of them are read as labelled."""
    votes = defaultdict(list)
    by_product = {case.row.product_id: case for case in cases}
    for row in rows:
        case = by_product[row.product_id]
        for question in verifier.verify(row).open:
            label = case.labels.get(question.field)
            if question.field not in case.labels:
                continue  # The new rules raise it, so the next round looks.
            if isinstance(label, Open):  # With nothing known, rules that a whole sample voted for beat one unsure page.
                is_new = verifier.is_first_night and question.witness == TEMPLATE
                is_right = label is Open.UNSURE and (is_new or verifier.accepts_changes)
            else:
                is_right = not _misread(rules, question.field, [case])
            votes[question.key].append(is_right)
    return {key: 2 * sum(cast) > len(cast) for key, cast in votes.items()}
