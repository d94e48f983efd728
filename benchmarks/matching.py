"""Accuracy and speed of matching, beside rapidfuzz alone. docs/figures/matching.md describes the data.

python -m benchmarks.matching [accuracy] [speed] [--data DIR] [--offers N] [--errors PART]
"""

from __future__ import annotations

import argparse
import json
import re
import resource
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import fuzz, process, utils

from benchmarks.matching_generated import PARTS, generate
from stocktake.knowledge.base import KnowledgeBase, KnownProduct
from stocktake.knowledge.read import read_knowledge
from stocktake.matching.crossmatch import Offer, match_offers

Pair = frozenset[tuple[str, str]]  # Two offers, each as (site, product_id).

LABELS = Path(__file__).with_name("matching_labels.json")
PEER_CUTOFF = 90


class Labelled(NamedTuple):
    offers: list[Offer]
    same: set[Pair]
    unsure: set[Pair]  # Neither rewarded nor punished.


class Score(NamedTuple):
    right: int
    found: int
    true: int

    @property
    def precision(self) -> float:
        return self.right / self.found if self.found else 0.0

    @property
    def recall(self) -> float:
        return self.right / self.true

    def __str__(self) -> str:
        return f"{self.precision:.3f} ({self.right}/{self.found}) | {self.recall:.3f}"


def generated(part: str, size: int, *, codes: bool) -> Labelled:
    offers = list(generate(part, size, codes=codes))
    by_product = defaultdict(list)
    for offer in offers:
        by_product[offer.product_id].append((offer.site, offer.product_id))
    return Labelled(
        offers, {frozenset(pair) for group in by_product.values() for pair in combinations(group, 2)}, set()
    )


def real(sites: Path, part: str) -> Labelled:
    """Titles and specifications of shops that overlap, without GTINs or MPNs. A repeated title counts once."""
    labels = json.loads(LABELS.read_text())
    offers = {}
    for trade in labels["trades"].values():
        for shop, files in trade["shops"].items():
            for offer in _real_offers(sites, shop, files):
                is_held = bool(trade["held_out_brands"] and re.search(trade["held_out_brands"], offer.name or "", re.I))
                if is_held == (part == "held out"):
                    offers.setdefault((shop, offer.name), offer)
    keys = {offer.product_id: (offer.site, offer.product_id) for offer in offers.values()}
    same, unsure = (
        {frozenset((keys[a], keys[b])) for a, b in labels[verdict] if a in keys and b in keys}
        for verdict in ("same", "unsure")
    )
    return Labelled(list(offers.values()), same, unsure)


def _real_offers(sites: Path, shop: str, files: list[str]) -> Iterator[Offer]:
    for file in files:
        for row in _lines(sites / file):
            specs = row["features"] if "features" in row else dict(row["pairs"])
            yield Offer(shop, f"{Path(file).parent}/{row['id']}", row["name"], specs=specs)


def _lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def ours(offers: Iterable[Offer]) -> set[Pair]:
    return {frozenset({(m.site_a, m.product_id_a), (m.site_b, m.product_id_b)}) for m in match_offers(offers)}


def peer(offers: list[Offer]) -> set[Pair]:
    """The same GTIN, or titles that are each other's nearest by token_set_ratio, at 90 or more."""
    shops, pairs = defaultdict(list), set()
    for offer in offers:
        shops[offer.site].append(offer)
    for one, other in combinations(shops.values(), 2):
        names = ([offer.name for offer in shop] for shop in (one, other))
        scores = process.cdist(*names, scorer=fuzz.token_set_ratio, processor=utils.default_process)
        by_gtin = {offer.gtin: offer for offer in other if offer.gtin}
        for row, offer in enumerate(one):
            column = scores[row].argmax()
            is_mutual = scores[:, column].argmax() == row and scores[row, column] >= PEER_CUTOFF
            if partner := by_gtin.get(offer.gtin) or (other[column] if is_mutual else None):
                pairs.add(frozenset({(offer.site, offer.product_id), (partner.site, partner.product_id)}))
    return pairs


def score(found: set[Pair], labelled: Labelled) -> Score:
    return Score(len(found & labelled.same), len(found - labelled.unsure), len(labelled.same))


