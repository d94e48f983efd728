"""Specification induction on the real sites.

    python -m benchmarks.specs [cost] [accuracy] [peers] [edits] [--only SITE ...] [--rules FOLDER]

cost      seconds and peak memory of `stocktake induce`, browser included
accuracy  precision and recall with and without a knowledge base
peers     the same for a table parser and autoscraper
edits     the recall that rules keep when the pages are edited harmlessly
"""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from pathlib import Path

import psutil
from autoscraper import AutoScraper
from autoscraper.utils import normalize
from bs4 import Tag

from benchmarks.real_sites import RealSite, chosen_sites, site_arguments
from benchmarks.spec_scores import Pairs, Tally, pairs_of, tally
from stocktake.extract.product import Extractor
from stocktake.html.document import Document
from stocktake.html.tree import text_of
from stocktake.rules.model import RuleSet
from tests.induce.spec_edits import HARMLESS, edited

Reader = Callable[[Document], Pairs]

SOME_PAGES = 6  # Of each site, for autoscraper and for each edit: both are slow.
EDIT_SEEDS = (0, 1)
_PLACES = 8


def by_rules(rules: RuleSet) -> Reader:
    extractor = Extractor(replace(rules, rules=rules.of("specs")))
    return lambda document: pairs_of(extractor.read(document).specs)


def by_table_parser(document: Document) -> Pairs:
    """Every table row of two cells, and every term with its definition."""
    rows = [row.xpath("th | td") for row in document.root.xpath("//tr[count(th | td) = 2][not(.//table)]")]
    terms = [(term, term.getnext()) for term in document.root.xpath("//dt[following-sibling::*[1][self::dd]]")]
    return [pair for cells in (*rows, *terms) if all(pair := tuple(map(text_of, cells)))]


class _AutoScraper(AutoScraper):
    @staticmethod
    def _get_valid_attrs(item: Tag) -> dict:
        """It writes an absent attribute as "", which Beautiful Soup no longer takes to mean that."""
        written = AutoScraper._get_valid_attrs(item).items()
        return {name: value or None for name, value in written if value or not item.has_attr(name)}


def by_autoscraper(site: RealSite) -> Reader:
    """It is shown three labelled pairs of a known product, and keeps the two rules that read that page best."""
    place = next(place for place, row in enumerate(site.gold) if row["in_kb"] and len(row["pairs"]) > 2)
    example, labelled = site.gold[place]["pairs"], Document(site.pages[place])
    scraper = _AutoScraper()
    soup = scraper._get_soup(html=labelled.html)
    rules: dict[str, list[dict]] = {"name": [], "value": []}
    for name, value in example[:3]:
        for part, texts in (("name", (name, f"{name}:")), ("value", (value,))):
            # What `build` does, for the first few places only: it takes many minutes over a large page.
            wanted = {normalize(text) for text in texts}
            starts = [node for node in soup.find_all(string=True) if _begins_any(node.strip(), wanted)]
            for holder in (parent for node in starts[:_PLACES] for parent in islice(node.parents, 4)):
                if any(scraper._child_has_text(holder, text, "", 1.0) for text in wanted):
                    rules[part].append(scraper._build_stack(holder, ""))

    def column(rule: dict, page: object) -> list[str]:
        return [item.text or "" for item in scraper._get_result_with_stack(rule, page, "", 1.0, keep_blank=True)]

    def pairs(both: tuple[dict, dict], page: object) -> Pairs:
        return [pair for pair in zip(*(column(rule, page) for rule in both), strict=False) if all(pair)]

    candidates = product(*({rule["hash"]: rule for rule in found}.values() for found in rules.values()))
    best = max(candidates, key=lambda both: tally([({"pairs": example}, pairs(both, soup))]).f1, default=None)
    return lambda document: pairs(best, scraper._get_soup(html=document.html)) if best else []


def _begins_any(words: str, texts: set[str]) -> bool:
    return any(len(words) >= min(4, len(text)) and text.startswith(normalize(words)) for text in texts)


def unseen(site: RealSite, count: int | None = None) -> list[tuple[dict, Document]]:
    pages = [(row, page) for row, page in zip(site.gold, site.pages, strict=True) if not row["in_kb"]]
    return [(row, Document(page)) for row, page in pages[:count]]


def score(read: Reader, pages: Sequence[tuple[dict, Document]]) -> Tally:
    return tally((row, read(document)) for row, document in pages)


def table(titles: Sequence[str]) -> None:
    print("\n| " + " | ".join(titles) + " |\n" + "|---" * len(titles) + "|")


