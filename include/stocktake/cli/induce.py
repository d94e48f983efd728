"""`stocktake induce PAGES [--kb FILE] --out RULES`"""

from __future__ import annotations

import argparse
from pathlib import Path

from stocktake.cli._common import output_file, progress_bars


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pages", metavar="PAGES", type=Path, help="a page, a folder of pages or a WARC file")
    parser.add_argument("--kb", metavar="FILE", type=Path, help="a knowledge base: products with known features")
    parser.add_argument("--out", metavar="RULES", required=True, help="where the rule file goes")


def run(arguments: argparse.Namespace) -> int:
    from stocktake.archive.sources import open_pages
    from stocktake.induce.site import induce_rules
    from stocktake.knowledge.read import read_knowledge
    from stocktake.rules.file import dump_rules

    pages = open_pages(arguments.pages)
    knowledge = read_knowledge(arguments.kb) if arguments.kb else None
    with output_file(arguments.out) as path, progress_bars() as progress:
        rules = induce_rules(pages, knowledge, progress=progress)
        path.write_text(dump_rules(rules), encoding="utf-8")
        learnt = rules.learnt_from
        fields = ", ".join(dict.fromkeys(rule.field for rule in rules.rules)) or "no field"
        progress.note(f"Wrote {len(rules.rules)} rules to {arguments.out}, for {fields}.")
        progress.note(
            f"Studied {learnt['product_pages']} of {len(pages)} pages: {len(learnt['sample'])} rendered, "
            f"{len(learnt['seen'])} with a known product, {learnt['pages_with_specs']} with specifications "
            f"({learnt['pairs']} pairs)."
        )
        for note in learnt["notes"]:
            progress.note(note)
    return 0
