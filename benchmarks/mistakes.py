"""Does the gate catch induction's own mistakes? And are confirmed prices right? On whole real shops.

Each shop's archived first night is run again from nothing, with an annotator that errs in the same way in induction,
in the gate's sample and in the second look. The rows are compared with those of the night that it did not err in.

    python ../shared/score.py shops --keep HOMES
    python -m benchmarks.mistakes HOMES [--only SHOP ...] [--confirmed]
"""

from __future__ import annotations

import argparse
import json
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from stocktake.annotate.fields import judge
from stocktake.annotate.fields.evidence import Evidence, Finding
from stocktake.annotate.markup.claims import Place
from stocktake.archive.store import Archive
from stocktake.catalog.database import open_catalog
from stocktake.catalog.runs import Run
from stocktake.extract.product import Extractor
from stocktake.pipeline.job import Job
from stocktake.pipeline.runner import run_job
from stocktake.pipeline.sites import find_site
from stocktake.storage import open_store
from stocktake.text.availability import MAX_STATEMENT, UNAVAILABLE, parse_availability

MIRRORS = Path(__file__).resolve().parents[2] / "shared/data/mirrors"
WRONG_SHARE = 0.03
SURE = 0.9
_BESIDE = 300  # Characters.

Mistake = Callable[[Evidence, judge.Findings], Finding | None]


def wrong_amount(evidence: Evidence, found: judge.Findings) -> Finding | None:
    """The nearest other amount of the product's own: a former or net price, a saving, a charge."""
    own = [tag for tag in evidence.elements.prices if not evidence.marks.is_elsewhere(tag.part)]
    right = next((tag for tag in own if tag.amount.value == found["price"].value), None)
    near = [tag for tag in own if right and abs(tag.shown.start - right.shown.start) < _BESIDE]
    return _price(sorted(near, key=lambda tag: abs(tag.shown.start - right.shown.start)), found)


def wrong_block(evidence: Evidence, found: judge.Findings) -> Finding | None:
    """The first amount outside the product's own part of the page, as in a recommendation or a banner."""
    return _price([tag for tag in evidence.elements.prices if evidence.marks.is_elsewhere(tag.part)], found)


def wrong_stock_line(evidence: Evidence, found: judge.Findings) -> Finding | None:
    """Another line about stock, such as a hidden message or a recommendation's badge. If possible, a false one."""
    right = found["availability"]
    taken = [place.element for place in right.places]
    lines = [
        Finding(said, "classifier", SURE, [Place(piece.owner.element)])
        for piece in evidence.outline.pieces
        if len(piece.text) <= MAX_STATEMENT and piece.owner.element not in taken
        if (said := parse_availability(piece.text))
    ]
    return min(lines, key=lambda line: (line.value in UNAVAILABLE) == (right.value in UNAVAILABLE), default=None)


MISTAKES: dict[str, tuple[str, Mistake]] = {
    "wrong amount": ("price", wrong_amount),
    "wrong block": ("price", wrong_block),
    "wrong stock line": ("availability", wrong_stock_line),
}


def _price(tags: list[Any], found: judge.Findings) -> Finding | None:
    for tag in tags:
        if tag.amount.sign and tag.amount.value and tag.amount.value != found["price"].value:
            place = Place(tag.part.element, options={"even_if_struck": True})
            return Finding(tag.amount.value, "classifier", SURE, [place])
    return None


@contextmanager
def erring(field: str, mistake: Mistake) -> Iterator[None]:
    weigh = judge.weigh

    def mistaken(evidence: Evidence, *models: Any) -> judge.Findings:
        found = weigh(evidence, *models)
        wrong = mistake(evidence, found) if field in found else None
        return found | {field: wrong} if wrong else found

    judge.weigh = mistaken
    try:
        yield
    finally:
        judge.weigh = weigh


def values(home: Path, field: str) -> dict[str, Any]:
    if not (home / "catalog").exists():
        return {}
    with open_catalog(home) as catalog:
        return dict(catalog.sql(f"SELECT product_id, {field} FROM products").fetchall())


def wrong_rows(field: str, given: dict[str, Any], right: dict[str, Any]) -> set[str]:
    """A missing value is not a wrong one."""
    pairs = {key: (given[key], value) for key, value in right.items() if given.get(key) is not None}
    if field == "availability":
        return {key for key, (a, b) in pairs.items() if b and (a in UNAVAILABLE) != (b in UNAVAILABLE)}
    return {key for key, (a, b) in pairs.items() if a != b}