def line(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def compare(sites: list[RealSite], titles: list[str], measure: Callable[[RealSite], list[Tally]]) -> None:
    table(["Site", "Pairs", *titles])
    totals = [Tally()] * len(titles)
    for site in sites:
        tallies = measure(site)
        totals = [total + found for total, found in zip(totals, tallies, strict=True)]
        line(site.name, f"{tallies[0].right + tallies[0].missed:,}", *tallies)
    line("All", f"{totals[0].right + totals[0].missed:,}", *totals)


def accuracy(sites: list[RealSite], kept_in: Path) -> None:
    def measure(site: RealSite) -> list[Tally]:
        pages = unseen(site)
        return [score(by_rules(site.rules(kept_in, with_knowledge)), pages) for with_knowledge in (True, False)]

    compare(sites, ["With a knowledge base", "With none"], measure)


def peers(sites: list[RealSite], _: Path) -> None:
    def measure(site: RealSite) -> list[Tally]:
        pages = unseen(site)
        return [score(by_table_parser, pages), score(by_autoscraper(site), pages[:SOME_PAGES])]

    compare(sites, ["Table parser", "autoscraper"], measure)


def edits(sites: list[RealSite], kept_in: Path) -> None:
    table(["Site", *(name.capitalize() for name in HARMLESS)])
    before, after = 0, dict.fromkeys(HARMLESS, 0)
    for site in sites:
        read, pages = by_rules(site.rules(kept_in)), unseen(site, SOME_PAGES)
        right = score(read, pages).right * len(EDIT_SEEDS)
        kept = {
            name: score(read, [(row, edited(page, edit, seed)) for row, page in pages for seed in EDIT_SEEDS]).right
            for name, edit in HARMLESS.items()
        }
        before, after = before + right, {name: after[name] + kept[name] for name in kept}
        line(site.name, *(f"{count / max(1, right):.3f}" for count in kept.values()))
    line("All", *(f"{count / max(1, before):.3f}" for count in after.values()))


def cost(sites: list[RealSite], kept_in: Path) -> None:
    table(["Site", "Pages", "Seconds", "CPU seconds", "Peak MB"])
    for site in sites:
        with tempfile.TemporaryDirectory() as folder:
            command = ["induce", staged(site, Path(folder)), "--kb", site.folder / "kb.jsonl"]
            seconds, cpu, memory = watch([*command, "--out", kept_in / f"{site.name}.json"])
        line(site.name, len(site.gold), f"{seconds:.1f}", f"{cpu:.1f}", f"{memory / 1e6:.0f}")


def staged(site: RealSite, folder: Path) -> Path:
    for row, file in zip(site.gold, site.files, strict=True):
        shutil.copyfile(file, folder / f"{row['id']}.html.gz")
    urls = "".join(f"{row['id']}.html.gz\t{row['url']}\n" for row in site.gold if row.get("url"))
    if (styles := site.folder / "styles.tsv").exists():
        shutil.copytree(site.folder / "styles", folder, dirs_exist_ok=True)
        urls += styles.read_text("utf-8")
    (folder / "urls.tsv").write_text(urls, "utf-8")
    return folder


def watch(arguments: list[object]) -> tuple[float, float, int]:
    """The command's seconds, and the CPU seconds and peak memory of all its processes. Shared memory counts once."""
    started = time.monotonic()
    command = [Path(sys.executable).with_name("stocktake"), *arguments]
    process = psutil.Popen(list(map(str, command)), stderr=subprocess.DEVNULL)
    cpu: dict[int, float] = {}
    peak = 0
    while process.poll() is None:
        memory = 0
        with suppress(psutil.Error):
            for member in (process, *process.children(recursive=True)):
                cpu[member.pid] = sum(member.cpu_times()[:2])
                memory += member.memory_full_info().pss
        peak = max(peak, memory)
        with suppress(psutil.TimeoutExpired):
            process.wait(0.25)
    if process.returncode:
        raise SystemExit(f"stocktake {' '.join(map(str, arguments))} failed")
    return time.monotonic() - started, sum(cpu.values()), peak


def main() -> None:
    known = {part.__name__: part for part in (cost, accuracy, peers, edits)}
    parser = site_arguments(__doc__)
    parser.add_argument("part", nargs="*", help="all of them, unless some are named")
    options = parser.parse_args()
    if unknown := set(options.part) - known.keys():
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as folder:
        kept_in = options.rules or Path(folder)
        kept_in.mkdir(parents=True, exist_ok=True)
        for name in options.part or known:
            known[name](chosen_sites(options), kept_in)


if __name__ == "__main__":
    main()
