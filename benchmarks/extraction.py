"""Extraction on the real sites, from gzipped files to JSON: beside parsel and extruct, and on two cores."""

from __future__ import annotations

import gzip
import json
import logging
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import extruct

from benchmarks.parsel_script import scrape
from benchmarks.real_sites import RealSite, chosen_sites, site_arguments
from stocktake.archive.compression import gunzip
from stocktake.extract.product import Extractor
from stocktake.extract.readers.image import picture_key, usable
from stocktake.html.page import Page
from stocktake.pipeline.extraction import read_with_rules
from stocktake.rules.file import dump_rules
from stocktake.rules.model import RuleSet
from stocktake.text.quantities import parse_value

ROUNDS = 3
CORE_PAGES = 10_000
SYNTAXES = ["json-ld", "microdata", "opengraph", "rdfa"]  # The four that Stocktake reads.
Reader = Callable[[bytes, str | None], object]


def studied(rules: RuleSet, site: RealSite) -> Extractor:
    """Set-up is not timed: a worker does it once for thousands of pages."""
    extractor = Extractor(rules)
    extractor.study(site.pages)
    return extractor


def ours(extractor: Extractor) -> Reader:
    return lambda packed, url: read_with_rules(Page("page", url, gunzip(packed)), extractor).to_json()


def with_extruct(syntaxes: list[str]) -> Reader:
    def read(packed: bytes, url: str | None) -> None:
        with suppress(ValueError):
            json.dumps(extruct.extract(gzip.decompress(packed), url, syntaxes=syntaxes, errors="ignore"))

    return read


def readers(rules: RuleSet, site: RealSite) -> dict[str, Reader]:
    fields = studied(replace(rules, rules=tuple(r for r in rules.rules if r.field not in {"specs", "page_type"})), site)
    return {
        "decompress": lambda packed, url: gunzip(packed),
        "Stocktake": ours(studied(rules, site)),
        "parsel": lambda packed, url: json.dumps(scrape(gzip.decompress(packed), url, rules)),
        "Stocktake, no specs": lambda packed, url: fields.extract(Page("page", url, gunzip(packed))).to_json(),
        "extruct": with_extruct(SYNTAXES),
        "extruct, no RDFa": with_extruct(SYNTAXES[:3]),
    }


def cpu_seconds(site: RealSite, rules: RuleSet, skipped: str | None) -> dict[str, float]:
    """The best of a few rounds, in which the readers take turns. Ours starts each with empty caches."""
    pages = [(file.read_bytes(), row.get("url")) for file, row in zip(site.files, site.gold, strict=True)]
    best: dict[str, float] = {}
    contestants = readers(rules, site)
    for turn in range(ROUNDS):
        for name, read in contestants.items():
            if (skipped and skipped in name) or (turn and name == "extruct"):  # RDFa takes minutes.
                continue
            for cached in (parse_value, picture_key, usable):
                cached.cache_clear()
            started = time.process_time()
            for page in pages:
                read(*page)
            best[name] = min(best.get(name, float("inf")), time.process_time() - started)
    return best


def one_core(sites: list[tuple[RealSite, RuleSet]], skipped: str | None) -> None:
    total: Counter[str] = Counter()
    for site, rules in sites:
        seconds = cpu_seconds(site, rules, skipped)
        if not total:
            print(f"CPU ms a page\n\n| Site | Parser | {' | '.join(seconds)} |\n{'|---' * (len(seconds) + 2)}|")
        total.update(seconds)
        print(_row(site.name, rules.parser, seconds, len(site.files)), flush=True)
    print(_row("All pages", "", total, sum(len(site.files) for site, _ in sites)), end="\n\n")
    for peer in [name for name in total if name.startswith(("parsel", "extruct"))]:
        own = total["Stocktake" if peer == "parsel" else "Stocktake, no specs"]
        print(f"{total[peer] / own:.2f} times the pages per second of {peer}.")


def _row(name: str, parser: str, seconds: dict[str, float], pages: int) -> str:
    return f"| {name} | {parser} | " + " | ".join(f"{1000 * spent / pages:.2f}" for spent in seconds.values()) + " |"


def two_cores(site: RealSite, rules: RuleSet) -> None:
    """`stocktake extract`, start-up included. The better of two runs each."""
    cores = sorted(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "rules.json").write_text(dump_rules(rules), "utf-8")
        (pages := Path(folder, "pages")).mkdir()
        for number in range(CORE_PAGES):
            (pages / f"{number}.html.gz").symlink_to(site.files[number % len(site.files)])
        command = [sys.executable, "-m", "stocktake", "extract", "pages", "--rules", "rules.json", "--out", "out.jsonl"]
        seconds: dict[int, list[float]] = {1: [], 2: []}
        for count in (1, 2) * 2:
            started = time.perf_counter()
            pinned = ["taskset", "--cpu-list", ",".join(map(str, cores[:count])), *command]
            subprocess.run(pinned, cwd=folder, check=True, capture_output=True)
            seconds[count].append(time.perf_counter() - started)
    one, two = map(min, seconds.values())
    print(f"{CORE_PAGES} pages of {site.name}: {one:.1f} s on one core, {two:.1f} s on two: {one / two:.2f} times.")


def main() -> None:
    parser = site_arguments(__doc__)
    parser.add_argument("--skip", choices=["extruct", "peers", "cores"], nargs="+", default=[])
    options = parser.parse_args()
    logging.disable()
    sites = [(site, site.rules(options.rules)) for site in chosen_sites(options)]
    if "peers" not in options.skip:
        one_core(sites, "extruct" if "extruct" in options.skip else None)
    if "cores" not in options.skip:
        two_cores(*sites[0])


if __name__ == "__main__":
    main()
