"""`stocktake explain PAGE [--site SITE | --rules RULES] [--picture FILE.png]`"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from stocktake.cli._common import add_home, output_file
from stocktake.errors import InputError
from stocktake.record import Spec, Variant

if TYPE_CHECKING:
    from stocktake.browser.render import Stylesheets
    from stocktake.html.page import Page
    from stocktake.report.explain import Finding
    from stocktake.rules.model import RuleSet
    from stocktake.sites.model import Site
    from stocktake.storage import Store

_LONGEST_VALUE = 110


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("page", metavar="PAGE", help="a product's URL or id, or a saved page")
    rules = parser.add_mutually_exclusive_group()
    rules.add_argument("--site", help="whose rules and overrides to use (default: the site that has the page)")
    rules.add_argument("--rules", type=Path, help="a rule file to use instead")
    parser.add_argument("--picture", metavar="FILE.png", default="explain.png", help="default: explain.png")
    parser.add_argument("--no-picture", action="store_true", help="needs no browser")
    add_home(parser)


def run(arguments: argparse.Namespace) -> int:
    from stocktake.browser.render import Renderer
    from stocktake.html.document import Document
    from stocktake.pipeline.batch import read_rule_file
    from stocktake.pipeline.rulebook import current_rules
    from stocktake.report.explain import explain
    from stocktake.report.outlining import outlined
    from stocktake.storage import open_store

    store = open_store(arguments.home)
    site = None if arguments.rules else _site(store, arguments.site, arguments.page)
    rules = current_rules(store, site) or _last_tried(store, site) if site else read_rule_file(arguments.rules)
    page = _page(store, site, arguments.page, rules)
    document = Document(page)
    _, findings = explain(document, rules, site.currency if site else None)
    print(page.url or page.source, f"(fetched {page.fetched_at:%Y-%m-%d %H:%M} UTC)" if page.fetched_at else "")
    for finding in findings:
        if finding.field != "page_type":
            print("\n".join(_lines(finding)))
    if not arguments.no_picture:
        sheets = _stylesheets(store, site, arguments.page)
        with Renderer() as renderer, output_file(arguments.picture) as path, sheets as stylesheets:
            path.write_bytes(outlined(document, findings, renderer, stylesheets))
        print(f"Picture: {arguments.picture}")
    return 0


def _stylesheets(store: Store, site: Site | None, given: str) -> AbstractContextManager[Stylesheets | None]:
    from stocktake.archive.sources import open_pages
    from stocktake.crawl.refresh.stylesheets import live_stylesheets, stylesheet_source
    from stocktake.pipeline.job import today
    from stocktake.sites.files import is_url, site_for_url

    if site:
        return stylesheet_source(store, site, today(), live=False)
    return live_stylesheets(site_for_url(given)) if is_url(given) else nullcontext(open_pages(given).stylesheet)


def _site(store: Store, named: str | None, page: str) -> Site:
    from stocktake.pipeline.sites import find_site, known_sites

    if named:
        return find_site(store, named)
    sites = known_sites(store)
    host = urlsplit(page).netloc.lower().removeprefix("www.")
    fitting = [site for site in sites if site.source.host == host] or sites
    if len(fitting) != 1:
        names = ", ".join(site.name for site in fitting) or "none has run yet"
        raise InputError(f"say whose rules to use, with --site ({names}) or --rules")
    return find_site(store, fitting[0].name)


def _last_tried(store: Store, site: Site) -> RuleSet:
    """A site whose first night failed has rules, but none that are current."""
    from stocktake.pipeline.overrides import with_overrides
    from stocktake.pipeline.rulebook import Rulebook

    rulebook = Rulebook(store, site.name)
    if not (versions := rulebook.ledger().versions):
        raise InputError(f"{site.name} has no rules yet; run it first")
    return with_overrides(rulebook.load(versions[-1].version), site)


def _page(store: Store, site: Site | None, given: str, rules: RuleSet) -> Page:
    from stocktake.archive.sources import open_pages
    from stocktake.archive.store import Archive
    from stocktake.pipeline.lookup import fetch_page, places_of
    from stocktake.sites.files import is_url, site_for_url

    if not is_url(given) and Path(given).is_file():
        return open_pages(Path(given))[0]
    if site and (days := Archive(store, site.name).days()):
        archived = Archive(store, site.name).day(days[-1])
        if (place := places_of(archived, [given])[0]) is not None:
            return archived[place]
    if not is_url(given):
        raise InputError(f"{given} is no file, no address, and no product in the archive")
    # A site's headers and cookies are for its own host alone.
    is_own = site and site.source.host == site_for_url(given).source.host
    return fetch_page(site if site and is_own else site_for_url(given), given, rules.needs_rendering)


def _lines(finding: Finding) -> Iterator[str]:
    from stocktake.report.wording import rule_lines

    values = finding.value if isinstance(finding.value, list) else [finding.value]
    if finding.why_none:
        yield f"\n{finding.field}: none"
        yield from (f"    {why}" for why in finding.why_none)
        return
    yield f"\n{finding.field}: " + (
        f"{len(values)} found" if isinstance(finding.value, list) else _words(finding.value)
    )
    if isinstance(finding.value, list):
        yield from (f"  - {_words(value)}" for value in values)
    yield from (f"    {line}" for rule in finding.rules for line in rule_lines(rule))
    if not finding.rules:
        yield "    from the site file, or from another field"


def _words(value: Any) -> str:
    if isinstance(value, Spec):
        value = f"{value.name}: {value.value}" + (f"  [{value.section}]" if value.section else "")
    elif isinstance(value, Variant):
        value = ", ".join(str(part) for part in (*value.options.values(), value.sku, value.price) if part is not None)
    text = " ".join(str(value).split())
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 1] + "…"
