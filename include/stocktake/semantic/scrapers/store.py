"""The scraper store of a home: every site's current rules, and the scrapers that were imported."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote

from pyoxigraph import NamedNode
from yarl import URL

from stocktake.archive.store import Archive
from stocktake.crawl.http.guard import literal_address
from stocktake.crawl.http.scope import Scope, parse_url
from stocktake.errors import InputError, StocktakeError
from stocktake.pipeline.rulebook import current_rules
from stocktake.pipeline.sites import known_sites
from stocktake.rules.file import dump_rules, load_rules
from stocktake.semantic.scrapers.model import Scraper
from stocktake.semantic.scrapers.to_rdf import scraper_graph
from stocktake.sites.files import is_url
from stocktake.sites.model import Site
from stocktake.storage import Store

_FOLDER = "scrapers"
_NAME_LENGTH = 200  # Percent-encoded, as it is in the file's name.


@dataclass(frozen=True)
class Shop:
    site: Site
    address: str | None  # None if no page of it has a URL.
    scraper: Scraper | None  # None until the site has rules.

    @cached_property
    def scope(self) -> Scope | None:
        return Scope(self.address, self.site.crawl) if self.address else None

    @cached_property
    def folder(self) -> str:
        """The address's path, up to and with its last slash, unless it names no file."""
        url = URL(self.address or "")
        return (url.parent.path if "." in url.name else url.path).rstrip("/") + "/"


@dataclass(frozen=True)
class Library:
    """What the store holds at one moment."""

    shops: tuple[Shop, ...] = ()
    imported: tuple[Scraper, ...] = ()
    problems: tuple[str, ...] = ()  # What could not be loaded, and why.

    @property
    def scrapers(self) -> list[Scraper]:
        return [*(shop.scraper for shop in self.shops if shop.scraper), *self.imported]

    def named(self, name: str) -> Scraper:
        for scraper in self.scrapers:
            if scraper.name == name:
                return scraper
        if any(shop.site.name == name for shop in self.shops):
            raise InputError(f"the site {name} has no rules yet; run `stocktake run {name}` first")
        known = ", ".join(scraper.name for scraper in self.scrapers) or "none"
        raise InputError(f"no site or scraper is named {name!r} (known: {known})")

    def shop_at(self, url: str | None) -> Shop | None:
        """Of several sites on one host, such as /de/ and /fr/, the one whose address the URL continues."""
        try:
            target = parse_url(url or "")
        except ValueError:
            return None

        owners = [shop for shop in self.shops if shop.scope and shop.scope.owns(target)]
        return max(owners, key=lambda shop: (target.path.startswith(shop.folder), len(shop.folder)), default=None)

    @cached_property
    def dataset(self) -> bytes:
        """N-Quads: each scraper in the default graph, and again in a graph of its own name."""
        lines = []
        for scraper in self.scrapers:
            name = NamedNode(scraper.identity)
            for subject, predicate, value in scraper_graph(scraper, named_fragments=True):
                lines.append(f"{subject} {predicate} {value} .\n{subject} {predicate} {value} {name} .\n")
        return "".join(lines).encode()


def load_library(store: Store) -> Library:
    """A site or scraper that cannot be loaded costs only itself."""
    shops, imported, problems = [], [], []
    for site in known_sites(store):
        try:
            shops.append(_shop(store, site))
        except StocktakeError as error:
            problems.append(f"the site {site.name} is left out: {error}")
    for key in store.keys(_FOLDER):
        try:
            imported += [_stored(store, key, content)] if (content := store.read_json(key)) else []
        except (StocktakeError, KeyError, TypeError) as error:
            problems.append(f"the scraper in {key} is left out: {error}")
    return Library(tuple(shops), tuple(imported), tuple(problems))


def check_storable(scraper: Scraper) -> None:
    _key(scraper.name)
    if scraper.reads_products and not scraper.pages:
        raise InputError(f"{scraper.name} does not say which pages it reads; add --pages 'https://shop.example/*'")


def save_scraper(store: Store, scraper: Scraper) -> bool:
    """True if it replaced one of the same name."""
    check_storable(scraper)
    existed = store.exists(key := _key(scraper.name))
    rules = json.loads(dump_rules(scraper.rules))
    store.write_json(key, {"name": scraper.name, "iri": scraper.iri, "pages": scraper.pages, "rules": rules})
    return existed


def remove_scraper(store: Store, name: str) -> None:
    if not store.exists(_key(name)):
        raise InputError(f"no imported scraper is named {name!r}; `stocktake rdf list` shows them")
    store.delete(_key(name))


def _key(name: str) -> str:
    if not 0 < len(encoded := quote(name, safe="", errors="replace")) <= _NAME_LENGTH:
        raise InputError(f"the scraper's name {name[:40]!r} is empty or too long; give another with --name")
    return f"{_FOLDER}/{encoded}.json"


def _stored(store: Store, key: str, content: dict) -> Scraper:
    rules = load_rules(json.dumps(content["rules"]), f"{store.location}/{key}")
    return Scraper(content["name"], rules, tuple(content["pages"]), content["iri"])


def _shop(store: Store, site: Site) -> Shop:
    address, rules = _address(store, site), current_rules(store, site)
    hosts = [address, *site.crawl.hosts] if address else []
    pages = tuple(dict.fromkeys(pattern for host in hosts for pattern in _patterns(host)))
    scraper = Scraper(site.name, rules, pages, f"urn:stocktake:site:{site.name}") if rules else None
    return Shop(site, address, scraper)


def _address(store: Store, site: Site) -> str | None:
    """The site's own URL. For a list of URLs or for saved pages, the host of the first product."""
    source = site.source
    if given := source.homepage or source.sitemap:
        return given if is_url(given) else _archived_origin(store, site)
    if isinstance(source.urls, tuple):
        return _origin(source.urls[0])
    return _archived_origin(store, site)


def _archived_origin(store: Store, site: Site) -> str | None:
    archive = Archive(store, site.name)
    entries = (entry for day in archive.days()[-1:] for entry in archive.day(day).entries(0, 1))
    return next((_origin(entry.url or "") for entry in entries), None)


def _origin(url: str) -> str | None:
    with suppress(ValueError):
        return f"{parse_url(url).origin()}/"
    return None


def _patterns(host: str) -> list[str]:
    try:
        url = parse_url(host if "://" in host else f"http://{host}")
    except ValueError as error:
        raise InputError(f"{host!r}: {error}") from error
    name = (url.host_port_subcomponent or "").removeprefix("www.")
    names = [name] if literal_address(url.raw_host or "") else [name, f"www.{name}"]
    return [f"{scheme}://{each}/*" for each in names for scheme in ("https", "http")]
