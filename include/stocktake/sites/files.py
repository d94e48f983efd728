"""Reading and writing site files."""

from __future__ import annotations

import codecs
import difflib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args
from urllib.parse import urlsplit

import yaml
from pydantic import BaseModel, ValidationError

from stocktake.errors import InputError
from stocktake.sites.model import Site

FORMAT_VERSION = 1
# Text copied from a web page has no-break spaces in its indents and after its colons.
_PASTED_SPACES = re.compile(r"^[ \xa0-]*(?:[\w-]+:[ \xa0]+)?", re.MULTILINE)


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Leaves scalars as typed, so that `19.90`, `007` and `no` reach the model unharmed, and refuses repeated keys."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key.value, str) and key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"the key {key.value!r} is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


for _kind in ("int", "float", "bool", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_kind}", lambda loader, node: node.value)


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
    """`where` names the file in errors. Relative paths start from `folder`."""
    try:
        data = yaml.load(_PASTED_SPACES.sub(lambda run: run[0].replace("\xa0", " "), _text(content)), _Loader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        hint = " (indent with spaces, not tabs)" if b"\t" in content else ""
        raise InputError(f"{where}, line {mark.line + 1 if mark else 1}: {error.problem}{hint}") from error
    except (yaml.YAMLError, UnicodeError) as error:
        raise InputError(f"{where}: not a YAML text file") from error
    if not isinstance(data, dict):
        raise InputError(f"{where}: a site file needs the keys name and source")
    return site_from_data(data, where, folder)


def site_from_data(data: dict[str, Any], where: str, folder: Path) -> Site:
    data = _tidy(data, Site, where)
    if str(data.pop("format_version", FORMAT_VERSION)) != str(FORMAT_VERSION):
        raise InputError(f"{where}: format_version: this Stocktake reads version {FORMAT_VERSION}")
    if isinstance(source := data.get("source"), str):
        data["source"] = {_source_kind(source.strip(), folder): source}
    elif isinstance(source, list):
        data["source"] = {"urls": source}
    try:
        site = Site.model_validate(data)
    except ValidationError as error:
        raise InputError(f"{where}: " + "; ".join(dict.fromkeys(map(_explain, error.errors())))) from error
    return _with_absolute_paths(site, where, folder)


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


def _text(content: bytes) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252")


def _tidy(data: Any, model: type[BaseModel], where: str) -> Any:
    """Keys in any letter case, with `-` for `_`. An empty value is as if absent, unless null has a meaning."""
    if isinstance(data, list):
        return [_tidy(item, model, where) for item in data]
    if not isinstance(data, dict):
        return data
    tidied = {}
    for written, value in data.items():
        key = str(written).strip().lower().replace("-", "_")
        if key in tidied:
            raise InputError(f"{where}: the key {key!r} is given twice")
        if value is not None or key == "schedule":
            inner = _inner_model(model, key)
            tidied[key] = _tidy(value, inner, where) if inner else value
    return tidied


def _inner_model(model: type[BaseModel], key: str) -> type[BaseModel] | None:
    field = model.model_fields.get(key)
    return next(_models_in(field.annotation), None) if field else None


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)


def _explain(error: Any) -> str:
    path = [part for part in error["loc"] if isinstance(part, int) or "[" not in part]
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in path).lstrip(".")
    if error["type"] == "missing":
        return f"{key}: this key is required"
    if error["type"] == "extra_forbidden":
        model: type[BaseModel] = Site
        for part in path[:-1]:
            model = _inner_model(model, str(part)) or model
        close = difflib.get_close_matches(str(path[-1]), model.model_fields, 1)
        advice = f"did you mean {close[0]}?" if close else f"the keys here are {', '.join(model.model_fields)}"
        return f"{key}: unknown key ({advice})"
    if error["type"] == "model_type":
        return f"{key}: expected keys and values here"
    return f"{key}: {error['msg'].removeprefix('Value error, ')}"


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
