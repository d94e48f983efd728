"""A set of saved pages to lines of JSON, on every core."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from stocktake.browser.render import Renderer
from stocktake.errors import InputError
from stocktake.extract.product import PAGES_WORTH_STUDYING, Extractor
from stocktake.html.page import PageSet
from stocktake.pipeline.cores import core_count, in_order
from stocktake.pipeline.extraction import read_alone, read_with_rules
from stocktake.record import Record
from stocktake.rules.file import load_rules
from stocktake.rules.model import RuleSet

_BATCH_PAGES = 50
_PAGES_WORTH_A_PROCESS = 200


@dataclass
class Batch:
    lines: bytes
    counts: Counter[str]
    errors: list[str]


def read_rule_file(path: Path) -> RuleSet:
    try:
        rules = load_rules(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if not all(rule.field for rule in rules.rules):
        raise InputError(f"{path} holds a scraper that is not for products; run it with `stocktake scrape --scraper`")
    return rules


def read_records(pages: PageSet, rules: RuleSet | None) -> Iterator[Record]:
    """A record for each page, in this process."""
    if rules:
        extractor = _extractor(rules, pages)
        yield from (read_with_rules(page, extractor) for page in pages)
    else:
        with Renderer() as renderer:
            yield from (read_alone(page, renderer, pages.stylesheet) for page in pages)


def read_pages(pages: PageSet, rules: RuleSet | None, workers: int | None = None) -> Iterator[Batch]:
    """A record for each page, in the pages' order."""
    if rules is None:
        yield from (_batch([record]) for record in read_records(pages, None))
        return
    workers = workers or min(core_count(), len(pages) // _PAGES_WORTH_A_PROCESS)
    yield from in_order(_Reader(pages, rules), range(0, len(pages), _BATCH_PAGES), workers)


@dataclass
class _Reader:
    pages: PageSet
    rules: RuleSet

    @cached_property
    def extractor(self) -> Extractor:
        return _extractor(self.rules, self.pages)

    def __call__(self, start: int) -> Batch:
        places = range(start, min(start + _BATCH_PAGES, len(self.pages)))
        return _batch(read_with_rules(self.pages[place], self.extractor) for place in places)


def _extractor(rules: RuleSet, pages: PageSet) -> Extractor:
    extractor = Extractor(rules)
    if len(pages) >= PAGES_WORTH_STUDYING:
        extractor.study(pages)
    return extractor


def _batch(records: Iterable[Record]) -> Batch:
    lines, errors = [], []
    counts: Counter[str] = Counter()
    for record in records:
        lines.append(record.to_json() + "\n")
        counts["pages"] += 1
        counts["products"] += record.page_type == "product"
        counts["prices"] += record.price is not None
        counts["pairs"] += len(record.specs)
        counts["variants"] += len(record.variants)
        if record.error:
            errors.append(f"{record.source}: {record.error}")
    return Batch("".join(lines).encode("utf-8", "replace"), counts, errors)
