"""The sites that a home remembers."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from stocktake.errors import InputError
from stocktake.sites.files import (
    default_sites_folder,
    dump_site,
    is_url,
    load_site,
    parse_site,
    site_files,
    site_for_url,
)
from stocktake.sites.model import Site
from stocktake.storage import Store


def remember_site(store: Store, site: Site) -> None:
    store.write(_key(site.name), dump_site(site).encode())


def remember_site_file(store: Store, name: str, path: Path) -> None:
    """So that a run by name reads the user's later edits."""
    store.write_json(_origin_key(name), {"path": str(path.resolve())})


def known_sites(store: Store) -> list[Site]:
    """Return the remembered sites, but for those whose copy is damaged. Their next run writes it again."""
    sites = []
    for name in site_names(store):
        with suppress(InputError):
            sites.append(remembered_site(store, name))
    return sites


def find_site(store: Store, given: str) -> Site:
    """A site from its address, its file or its name."""
    if is_url(given):
        site = site_for_url(given)
        same = (known for known in known_sites(store) if _address(known) == _address(site))
        known = next(same, None)
        return find_site(store, known.name) if known else site
    path = Path(given)
    if path.is_file():
        return load_site(path)
    if path.suffix.lower() in {".yaml", ".yml"}:
        raise InputError(f"{given}: no such site file")
    if file := site_file_of(store, given):
        return load_site(file)
    if given in site_names(store):
        return remembered_site(store, given)
    files = site_files(default_sites_folder())
    names = ", ".join(sorted({*site_names(store), *(file.stem for file in files)})) or "none"
    hint = f" For an address, write https://{given}." if "." in given and not path.exists() else ""
    if path.is_dir():
        hint = f" For a folder of saved pages, write a site file with `source: {given}`."
    raise InputError(f"{given} is no site file, address or known site (known: {names}).{hint}")


def site_file_of(store: Store, name: str) -> Path | None:
    """The file that the site was last run from, else its file in the sites folder. It outranks the home's copy."""
    is_known = name in site_names(store)
    origin = Path((store.read_json(_origin_key(name)) or {}).get("path", "") if is_known else "")
    if origin.is_file() and load_site(origin).name == name:
        return origin
    for file in sorted(site_files(default_sites_folder()), key=lambda file: file.stem != name):
        if file.stem == name and not is_known:
            return file
        try:
            if load_site(file).name == name:
                return file
        except InputError:
            if file.stem == name:
                raise
    return None


def _address(site: Site) -> str:
    return str(getattr(site.source, site.source.kind)).rstrip("/")


def site_names(store: Store) -> list[str]:
    return [name for name in store.children("sites") if store.exists(_key(name))]


def remembered_site(store: Store, name: str) -> Site:
    content, where = store.read(_key(name)), f"{store.location}/{_key(name)}"
    if not content.endswith(b"\n"):  # YAML that is cut short may still be valid, with half an address.
        raise InputError(f"{where} is cut short; `stocktake run` with the site's file or address writes it again")
    return parse_site(content, where, Path())


def _key(name: str) -> str:
    return f"sites/{name}/site.yaml"


def _origin_key(name: str) -> str:
    return f"sites/{name}/site-file.json"
