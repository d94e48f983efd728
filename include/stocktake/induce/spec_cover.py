"""The cover for specifications, where a label is a page's set of pairs and each rule may read a part of it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from lxml.html import HtmlElement

from stocktake.annotate.specs.blocks import Block, Key, SpecPage, key_of
from stocktake.annotate.specs.features import share, some
from stocktake.annotate.specs.groups import BlockGroup
from stocktake.annotate.specs.vocabulary import fold
from stocktake.extract.specs import pair_rule, read_specs
from stocktake.html.document import Document
from stocktake.html.pairs.cells import Cell
from stocktake.html.pairs.model import LAYOUTS
from stocktake.induce.block_xpaths import paths_by_names, paths_to_block, paths_to_holders
from stocktake.induce.cover import WRONG, Candidate, Cover, Label
from stocktake.induce.pair_xpaths import pair_readers, section_reader
from stocktake.induce.xpaths import Cost, Path
from stocktake.rules.engine import CompiledRule
from stocktake.rules.model import Rule, xpath
from stocktake.rules.selectors.pairs import pairs_in

_LEAST_SHARE = 0.002  # Of all pairs, for a further rule to be worth its time on every page.
_LOOSE = 3.0  # The cost from which an XPath names nothing of the block itself.
_ENOUGH_TO_TELL_RARE = 20  # Pages.
_LEAST_REPRODUCED = 0.7
_STRICTLY_WRONG = 100
_MOST_FALLBACKS, _SEED_BLOCKS, _MOST_NAMED_BLOCKS = 2, 3, 120


@dataclass(eq=False)
class _Pairs(Label):
    """`value` is the pairs that are still to be read, and `blocks` are where they stand."""

    blocks: Sequence[Block] = ()


@dataclass(eq=False)
class _SpecCandidate(Candidate):
    pages: dict[Document, SpecPage] = field(default_factory=dict)

    def cells(self, document: Document) -> list[Cell]:
        cells = self.pages[document].cells
        return [cells[element] for element in self.elements(document) if element in cells]

    def keys_in(self, cell: Cell, document: Document) -> frozenset[Key]:
        """By the page's own cells where the rule names a layout, since those remember how they were read."""
        selector = self.rule.children[0].selectors[0]
        if selector.kind != "pairs":
            return _read_by(self.rule.children, cell, document)
        layouts, nested = selector.value.split(), bool(selector.options)
        return document.cached(
            (cell, selector.value, nested),
            lambda: frozenset(key_of(pair) for pair, _ in pairs_in(cell, layouts, nested)),
        )

    def _read(self, document: Document) -> frozenset[Key] | None:
        if not self.path:
            return frozenset((fold(spec.name), spec.value) for spec in super()._read(document) or ()) or None
        return frozenset().union(*(self.keys_in(cell, document) for cell in self.cells(document))) or None


