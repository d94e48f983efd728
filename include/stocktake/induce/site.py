"""All the rules for one shop, from its pages."""

from __future__ import annotations

import gc
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from typing import Any

from stocktake.annotate.specs.runs import SpecPage
from stocktake.browser.chromium import BrowserError
from stocktake.browser.render import Renderer, Stylesheets
from stocktake.errors import InputError, PageError
from stocktake.extract.specs import read_specs
from stocktake.html.document import Document
from stocktake.html.page import PageSet
from stocktake.induce.attributes import attribute_names
from stocktake.induce.field_rules import induce_field_rules
from stocktake.induce.page_type_rules import induce_page_rules
from stocktake.induce.parser_choice import with_parser_chosen
from stocktake.induce.sampling import Sampled, Sampler
from stocktake.induce.spec_rules import SpecRules, induce_spec_rules
from stocktake.induce.variants import induce_variant_rules
from stocktake.knowledge.base import KnowledgeBase
from stocktake.knowledge.names import learn_names
from stocktake.progress import LOGGED, Progress
from stocktake.record import Spec
from stocktake.rules.engine import CompiledRule
from stocktake.rules.model import Rule, RuleSet
from stocktake.text.quantities import guess_locale


def induce_rules(
    pages: PageSet,
    knowledge: KnowledgeBase | None = None,
    *,
    must_include: Sequence[int] = (),
    renderer: Renderer | None = None,
    stylesheets: Stylesheets | None = None,
    progress: Progress = LOGGED,
) -> RuleSet:
    """Reads a bounded number of pages, `must_include` first. Raises InputError if none can be read."""
    with _rare_collections(), nullcontext(renderer) if renderer else Renderer() as renderer:
        renderer.warm_up()
        rules = _induce(pages, knowledge, must_include, renderer, stylesheets or pages.stylesheet, progress)
    return with_parser_chosen(rules, pages)


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Induction builds some million small objects that all stay alive, so looking for garbage among them is wasted."""
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000, 50, 100)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def _induce(
    pages: PageSet,
    knowledge: KnowledgeBase | None,
    must_include: Sequence[int],
    renderer: Renderer,
    stylesheets: Stylesheets,
    progress: Progress,
) -> RuleSet:
    sampler = Sampler(pages, progress)
    sampler.fill(knowledge, must_include)
    if not sampler.products:
        first = next(iter(sampler.errors.values()), None)
        raise InputError(f"no page can be read, such as {first}" if first else "there are no pages to learn from")
    notes: list[str] = []
    with ThreadPoolExecutor(1) as meanwhile:  # Rendering is mostly waiting for the browser.
        studied = meanwhile.submit(_study, sampler.products)
        rendered = _render(sampler.to_render(), renderer, stylesheets, progress, notes)
    progress.start("Learning rules")
    found = _spec_rules(sampler, studied.result(), knowledge)
    pool = [page.document for page in sampler.products]
    unrendered = [document for document in pool if document.rendering is None]
    rules = (
        *induce_page_rules(pool, [page.document for page in sampler.others]),
        *induce_field_rules(rendered or pool[:5], unrendered),
        *found.rules,
        *induce_variant_rules(pool),
    )
    reader = _SpecReader(found.rules)
    specs = [reader.read(document) for document in pool]
    texts = (text for page in specs for spec in page for text in (spec.name, spec.value))
    locale = guess_locale(pool[0].root.get("lang"), texts)
    names = learn_names(zip(specs, (page.product for page in sampler.products), strict=True), knowledge, locale)
    if knowledge:
        names = attribute_names(RuleSet(rules), pool, knowledge) | names
    notes += _notes(sampler, knowledge, found, rules)
    return RuleSet(rules, locale, found.needs_rendering, names, _evidence(sampler, rendered, found, specs, notes))


def _render(
    sample: list[Sampled], renderer: Renderer, stylesheets: Stylesheets, progress: Progress, notes: list[str]
) -> list[Document]:
    progress.start("Rendering the sample", len(sample))
    for page in sample:
        try:
            renderer.render(page.document, stylesheets)
        except PageError as error:
            notes.append(f"{page.document.page.source} was studied without its layout: {error}.")
        except BrowserError as error:
            notes.append(f"The pages were studied without their layout, which is less accurate. {error}")
            break
        progress.advance()
    return [page.document for page in sample if page.document.rendering]


def _study(pages: Sequence[Sampled]) -> list[SpecPage]:
    return [SpecPage(page.document, page.product) for page in pages]


def _spec_rules(sampler: Sampler, studied: list[SpecPage], knowledge: KnowledgeBase | None) -> SpecRules:
    """Learn, try the rules on further pages, and learn again with those on which they find nothing."""

    def learn() -> SpecRules:
        studied.extend(_study(sampler.products[len(studied) :]))
        for page, sampled in zip(studied, sampler.products, strict=True):
            page.template = sampled.template
        return induce_spec_rules(studied, knowledge)

    found = learn()
    reader = _SpecReader(found.rules)
    if not sampler.add_unserved(lambda document: bool(reader.read(document))):
        return found
    again = learn()
    return again if again.rules or not found.rules else found


class _SpecReader:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = [CompiledRule(rule) for rule in rules]

    def read(self, document: Document) -> list[Spec]:
        specs: list[Spec] = []
        for compiled in self._rules:
            if not specs or compiled.rule.mode == "add":
                specs += read_specs(compiled.matches(document), document)
        return specs


def _notes(sampler: Sampler, knowledge: KnowledgeBase | None, found: SpecRules, rules: Sequence[Rule]) -> list[str]:
    notes = []
    if sampler.errors:
        notes.append(
            f"Could not read {len(sampler.errors)} of the pages, such as {next(iter(sampler.errors.values()))}."
        )
    if not sampler.looks_like_a_shop:
        notes.append("None of the pages looks like a product page, so all were treated as if they were.")
    if knowledge and not sampler.known_found:
        notes.append("No page matched a product of the knowledge base, so only its feature names were used.")
    if found.needs_rendering:
        notes.append("The pages are built by JavaScript and their data is not in the HTML: they need rendering.")
    elif not found.rules:
        notes.append(
            f"No rule for specifications: none of the {len(sampler.products)} product pages studied has a block of "
            "name-value pairs that looks like one. Many shops publish none."
        )
    missing = [field for field in ("name", "price") if not any(rule.field == field for rule in rules)]
    notes += [f"No rule for the {field}: it was not found in the same place on enough pages." for field in missing]
    return notes


def _evidence(
    sampler: Sampler, rendered: list[Document], found: SpecRules, specs: list[list[Spec]], notes: list[str]
) -> dict[str, Any]:
    return {
        "sample": [document.page.source for document in rendered],
        "seen": [page.document.page.source for page in sampler.products if page.product],
        "pages_read": sampler.pages_read,
        "product_pages": len(sampler.products),
        "templates": len({page.template for page in sampler.products}),
        "pages_with_specs": sum(map(bool, specs)),
        "pairs": sum(map(len, specs)),
        "specs": found.evidence,
        "notes": notes,
    }
