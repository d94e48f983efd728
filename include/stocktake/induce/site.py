"""All the rules for one shop, from its pages."""

from __future__ import annotations

import gc
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any

from stocktake.annotate.specs.blocks import SpecPage
from stocktake.browser.chromium import BrowserError
from stocktake.browser.render import Renderer, Stylesheets
from stocktake.errors import InputError, PageError
from stocktake.extract.product import Extractor
from stocktake.html.document import Document
from stocktake.html.layout import Rendering, Snapshot
from stocktake.html.page import PageSet
from stocktake.induce.attributes import attribute_names
from stocktake.induce.field_rules import currency_notes, induce_field_rules
from stocktake.induce.page_type_rules import induce_page_rules
from stocktake.induce.parser_choice import with_parser_chosen
from stocktake.induce.sampling import Sample, Sampled, Sampler
from stocktake.induce.scripted import scripts_draw_prices
from stocktake.induce.spec_rules import SpecRules, induce_spec_rules
from stocktake.induce.variants import induce_variant_rules
from stocktake.knowledge.base import KnowledgeBase
from stocktake.knowledge.names import learn_names
from stocktake.progress import LOGGED, Progress
from stocktake.record import Record
from stocktake.rules.model import Rule, RuleSet
from stocktake.text.quantities import guess_locale


@dataclass(frozen=True)
class Layouts:
    """The rendered pages of a sample, by their numbers. It is plain data, to be stored between steps."""

    snapshots: dict[int, Snapshot] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # Why a page is missing.


def induce_rules(
    pages: PageSet,
    knowledge: KnowledgeBase | None = None,
    *,
    must_include: Sequence[int] = (),
    renderer: Renderer | None = None,
    stylesheets: Stylesheets | None = None,
    progress: Progress = LOGGED,
) -> RuleSet:
    """The three steps below and the choice of parser in one process, which parses each page only once."""
    with _rare_collections(), nullcontext(renderer) if renderer else Renderer() as renderer:
        renderer.warm_up()
        sampler = _filled_sampler(pages, knowledge, must_include, progress)
        documents = {page.number: page.document for page in sampler.to_render()}
        with ThreadPoolExecutor(1) as meanwhile:  # Rendering is mostly waiting for the browser.
            spec_pages = meanwhile.submit(_spec_pages, sampler.products)
            layouts = _render(documents, renderer, stylesheets or pages.stylesheet, progress)
        rules = _induce(sampler, spec_pages.result(), layouts, knowledge, progress)
    return with_parser_chosen(rules, pages)


def sample_pages(
    pages: PageSet, knowledge: KnowledgeBase | None, must_include: Sequence[int] = (), progress: Progress = LOGGED
) -> Sample:
    """Step 1. Reads a bounded number of pages, `must_include` first. Raises InputError if none can be read."""
    with _rare_collections():
        return _filled_sampler(pages, knowledge, must_include, progress).sample


def render_sample(
    pages: PageSet, sample: Sample, stylesheets: Stylesheets | None = None, progress: Progress = LOGGED
) -> Layouts:
    """Step 2, the only one that needs a browser. A page that fails, or a missing browser, becomes a note."""
    documents = {number: Document(pages[number]) for number in sample.to_render}
    with Renderer() as renderer:
        return _render(documents, renderer, stylesheets or pages.stylesheet, progress)


