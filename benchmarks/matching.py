"""Accuracy of matching, beside TF-IDF. docs/figures/matching.md describes the data.

python -m benchmarks.matching [--data DIR] [--errors NAME]
"""

from __future__ import annotations

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from benchmarks.matching_generated import PARTS, generate
from stocktake.catalog.price_list import PriceList
from stocktake.knowledge.read import read_knowledge
from stocktake.matching.crossmatch import Match, Offer, match_offers
from stocktake.matching.links import End, Link

Key = tuple[str, str]  # Site and product id.
Pair = frozenset[Key]

DATA = Path(__file__).resolve().parents[2] / "shared/data"
LABELS = Path(__file__).with_name("matching_labels.json")


class Labelled(NamedTuple):
    offers: list[Offer]
    same: set[Pair]
    unsure: set[Pair]  # Neither rewarded nor punished.
    judged: set[Key] | None = None  # Where labels are incomplete, a pair counts only if it has one of these.

    def verdict(self, pair: Pair) -> bool | None:
        is_judged = pair not in self.unsure and (self.judged is None or not self.judged.isdisjoint(pair))
        return pair in self.same if is_judged else None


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

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.found + self.true)

    def __str__(self) -> str:
        return f"{self.precision:.3f} | {self.recall:.3f} | {self.f1:.3f}"


def pair_of(*ends: Offer | End) -> Pair:
    return frozenset((end.site, end.product_id) for end in ends)


def link_pair(link: Link) -> Pair:
    return pair_of(link.one, link.other)


def labelled_by_id(offers: list[Offer]) -> Labelled:
    by_product = defaultdict(list)
    for offer in offers:
        by_product[offer.product_id].append(offer)
    return Labelled(offers, {pair_of(*pair) for group in by_product.values() for pair in combinations(group, 2)}, set())


def generated(part: str, size: int, *, codes: bool) -> Labelled:
    return labelled_by_id(list(generate(part, size, codes=codes)))


def public(folder: Path) -> Labelled:
    """Two price lists, read as `stocktake load` reads them, and the pairs that people labelled."""
    offers = [
        Offer(site, key, r.name, r.brand, r.mpn, r.gtin, {s.name: s.value for s in r.specs}, r.sku, r.description)
        for site in "ab"
        for key, r in PriceList(folder / f"{site}.csv", "USD").records()
    ]
    same = {frozenset(row.items()) for row in _lines(folder / "gold.jsonl")}
    return Labelled(offers, same, set(), set().union(*same))


def halved(labelled: Labelled) -> tuple[Labelled, set[Key]]:
    """The set without one offer of every second true pair, whose other offer then has no partner; and those offers."""
    absent = {pair[place // 2 % 2] for place, pair in enumerate(sorted(map(sorted, labelled.same))) if place % 2}
    offers = [offer for offer in labelled.offers if (offer.site, offer.product_id) not in absent]
    return labelled._replace(offers=offers, same={pair for pair in labelled.same if absent.isdisjoint(pair)}), absent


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


def same_pairs(matches: Iterable[Match]) -> set[Pair]:
    return {link_pair(match.link) for match in matches if match.verdict == "same"}


def ours(offers: Iterable[Offer]) -> set[Pair]:
    return same_pairs(match_offers(offers))


def peer(offers: list[Offer]) -> set[Pair]:
    """The same GTIN, or else mutual nearest neighbours by TF-IDF over character 3- and 4-grams of name and MPN."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = [re.sub(r"[-/]", "", f"{offer.name} {offer.mpn or ''}") for offer in offers]
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), sublinear_tf=True).fit_transform(texts)
    shops, pairs = defaultdict(list), set()
    for number, offer in enumerate(offers):
        shops[offer.site].append(number)
    for one, other in combinations(shops.values(), 2):
        cosines = (vectors[one] @ vectors[other].T).toarray()
        nearest, back = cosines.argmax(axis=1), cosines.argmax(axis=0)
        by_gtin = {offers[number].gtin: offers[number] for number in other if offers[number].gtin}
        for row, number in enumerate(one):
            mutual = offers[other[nearest[row]]] if back[nearest[row]] == row else None
            if partner := by_gtin.get(offers[number].gtin) or mutual:
                pairs.add(pair_of(offers[number], partner))
    return pairs


def score(found: set[Pair], labelled: Labelled) -> Score:
    return Score(
        len(found & labelled.same), sum(labelled.verdict(pair) is not None for pair in found), len(labelled.same)
    )


def pages_matched(site: Path) -> tuple[int, int, int, int]:
    """Of pages with a record: how many, matched, matched as family. Then other pages matched by another title."""
    knowledge, pages = read_knowledge(site / "kb.jsonl"), _lines(site / "gold.jsonl")
    known = [page["name"] for page in pages if page["in_kb"]]
    others = [page["name"] for page in pages if page["name"] not in known]
    exact, family = (sum(bool(find(name)) for name in known) for find in (knowledge.match, knowledge.match_family))
    return len(known), exact, family, sum(bool(knowledge.match(name)) for name in others)


def accuracy(data: Path, errors: str | None) -> None:
    sites = data / "sites"
    print("| Data | Offers | True pairs | Precision | Recall | F1 | TF-IDF precision | recall | F1 |")
    for name, labelled in _data_sets(data):
        found = ours(labelled.offers)
        scores = score(found, labelled), score(peer(labelled.offers), labelled)
        print("|", name, *(f"| {figure}" for figure in (len(labelled.offers), len(labelled.same), *scores)), "|")
        if errors and errors in name:
            _print_errors(found, labelled)
    if sites.is_dir():
        print("\n| Shop | Pages with a record | Matched | Matched as family | Other pages matched |")
        for site in sorted(path.parent for path in sites.glob("*/kb.jsonl")):
            print("|", site.name, *(f"| {figure}" for figure in pages_matched(site)), "|")


def _data_sets(data: Path) -> Iterator[tuple[str, Labelled]]:
    for part in PARTS:
        yield f"generated, {part}", generated(part, 4000, codes=True)
        yield f"generated, no codes, {part}", generated(part, 4000, codes=False)
    if data.is_dir():
        yield from ((f"real, {part}", real(data / "sites", part)) for part in ("tuning", "held out"))
        for folder in sorted((data / "matching").iterdir()):
            yield folder.name, (labelled := public(folder))
            yield f"{folder.name}, halved", halved(labelled)[0]


def _print_errors(found: set[Pair], labelled: Labelled) -> None:
    offers = {(offer.site, offer.product_id): offer for offer in labelled.offers}
    wrong = {pair for pair in found if labelled.verdict(pair) is False}
    for verdict, pairs in (("wrong", wrong), ("missed", labelled.same - found)):
        listed = sorted(map(sorted, pairs))
        for pair in listed[:: len(listed) // 15 + 1]:
            print(f"  {verdict}:", "  ==  ".join(f"{offers[key].name} [{offers[key].mpn or ''}]" for key in pair))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument(
        "--errors", metavar="NAME", help="list a sample of errors, for the rows with this in their name"
    )
    arguments = parser.parse_args()
    accuracy(arguments.data, arguments.errors)


if __name__ == "__main__":
    main()
