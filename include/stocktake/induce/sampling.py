"""Choosing the few pages, of however many, that induction reads and renders."""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from stocktake.annotate.known_products import match_page
from stocktake.annotate.pagetype.classify import classify_page
from stocktake.annotate.templates import cluster_by_template
from stocktake.errors import PageError
from stocktake.html.document import Document
from stocktake.html.page import PageSet
from stocktake.html.shared_texts import SharedTexts
from stocktake.knowledge.base import KnowledgeBase, KnownProduct
from stocktake.progress import Progress

_MOST_CONSIDERED = 1500
_SCANNED_PAGES, _SCANNED_BYTES = 800, 80_000_000  # Searched for products of the knowledge base.
_MOST_KNOWN = 40
_MOST_REQUIRED = 20
_POOL_PAGES, _POOL_ELEMENTS, _LEAST_POOL = 60, 90_000, 20  # Studied closely.
_READ_PAGES, _READ_ELEMENTS = 400, 600_000  # Parsed to fill the pool, where most pages are no products.
_PROBED_PAGES, _PROBED_ELEMENTS, _MOST_ADDED = 200, 250_000, 15
_MOST_OTHERS = 30
_LEAST_RENDERS, _RENDERS_PER_TEMPLATE, _MOST_RENDERS = 5, 2, 10
_MAY_BE_PRODUCT = 0.25


@dataclass(frozen=True)
class Sample:
    """The pages chosen, by their numbers in the set. It is plain data, to be stored between steps."""

    products: list[int]
    others: list[int]
    known: list[int]  # The products that the knowledge base has.
    to_render: list[int]
    read: list[int]
    errors: dict[int, str]
    looks_like_a_shop: bool


@dataclass(eq=False)
class Sampled:
    number: int
    document: Document
    product: KnownProduct | None = None
    required: bool = False
    probability: float = 1.0
    elements: int = 0
    template: int = 0


