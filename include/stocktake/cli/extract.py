"""`stocktake extract PAGES [--rules RULES] --out FILE.jsonl`"""

from __future__ import annotations

import argparse
from collections import Counter
from pathlib import Path

from stocktake.cli._common import output_file, positive, progress_bars


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pages", metavar="PAGES", type=Path, help="a page, a folder of pages or a WARC file")
    parser.add_argument("--rules", type=Path, help="a rule file; without one, each page is judged alone")
    parser.add_argument("--out", metavar="FILE.jsonl", required=True, help="where the records go")
    parser.add_argument("--workers", metavar="N", type=positive, help="processes (default: one per core)")


def run(arguments: argparse.Namespace) -> int:
    from stocktake.archive.sources import open_pages
    from stocktake.pipeline.batch import read_pages, read_rule_file

    rules = read_rule_file(arguments.rules) if arguments.rules else None
    pages = open_pages(arguments.pages)
    counts: Counter[str] = Counter()
    errors = []
    with output_file(arguments.out) as path, path.open("wb") as out, progress_bars() as progress:
        progress.start("Extracting pages", len(pages))
        for batch in read_pages(pages, rules, arguments.workers):
            out.write(batch.lines)
            counts += batch.counts
            errors += batch.errors
            progress.advance(batch.counts["pages"])
        for error in errors[:5]:
            progress.note(f"Unreadable: {error}")
        progress.note(
            f"Wrote {counts['pages']} records to {arguments.out}: {counts['products']} products, {counts['prices']} "
            f"prices, {counts['pairs']} pairs, {counts['variants']} variants, {len(errors)} unreadable pages."
        )
        if rules and not counts["pairs"] and len(errors) < len(pages):
            progress.note(
                "No pairs: the rules match no specification on these pages. They may be for another shop or design."
                if rules.of("specs")
                else "No pairs: the rule file has no rule for specifications."
            )
    return 1 if len(errors) == len(pages) else 0
