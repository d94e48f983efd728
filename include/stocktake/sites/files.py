"""Reading and writing site files."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import yaml

from stocktake.errors import InputError
from stocktake.sites.model import Site
from stocktake.sites.yaml_settings import parse_yaml, tidy_keys, validated

FORMAT_VERSION = 1


def default_sites_folder() -> Path:
    return Path(os.environ.get("STOCKTAKE_SITES") or "include/sites")


def site_files(folder: Path) -> list[Path]:
    if folder.is_file():
        return [folder]
    found = (path for path in folder.rglob("*") if path.suffix.lower() in {".yaml", ".yml"})
    return sorted(path for path in found if not any(part[0] == "." for part in path.relative_to(folder).parts))


def load_site(path: Path) -> Site:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    return parse_site(content, str(path), path.absolute().parent)


def parse_site(content: bytes, where: str, folder: Path) -> Site:
    """Read a site file's content. `where` names the file in errors. Relative paths start from `folder`."""
    data = parse_yaml(content, where)
    if not isinstance(data, dict):
        raise InputError(f"{where}: a site file needs the keys name and source")
    return site_from_data(data, where, folder)


def site_from_data(data: dict[str, Any], where: str, folder: Path) -> Site:
    data = tidy_keys(data, Site, where)
    if str(data.pop("format_version", FORMAT_VERSION)) != str(FORMAT_VERSION):
        raise InputError(f"{where}: format_version: this Stocktake reads version {FORMAT_VERSION}")
    if isinstance(source := data.get("source"), str):
        data["source"] = {_source_kind(source.strip(), folder): source}
    elif isinstance(source, list):
        data["source"] = {"urls": source}
    return _with_absolute_paths(validated(Site, data, where), where, folder)


def dump_site(site: Site) -> str:
    data = {"format_version": FORMAT_VERSION, **site.model_dump(mode="json", exclude_defaults=True)}
    return yaml.safe_dump(data, sort_keys=False, allow_unicode=True)


def site_for_url(url: str) -> Site:
    """The site that a bare address stands for."""
    _require_url(url, "the address")
    parts = urlsplit(url)
    host = (parts.hostname or "").removeprefix("www.").encode("idna").decode()
    kind = _source_kind(url, Path())
    path = parts.path if kind == "homepage" and "." not in parts.path.rsplit("/", 1)[-1] else ""
    name = re.sub(r"[^a-z0-9]+", "-", f"{host}-{parts.port or ''}-{path}".lower()).strip("-")[:100]
    return site_from_data({"name": name, "source": {kind: url}}, url, Path())


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def _source_kind(source: str, folder: Path) -> str:
    name = source.lower()
    if is_url(source):
        path = re.sub(r"^\w+://[^/]*", "", name)
        if "sitemap" in path or re.search(r"\.xml(\.gz)?$", path):
            return "sitemap"
        return "urls" if path.endswith(".txt") else "homepage"
    if (folder / Path(source).expanduser()).is_dir() or name.endswith("/"):
        return "folder"
    if name.endswith((".warc", ".warc.gz")):
        return "warc"
    if name.endswith((".txt", ".csv", ".tsv")) or (folder / source).is_file():
        return "urls"
    return "folder" if "." not in Path(name).name else "homepage"


def _require_url(url: str, where: str) -> None:
    try:
        parts = urlsplit(url)
        valid = is_url(url) and parts.hostname and parts.hostname.encode("idna") and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InputError(f"{where}: {url!r} is not an address that starts with http:// or https://")


def _with_absolute_paths(site: Site, where: str, folder: Path) -> Site:
    def absolute(path: str) -> str:
        return os.path.normpath(folder.absolute() / Path(path).expanduser())

    source, kind = site.source, site.source.kind
    location = getattr(source, kind)
    if isinstance(location, tuple) or kind in {"homepage", "sitemap"} or (kind == "urls" and is_url(location)):
        for url in location if isinstance(location, tuple) else [location]:
            _require_url(url, f"{where}: source.{kind}")
    else:
        source = source.model_copy(update={kind: absolute(location)})
    knowledge = tuple(
        known.model_copy(update={"file": absolute(known.file)}) if known.file else known for known in site.knowledge
    )
    rates = site.rates and absolute(site.rates)
    return site.model_copy(update={"source": source, "knowledge": knowledge, "rates": rates})
