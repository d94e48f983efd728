"""`stocktake doctor`"""

from __future__ import annotations

import argparse
import shutil
import sys
import uuid
from collections.abc import Callable, Iterator
from functools import partial
from importlib import metadata
from pathlib import Path

from stocktake.cli._common import add_home
from stocktake.errors import InputError, StocktakeError

_LEAST_FREE_BYTES = 2**30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_home(parser)
    parser.add_argument(
        "--sites", metavar="DIR", type=Path, help="site files (default: $STOCKTAKE_SITES or include/sites)"
    )
    parser.add_argument("--mend", action="store_true", help="set damaged files aside, and rebuild what can be rebuilt")


def run(arguments: argparse.Namespace) -> int:
    faults = 0
    for subject, probe in _probes(arguments):
        try:
            print(f"ok     {subject}: {probe()}")
        except (StocktakeError, OSError, ImportError) as error:
            faults += 1
            print(f"FAULT  {subject}: {error}")
    print(f"{faults} to mend." if faults else "All is well.")
    return int(bool(faults))


def _probes(arguments: argparse.Namespace) -> Iterator[tuple[str, Callable[[], str]]]:
    from stocktake.alerts.file import default_alerts_file
    from stocktake.sites.files import default_sites_folder, site_files

    yield "packages", _packages
    yield "Chromium", _chromium
    yield "home", partial(_home, arguments.home)
    yield "files", partial(_files, arguments.home, arguments.mend)
    yield "catalog", partial(_catalog, arguments.home)
    names: dict[str, Path] = {}
    for path in site_files(arguments.sites or default_sites_folder()):
        yield path.name, partial(_site, path, names)
    yield "the home's other sites", partial(_remembered_sites, arguments.home, names)
    if alerts := default_alerts_file(arguments.sites or default_sites_folder()):
        yield alerts.name, partial(_alerts, alerts)


def _packages() -> str:
    import duckdb
    import great_expectations

    try:
        airflow = f"Airflow {metadata.version('apache-airflow')}"
    except metadata.PackageNotFoundError:
        airflow = "no Airflow (it is the extra `airflow`)"
    python = sys.version.split()[0]
    return (
        f"Python {python}, DuckDB {duckdb.__version__}, Great Expectations {great_expectations.__version__}, {airflow}"
    )


def _chromium() -> str:
    from stocktake.browser.chromium import Chromium, find_chromium
    from stocktake.browser.render import Renderer
    from stocktake.html.document import Document

    with Renderer() as renderer:
        runs = renderer.render(Document.from_html("<p>Stocktake")).layout().runs
    if not runs or not runs[0].box.width:
        raise StocktakeError("it draws no text; install a font, such as fonts-liberation")
    return (find_chromium() or "Playwright's own") + (
        ", in its sandbox" if Chromium.has_sandbox else ", with no sandbox"
    )


def _home(home: str | None) -> str:
    from stocktake.storage import open_store

    store, key = open_store(home), f"doctor-{uuid.uuid4().hex}"
    with store.lock("doctor", wait=10):
        store.write(key, b"")
        store.delete(key)
    if not Path(store.location).is_dir():
        return f"{store.location} can be written"
    free = shutil.disk_usage(store.location).free
    if free < _LEAST_FREE_BYTES:
        raise StocktakeError(f"{store.location} has only {free / 2**20:.0f} MiB free")
    return f"{store.location} can be written, {free / 2**30:.0f} GiB free"


def _files(home: str | None, should_mend: bool) -> str:
    from stocktake.catalog.database import KEY, rebuild
    from stocktake.catalog.manifest import published_sites
    from stocktake.pipeline.mending import find_damage, is_archived_content, mend
    from stocktake.storage import open_store

    store = open_store(home)
    damage = dict(find_damage(store))
    lost = [f"{key} has lost pages, which the next night fetches again" for key in damage if is_archived_content(key)]
    mendable = [key for key in damage if not is_archived_content(key)]
    if mendable and not should_mend:
        listed = "".join(f"\n         {key}: {damage[key]}" for key in mendable)
        raise StocktakeError(f"these are damaged; run `stocktake doctor --mend`{listed}")
    notes = mend(store, mendable) if should_mend else []
    if should_mend and (store.exists(KEY) or published_sites(store)):
        rebuild(store)
    return "\n         ".join([*notes, *lost]) or "none is damaged"


def _remembered_sites(home: str | None, with_files: dict[str, Path]) -> str:
    from stocktake.pipeline.sites import remembered_site, site_names
    from stocktake.storage import open_store

    store = open_store(home)
    names = [remembered_site(store, name).name for name in site_names(store) if name not in with_files]
    return ", ".join(names) or "none"


def _alerts(path: Path) -> str:
    from stocktake.alerts.digest import sender
    from stocktake.alerts.file import load_alerts
    from stocktake.sites.secrets import resolve

    file = load_alerts(path)
    for number, address in enumerate(file.send, 1):
        try:
            if "${conn:" not in address:
                sender(resolve(address))
        except InputError as error:
            raise InputError(f"send[{number}]: {error}") from error
    return f"{len(file.alerts)} alerts, sent to {len(file.send)} addresses"


def _catalog(home: str | None) -> str:
    from stocktake.catalog.database import open_catalog
    from stocktake.storage import open_store

    if not open_store(home).exists("catalog.duckdb"):
        return "none yet"
    with open_catalog(home) as catalog:
        products, sites = catalog.sql("SELECT count(*), count(DISTINCT site) FROM products").fetchall()[0]
    return f"{products} products of {sites} sites"


def _site(path: Path, names: dict[str, Path]) -> str:
    """Checks all that can be checked without a request to the shop."""
    from stocktake.knowledge.read import read_knowledge
    from stocktake.pipeline.overrides import selector_rules
    from stocktake.sites.files import is_url, load_site
    from stocktake.sites.secrets import from_environment, resolve

    site = load_site(path)
    if names.setdefault(site.name, path) != path:
        raise InputError(f"the name {site.name} is already used in {names[site.name]}")
    selector_rules(site)
    resolve(site.model_dump_json(), lambda name: "" if name.startswith("conn:") else from_environment(name))
    location = getattr(site.source, site.source.kind)
    if isinstance(location, str) and not is_url(location) and not Path(location).exists():
        raise InputError(f"source: {location} does not exist")
    known = sum(len(read_knowledge(Path(source.file))) for source in site.knowledge if source.file)
    return f"{site.name}, from a {site.source.kind} source" + (f", with {known} known products" if known else "")
