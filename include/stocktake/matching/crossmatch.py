"""The same product in different shops: links are weighed against their rivals, and assigned one to one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from stocktake.matching.decoys import calibrated
from stocktake.matching.links import End, Link, find_links
from stocktake.matching.offers import Offer, OfferList
from stocktake.matching.scoring import FLOOR, MATCH_BAR, REVIEW_BAR, Models, Rival, shipped_models

__all__ = ["Match", "Offer", "assign", "match_offers"]

_CLEAR = 2.0  # The log-odds from which a pair counts towards two shops' overlap.
_OVERLAP_PADDING = 20  # A few matches between tiny shops say little.
_ALL = object()


class Match(NamedTuple):
    link: Link
    score: float
    verdict: Literal["same", "review", "other pack"]


def match_offers(offers: Iterable[Offer], models: Models | None = None) -> list[Match]:
    """Match offers that fit in memory. Give all shops in one call, so that every rival is seen."""
    listed = OfferList(offers)
    return list(assign(list(find_links(listed, models=models)), listed.sizes(), models))


def assign(links: Sequence[Link], sizes: Mapping[str, int], models: Models | None = None) -> Iterator[Match]:
    """The surest links first. Each product or variant gets one partner in a shop, but for those with one GTIN."""
    weighed = distinct(links)
    scores = [
        1.0 if link.method in {"gtin", "user"} else round(score, 3)
        for link, score in zip(weighed, _probabilities(weighed, sizes, models or shipped_models()), strict=True)
    ]
    taken: dict[tuple[str, str, str], set[object]] = {}
    matched = set()
    ranked = sorted(zip(weighed, scores, strict=True), key=_precedence)
    for link, score in ranked:
        is_certain = link.method in {"gtin", "user"}
        if score < REVIEW_BAR or not (is_certain or _is_free(link, taken)):
            continue
        if score >= MATCH_BAR:
            matched.add(link[:2])
            for key, claimed in _claims(link):
                taken.setdefault(key, set()).update(claimed)
        yield Match(link, score, "same" if score >= MATCH_BAR else "review")
    for link in links:
        if link.pack_score and link[:2] not in matched:
            yield Match(link, round(link.pack_score, 3), "other pack")


def _probabilities(links: Sequence[Link], sizes: Mapping[str, int], models: Models) -> list[float]:
    between: dict[tuple[str, str], list[int]] = {}
    for place, link in enumerate(links):
        between.setdefault((link.one.site, link.other.site), []).append(place)
    contest, scores = rivals(links, sizes), dict[int, float]()
    for places in between.values():
        scores.update(zip(places, calibrated([contest[place] for place in places], models), strict=True))
    return [scores[place] for place in range(len(links))]


def distinct(links: Iterable[Link]) -> list[Link]:
    """The links that may be matches, in a fixed order. Of two listings that nothing tells apart, the first is kept."""
    kept: dict[object, Link] = {}
    for link in sorted(links, key=lambda link: (link.one[:2], link.other[:2])):
        is_certain = link.method in {"gtin", "user"}
        if link.log_odds > FLOOR:
            ends = link[:2] if is_certain else (link.one.site, link.one.twin, link.other.site, link.other.twin)
            kept.setdefault(ends, link)
    return list(kept.values())


def rivals(links: Sequence[Link], sizes: Mapping[str, int]) -> list[Rival]:
    clear = {(end[:2], link.one.site, link.other.site) for link in links if link.log_odds > _CLEAR for end in link[:2]}
    counts = Counter((end[0], *shops) for end, *shops in clear)

    def overlap(one: str, other: str) -> float:
        return max(counts[site, one, other] / (sizes[site] + _OVERLAP_PADDING) for site in (one, other))

    return [
        Rival(_end(a, b), _end(b, a), x.log_odds, x.cosine, x.unstated, x.conflicts, x.code, overlap(a.site, b.site))
        for x in links
        for a, b in [x[:2]]
    ]


def _end(end: End, partner: End) -> tuple[str, str, str, str]:
    return end.site, end.product_id, end.named, partner.site


def _precedence(scored: tuple[Link, float]) -> tuple[bool, bool, float, float]:
    """A link to a product as a whole must not take it from links to each of its variants."""
    link, score = scored
    is_whole = not link.variants and link.method not in {"gtin", "user"}
    return score < MATCH_BAR, is_whole, -score, -link.log_odds


def _claims(link: Link) -> Iterator[tuple[tuple[str, str, str], set[object]]]:
    """For each end, its place in the other shop and the variants that the link takes: all, if it names none."""
    for side, (end, partner) in enumerate((link[:2], link[1::-1])):
        claimed: set[object] = {pair[side] for pair in link.variants} if end.named else {_ALL}
        yield (end.site, end.product_id, partner.site), claimed or {_ALL}


def _is_free(link: Link, taken: Mapping[tuple[str, str, str], set[object]]) -> bool:
    held = ((taken.get(key), claimed) for key, claimed in _claims(link))
    return not any(before and (_ALL in before or _ALL in claimed or before & claimed) for before, claimed in held)