def induce_from(
    pages: PageSet, knowledge: KnowledgeBase | None, sample: Sample, layouts: Layouts, progress: Progress = LOGGED
) -> RuleSet:
    """Step 3. The rules use lxml: `with_parser_chosen` is for the caller, once it has settled on its rules."""
    with _rare_collections():
        sampler = Sampler.resumed(sample, pages, knowledge, progress)
        return _induce(sampler, _spec_pages(sampler.products), layouts, knowledge, progress)


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Induction builds some million small objects that all stay alive, so looking for garbage among them is wasted."""
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000, 50, 100)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def _filled_sampler(
    pages: PageSet, knowledge: KnowledgeBase | None, must_include: Sequence[int], progress: Progress
) -> Sampler:
    sampler = Sampler(pages, progress)
    sampler.fill(knowledge, must_include)
    if not sampler.products:
        first = next(iter(sampler.errors.values()), None)
        raise InputError(f"no page can be read, such as {first}" if first else "there are no pages to learn from")
    return sampler


def _render(documents: dict[int, Document], renderer: Renderer, sheets: Stylesheets, progress: Progress) -> Layouts:
    layouts = Layouts()
    progress.start("Rendering the sample", len(documents))
    for number, document in documents.items():
        try:
            layouts.snapshots[number] = renderer.snapshot(document, sheets, False)
        except PageError as error:
            layouts.notes.append(f"{document.page.source} was studied without its layout: {error}.")
        except BrowserError as error:
            layouts.notes.append(f"The pages were studied without their layout, which is less accurate. {error}")
            break
        progress.advance()
    return layouts


def _induce(
    sampler: Sampler, spec_pages: list[SpecPage], layouts: Layouts, knowledge: KnowledgeBase | None, progress: Progress
) -> RuleSet:
    progress.start("Learning rules")
    documents = {page.number: page.document for page in sampler.products}
    for number, snapshot in layouts.snapshots.items():
        documents[number].rendering = Rendering(documents[number].root, snapshot)
    rendered = [documents[number] for number in layouts.snapshots]
    found = _spec_rules(sampler, spec_pages, knowledge)
    pool = [page.document for page in sampler.products]
    unrendered = [document for document in pool if document.rendering is None]
    rules = (
        *induce_page_rules(pool, [page.document for page in sampler.others]),
        *induce_field_rules(rendered or pool[:5], unrendered),
        *found.rules,
        *induce_variant_rules(pool),
    )
    reader = Extractor(RuleSet(tuple(rule for rule in rules if rule.field in ("specs", "price"))))
    records = [reader.read(document) for document in pool]
    specs = [record.specs for record in records]
    unpriced = [page for page, record in zip(spec_pages, records, strict=True) if record.price is None]
    needs_rendering = found.needs_rendering or (2 * len(unpriced) > len(pool) and scripts_draw_prices(unpriced))
    texts = (text for page in specs for spec in page for text in (spec.name, spec.value))
    locale = guess_locale(pool[0].root.get("lang"), texts)
    names = learn_names(zip(specs, (page.product for page in sampler.products), strict=True), knowledge, locale)
    if knowledge:
        names = attribute_names(RuleSet(rules), pool, knowledge) | names
    notes = layouts.notes + _notes(sampler, knowledge, rules, needs_rendering)
    notes += currency_notes(rules, pool)
    return RuleSet(rules, locale, needs_rendering, names, _evidence(sampler, rendered, found, records, notes))


def _spec_pages(pages: Sequence[Sampled]) -> list[SpecPage]:
    return [SpecPage(page.document, page.product) for page in pages]


def _spec_rules(sampler: Sampler, spec_pages: list[SpecPage], knowledge: KnowledgeBase | None) -> SpecRules:
    """Learn, try the rules on further pages, and learn again with those on which they find nothing."""

    def learn() -> SpecRules:
        spec_pages.extend(_spec_pages(sampler.products[len(spec_pages) :]))
        return induce_spec_rules(spec_pages, knowledge)

    found = learn()
    reader = Extractor(RuleSet(tuple(found.rules)))
    if not sampler.add_unserved(lambda document: bool(reader.read(document).specs)):
        return found
    again = learn()
    return again if again.rules or not found.rules else found


def _notes(
    sampler: Sampler, knowledge: KnowledgeBase | None, rules: Sequence[Rule], needs_rendering: bool
) -> list[str]:
    notes = []
    if sampler.errors:
        notes.append(
            f"Could not read {len(sampler.errors)} of the pages, such as {next(iter(sampler.errors.values()))}."
        )
    if not sampler.looks_like_a_shop:
        notes.append("None of the pages looks like a product page, so all were treated as if they were.")
    if knowledge and not any(page.product for page in sampler.products):
        notes.append("No page matched a product of the knowledge base, so only its feature names were used.")
    if needs_rendering:
        notes.append("The pages are built by JavaScript and their data is not in the HTML: they need rendering.")
    elif not any(rule.field == "specs" for rule in rules):
        notes.append(
            f"No rule for specifications: none of the {len(sampler.products)} product pages studied has a block of "
            "name-value pairs that looks like one. Many shops publish none."
        )
    missing = [name for name in ("name", "price") if not any(rule.field == name for rule in rules)]
    notes += [f"No rule for the {name}: it was not found in the same place on enough pages." for name in missing]
    return notes


def _evidence(
    sampler: Sampler, rendered: list[Document], found: SpecRules, records: list[Record], notes: list[str]
) -> dict[str, Any]:
    return {
        "sample": [document.page.source for document in rendered],
        "seen": [page.document.page.source for page in sampler.products if page.product],
        "pages_read": sampler.pages_read,
        "product_pages": len(sampler.products),
        "templates": len({page.template for page in sampler.products}),
        "pages_with_price": sum(record.price is not None for record in records),
        "pages_with_specs": sum(bool(record.specs) for record in records),
        "pairs": sum(len(record.specs) for record in records),
        "specs": found.evidence,
        "notes": notes,
    }
