"""Settings in YAML, as people type and paste them, checked against a model."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError

from stocktake.errors import InputError
from stocktake.text.decode import decode

Model = TypeVar("Model", bound=BaseModel)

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


def parse_yaml(content: bytes, where: str) -> Any:
    try:
        return yaml.load(_PASTED_SPACES.sub(lambda run: run[0].replace("\xa0", " "), decode(content)), _Loader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        hint = " (indent with spaces, not tabs)" if b"\t" in content else ""
        raise InputError(f"{where}, line {mark.line + 1 if mark else 1}: {error.problem}{hint}") from error
    except yaml.YAMLError as error:
        raise InputError(f"{where}: not a YAML text file") from error


def validated(model: type[Model], data: Any, where: str) -> Model:
    """Return the data as this model. Raises InputError, naming each wrong key."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        causes = dict.fromkeys(_explain(cause, model) for cause in error.errors())
        raise InputError(f"{where}: " + "; ".join(causes)) from error


def tidy_keys(data: Any, model: type[BaseModel], where: str) -> Any:
    """Keys in any letter case, with `-` for `_`. An empty value is as if absent, unless null has a meaning."""
    if isinstance(data, list):
        return [tidy_keys(item, model, where) for item in data]
    if not isinstance(data, dict):
        return data
    tidied = {}
    for written, value in data.items():
        key = str(written).strip().lower().replace("-", "_")
        if key in tidied:
            raise InputError(f"{where}: the key {key!r} is given twice")
        if value is not None or key == "schedule":
            inner = _inner_model(model, key)
            tidied[key] = tidy_keys(value, inner, where) if inner else value
    return tidied


def _inner_model(model: type[BaseModel], key: str) -> type[BaseModel] | None:
    field = model.model_fields.get(key)
    return next(_models_in(field.annotation), None) if field else None


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)


def _explain(error: Any, model: type[BaseModel]) -> str:
    path = [part for part in error["loc"] if isinstance(part, int) or "[" not in part]
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in path).lstrip(".")
    if error["type"] == "missing":
        return f"{key}: this key is required"
    if error["type"] == "extra_forbidden":
        for part in path[:-1]:
            model = _inner_model(model, str(part)) or model
        close = difflib.get_close_matches(str(path[-1]), model.model_fields, 1)
        advice = f"did you mean {close[0]}?" if close else f"the keys here are {', '.join(model.model_fields)}"
        return f"{key}: unknown key ({advice})"
    if error["type"] == "model_type":
        return f"{key}: expected keys and values here"
    return f"{key}: {error['msg'].removeprefix('Value error, ')}"