def trial(home: Path, field: str, mistake: Mistake) -> tuple[str, bool, float, float]:
    """The outcome, whether the shop offers a witness, and the shares wrong by the first rules and as published.

    It offers one if, in the night with no mistake, most of the values that are now misread were confirmed.
    """
    [name] = open_store(home).children("sites")
    site, right = find_site(open_store(home), name), values(home, field)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(home / f"sites/{name}/archive", Path(folder, f"sites/{name}/archive"))
        store = open_store(folder)
        job = Job(store, site, Archive(store, name).days()[0], "mistake", backfill=True)
        with erring(field, mistake):
            run = run_job(job)
        extractor = Extractor(job.rules(job.attempt(0)))
        pages = zip(job.pages.entries(), job.pages, strict=True)
        first = {entry.product_id: getattr(extractor.extract(page), field) for entry, page in pages}
        misread, wrong = wrong_rows(field, first, right), wrong_rows(field, values(Path(folder), field), right)
    confirmed = values(home, f"list_contains(confirmed_fields, '{field}')")
    is_witnessed = 2 * sum(confirmed[key] for key in misread | wrong) > len(misread | wrong)
    induced, published = len(misread) / len(right), len(wrong) / len(right)
    if max(induced, published) <= WRONG_SHARE:
        outcome = "no effect"
    else:
        outcome = "caught" if not _passes(run, field) else "mended" if published <= WRONG_SHARE else "missed"
    return outcome, is_witnessed, induced, published


def _passes(run: Run, field: str) -> bool:
    """Only checks on the mistaken field count: a shop that is incomplete anyway shows nothing."""
    checks = run.details["attempts"][-1]["checks"]
    return all(check["outcome"] == "passed" for check in checks if check["field"] == field)


def mistakes(homes: list[Path]) -> None:
    outcomes: Counter[tuple[bool, str]] = Counter()
    print("| Shop | " + " | ".join(MISTAKES) + " |\n" + "|---" * 4 + "|")
    for home in homes:
        cells = []
        for field, mistake in MISTAKES.values():
            outcome, is_witnessed, induced, published = trial(home, field, mistake)
            outcomes[is_witnessed, outcome] += outcome != "no effect"
            shares = f" {induced:.0%} / {published:.0%}" + ", no witness" * (not is_witnessed)
            cells.append(outcome + shares * (outcome != "no effect"))
        print(f"| {home.name.removesuffix('-home')} | " + " | ".join(cells) + " |", flush=True)
    for is_witnessed, title in ((True, "With a witness"), (False, "With none")):
        print(title, {outcome: count for (own, outcome), count in outcomes.items() if own == is_witnessed and count})


def _path(url: str) -> str:
    return unquote(urlsplit(url).path).removesuffix("index.html").removesuffix(".html").strip("/")


def confirmed(homes: list[Path]) -> None:
    total: Counter[str] = Counter()
    print("| Shop | Labelled prices | Confirmed | Of those, right |\n" + "|---" * 4 + "|")
    for home in homes:
        shop, counts = home.name.removesuffix("-home"), Counter[str]()
        gold = map(json.loads, (MIRRORS / f"{shop}.gold.jsonl").read_text("utf-8").splitlines())
        labels = {
            _path(p): row["price"] for row in gold if "price" in row for p in (row["path"], *row.get("aliases", []))
        }
        with open_catalog(home) as catalog:
            query = "SELECT url, price, list_contains(confirmed_fields, 'price') FROM products WHERE price IS NOT NULL"
            for url, price, is_confirmed in catalog.sql(query).fetchall():
                if _path(url) in labels:
                    answers = label if isinstance(label := labels[_path(url)], list) else [label]
                    is_right = price in [Decimal(str(answer)) for answer in answers if answer is not None]
                    counts.update(labelled=1, confirmed=int(is_confirmed), right=int(is_confirmed and is_right))
        total += counts
        print(f"| {shop} | {counts['labelled']} | {counts['confirmed']} | {counts['right']} |")
    print(f"| all | {total['labelled']} | {total['confirmed']} | {total['right']} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("homes", type=Path)
    parser.add_argument("--only", nargs="+", metavar="SHOP")
    parser.add_argument("--confirmed", action="store_true", help="only count the confirmed prices that are right")
    options = parser.parse_args()
    homes = sorted(options.homes.glob("*-home"))
    homes = [home for home in homes if not options.only or home.name.removesuffix("-home") in options.only]
    (confirmed if options.confirmed else mistakes)(homes)


if __name__ == "__main__":
    main()
