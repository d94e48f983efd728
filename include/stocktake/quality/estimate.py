"""Precision, recall and agreement, estimated by comparing records with known facts and a second annotation."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from rapidfuzz import fuzz

from stocktake.quality.annotated import AnnotatedPage
from stocktake.quality.facts import Fact, alike_names
from stocktake.quality.witnesses import same_value
from stocktake.record import Record, Spec

_SURE = 0.8  # The confidence from which a page judged alone counts as evidence.
_TRUSTED_ANNOTATION = 0.6  # The share of known products of which the annotation must find a fact.
_ALIKE_VALUES = 90


@dataclass
class Tally:
    right: int = 0
    given: int = 0
    found: int = 0
    expected: int = 0
    pages: int = 0
    faults: Counter[str] = field(default_factory=Counter)  # By product id.

    def add(self, product_id: str, right: int, given: int, found: int, expected: int) -> None:
        self.right += right
        self.given += given
        self.found += found
        self.expected += expected
        self.pages += bool(expected)
        if faults := given - right + expected - found:
            self.faults[product_id] = faults

    @property
    def precision(self) -> float | None:
        return self.right / self.given if self.given else None

    @property
    def recall(self) -> float | None:
        return self.found / self.expected if self.expected else None

    @property
    def f1(self) -> float:
        precision, recall = self.precision or 0.0, self.recall or 0.0
        return 2 * precision * recall / (precision + recall) if precision and recall else 0.0


@dataclass
class PairEstimate:
    tally: Tally
    evidence: str | None  # In words.
    is_independent: bool = False  # A knowledge base supports it. Otherwise it is only agreement with ourselves.
    unfounded: float = 0.0  # With no evidence, the share of the pages whose pairs the annotator sees no reason for.


def estimate_pairs(sample: Sequence[AnnotatedPage], records: Sequence[Record], min_pages: int) -> PairEstimate:
    """A knowledge base lists only some of a page's pairs, so the annotation completes it, if it agrees with it."""
    with_facts = [page for page in sample if page.facts]
    # One fact is enough to confirm a page's block, as others may stand in a byline or among the breadcrumbs.
    found = [any(_stands_among(fact, page.annotated) for fact in page.facts) for page in with_facts]
    has_knowledge = len(with_facts) >= min_pages
    annotation_holds = not has_knowledge or sum(found) >= _TRUSTED_ANNOTATION * len(found)
    names = {_key(spec.name) for page in sample for spec in page.annotated}
    tally = Tally()
    for page, record in zip(sample, records, strict=True):
        if annotation_holds:
            _tally_annotated(tally, page, record, names)
        elif page.facts:
            _tally_known(tally, page, record)
    if tally.pages < min_pages:
        unfounded = sum(
            2 * sum(_stands_in(spec, page.possible) for spec in record.specs) < len(record.specs)
            for page, record in zip(sample, records, strict=True)
        )
        return PairEstimate(Tally(), None, unfounded=unfounded / max(len(sample), 1))
    sources = [f"{len(with_facts)} knowledge-base products"] * has_knowledge
    sources += [f"{tally.pages} pages annotated without the rules"] * annotation_holds
    return PairEstimate(tally, " and ".join(sources), has_knowledge)


def _stands_among(fact: Fact, specs: Sequence[Spec]) -> bool:
    """Two lines of one value, such as a screen's resolution and its rate, may pass for a name and its value."""
    return _value_in(fact, specs) or any(fact.name in spec.value and fact.value in spec.value for spec in specs)


def _tally_annotated(tally: Tally, page: AnnotatedPage, record: Record, names: set[str]) -> None:
    # A fact may stand outside the specifications, as a brand under the title. It is owed if it stands with them.
    own_names = {spec.name for spec in page.annotated}
    missed = [fact for fact in page.facts if not _value_in(fact, page.annotated)]
    owed: list[Spec] = [fact for fact in missed if _key(fact.name) in names or fact.near & own_names]
    expected, given = _distinct(page.annotated + owed), _distinct(record.specs)
    # A block that the annotator is unsure of is neither owed nor wrong.
    given = [spec for spec in given if _stands_in(spec, expected) or not _stands_in(spec, page.possible)]
    if expected:  # Where the evidence is silent, that shows nothing about what the rules found.
        right = sum(_stands_in(spec, [*expected, *page.facts]) for spec in given)
        tally.add(page.product_id, right, len(given), sum(_stands_in(spec, given) for spec in expected), len(expected))


def _tally_known(tally: Tally, page: AnnotatedPage, record: Record) -> None:
    """Only pairs that touch a known fact can be judged."""
    in_company = [fact for fact in page.facts if fact.near & {f.name for f in page.facts if f.name != fact.name}]
    owed = in_company or page.facts  # A fact far from all others is seldom a specification.
    found = sum(_value_in(fact, record.specs) for fact in owed)
    names = {_key(fact.name) for fact in owed if not _value_in(fact, record.specs)}
    wrong = sum(_key(spec.name) in names or _key(spec.value) in names for spec in record.specs)
    tally.add(page.product_id, found, found + wrong, found, len(owed))


def estimate_field(name: str, sample: Sequence[AnnotatedPage], records: Sequence[Record]) -> Tally:
    """How often the rules give the value of which markup and classifier are sure, or else a believed witness's."""
    tally = Tally()
    for page, record in zip(sample, records, strict=True):
        provenance = page.judged.provenance.get(name)
        expected, given = getattr(page.judged, name), getattr(record, name)
        if provenance and provenance.confidence >= _SURE and has_value(expected):
            agrees = has_value(given) and (_same_field(name, given, expected) or _is_stated(name, given, page))
            tally.add(page.product_id, agrees, has_value(given), agrees, 1)
    return tally


def _is_stated(name: str, given: Any, page: AnnotatedPage) -> bool:
    stated = (value for field_name, value in page.stated if field_name == name)
    is_net = name == "price" and given == page.judged.net_price
    return not is_net and any(same_value(name, given, value[0] if name == "price" else value) for value in stated)


def has_value(value: Any) -> bool:
    return value is not None and value != [] and value != ""


def _same_field(name: str, given: Any, expected: Any) -> bool:
    if name == "images":
        return any(fuzz.ratio(_file(a), _file(b)) >= 75 for a in given for b in expected)
    if name in {"name", "description", "breadcrumbs"}:
        return fuzz.token_set_ratio(str(given)[:2000].casefold(), str(expected)[:2000].casefold()) >= 80
    return _key(given) == _key(expected) if isinstance(given, str) else bool(given == expected)


def _file(url: str) -> str:
    return urlsplit(url).path.rsplit("/", 1)[-1]


@lru_cache(maxsize=65536)
def _key(text: str) -> str:
    return re.sub(r"[\s,;:|•·]+", "", text.casefold())


def _distinct(specs: list[Spec]) -> list[Spec]:
    return list({(_key(spec.name), _key(spec.value)): spec for spec in specs}.values())


def _value_in(fact: Spec, specs: Sequence[Spec]) -> bool:
    """A fact's value is one line of the page, where a pair's may run over several."""
    value = _key(fact.value)
    return any(_key(spec.value) == value or (value in _key(spec.value) and spec.name == fact.name) for spec in specs)


def _stands_in(spec: Spec, others: Sequence[Spec]) -> bool:
    value = _key(spec.value)
    return any(
        alike_names(spec.name, other.name) and fuzz.ratio(value, _key(other.value)) >= _ALIKE_VALUES for other in others
    )
