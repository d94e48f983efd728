"""Learning a shop's card rules from products whose price and stock are known."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import NamedTuple

from stocktake.crawl.cards.read import CardRules, Parts, amounts_of, marks_of
from stocktake.text.availability import UNAVAILABLE

_SURE = 0.95  # The share of its cards on which a rule must be right. A few products change during any crawl.
_SUPPORT = 3  # Cards that must show what no word or structure suggests.


class CardExample(NamedTuple):
    parts: Parts
    price: Decimal | None
    regular_price: Decimal | None
    buyable: bool | None


def learn_card_rules(examples: Sequence[CardExample], hides_sold_out: bool = False) -> CardRules:
    """With `hides_sold_out`, the listings are known to leave out what cannot be bought."""
    amounts = [{amount.slot: amount.value for amount in amounts_of(example.parts)} for example in examples]
    stocked = [(example, held) for example, held in zip(examples, amounts, strict=True) if example.buyable is not None]
    marks = [(marks_of(example.parts), bool(example.buyable)) for example, _ in stocked]
    sold_out, buyable = _telling_marks(marks, buyable=False), _telling_marks(marks, buyable=True)

    def reads_as_buyable(card: dict[str, str | None]) -> bool:
        return not any(mark in card for mark in sold_out) if sold_out else any(mark in card for mark in buyable)

    # A kind of card tells stock if its sold-out products were seen, and were told from the others.
    seen, right = Counter[tuple[str, bool]](), Counter[tuple[str, bool]]()
    for (_, held), (card, is_buyable) in zip(stocked, marks, strict=True):
        seen.update((slot, is_buyable) for slot in held)
        right.update((slot, is_buyable) for slot in held if reads_as_buyable(card) == is_buyable)
    slots = sorted({slot for held in amounts for slot in held})
    telling = [
        slot for slot in slots if all(0 < _SURE * seen[slot, kind] <= right[slot, kind] for kind in (True, False))
    ]
    others = [
        {slot: value for slot, value in held.items() if value != example.price}
        for example, held in zip(examples, amounts, strict=True)
    ]
    return CardRules(
        price_slots=_decision_list(examples, amounts, lambda example: example.price),
        former_slots=_decision_list(examples, others, lambda example: example.regular_price),
        amount_slots=slots,
        sold_out_marks=sold_out,
        buyable_marks=[] if sold_out or hides_sold_out else buyable,
        idle_marks=_idle_marks(marks),
        stocked_slots=slots if hides_sold_out else telling,
    )


def _decision_list(
    examples: Sequence[CardExample],
    amounts: Sequence[dict[str, Decimal]],
    truth: Callable[[CardExample], Decimal | None],
) -> list[str]:
    """Slots in the order in which to try them. Each is right on the cards that those before it leave."""
    left = [(held, truth(example)) for example, held in zip(examples, amounts, strict=True) if example.price]
    chosen: list[str] = []
    while True:
        seen = Counter(slot for held, _ in left for slot in held)
        right = Counter(slot for held, value in left for slot in held if held[slot] == value)
        sure = [slot for slot in right if right[slot] >= max(_SUPPORT, _SURE * seen[slot])]
        if not sure:
            return chosen
        # A slot that is never wrong goes first: a sale's slot before the usual one, which then holds the former price.
        chosen.append(best := max(sure, key=lambda slot: (right[slot] / seen[slot], right[slot], slot)))
        left = [(held, value) for held, value in left if best not in held]


def _telling_marks(marks: Sequence[tuple[dict[str, str | None], bool]], *, buyable: bool) -> list[str]:
    """A few marks that stand only on buyable, or only on sold-out products, and together on nearly all of them."""
    left = [card for card, kind in marks if kind == buyable]
    others = [card for card, kind in marks if kind != buyable]
    wanted, elsewhere = len(left), Counter(mark for card in others for mark in card)
    chosen: list[str] = []
    while left and others:
        counts = Counter(mark for card in left for mark in card)
        worded = {mark for card in left for mark, said in card.items() if said and (said in UNAVAILABLE) != buyable}
        fit = [
            mark
            for mark, count in counts.items()
            if elsewhere[mark] <= (1 - _SURE) * min(count, len(others))
            and (mark in worded or count >= max(_SUPPORT, wanted / _SUPPORT))
        ]
        if not fit:
            break
        chosen.append(best := max(fit, key=lambda mark: (counts[mark], mark in worded, mark)))
        left = [card for card in left if best not in card]
    return chosen if len(left) <= (1 - _SURE) * wanted else []


def _idle_marks(marks: Sequence[tuple[dict[str, str | None], bool]]) -> list[str]:
    """Words of stock that stand on nearly all the cards that they would misjudge, as a hidden badge does."""
    totals = Counter(kind for _, kind in marks)
    wrong = Counter(
        (mark, kind) for card, kind in marks for mark, said in card.items() if said and (said in UNAVAILABLE) == kind
    )
    return sorted(mark for (mark, kind), count in wrong.items() if count >= max(_SUPPORT, _SURE * totals[kind]))
