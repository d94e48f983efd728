"""How far each witness can be believed on each field, learnt from how it agrees with the shop's other rows."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from statistics import median
from typing import Any, Literal

from stocktake.quality.rows import Row
from stocktake.quality.witnesses import BUTTONS, WITNESSED_FIELDS, Relation, testimonies
from stocktake.text.availability import UNAVAILABLE

# believed: it confirms and disputes. explained: it is known why it differs, so it disputes nothing.
# unexplained: it differs on many rows, and either side may be wrong. untried: it has spoken too seldom to tell.
Standing = Literal["believed", "explained", "unexplained", "untried"]

_FEWEST = 3
_MOST = 0.8
_NEARLY_ALL = 0.97  # A button is also disabled until a size is chosen, so it must do better than other witnesses.
_SAME_FACTOR = 0.005
_TAX = (1.03, 1.28)  # The lowest and highest rates in use.
_MINOR_UNITS = (100, 1000)


@dataclass(slots=True)
class Trust:
    witness: str
    field: str
    standing: Standing
    agreed: int
    compared: int
    varies: bool = True  # False: it says the same of every product, so its word outvotes nobody.
    why: str | None = None  # How it differs, where there is a pattern.
    factor: float | None = None  # Its price over ours, where that is constant.

    @property
    def adds_tax(self) -> bool:
        return _TAX[0] <= (self.factor or 0) <= _TAX[1]

    @property
    def says(self) -> str:
        count = f"{self.witness} agrees on {self.field} for {self.agreed} of {self.compared} products"
        return f"{count}: it {self.why}" if self.why else count


Trusts = Mapping[tuple[str, str], Trust]  # By witness and field.


@dataclass
class _Tally:
    relations: Counter[Relation] = field(default_factory=Counter)
    ours: Counter[Any] = field(default_factory=Counter)
    theirs: Counter[Any] = field(default_factory=Counter)
    factors: list[float] = field(default_factory=list)  # Their price over ours, where the two differ.


def learn_trust(rows: Iterable[Row], earlier: Iterable[Trust]) -> dict[tuple[str, str], Trust]:
    """From a bounded sample of rows. A witness that was believed stays so: it may be the rules that went wrong."""
    tallies: dict[tuple[str, str], _Tally] = defaultdict(_Tally)
    rows = list(rows)
    speaking = {witness for row in rows for witness in row.evidence.said}
    for name in WITNESSED_FIELDS:
        # A few rows that have been held since yesterday are more likely misread than the witness is wrong.
        sound = [row for row in rows if not (row.before and name in row.before.stale_fields)]
        for row in sound if len(sound) >= _MOST * len(rows) else rows:
            for witness, said, relation in testimonies(row, name):
                _count(tallies[witness, name], name, getattr(row.now, name), said, relation)
    learnt = {key: _trust(*key, tally) for key, tally in sorted(tallies.items())}
    for before in earlier:
        if before.standing == "believed" and before.agreed >= _needed(before.witness) * before.compared:
            # It has nothing to be compared with when the rules find no value, or have fallen back on the witness.
            if before.witness in speaking:
                learnt.setdefault((before.witness, before.field), replace(before))
            now = learnt.get((before.witness, before.field))
            if now and not (now.standing == "explained" and not now.varies):
                now.standing, now.varies = "believed", now.varies or before.varies
    return learnt


def _count(tally: _Tally, name: str, ours: Any, said: Any, relation: Relation) -> None:
    if name == "availability":
        ours, said = ours in UNAVAILABLE, said in UNAVAILABLE
    elif name == "price":
        said = said[0]
        if relation is not Relation.AGREES and ours:
            tally.factors.append(said / ours)
    tally.relations[relation] += 1
    tally.ours[ours] += 1
    tally.theirs[said] += 1


def _trust(witness: str, name: str, tally: _Tally) -> Trust:
    agreed = tally.relations[Relation.AGREES]
    # A witness that is right on other rows may well be behind on a sale. One that never is tells of a mix-up of roles.
    compared = tally.relations.total() - (tally.relations[Relation.OTHER_ROLE] if agreed >= _FEWEST else 0)
    varies = len(tally.theirs) > 1 or set(tally.theirs) == {True}  # Nobody's placeholder is "out of stock".
    trust = Trust(witness, name, "unexplained", agreed, compared, varies or name != "availability")
    if compared < _FEWEST:
        trust.standing = "untried"
    elif _is_placeholder(name, tally, varies):
        trust.standing, trust.varies, trust.why = "explained", False, "says the same of nearly every product"
    elif agreed >= _needed(witness) * compared:
        trust.standing = "believed"
    elif factor := _common_factor(tally.factors):
        trust.factor, trust.why = factor, f"states {factor:.4g} times the price"
        if _TAX[0] <= 1 / factor <= _TAX[1]:
            trust.standing, trust.why = "explained", f"states prices before a tax of {1 / factor - 1:.1%}"
        elif any(abs(factor / units - 1) <= _SAME_FACTOR for units in _MINOR_UNITS):
            trust.standing, trust.why = "explained", f"{trust.why}, so in minor units"
    elif witness in BUTTONS and set(tally.ours) != {True}:
        trust.standing, trust.why = "explained", "does not follow the stock"
    return trust


def _needed(witness: str) -> float:
    return _NEARLY_ALL if witness in BUTTONS else _MOST


def _is_placeholder(name: str, tally: _Tally, varies: bool) -> bool:
    """One value for all, while ours differ from product to product."""
    if name == "availability":
        return len(tally.theirs) == 1 and len(tally.ours) > 1 and (not varies or tally.ours[False] > tally.ours[True])
    commonest = [counts.most_common(1)[0][1] / counts.total() for counts in (tally.theirs, tally.ours)]
    return commonest[0] >= _MOST and commonest[1] <= 1 - _MOST / 2


def _common_factor(factors: list[float]) -> float | None:
    middle = median(factors) if len(factors) >= _FEWEST else 0
    alike = sum(abs(factor - middle) <= _SAME_FACTOR * middle for factor in factors)
    return middle if middle and alike >= _MOST * len(factors) else None
