"""What the model sees of a shop: its groups of blocks as plain data, each with its label."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from benchmarks.spec_scores import text_key
from stocktake.annotate.specs.annotator import SpecAnnotator
from stocktake.annotate.specs.blocks import Block, SpecPage
from stocktake.annotate.specs.features import Features
from stocktake.annotate.specs.relations import relation
from stocktake.html.document import Document
from stocktake.html.layout import Rendering
from stocktake.knowledge.base import KnowledgeBase
from training.specs.shops import LabelledPage, Origin, Shop

Found = frozenset[tuple[int, str, str]]  # Pairs, each with the number of its page.

WORDS = ("attributes", "attribute_count", "offer_names", "unrelated_names")
KNOWLEDGE = ("known_names", "known_values")
_MOST_RELATED = 25


@dataclass
class Group:
    features: Features
    found: Found
    label: bool | None  # None if its pairs are neither rewarded nor punished.
    example: str
    describes: bool = False  # It holds properties of a product, though perhaps as a remark beside the specification.


@dataclass
class Sample:
    shop: str
    origin: Origin
    pages: int
    groups: list[Group]
    relations: dict[tuple[int, int], Features]  # Only to groups that could be chosen, since they are many.
    wanted: Found
    optional: Found

    def relation(self, one: int, other: int) -> Features:
        return self.relations.get((one, other)) or dict.fromkeys(next(iter(self.relations.values())), 0.0)

    def without(self, names: Sequence[str]) -> Sample:
        groups = [replace(group, features=group.features | dict.fromkeys(names, 0.0)) for group in self.groups]
        return replace(self, groups=groups)

    def in_unknown_language(self) -> Sample:
        """Only ids and classes are understood, which are mostly English everywhere."""
        blind = self.without(WORDS)
        for each in (group.features for group in blind.groups):
            each |= {"cue_strong": each["class_strong"], "cue_against": each["class_against"]}
            each["long_but_against"] *= each["class_against"]
        return blind


def samples_of(shop: Shop, sizes: Sequence[int]) -> Iterator[Sample]:
    """One of all the shop's pages, and one of each of these sizes from its last pages."""
    pages = [(_parsed(each), each) for each in shop.pages]
    yield _sample(shop, pages, KnowledgeBase(shop.knowledge) if shop.knowledge else None)
    for size in sizes:
        if size <= len(pages):
            yield _sample(shop, pages[-size:], None)
            del pages[-size:]


def _parsed(labelled: LabelledPage) -> SpecPage:
    document = Document(labelled.page)
    if labelled.snapshot:
        document.rendering = Rendering(document.root, labelled.snapshot)
    return SpecPage(document, labelled.product)


def _sample(shop: Shop, pages: Sequence[tuple[SpecPage, LabelledPage]], knowledge: KnowledgeBase | None) -> Sample:
    annotator = SpecAnnotator([page for page, _ in pages], knowledge)
    annotator.add_embedded()
    number = {page: place for place, (page, _) in enumerate(pages)}
    wanted = _found((number[page], pair) for page, labelled in pages for pair in labelled.pairs or ())
    optional = _found((number[page], pair) for page, labelled in pages for pair in labelled.optional)
    for block in (block for group in annotator.groups for block in group.blocks):
        if label := pages[number[block.page]][1].blocks.get(digest(block)):
            found = _found((number[block.page], (pair.name, pair.value)) for pair in block.pairs)
            wanted, optional = (wanted | found, optional) if label == "specification" else (wanted, optional | found)
    optional -= wanted
    groups = []
    for group in annotator.groups:
        found = _found((number[b.page], (pair.name, pair.value)) for b in group.blocks for pair in b.pairs)
        if pages[0][1].pairs is None and (group.is_prose or _describes(group.features) or group.cue > 0):
            optional |= found
        example = "; ".join(f"{pair.name}: {pair.value}"[:40] for pair in group.blocks[0].pairs[:3])
        groups.append(
            Group(group.features, found, _label(found, wanted, optional), example, _describes(group.features))
        )
    likely = sorted(
        range(len(groups)),
        key=lambda n: (groups[n].label is False, groups[n].features["cue_against"], -len(groups[n].found)),
    )
    relations = {
        (one, other): relation(group, annotator.groups[other])
        for other in likely[:_MOST_RELATED]
        for one, group in enumerate(annotator.groups)
    }
    return Sample(shop.name, shop.origin, len(pages), groups, relations, wanted, optional)


def digest(block: Block) -> str:
    """Names a block without quoting its page."""
    start = " ".join(text_key(text) for pair in block.pairs[:3] for text in (pair.name, pair.value))
    return hashlib.sha256(start.encode()).hexdigest()[:8]


def _found(pairs) -> Found:
    return frozenset((page, text_key(name), text_key(value)) for page, (name, value) in pairs)


def _label(found: Found, wanted: Found, optional: Found) -> bool | None:
    right, neutral = len(found & wanted), len(found & optional)
    wrong = len(found) - right - neutral
    return None if neutral > max(right, wrong) else right > wrong


def _describes(features: Features) -> bool:
    is_placed = features["prose"] or features["cue_strong"]
    is_plain = max(features[name] for name in ("controls", "in_card", "offer_names", "odd_names", "long_values")) < 0.2
    return bool(is_placed and is_plain and features["attributes"] >= 0.15 and features["size"] > 0.3)
