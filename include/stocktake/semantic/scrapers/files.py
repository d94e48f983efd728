"""Scraper files: RDF in any syntax, YARF, or a rule file."""

from __future__ import annotations

import re
from pathlib import Path

from stocktake import limits
from stocktake.errors import InputError
from stocktake.rules.engine import CompiledRule
from stocktake.rules.file import FORMAT, load_rules
from stocktake.semantic.rdf.formats import format_of_file
from stocktake.semantic.rdf.read import read_graph
from stocktake.semantic.scrapers.from_rdf import scrapers_in
from stocktake.semantic.scrapers.model import Scraper
from stocktake.text.decode import decode

FILE_BYTES = 32 * limits.MIB


def read_scrapers(path: str | Path) -> list[Scraper]:
    """The file's scrapers, ready to run. Raises InputError with the file's name and the cause."""
    file = Path(path)
    try:
        with file.open("rb") as opened:
            data = opened.read(FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from error
    if len(data) > FILE_BYTES:
        raise InputError(f"{file}: it is larger than {FILE_BYTES // limits.MIB} MiB")
    if re.search(rf'"format"\s*:\s*"{FORMAT}"', source := decode(data)):
        return [Scraper(file.stem, load_rules(source, str(file)))]
    try:
        scrapers = scrapers_in(read_graph(data, format_of_file(file)), file.stem)
        for scraper in scrapers:
            for rule in scraper.rules.rules:
                CompiledRule(rule)
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
    return scrapers