class SpecCover(Cover):
    cost_weight = 0.005
    most_rules = 6

    def __init__(self, groups: Sequence[BlockGroup], pages: Sequence[SpecPage]) -> None:
        self._pages = {page.document: page for page in pages}
        self._group_of = {block: group for group in groups for block in group.blocks}
        self._names = {name for group in groups for name in group.names}
        self._readers = {
            group: _irregular_reader(group) for group in groups if any(b.is_irregular for b in group.blocks)
        }
        blocks = {page: [block for group in groups for block in group.by_page.get(page, ())] for page in pages}
        self._keys = {block: self._keys_of(block) for found in blocks.values() for block in found}
        labels = [self._label(page.document, found, frozenset()) for page, found in blocks.items()]
        self._wanted = {label.document: label.value for label in labels}
        self._layouts: list[str] = []
        self._is_strict = False  # No rule by names, and none that reads all at once at the price of wrong pairs.
        super().__init__("specs", labels)

    def rules(self) -> list[Rule]:
        """The best rule, its fallbacks, and then a rule for each part that it leaves unread."""
        rules: list[Rule] = []
        served: set[Document] = set()
        for candidate in self._chosen():
            reads = {page for page in self._pages if candidate.value(page)}
            rule = replace(self._plainest(candidate), mode="add" if reads & served else "fallback")
            rules += [rule] if rules else [rule, *map(self._finished, self._fallbacks(candidate))]
            served |= reads
        return rules

    def _chosen(self) -> list[Candidate]:
        """A rule by names fits only the sample's products, so several by structure are better if they read as much."""
        chosen = self.choose()
        if not any("content" in _means(candidate) for candidate in chosen):
            return chosen
        self._is_strict = True
        by_structure, self._is_strict = self.choose(), False

        def loss(rules: Sequence[Candidate]) -> float:
            return sum(self.loss(self.result(rules, label), label) for label in self.labels)

        is_named = all(candidate.cost < _LOOSE for candidate in by_structure)
        return by_structure if is_named and loss(by_structure) <= loss(chosen) + _LEAST_SHARE * loss([]) else chosen

    def _keys_of(self, block: Block) -> frozenset[Key]:
        reader = self._readers.get(self._group_of[block])
        return _read_by(reader, block.container, block.page.document) if reader else block.keys

    def _label(self, document: Document, blocks: Sequence[Block], read: frozenset[Key]) -> _Pairs:
        unread = [block for block in blocks if 2 * len(self._keys[block] & read) < len(self._keys[block])]
        unread = [block for block in unread if not (read and self._is_one_off(self._group_of[block]))]
        keys = frozenset().union(*(self._keys[block] for block in unread)) - read
        return _Pairs(document, keys or None, 1.0, blocks=sorted(unread, key=lambda block: -len(block.keys)))

    def _is_one_off(self, group: BlockGroup) -> bool:
        """Pasted into one description, and no part of the template."""
        return (
            len(group.by_page) == 1 and len(self._pages) >= _ENOUGH_TO_TELL_RARE and not group.features["class_strong"]
        )

    def left_by(self, chosen: Sequence[Candidate]) -> tuple[list[Label], list[Label]]:
        labels: list[Label] = [
            self._label(label.document, _blocks(label), self.result(chosen, label)) for label in self.labels
        ]
        left, whole = (sum(len(label.value or ()) for label in each) for each in (labels, self.labels))
        return [label for label in labels if label.value and left >= _LEAST_SHARE * whole], labels

    def result(self, chosen: Sequence[Candidate], label: Label) -> frozenset[Key]:
        return frozenset().union(*(candidate.value(label.document) or () for candidate in chosen))

    def loss(self, value: Any, label: Label) -> float:
        missed = len((label.value or frozenset()).difference(value or ()))
        return missed + (_STRICTLY_WRONG if self._is_strict else WRONG) * self._wrong(value, label.document)

    def _wrong(self, keys: frozenset[Key] | None, document: Document) -> int:
        """On a page with no chosen block, a pair of a usual name is more likely one that the annotator missed."""
        if wanted := self._wanted[document]:
            return len(keys - wanted) if keys else 0
        return sum(name not in self._names for name, _ in keys or ())

    def misreads(self, candidate: Candidate, label: Label) -> bool:
        return self._wrong(candidate.value(label.document), label.document) > 0

    def sort_out(
        self, candidate: Candidate, labels: Sequence[Label], misread: Sequence[Label]
    ) -> tuple[list[HtmlElement], list[HtmlElement]]:
        assert isinstance(candidate, _SpecCandidate)
        wanted: list[HtmlElement] = []
        unwanted: list[HtmlElement] = []
        for page in (label.document for label in (*some(labels), *some(misread))):
            for cell in candidate.cells(page):
                if keys := candidate.keys_in(cell, page):
                    (unwanted if self._wrong(keys, page) == len(keys) else wanted).append(cell.node)
        return wanted, unwanted

    def fragility(self, candidate: Candidate) -> float:
        """An XPath that selects much else is likely to meet other pairs on pages that we have not seen."""
        assert isinstance(candidate, _SpecCandidate)
        labels = some([label for label in self.labels if label.value], _SEED_BLOCKS * 2)
        selected = sum(cell.size for label in labels for cell in candidate.cells(label.document))
        useful = sum(block.container.size for label in labels for block in _blocks(label))
        return candidate.cost + math.log2(max(1.0, selected / (useful + 1)))

    def candidates(self, labels: Sequence[Label]) -> list[Candidate]:
        """Also narrowed versions of the cheapest, so that a look-alike in the same markup does not rule them out."""
        labels = [label for label in labels if label.value]
        blocks = [block for label in labels for block in _blocks(label)]
        self._layouts = [layout for layout in LAYOUTS if any(block.reading.layout == layout for block in blocks)]
        found = super().candidates(labels)
        regular = [
            block for block in blocks if not self._readers.get(self._group_of[block]) and block.reading.layout != "json"
        ]
        reader = (pair_rule(self._layouts, nested=False),)
        if not self._is_strict:
            found += [self._candidate(path, reader) for path in paths_by_names(some(regular, _MOST_NAMED_BLOCKS))]
        found += [
            narrow for cheap in found[:_SEED_BLOCKS] for narrow in self.narrowed(cheap, some(labels, _SEED_BLOCKS))
        ]
        return sorted(found, key=lambda candidate: candidate.cost)

    def for_label(self, label: Label) -> Iterator[Candidate]:
        largest = {self._group_of[block]: block for block in reversed(_blocks(label))}
        for group, block in sorted(largest.items(), key=lambda entry: -len(entry[1].keys))[:_SEED_BLOCKS]:
            if group.rule:
                yield self.once(_SpecCandidate(group.rule, Cost.POSITION, pages=self._pages))
                continue
            reader = self._readers.get(group)
            yield from (self._candidate(p, reader or (pair_rule(self._layouts, False),)) for p in paths_to_block(block))
            for layouts in () if reader else ([block.reading.layout], self._layouts):
                yield from (self._candidate(path, (pair_rule(layouts),)) for path in paths_to_holders(block))

    def _candidate(self, path: Path, reader: tuple[Rule, ...]) -> Candidate:
        rule = Rule("specs", (xpath(path.xpath),), reader)
        return self.once(_SpecCandidate(rule, path.cost, path=path, pages=self._pages))

    def _fallbacks(self, best: Candidate) -> Iterator[Candidate]:
        """Rules that read the same by other means, for the day when those of the best are gone."""
        read = {label.document: best.value(label.document) for label in self.labels}
        labels = [_Pairs(each.document, read[each.document], 1.0, blocks=self._hit(best, each)) for each in self.labels]
        # One that only says roughly where to look would read something else on a page that has no specification.
        # It is still needed behind a rule that goes by names, as another kind of product has other names.
        used = _means(best)
        by_names = "content" in used
        offered = [
            each for each in self.candidates(labels) if by_names or each.cost < _LOOSE or "content" in _means(each)
        ]
        for _ in range(_MOST_FALLBACKS):
            if not (other := self.best((each for each in offered if used.isdisjoint(_means(each))), labels)):
                break
            used |= _means(other)
            adds_nothing = all((other.value(page) or set()) <= (self._wanted[page] or set()) for page in read)
            is_same = share([other.value(page) == keys for page, keys in read.items()], bool) >= 0.9
            if adds_nothing and is_same and (by_names or self.fragility(other) < other.cost + 1):
                yield other

    def _hit(self, candidate: Candidate, label: Label) -> list[Block]:
        return [
            block for block in _blocks(label) if not self._keys[block].isdisjoint(candidate.value(label.document) or ())
        ]

    def _selected(self, candidate: Candidate) -> list[Block]:
        """The labelled blocks whose very containers the candidate selects."""
        if not candidate.path or candidate.rule.children[0].selectors[0].options:
            return []
        return [
            b for label in self.labels for b in _blocks(label) if b.container.node in candidate.elements(label.document)
        ]

    def _finished(self, candidate: Candidate) -> Rule:
        read = [(candidate.value(page) or frozenset(), page) for page in self._pages]
        count, wrong = sum(len(keys) for keys, _ in read), sum(self._wrong(keys, page) for keys, page in read)
        children = (*candidate.rule.children, *section_reader(self._selected(candidate)))
        return replace(candidate.rule, children=children, confidence=round((count - wrong) / (count + 1), 2))

    def _plainest(self, candidate: Candidate) -> Rule:
        """The rule in plain XPath, if that reads on every page exactly what the layout reader does."""
        general, blocks = self._finished(candidate), self._selected(candidate)
        if not blocks or general.children[0].selectors[0].kind != "pairs":
            return general
        found = [(page, element) for page in self._pages for element in candidate.elements(page)]
        reference, expected = CompiledRule(Rule("specs", children=general.children)), {}
        for reader in pair_readers(blocks):
            guess = CompiledRule(Rule("specs", children=(*reader, *general.children[1:])))
            for page, element in found:
                if element not in expected:
                    expected[element] = read_specs(reference.matches(page, element), page)
                if read_specs(guess.matches(page, element), page) != expected[element]:
                    break
            else:
                return replace(general, children=guess.rule.children)
        return general


