"""The labelled shops of ../shared/data/sites, and rules for them."""

from __future__ import annotations

import argparse
import gzip
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from stocktake.html.page import Page, PageList
from stocktake.induce.site import induce_rules
from stocktake.knowledge.base import KnowledgeBase
from stocktake.knowledge.read import read_knowledge
from stocktake.rules.file import dump_rules, load_rules
from stocktake.rules.model import RuleSet

DATA = Path(__file__).resolve().parents[2] / "shared/data/sites"


@dataclass
class RealSite:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def gold(self) -> list[dict]:
        return [json.loads(line) for line in (self.folder / "gold.jsonl").read_text("utf-8").splitlines()]

    @cached_property
    def files(self) -> list[Path]:
        return [self.folder / f"pages/{row['id']}.html.gz" for row in self.gold]

    @cached_property
    def pages(self) -> PageList:
        """In the order of `gold`."""
        bodies = (gzip.decompress(file.read_bytes()) for file in self.files)
        styles = self.folder / "styles.tsv"
        listed = [line.split("\t") for line in styles.read_text("utf-8").splitlines()] if styles.exists() else []
        sheets = {url: (self.folder / "styles" / name).read_bytes() for name, url in listed}
        return PageList([Page(r["id"], r.get("url"), body) for r, body in zip(self.gold, bodies, strict=True)], sheets)

    @cached_property
    def knowledge(self) -> KnowledgeBase:
        return read_knowledge(self.folder / "kb.jsonl")

    def rules(self, kept_in: Path | None = None, with_knowledge: bool = True) -> RuleSet:
        path = kept_in and kept_in / f"{self.name}{'' if with_knowledge else '.no-kb'}.json"
        if path and path.exists():
            return load_rules(path.read_bytes())
        rules = induce_rules(self.pages, self.knowledge if with_knowledge else None)
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(dump_rules(rules), "utf-8")
        return rules


def site_arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--only", nargs="+", metavar="SITE")
    parser.add_argument("--rules", type=Path, metavar="FOLDER", help="keep induced rules here between runs")
    return parser


def chosen_sites(options: argparse.Namespace) -> list[RealSite]:
    folders = sorted(gold.parent for gold in options.data.glob("*/gold.jsonl"))
    if not folders:
        raise SystemExit(f"no labelled sites in {options.data}")
    return [RealSite(folder) for folder in folders if not options.only or folder.name in options.only]
