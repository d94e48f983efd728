"""From some pages of one shop to the blocks that are their specification."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from stocktake.annotate.specs.blocks import Block, SpecPage
from stocktake.annotate.specs.choice import MODEL_FILE, NO_DOUBT, THRESHOLD, probabilities
from stocktake.annotate.specs.embedded import embedded_groups
from stocktake.annotate.specs.features import features_of, share
from stocktake.annotate.specs.groups import BlockGroup, Slots, group_blocks
from stocktake.annotate.specs.relations import relation, style_of
from stocktake.annotate.specs.visual import VisualEvidence
from stocktake.annotate.specs.vocabulary import Cue, fold, kind_of_name
from stocktake.html.pairs.alternating import read_in_turns
from stocktake.html.pairs.model import IN_TEXT, Pair, PairList
from stocktake.html.pairs.reader import read
from stocktake.knowledge.base import KnowledgeBase
from stocktake.model import load_models
from stocktake.record import Spec

_MOST_KNOWN_NAMES = 5000


class SpecAnnotator:
    """`groups` are all the candidates with their features. `choose` gives each its probability."""

    def __init__(self, pages: Sequence[SpecPage], knowledge: KnowledgeBase | None) -> None:
        self._pages, self._slots = pages, Slots(pages)
        common = knowledge.feature_names.most_common(_MOST_KNOWN_NAMES) if knowledge else []
        self._known_names = {fold(name) for name, _ in common}
        self.visual = VisualEvidence(pages, self._slots)
        found = group_blocks([block for page in pages for block in page.blocks], len(pages), self._slots)
        found += [_turned(group) for group in found if _has_values_first(group)]
        self.groups = [self._described(group, len(pages)) for group in found]
        if aligned := self.visual.unexplained_blocks():
            self.groups.append(self._described(BlockGroup(aligned), len(aligned)))

    def _described(self, group: BlockGroup, page_count: int) -> BlockGroup:
        group.features = features_of(group, page_count, self._known_names)
        return group

    def add_embedded(self) -> None:
        self.groups += [self._described(group, len(self._pages)) for group in embedded_groups(self._pages)]

    def choose(self) -> list[BlockGroup]:
        """The groups that make up the specification, the likeliest first."""
        models, groups = load_models(MODEL_FILE), self.groups
        if max(models["alone"].probabilities([group.features for group in groups]), default=0) < NO_DOUBT:
            self.add_embedded()
        rows = [group.features for group in groups]
        found = probabilities(rows, lambda one, other: relation(groups[one], groups[other]), models)
        for group, probability in zip(groups, found, strict=True):
            group.probability = probability
        chosen = sorted((each for each in self.groups if each.probability >= THRESHOLD), key=lambda g: -g.probability)
        return [replace(group, blocks=[*group.blocks, *self._missed(group, chosen)]) for group in chosen]

    def _missed(self, group: BlockGroup, chosen: list[BlockGroup]) -> Iterator[Block]:
        """Blocks in the group's slot that a page alone does not show, such as one of a single pair."""
        model, layout = group.blocks[0], group.blocks[0].reading.layout
        if group.rule or model.is_irregular or layout in IN_TEXT:
            return
        for page in self._pages:
            judged = {block.container for block in page.blocks}
            known = {key for each in chosen for key in each.keys.get(page, ())}
            for cell in (cell for cell in self._slots.cells_like(model.container, page) if cell not in judged):
                reading = read(cell) or (read_in_turns(cell.children) if layout == "alternating" else None)
                if reading and reading.layout == layout:
                    block = page.block_of(cell, reading, is_irregular=not read(cell))
                    is_like = block.cue >= min(group.cue, Cue.NONE) and style_of(block) == style_of(model)
                    if is_like and block.keys - known:
                        yield block


def specs_on(page: SpecPage, chosen: Sequence[BlockGroup]) -> list[Spec]:
    blocks = [block for group in chosen for block in group.by_page.get(page, ())]
    specs: dict[tuple[str, str], Spec] = {}
    for block in sorted(blocks, key=lambda block: page.order[block.container]):
        heading = block.headings[0][0] if block.headings and len(blocks) > 1 else None
        for pair in block.pairs:
            specs.setdefault((pair.name, pair.value), Spec(pair.name, pair.value, pair.section or heading))
    return list(specs.values())


def _has_values_first(group: BlockGroup) -> bool:
    """Tiles such as "24 MP" over "Resolution": what comes second names an attribute, and what comes first does not."""

    def names_an_attribute(text: str) -> bool:
        return kind_of_name(text) == "attribute" and not any(map(str.isdigit, text))

    pairs = [pair for block in group.blocks for pair in block.pairs]
    if any(pair.declared or not pair.name_cell or not pair.value_cells or len(pair.value) > 60 for pair in pairs):
        return False
    first = share([pair.name for pair in pairs], names_an_attribute)
    return share([pair.value for pair in pairs], names_an_attribute) >= 0.5 > 2 * first


def _turned(group: BlockGroup) -> BlockGroup:
    def turned(pair: Pair) -> Pair:
        assert pair.name_cell
        return Pair(pair.value, pair.name, pair.section, pair.row, pair.value_cells[0], [pair.name_cell])

    blocks = [
        replace(block, reading=PairList(block.reading.layout, list(map(turned, block.pairs))), is_irregular=True)
        for block in group.blocks
    ]
    return replace(group, blocks=blocks)
