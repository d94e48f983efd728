"""How well a shop's cards and feed gave price and stock on the last published day."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from stocktake.archive.statements import Statement
from stocktake.archive.store import ArchivedDay
from stocktake.crawl.cards.learn import CardExample, learn_card_rules
from stocktake.crawl.cards.read import CardRules, read_card
from stocktake.crawl.refresh.published import Terms

_SAMPLE = 600  # Products, and as many again of those that are sold out.
_RIGHT = 0.98  # Some products change between the reading of a listing and that of their page.
_MOST = 0.9
_SEVERAL = 3

Example = tuple[Terms, list[Statement]]


@dataclass(frozen=True)
class Trust:
    gives_price: bool = False
    gives_stock: bool = False
    reach: float = 0.0  # The share of products that the witness spoke of.


def study(day: ArchivedDay, terms_of: Callable[[str], Terms | None]) -> tuple[CardRules, dict[str, Trust]]:
    """Learn the card rules from a day's cards and the rows published for it, and judge each witness."""
    examples = _sample(day, terms_of)
    cards = [(terms, [each for each in said if each.witness == "card"]) for terms, said in examples]
    # The cheapest variant, whose price a card shows, need not be the one that the page has chosen.
    taught = [
        CardExample(card.parts, None if terms.variants else terms.price, terms.regular_price, terms.buyable)
        for terms, said in cards
        for card in said
    ]
    hides_sold_out = _hides_sold_out(cards)
    rules = learn_card_rules(taught, hides_sold_out)
    reread = [(terms, [read_card(card.parts, card.source, rules) for card in said]) for terms, said in cards]
    entries = [(terms, [each for each in said if each.witness == "feed"]) for terms, said in examples]
    return rules, {"card": _trust([each for each in reread if not each[0].variants]), "feed": _trust(entries)}


def _sample(day: ArchivedDay, terms_of: Callable[[str], Terms | None]) -> list[Example]:
    step, sold_out, examples = len(day) // _SAMPLE + 1, 0, []
    lines = zip(day.part("products"), day.part("statements"), strict=False)
    for place, (row, said) in enumerate(lines):
        terms = terms_of(row["product_id"])
        if terms and (place % step == 0 or (terms.buyable is False and sold_out < _SAMPLE)):
            sold_out += terms.buyable is False
            examples.append((terms, list(map(Statement.from_json, said))))
    return examples


def _hides_sold_out(examples: Iterable[Example]) -> bool:
    count = Counter((terms.buyable, bool(said)) for terms, said in examples)
    lists_the_rest = count[True, True] > _MOST * (count[True, True] + count[True, False])
    return count[False, False] >= _SEVERAL and not count[False, True] and lists_the_rest


def _trust(examples: Sequence[Example]) -> Trust:
    spoken = [(terms, list(map(Terms.of, said))) for terms, said in examples if said]
    prices = [(terms.price, {_price_beside(terms, each) for each in said}) for terms, said in spoken if terms.price]
    stock = [(terms.buyable, {each.buyable for each in said}) for terms, said in spoken if terms.buyable is not None]
    sold_out = [pair for pair in stock if not pair[0]]
    gives_stock = _is_right(stock) and (not sold_out or _is_right(sold_out, _MOST))
    return Trust(_is_right(prices), gives_stock, len(spoken) / max(len(examples), 1))


def _price_beside(terms: Terms, stated: Terms) -> Decimal | None:
    """A page may show the price of any of its variants."""
    return terms.price if any(price == terms.price for price, _ in stated.variants) else stated.price


def _is_right(pairs: Sequence[tuple[object, set]], share: float = _RIGHT) -> bool:
    """Whether it gives a value for most products, and nearly always the true one."""
    stated = [said - {None} == {truth} for truth, said in pairs if said != {None}]
    return len(stated) > len(pairs) / 2 and sum(stated) >= share * len(stated)
