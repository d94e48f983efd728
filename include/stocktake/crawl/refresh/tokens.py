"""Telling a page that only bears new tokens and timestamps from a page that has changed.

A spot in the source is taken for a token only on tonight's evidence: wherever it stands on several products' pages its
value is new, and those pages show the same text and give the same records as before.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from itertools import takewhile
from typing import NamedTuple

from stocktake.errors import PageError
from stocktake.html.document import Document
from stocktake.html.page import Page
from stocktake.html.tree import text_of
from stocktake.record import Record

_EVIDENCE = 5  # Pages.
_STUDIED = 12
_VALUE = rb"[\w+/%.:-]{10,}"  # Longer than a price or a count.
_VALUES = re.compile(rb"(%s)" % _VALUE)
_COMMENT = re.compile(rb"<!--[^<>{}\"]{1,300}-->")  # One that holds no markup and no JSON.
_PARAMETER = re.compile(rb"[?&;][\w-]+=$")
_BEFORE = re.compile(rb"<?[^\d<]{3,}$")
_AFTER = re.compile(rb"[^\d>]*>?")
_REACH = 32


class _Spot(NamedTuple):
    before: bytes
    after: bytes

    @property
    def pattern(self) -> re.Pattern[bytes]:
        return re.compile(b"%s(%s)(?=%s)" % (re.escape(self.before), _VALUE, re.escape(self.after)))


class Tokens:
    def __init__(self, read: Callable[[Page], Record]) -> None:
        self._read = read
        self._pairs: list[tuple[bytes, bytes]] = []
        self._votes: Counter[_Spot] = Counter()
        self._patterns: dict[_Spot, re.Pattern[bytes]] = {}
        self._comments_change = False

    @property
    def is_learning(self) -> bool:
        return len(self._pairs) < _STUDIED

    @property
    def are_known(self) -> bool:
        return bool(self._patterns) or self._comments_change

    def is_same(self, old: Page, new: Page, may_teach: bool) -> bool:
        """Whether the pages differ in tokens at most. Only products' pages may teach, as records are the evidence."""
        if old.error:
            return False
        if may_teach:
            self._study(old, new)
        return old.body == new.body or (self.are_known and self._masked(old.body) == self._masked(new.body))

    def _masked(self, body: bytes) -> bytes:
        body = _COMMENT.sub(b"", body) if self._comments_change else body
        for spot, pattern in self._patterns.items():
            body = (spot.before + b"\0").join(pattern.split(body)[::2])
        return body

    def _study(self, old: Page, new: Page) -> None:
        self._pairs.append((_COMMENT.sub(b"", old.body), _COMMENT.sub(b"", new.body)))
        if old.body == new.body or (spots := _differing_spots(*self._pairs[-1])) is None:
            return
        if not self._say_the_same(old, new):
            self._votes.subtract(dict.fromkeys(spots - self._patterns.keys(), _STUDIED))
            return
        self._comments_change |= _COMMENT.findall(old.body) != _COMMENT.findall(new.body)
        self._votes.update(spots)
        for spot in sorted(spots):
            if self._votes[spot] >= _EVIDENCE and self._is_always_new(spot.pattern):
                self._patterns[spot] = spot.pattern

    def _say_the_same(self, old: Page, new: Page) -> bool:
        try:
            return text_of(Document(old).root) == text_of(Document(new).root) and self._read(old) == self._read(new)
        except PageError:
            return False

    def _is_always_new(self, pattern: re.Pattern[bytes]) -> bool:
        return not any(set(pattern.findall(old)) & set(pattern.findall(new)) for old, new in self._pairs)


def _differing_spots(old: bytes, new: bytes) -> set[_Spot] | None:
    """Where long values differ. None if anything else does."""
    olds, news = _VALUES.split(old), _VALUES.split(new)
    if olds[::2] != news[::2]:
        return None
    spots = set()
    for place in range(1, len(olds), 2):
        if olds[place] != news[place]:
            leads = [b"".join(pieces[max(place - 5, 0) : place])[-_REACH:][::-1] for pieces in (olds, news)]
            tails = [b"".join(pieces[place + 1 : place + 6])[:_REACH] for pieces in (olds, news)]
            lead, tail = _common_start(*leads)[::-1], _AFTER.match(_common_start(*tails))
            if parameter := _PARAMETER.search(lead):
                spots.add(_Spot(parameter[0], b""))
            elif (before := _BEFORE.search(lead)) and tail:
                spots.add(_Spot(before[0], tail[0]))
    return spots


def _common_start(one: bytes, other: bytes) -> bytes:
    return bytes(byte for byte, _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))