class Sampler:
    """Reads pages in a seeded random order, within budgets that do not grow with the set."""

    def __init__(self, pages: PageSet, progress: Progress) -> None:
        self._pages, self._progress = pages, progress
        self._order = random.Random(0).sample(range(len(pages)), min(len(pages), _MOST_CONSIDERED))
        self._taken: set[int] = set()
        self._shared_texts = SharedTexts()
        self.products: list[Sampled] = []
        self.others: list[Sampled] = []
        self.errors: dict[int, str] = {}
        self.looks_like_a_shop = True

    @classmethod
    def resumed(cls, sample: Sample, pages: PageSet, knowledge: KnowledgeBase | None, progress: Progress) -> Sampler:
        """A sampler that holds the pages of a stored sample."""
        sampler = cls(pages, progress)
        sampler._taken, sampler.errors = set(sample.read), dict(sample.errors)
        sampler.looks_like_a_shop = sample.looks_like_a_shop
        sampler.products = [Sampled(number, Document(pages[number])) for number in sample.products]
        sampler.others = [Sampled(number, Document(pages[number])) for number in sample.others]
        for page in (*sampler.products, *sampler.others):
            sampler._shared_texts.add(page.document)
            if knowledge and page.number in sample.known and (match := match_page(page.document.html, knowledge)):
                page.product = match.product
        _cluster(sampler.products)
        return sampler

    @property
    def sample(self) -> Sample:
        known = [page for page in self.products if page.product]
        groups = (self.products, self.others, known, self.to_render())
        products, others, known_numbers, to_render = ([page.number for page in group] for group in groups)
        return Sample(
            products, others, known_numbers, to_render, sorted(self._taken), self.errors, self.looks_like_a_shop
        )

    @property
    def pages_read(self) -> int:
        return len(self._taken)

    def fill(self, knowledge: KnowledgeBase | None, must_include: Sequence[int]) -> None:
        known = self._known_products(knowledge, must_include) if knowledge else {}
        required = list(must_include)[:_MOST_REQUIRED]
        self._progress.start("Reading pages", min(len(self._pages), _POOL_PAGES))
        read: list[Sampled] = []
        likely: list[Sampled] = []
        for index in dict.fromkeys([*required, *known, *self._order]):
            full = len(likely) >= _POOL_PAGES or (len(likely) >= _LEAST_POOL and _size(likely) > _POOL_ELEMENTS)
            if index not in required and (full or len(self._taken) >= _READ_PAGES or _size(read) > _READ_ELEMENTS):
                break
            if page := self._read(index):
                page.product, page.required = known.get(index), index in required
                if page.product or page.probability >= _MAY_BE_PRODUCT:
                    likely.append(page)
                    self._progress.advance()
                elif len(read) - len(likely) >= _POOL_PAGES and not page.required:
                    read[-1].elements += page.elements  # Its cost is counted, and its memory freed.
                    continue
                read.append(page)
        self._sort_out(read)

    def add_unserved(self, is_served: Callable[[Document], bool]) -> bool:
        """Add further product pages on which the rules find nothing. Returns whether there were any."""
        added: list[Sampled] = []
        elements = 0
        for index in [index for index in self._order if index not in self._taken][:_PROBED_PAGES]:
            if len(added) >= _MOST_ADDED or elements > _PROBED_ELEMENTS or _size(added) > _POOL_ELEMENTS / 3:
                break
            page = self._read(index, unless=is_served)
            elements += self._last_size
            if page and page.probability >= _MAY_BE_PRODUCT:
                added.append(page)
        self.products += added
        if added:
            _cluster(self.products)
        return bool(added)

    def to_render(self) -> list[Sampled]:
        """Every template, those pages first that were asked for or that the knowledge base knows."""
        by_template: dict[int, list[Sampled]] = defaultdict(list)
        for page in sorted(self.products, key=lambda page: (not page.required, page.product is None)):
            by_template[page.template].append(page)
        templates = [
            pages for pages in by_template.values() if 10 * len(pages) >= len(self.products) or pages[0].required
        ] or list(by_template.values())
        count = min(max(_LEAST_RENDERS, _RENDERS_PER_TEMPLATE * len(templates)), _MOST_RENDERS)
        turns = [(place, -len(pages), page) for pages in templates for place, page in enumerate(pages)]
        return [page for *_, page in sorted(turns, key=lambda turn: turn[:2])[:count]]

    def _known_products(self, knowledge: KnowledgeBase, must_include: Sequence[int]) -> dict[int, KnownProduct]:
        """Half of the products found, at least three. The gate needs the others unseen."""
        order = list(dict.fromkeys([*must_include[:_MOST_REQUIRED], *self._order]))[:_SCANNED_PAGES]
        self._progress.start("Looking for known products", len(order))
        found: dict[int, tuple[int, KnownProduct]] = {}
        size = 0
        for index in order:
            page = self._pages[index]
            size += len(page.body)
            self._progress.advance()
            try:
                match = match_page(Document(page).html, knowledge)
            except PageError:
                continue  # It is counted if it is read.
            if match and match.product.features:
                found.setdefault(id(match.product), (index, match.product))
            if len(found) >= min(_MOST_KNOWN, len(knowledge)) or size > _SCANNED_BYTES:
                break
        return dict(list(found.values())[: max(3, len(found) // 2)])

    def _read(self, index: int, unless: Callable[[Document], bool] | None = None) -> Sampled | None:
        self._taken.add(index)
        self._last_size = 0
        page = self._pages[index]
        try:
            document = Document(page)
            self._last_size = len(document.html) // 100
            if unless and unless(document):
                return None
            self._shared_texts.add(document)
            elements = int(document.root.xpath("count(//*)"))
            probability = classify_page(document).product_probability
            return Sampled(index, document, probability=probability, elements=elements)
        except PageError as error:
            self.errors[index] = f"{page.source}: {error}"
            return None

    def _sort_out(self, read: list[Sampled]) -> None:
        """A page is a product if it, or most of its template, may be one: the classifier errs on single pages."""
        _cluster(read)
        sizes = Counter(page.template for page in read)
        votes = Counter(page.template for page in read if page.product or page.probability >= _MAY_BE_PRODUCT)
        for page in read:
            share = votes[page.template] / sizes[page.template]
            likely = page.probability >= (0.02 if share > 0.5 else _MAY_BE_PRODUCT if share > 0.2 else 0.6)
            (self.products if page.product or likely else self.others).append(page)
        if len(self.products) < 0.05 * len(read) and not any(page.product for page in read):
            self.looks_like_a_shop = bool(self.products)
            if not self.products:
                self.products, self.others = read[:_POOL_PAGES], []
        del self.others[_MOST_OTHERS:]
        _cluster(self.products)


def _size(pages: list[Sampled]) -> int:
    return sum(page.elements for page in pages)


def _cluster(pages: list[Sampled]) -> None:
    for page, template in zip(pages, cluster_by_template([page.document for page in pages]), strict=True):
        page.template = template
