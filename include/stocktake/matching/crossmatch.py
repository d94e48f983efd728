"""The same product in different shops: by GTIN, by brand and MPN, then by name and specifications."""

from __future__ import annotations

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from stocktake.matching.blocking import named_alike, sharing_a_code
from stocktake.matching.differences import other_brand, other_contents, same_brand
from stocktake.matching.identity import Weight, compare, is_sibling_mpn, pack_size
from stocktake.matching.index import TitleIndex
from stocktake.matching.offers import Offer, OfferTable
from stocktake.matching.specs import compare_specs

__all__ = ["Offer", "OfferMatch", "match_offers"]

Method = Literal["gtin", "mpn", "name"]

_MODEL_SCORE = 0.85  # For names that share a model number,
_NAME_SCORE = 0.95  # and for those that share only words.
_SPECS_BONUS = 0.06
_CLEAR_LEAD = 0.005
_NEVER_BY_MPN = ("accessory", "bundle", "condition", "size")


class OfferMatch(NamedTuple):
    """`site_a` sorts before `site_b`."""

    site_a: str
    product_id_a: str
    site_b: str
    product_id_b: str
    score: float
    method: Method
    evidence: str


class _Link(NamedTuple):
    a: int
    b: int
    score: float
    evidence: str


def match_offers(offers: Iterable[Offer]) -> Iterator[OfferMatch]:
    """Pairs of offers from different shops that are the same product, each pair once, by its surest method.

    Give all shops in one call: a pair is accepted only if no other offer of the same two shops fits better.
    """
    with tempfile.TemporaryFile() as scratch:
        table = OfferTable(offers, scratch)
        if len(table.sites) > 1:
            yield from _Matcher(table).matches()


class _Matcher:
    def __init__(self, table: OfferTable) -> None:
        self._table = table
        self._settled: set[int] = set()  # The slots that have their match.

    def matches(self) -> Iterator[OfferMatch]:
        table = self._table
        yield from self._settle("gtin", (self._by_gtin(*pair) for pair in sharing_a_code(table.gtins, table.shops)))
        by_mpn = (self._by_mpn(*pair) for pair in sharing_a_code(table.mpns, table.shops) if self._is_open(*pair))
        yield from self._settle("mpn", self._unrivalled(by_mpn))
        index = TitleIndex(table.names)
        by_name = (self._by_name(*pair, index.weight) for pair in named_alike(table, index) if self._is_open(*pair))
        yield from self._settle("name", self._unrivalled(by_name))

    def _slot(self, number: int, partner: int) -> int:
        """Stands for an offer's match in the partner's shop."""
        return number << 32 | self._table.shops[partner]

    def _is_open(self, a: int, b: int) -> bool:
        is_settled = self._slot(a, b) in self._settled or self._slot(b, a) in self._settled
        return not is_settled and not (self._table.gtins[a] and self._table.gtins[b])

    def _settle(self, method: Method, links: Iterable[_Link | None]) -> Iterator[OfferMatch]:
        for link in filter(None, links):
            self._settled.update((self._slot(link.a, link.b), self._slot(link.b, link.a)))
            a, b = sorted(map(self._table.offer, (link.a, link.b)), key=lambda offer: offer.site)
            yield OfferMatch(a.site, a.product_id, b.site, b.product_id, round(link.score, 3), method, link.evidence)

    def _by_gtin(self, a: int, b: int) -> _Link | None:
        """Shops put the single item's code on packs that they make up themselves."""
        ours, theirs = (pack_size(offer.name, offer.specs) for offer in map(self._table.offer, (a, b)))
        evidence = f"GTIN {self._table.gtins[a]}"
        if (ours or 1) == (theirs or 1):
            return _Link(a, b, 1.0, evidence)
        return None if ours and theirs else _Link(a, b, 0.9, f"{evidence}; only one states a pack of {ours or theirs}")

    def _by_mpn(self, a: int, b: int) -> _Link | None:
        one, other = self._table.traits(a), self._table.traits(b)
        if other_brand(one, other) or other_contents(one, other):
            return None
        names, has_brand = compare(one, other), same_brand(one, other)
        if (names.difference or "").startswith(_NEVER_BY_MPN) or not (has_brand or names.score >= _MODEL_SCORE):
            return None
        offer = self._table.offer(a)
        maker = f"brand {offer.brand or self._table.offer(b).brand}" if has_brand else "alike names"
        return _Link(a, b, 0.97 + 0.02 * names.score, f"{maker}, MPN {offer.mpn}")

    def _by_name(self, a: int, b: int, weight: Weight) -> _Link | None:
        table = self._table
        if is_sibling_mpn(table.mpns[a], table.mpns[b]) or other_contents(table.traits(a), table.traits(b)):
            return None
        shops = table.shops[a], table.shops[b]
        names = compare(table.traits(a), table.traits(b), weight, table.habits.dialects(*shops))
        needed = _MODEL_SCORE if names.model else _NAME_SCORE
        if names.difference or names.score + _SPECS_BONUS < needed:
            return None
        if names.sequels[0] in table.habits.sequels[shops[1]] or names.sequels[1] in table.habits.sequels[shops[0]]:
            return None  # The other shop writes this word after model numbers too, so it did not just leave it out.
        one, other = table.offer(a), table.offer(b)
        specs = compare_specs(one.specs, other.specs, table.locales[one.site], table.locales[other.site])
        if specs.contradict or (specs.doubt and not names.model) or names.score + _SPECS_BONUS * specs.confirm < needed:
            return None
        evidence = [names.model and f"model {names.model}", f"names {names.score:.0%} alike", specs.evidence]
        return _Link(a, b, 0.9 * names.score + 0.05 * specs.confirm, ", ".join(filter(None, evidence)))

    def _unrivalled(self, links: Iterable[_Link | None]) -> Iterator[_Link]:
        """Links that are each side's best in the other's shop, with no different product there fitting as well."""
        found = list(filter(None, links))
        choices: dict[int, list[_Link]] = defaultdict(list)
        for link in found:
            choices[self._slot(link.a, link.b)].append(link)
            choices[self._slot(link.b, link.a)].append(link)
        for link in found:
            rivals = choices[self._slot(link.a, link.b)] + choices[self._slot(link.b, link.a)]
            if not any(self._unseats(rival, link) for rival in rivals if rival is not link):
                yield link

    def _unseats(self, rival: _Link, link: _Link) -> bool:
        if rival.score - link.score >= _CLEAR_LEAD:
            return True
        one, other = {link.a, link.b} ^ {rival.a, rival.b}
        if self._table.gtins[one] != self._table.gtins[other] or self._table.mpns[one] != self._table.mpns[other]:
            return link.score - rival.score < _CLEAR_LEAD
        # The 32 GB and the 64 GB fit a title that names neither, even if one's wording is a little closer.
        are_apart = compare(self._table.traits(one), self._table.traits(other))
        lead = 10 * _CLEAR_LEAD if are_apart.variant_difference else _CLEAR_LEAD
        return bool(are_apart.difference) and link.score - rival.score < lead
