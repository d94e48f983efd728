"""`stocktake rdf export|import|list|remove|query`"""

from __future__ import annotations

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from stocktake.cli._common import add_home
from stocktake.cli._rdf import add_output, chosen_format, deliver, find_scrapers
from stocktake.errors import InputError
from stocktake.semantic.rdf import formats
from stocktake.storage import open_store


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    def action(name: str, function: object, summary: str) -> argparse.ArgumentParser:
        added = actions.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        added.set_defaults(action=function)
        add_home(added)
        return added

    export = action("export", _export, "write rules as an RDF scraper")
    export.add_argument("source", metavar="SOURCE", help="a rule or scraper file, a site, or an imported scraper")
    export.add_argument("--shape", choices=["paper", "scrappy"], default="paper", help="with sc:Mapping, or without")
    add_output(export, formats.STANDARD)
    load = action("import", _import, "put a scraper into the home's store, or into a rule file")
    load.add_argument("file", metavar="FILE", type=Path, help="Turtle, JSON-LD, N-Triples, RDF/XML, YARF or rules")
    load.add_argument("--out", metavar="RULES", help="write a rule file, and leave the store alone")
    load.add_argument("--name", help="its name in the store (default: its rdfs:label, else the file's name)")
    load.add_argument("--pages", metavar="PATTERN", action="append", help="the URLs that product rules are for")
    action("list", _list, "list the scrapers in the store")
    action("remove", _remove, "take an imported scraper out of the store").add_argument("name", metavar="NAME")
    query = action("query", _query, "query the store: CSV for SELECT and ASK, else Turtle")
    query.add_argument("query", metavar="SPARQL", help="the query, or - to read it from standard input")


def run(arguments: argparse.Namespace) -> int:
    arguments.action(arguments)
    return 0


def _say(message: str) -> None:
    print(message, file=sys.stderr)


def _export(arguments: argparse.Namespace) -> None:
    from stocktake.semantic.rdf.graph import Graph
    from stocktake.semantic.rdf.write import write_graph
    from stocktake.semantic.scrapers.store import load_library
    from stocktake.semantic.scrapers.to_rdf import scraper_graph

    syntax, graph = chosen_format(arguments, formats.STANDARD), Graph()
    scrapers = find_scrapers(arguments.source, load_library(open_store(arguments.home)))
    for scraper in scrapers:
        graph.update(scraper_graph(scraper, mappings=arguments.shape == "paper"))
    deliver(write_graph(graph, syntax), arguments.out)
    _say(f"Exported {', '.join(scraper.name for scraper in scrapers)}: {len(graph)} statements, as {syntax.name}.")


def _import(arguments: argparse.Namespace) -> None:
    from stocktake.rules.file import dump_rules
    from stocktake.semantic.scrapers.files import read_scrapers
    from stocktake.semantic.scrapers.store import check_storable, save_scraper

    scrapers = read_scrapers(arguments.file)
    if len(scrapers) > 1 and (arguments.out or arguments.name):
        names = ", ".join(scraper.name for scraper in scrapers)
        raise InputError(f"{arguments.file} holds several scrapers ({names}); import them without --out and --name")
    if arguments.out:
        deliver(dump_rules(scrapers[0].rules).encode(errors="backslashreplace"), arguments.out)
        runner = "extract PAGES --rules" if scrapers[0].reads_products else "scrape URL --scraper"
        _say(f"Wrote the rules of {scrapers[0].name}. Run them with `stocktake {runner} {arguments.out}`.")
        return
    if arguments.pages and not any(scraper.reads_products for scraper in scrapers):
        raise InputError("--pages is for product rules; this scraper's own URI selectors say where it applies")
    scrapers = [replace(s, name=arguments.name or s.name, pages=tuple(arguments.pages or s.pages)) for s in scrapers]
    store = open_store(arguments.home)
    for scraper in scrapers:
        check_storable(scraper)
    for scraper in scrapers:
        _say(f"{'Replaced' if save_scraper(store, scraper) else 'Imported'} {scraper.name} in {store.location}.")


def _list(arguments: argparse.Namespace) -> None:
    from stocktake.semantic.rdf.terms import shorten
    from stocktake.semantic.scrapers.store import load_library

    library = load_library(store := open_store(arguments.home))
    for scraper in library.scrapers:
        kind = "imported" if scraper in library.imported else "site"
        print(scraper.name, kind, " ".join(shorten(name) or name for name in scraper.types), sep="\t")
    for problem in library.problems:
        _say(problem)
    if not library.scrapers:
        _say(f"{store.location} has no site with rules, and no imported scraper.")


def _remove(arguments: argparse.Namespace) -> None:
    from stocktake.semantic.scrapers.store import remove_scraper

    remove_scraper(open_store(arguments.home), arguments.name)
    _say(f"Removed {arguments.name}.")


def _query(arguments: argparse.Namespace) -> None:
    from stocktake.semantic.scrapers.sparql import run_query
    from stocktake.semantic.scrapers.store import load_library
    from stocktake.text.decode import decode

    query = decode(sys.stdin.buffer.read()) if arguments.query == "-" else arguments.query
    library = load_library(store := open_store(arguments.home))
    deliver(run_query(library.dataset, query, "text/csv").body.replace(b"\r\n", b"\n").rstrip(b"\n") + b"\n", None)
    if not library.scrapers:
        _say(f"{store.location} has no site with rules, and no imported scraper.")