def pages_matched(site: Path) -> tuple[int, int, int, int]:
    """Of pages with a record: how many, matched, matched as family. Then other pages matched by another title."""
    knowledge, pages = read_knowledge(site / "kb.jsonl"), _lines(site / "gold.jsonl")
    known = [page["name"] for page in pages if page["in_kb"]]
    others = [page["name"] for page in pages if page["name"] not in known]
    exact, family = (sum(bool(find(name)) for name in known) for find in (knowledge.match, knowledge.match_family))
    return len(known), exact, family, sum(bool(knowledge.match(name)) for name in others)


def accuracy(sites: Path, errors: str | None) -> None:
    print("| Data | Offers | True pairs | Precision | Recall | rapidfuzz precision | rapidfuzz recall |")
    for name, labelled in _data_sets(sites):
        found = ours(labelled.offers)
        figures = (
            len(labelled.offers),
            len(labelled.same),
            score(found, labelled),
            score(peer(labelled.offers), labelled),
        )
        print("|", name, *(f"| {figure}" for figure in figures), "|")
        if errors and name.endswith(errors):
            _print_errors(found, labelled)
    if sites.is_dir():
        print("\n| Shop | Pages with a record | Matched | Matched as family | Other pages matched |")
        for site in sorted(path.parent for path in sites.glob("*/kb.jsonl")):
            print("|", site.name, *(f"| {figure}" for figure in pages_matched(site)), "|")


def _data_sets(sites: Path) -> Iterator[tuple[str, Labelled]]:
    for part in PARTS:
        yield f"generated, {part}", generated(part, 4000, codes=True)
        yield f"generated, no codes, {part}", generated(part, 4000, codes=False)
    if sites.is_dir():
        yield from ((f"real, {part}", real(sites, part)) for part in ("tuning", "held out"))


def _print_errors(found: set[Pair], labelled: Labelled) -> None:
    offers = {(offer.site, offer.product_id): offer for offer in labelled.offers}
    for verdict, pairs in (("wrong", found - labelled.same - labelled.unsure), ("missed", labelled.same - found)):
        listed = sorted(map(sorted, pairs))
        for pair in listed[:: len(listed) // 15 + 1]:
            print(f"  {verdict}:", "  ==  ".join(f"{key[1]} {offers[key].name}" for key in pair))


def speed(size: int) -> None:
    """CPU seconds. Offers are generated as they are read, and that time is taken off."""
    for count in (size // 10, size):
        making = _timed(lambda count=count: sum(1 for _ in generate("tuning", count)))
        seconds = _timed(lambda count=count: sum(1 for _ in match_offers(generate("tuning", count)))) - making
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"match_offers, {count} offers: {seconds:.1f} s, {1000 * seconds / count:.2f} ms each, peak {memory:.0f} MB"
        )
    offers = list(generate("tuning", 300_000))
    names = [offer.name or "" for offer in offers if offer.site == "gizmo"][:100_000]
    titles = [offer.name for offer in offers if offer.site == "voltmart"][::100]
    knowledge = KnowledgeBase(KnownProduct(str(number), name) for number, name in enumerate(names))
    indexing = _timed(lambda: knowledge.match("warm-up"))
    each = _timed(lambda: [knowledge.match(title) for title in titles]) / len(titles)
    plain = [utils.default_process(name) for name in names]
    scan = _timed(
        lambda: [process.extractOne(utils.default_process(t), plain, scorer=fuzz.token_set_ratio) for t in titles[:10]]
    )
    print(f"KnowledgeBase.match, {len(names)} products: index {indexing:.1f} s, then {1000 * each:.1f} ms a title")
    print(
        f"rapidfuzz extractOne over the same names: {100 * scan:.0f} ms a title, {scan / 10 / each:.0f} times as long"
    )


def _timed(work) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", nargs="*", help="accuracy, speed or both (the default)")
    parser.add_argument("--data", type=Path, default=Path(__file__).resolve().parents[2] / "shared/data")
    parser.add_argument("--offers", type=int, default=100_000, help="the size of the larger speed run")
    parser.add_argument("--errors", choices=PARTS, help="list a sample of this part's errors")
    arguments = parser.parse_args()
    if "speed" in arguments.what or not arguments.what:
        speed(arguments.offers)
    if "accuracy" in arguments.what or not arguments.what:
        accuracy(arguments.data / "sites", arguments.errors)


if __name__ == "__main__":
    main()
