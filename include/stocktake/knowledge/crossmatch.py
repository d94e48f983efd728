"""The same product in different shops: by GTIN, by brand and MPN, then by name and specifications."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations
from typing import Literal, NamedTuple

from stocktake.knowledge.blocking import Blocks, without_shop_words
from stocktake.knowledge.differences import other_brand, other_contents
from stocktake.knowledge.identity import compare, gtin_key, is_sibling_mpn, mpn_key, pack_size
from stocktake.knowledge.specs import SpecJudge
from stocktake.knowledge.traits import Traits

_MODEL_SCORE = 0.85  # For names that share a model number,
_NAME_SCORE = 0.95  # and for those that share only words.
_SPECS_BONUS = 0.06
_CLEAR_LEAD = 0.005
_NEVER_BY_MPN = ("accessory", "bundle", "condition", "size")
_MOST_PER_CODE = 20  # A code on more products of one shop is a placeholder.


@dataclass(slots=True)
class Offer:
    site: str
    product_id: str
    name: str | None
    brand: str | None = None
    mpn: str | None = None
    gtin: str | None = None
    specs: dict[str, str] = field(default_factory=dict)


class OfferMatch(NamedTuple):
    """`site_a` sorts before `site_b`."""

    site_a: str
    product_id_a: str
    site_b: str
    product_id_b: str
    score: float
    method: Literal["gtin", "mpn", "name"]
    evidence: str


class _Link(NamedTuple):
    a: int
    b: int
    score: float
    evidence: str


def match_offers(offers: Iterable[Offer]) -> Iterator[OfferMatch]:
    """Pairs of offers from different shops that are the same product, each pair once, by its surest method."""
    return _Matcher(list(offers)).matches()


class _Matcher:
    def __init__(self, offers: list[Offer]) -> None:
        self._offers = offers
        self._names = without_shop_words([(offer.site, offer.name or "") for offer in offers])
        self._gtins = [gtin_key(offer.gtin) for offer in offers]
        self._mpns = [mpn_key(offer.mpn) for offer in offers]
        self._settled: dict[int, set[str]] = defaultdict(set)  # The shops in which an offer has its match.
        self._traits: Callable[[int], Traits] = lru_cache(maxsize=20_000)(self._read_traits)
        self._specs = SpecJudge((offer.site, offer.specs) for offer in offers)

    def matches(self) -> Iterator[OfferMatch]:
        yield from self._settle("gtin", self._by_gtin())
        yield from self._settle("mpn", self._unrivalled(self._by_mpn()))
        yield from self._settle("name", self._unrivalled(self._by_name()))

    def _read_traits(self, number: int) -> Traits:
        return Traits(self._names[number], self._offers[number].brand, self._offers[number].specs)

    def _settle(self, method: Literal["gtin", "mpn", "name"], links: Iterable[_Link]) -> Iterator[OfferMatch]:
        for link in links:
            self._settled[link.a].add(self._offers[link.b].site)
            self._settled[link.b].add(self._offers[link.a].site)
            a, b = sorted((self._offers[link.a], self._offers[link.b]), key=lambda offer: offer.site)
            yield OfferMatch(a.site, a.product_id, b.site, b.product_id, round(link.score, 3), method, link.evidence)

    def _sharing(self, codes: list[str | None]) -> Iterator[tuple[int, int]]:
        groups: dict[str, list[int]] = defaultdict(list)
        for number, code in enumerate(codes):
            if code:
                groups[code].append(number)
        for group in (group for group in groups.values() if len(group) > 1):
            per_site = Counter(self._offers[number].site for number in group)
            kept = [number for number in group if per_site[self._offers[number].site] <= _MOST_PER_CODE]
            yield from ((a, b) for a, b in combinations(kept, 2) if self._offers[a].site != self._offers[b].site)

    def _is_open(self, a: int, b: int) -> bool:
        """Whether the offers could still be one product: neither has its match there, and no GTINs differ."""
        site_a, site_b = self._offers[a].site, self._offers[b].site
        is_settled = site_b in self._settled.get(a, ()) or site_a in self._settled.get(b, ())
        return not is_settled and not (self._gtins[a] and self._gtins[b])

    def _by_gtin(self) -> Iterator[_Link]:
        for a, b in self._sharing(self._gtins):
            # Shops put the single item's code on packs that they make up themselves.
            packs = [pack_size(self._offers[number].name, self._offers[number].specs) for number in (a, b)]
            note = f"; pack sizes {packs[0] or 'unstated'} and {packs[1] or 'unstated'}" if packs[0] != packs[1] else ""
            if not (note and all(packs)):
                yield _Link(a, b, 0.9 if note else 1.0, f"GTIN {self._gtins[a]}{note}")

    def _by_mpn(self) -> Iterator[_Link]:
        for a, b in self._sharing(self._mpns):
            if not self._is_open(a, b):
                continue
            one, other = self._traits(a), self._traits(b)
            brand = one.brand & (other.brand | other.runs.keys()) or other.brand & one.runs.keys()
            if other_brand(one, other) or other_contents(one, other):
                continue
            names = compare(one, other)
            if (brand or names.score >= _MODEL_SCORE) and not (names.difference or "").startswith(_NEVER_BY_MPN):
                maker = f"brand {self._offers[a].brand or self._offers[b].brand}" if brand else "alike names"
                yield _Link(a, b, 0.97 + 0.02 * names.score, f"{maker}, MPN {self._offers[a].mpn}")

    def _by_name(self) -> Iterator[_Link]:
        blocks = Blocks(self._names, [offer.site for offer in self._offers])
        for a, b in blocks.pairs(self._is_open):
            if link := self._judge(a, b, blocks):
                yield link

    def _judge(self, a: int, b: int, blocks: Blocks) -> _Link | None:
        if is_sibling_mpn(self._mpns[a], self._mpns[b]):
            return None
        names = compare(self._traits(a), self._traits(b), blocks.weight)
        needed = _MODEL_SCORE if names.model else _NAME_SCORE
        if names.difference or names.score + _SPECS_BONUS < needed:
            return None
        one, other = self._offers[a], self._offers[b]
        specs = self._specs.judge(one.site, one.specs, other.site, other.specs)
        if specs.contradict or names.score + _SPECS_BONUS * specs.confirm < needed:
            return None
        evidence = [f"model {names.model}" if names.model else "", f"names {names.score:.0%} alike", specs.evidence]
        return _Link(a, b, 0.9 * names.score + 0.05 * specs.confirm, ", ".join(filter(None, evidence)))

    def _unrivalled(self, links: Iterable[_Link]) -> Iterator[_Link]:
        """Links that are each side's best in the other's shop, with no different product there fitting as well."""
        found = list(links)
        choices: dict[tuple[int, str], list[tuple[float, int]]] = defaultdict(list)
        for link in found:
            choices[link.a, self._offers[link.b].site].append((link.score, link.b))
            choices[link.b, self._offers[link.a].site].append((link.score, link.a))
        for link in found:
            if all(
                not self._is_rival(chosen, link.score, rival, score)
                for number, chosen in ((link.a, link.b), (link.b, link.a))
                for score, rival in choices[number, self._offers[chosen].site]
                if rival != chosen
            ):
                yield link

    def _is_rival(self, chosen: int, chosen_score: float, rival: int, rival_score: float) -> bool:
        if abs(rival_score - chosen_score) >= _CLEAR_LEAD:
            return rival_score > chosen_score
        return bool(compare(self._traits(chosen), self._traits(rival)).difference)
