"""Verifying all of a night's rows, and what that comes to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from stocktake.catalog.marks import Mark, write_marks
from stocktake.quality.rows import Row
from stocktake.quality.trust import Trust
from stocktake.quality.verifier import Question, VerifiedRow, Verifier
from stocktake.quality.witnesses import WITNESSED_FIELDS

COUNTED_FIELDS = (*WITNESSED_FIELDS, "specs", "variants")
# disputed: published against a witness that may be right. carried: the whole row is from an earlier night.
STATUSES = ("absent", "confirmed", "unconfirmed", "disputed", "held", "carried")

_CODES = {status: code for code, status in enumerate(STATUSES)}
_MOST_GROUPS = 200
_GROUP_EXAMPLES = 3
_MOST_STATES = 500
_MOST_FETCHED = 10_000
_SOUND_EXAMPLES = 16


@dataclass
class Group:
    """The rows that raise one question."""

    question: Question
    size: int = 0
    examples: list[str] = field(default_factory=list)  # Product ids.


@dataclass
class Verification:
    trusts: list[Trust]
    states: dict[str, list[str]]  # By field, those that the rules are now known to read rightly.
    pages_close: bool
    products: int = 0
    changed: int = 0  # Products whose page is not yesterday's.
    promoted: int = 0  # Products whose page the classifier took for something else.
    failed_pages: int = 0
    dropped_pages: int = 0
    counts: dict[str, dict[str, int]] = field(default_factory=dict)  # By field and status.
    lost: dict[str, int] = field(default_factory=dict)  # By field, the products whose page really dropped it.
    objections: dict[str, dict[str, int]] = field(default_factory=dict)  # By field and witness, the rows held.
    groups: list[Group] = field(default_factory=list)  # The largest first.
    to_fetch: list[str] = field(default_factory=list)
    sound: list[str] = field(default_factory=list)  # Products in no doubt, one for each state.

    def shares(self) -> dict[str, dict[str, float]]:
        """By field, of the products that have a value or whose value is held."""
        parts = {"confirmed": ["confirmed"], "unconfirmed": ["unconfirmed", "disputed"], "held": ["held", "carried"]}
        return {
            name: {part: sum(counts.get(status, 0) for status in own) / total for part, own in parts.items()}
            for name, counts in self.counts.items()
            if (total := self.products - counts.get("absent", 0))
        }


def vouched_states(verifier: Verifier, rows: Iterable[Row], rendered: Collection[str]) -> dict[str, set[str]]:
    """The states of the pages that induction has just `rendered`, and those that witnesses leave no doubt about."""
    states: dict[str, set[str]] = {name: set(known) for name, known in verifier.known.items()}
    for row in rows:
        verified = verifier.verify(row)
        is_rendered = row.source in rendered and not verified.mark.doubts
        for name, state in row.evidence.states.items():
            if is_rendered or name in verified.sound:
                states.setdefault(name, set()).add(state)
    return states


def verify_rows(verifier: Verifier, rows: Iterable[Row], marks: Path) -> tuple[Verification, dict[str, bytearray]]:
    """Write each row's marks. Also returns, by field, each product's place in STATUSES."""
    tally = _Tally(verifier)
    write_marks(marks, tally.marks(rows))
    return tally.finished(), tally.statuses


class _Tally:
    def __init__(self, verifier: Verifier) -> None:
        self._verifier = verifier
        self._result = Verification(list(verifier.trusts.values()), {}, verifier.pages_close)
        self._states = {name: dict.fromkeys(sorted(known)) for name, known in verifier.known.items()}
        self._groups: dict[Question, Group] = {}
        self._sound: dict[tuple[str, ...], str] = {}
        self._lost: Counter[str] = Counter()
        self.statuses = {name: bytearray() for name in COUNTED_FIELDS}

    def marks(self, rows: Iterable[Row]) -> Iterator[Mark]:
        last_id = None
        for row in rows:
            verified = self._verifier.verify(row)
            if not row.error and row.product_id != last_id:
                self._count(row, verified)
                yield verified.mark
            last_id = row.product_id

    def finished(self) -> Verification:
        result = self._result
        result.states = {name: list(states)[-_MOST_STATES:] for name, states in self._states.items()}
        result.groups = sorted(self._groups.values(), key=lambda group: -group.size)
        result.sound, result.lost = list(self._sound.values()), dict(self._lost)
        for name, codes in self.statuses.items():
            result.counts[name] = {status: count for status, code in _CODES.items() if (count := codes.count(code))}
        return result

    def _count(self, row: Row, verified: VerifiedRow) -> None:
        result, mark = self._result, verified.mark
        if not (mark.is_product or mark.failure):
            result.dropped_pages += 1
            return
        result.products += 1
        result.changed += not row.before or row.before.digest != row.now.digest
        result.promoted += mark.is_product and row.page_type != "product"
        result.failed_pages += bool(mark.failure)
        for name, codes in self.statuses.items():
            codes.append(_CODES[_status(name, row, verified)])
        for name in verified.sound:
            self._states.setdefault(name, {})[row.evidence.states[name]] = None
        if mark.doubts or verified.open:
            self._count_doubts(row, verified)
        elif len(self._sound) < _SOUND_EXAMPLES:
            self._sound.setdefault((*row.evidence.states.values(), str(result.products % 3)), row.product_id)

    def _count_doubts(self, row: Row, verified: VerifiedRow) -> None:
        result = self._result
        self._lost.update(verified.lost)
        for doubt in verified.mark.doubts:
            if doubt.outcome == "held" or doubt.field in verified.unexplained:
                counts = result.objections.setdefault(doubt.field, {})
                counts[doubt.witness] = counts.get(doubt.witness, 0) + 1
        if verified.needs_fetch and len(result.to_fetch) < _MOST_FETCHED:
            result.to_fetch.append(row.product_id)
        for question in verified.open:
            if question in self._groups or len(self._groups) < _MOST_GROUPS:
                group = self._groups.setdefault(question, Group(question))
                group.size += 1
                group.examples += [row.product_id] * (len(group.examples) < _GROUP_EXAMPLES)


def _status(name: str, row: Row, verified: VerifiedRow) -> str:
    mark = verified.mark
    is_filled = name in row.now.filled
    if mark.failure or name in mark.stale_fields:
        was_filled = row.before is not None and name in row.before.filled
        return "held" if is_filled or was_filled or name == "price" else "absent"
    if not is_filled:
        return "absent"
    if not row.now.seen:
        return "carried"
    if name == "variants":
        priced = sum("price" in fields for fields in mark.confirmed_variants.values())
        return "confirmed" if priced == len(row.variants) else "unconfirmed"
    return (
        "disputed" if name in verified.unexplained else "confirmed" if name in mark.confirmed_fields else "unconfirmed"
    )