def _means(candidate: Candidate) -> set[str]:
    """What a redesign would have to remove to break the rule."""
    path = candidate.path
    return {path.basis, *["class"] * ("@class" in path.xpath)} if path else {"json"}


def _blocks(label: Label) -> Sequence[Block]:
    assert isinstance(label, _Pairs)
    return label.blocks


def _read_by(reader: tuple[Rule, ...], container: Cell, document: Document) -> frozenset[Key]:
    matches = CompiledRule(Rule("specs", children=reader)).matches(document, container.node)
    return frozenset((fold(spec.name), spec.value) for spec in read_specs(matches, document))


def _irregular_reader(group: BlockGroup) -> tuple[Rule, ...] | None:
    """XPaths that give most of the pairs of a layout that the reader does not know. A value may be read more fully."""
    blocks = some(group.blocks)

    def reproduced(reader: tuple[Rule, ...]) -> tuple[float, float]:
        read = {block: dict(_read_by(reader, block.container, block.page.document)) for block in blocks}
        pairs = [(fold(value), fold(read[block].get(name, ""))) for block in blocks for name, value in block.keys]
        excess = sum(max(0, len(read[block]) - len(block.keys)) for block in blocks)
        return share(pairs, lambda pair: pair[0] in pair[1]), share(pairs, lambda pair: pair[0] == pair[1]) - excess

    best = max(pair_readers(blocks), key=reproduced, default=None)
    return best if best and reproduced(best)[0] >= _LEAST_REPRODUCED else None
