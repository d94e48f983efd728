"""The `stocktake` command. A command's module, with `add_arguments` and `run`, loads only when it is chosen."""

from __future__ import annotations

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from stocktake import __version__
from stocktake.errors import StocktakeError

COMMANDS = {
    "run": "run the whole pipeline for a site, into DuckDB",
    "add": "try a shop on a few pages and write its site file",
    "sql": "query the catalog",
    "export": "write the catalog as CSV, XLSX, JSONL, Parquet or a feed",
    "match": "review, confirm or reject matches between shops",
    "load": "load your own price list as one more shop",
    "rates": "load exchange rates, to compare prices across currencies",
    "alerts": "fire the alerts, and send their digest",
    "view": "browse the catalog and the sites' health, on loopback",
    "report": "write every site's health as static pages",
    "accept": "accept a real change in a site as the new normal",
    "explain": "show which rule gave each value of a page",
    "rules": "list, diff, pin and roll back a site's rules",
    "induce": "learn a rule file from saved pages",
    "extract": "write a record for each saved page",
    "discover": "find a shop's product URLs",
    "cluster": "group URLs by pattern",
    "rdf": "export rules as an RDF scraper, or import one",
    "scrape": "run RDF scrapers from a URL",
    "serve": "serve the scraping API, SPARQL and the proxy",
    "demo": "serve the demo shop on loopback",
    "doctor": "check the set-up and the home, and mend damaged files",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="stocktake",
        description="A shop's whole catalog in DuckDB, by rules that teach and repair themselves.",
        epilog="Exit status: 0 done, 1 failed (a failed quality check too), 2 bad usage or input.",
    )
    parser.add_argument("--version", action="version", version=f"stocktake {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        if words[:1] == [name]:
            module = importlib.import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            command.set_defaults(command=module.run)
    arguments = parser.parse_args(words)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A product's name may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return arguments.command(arguments)
    except StocktakeError as error:
        print(f"stocktake: {error}", file=sys.stderr)
        return error.exit_status
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        print(f"stocktake: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("stocktake: interrupted", file=sys.stderr)
        return 130
