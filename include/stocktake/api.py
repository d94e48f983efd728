"""The public Python API, for notebooks: `from stocktake.api import induce, extract, open_catalog`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stocktake.archive.sources import open_pages
from stocktake.errors import InputError, StocktakeError
from stocktake.pipeline.batch import read_records, read_rule_file
from stocktake.rules.file import dump_rules
from stocktake.rules.model import RuleSet

if TYPE_CHECKING:
    from stocktake.catalog.engine import Connection

__all__ = ["InputError", "Rules", "StocktakeError", "extract", "induce", "open_catalog"]

PathLike = str | os.PathLike[str]


class Rules:
    """A shop's extraction rules. Print them to read them."""

    def __init__(self, rules: RuleSet) -> None:
        self._rules = rules

    @classmethod
    def load(cls, path: PathLike) -> Rules:
        return cls(read_rule_file(Path(path)))

    def save(self, path: PathLike) -> None:
        Path(path).write_text(dump_rules(self._rules), encoding="utf-8")

    def __repr__(self) -> str:
        from stocktake.report.wording import ruleset_lines

        return "\n".join([*ruleset_lines(self._rules), *self._rules.learnt_from.get("notes", [])])


def induce(pages: PathLike, kb: PathLike | None = None) -> Rules:
    """Learn rules from a page, a folder of pages or a WARC file, with the help of a knowledge-base file if given."""
    from stocktake.induce.site import induce_rules
    from stocktake.knowledge.read import read_knowledge

    return Rules(induce_rules(open_pages(Path(pages)), read_knowledge(Path(kb)) if kb else None))


def extract(pages: PathLike, rules: Rules | PathLike | None = None) -> Iterator[dict[str, Any]]:
    """A record for each page, as `stocktake extract` writes it. With no rules, each page is judged alone."""
    loaded = rules if rules is None or isinstance(rules, Rules) else Rules.load(rules)
    records = read_records(open_pages(Path(pages)), loaded._rules if loaded else None)
    return (record.to_dict() for record in records)


def open_catalog(home: PathLike | None = None) -> Connection:
    """A read-only DuckDB connection to the home's catalog."""
    from stocktake.catalog import database

    return database.open_catalog(os.fspath(home) if home else None)
