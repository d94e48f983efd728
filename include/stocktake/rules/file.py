"""The rule file: a RuleSet as readable, versioned JSON."""

from __future__ import annotations

import dataclasses
import hashlib
import json
from functools import cache
from typing import TYPE_CHECKING, Any

from stocktake.errors import InputError
from stocktake.rules.engine import CompiledRule
from stocktake.rules.model import RuleSet

if TYPE_CHECKING:
    from pydantic import TypeAdapter

FORMAT = "stocktake-rules"
FORMAT_VERSION = 1


def dump_rules(rules: RuleSet) -> str:
    content = {"format": FORMAT, "format_version": FORMAT_VERSION, "version": rules_version(rules), **_plain(rules)}
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"


def load_rules(text: str | bytes, where: str = "the rule file") -> RuleSet:
    """Read and check a rule file. `where` names it in errors."""
    from pydantic import ValidationError

    try:
        content = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where}: not valid JSON ({error})") from error
    if not isinstance(content, dict) or content.pop("format", None) != FORMAT:
        raise InputError(f'{where}: not a Stocktake rule file (it lacks "format": "{FORMAT}")')
    if str(found := content.pop("format_version", None)) != str(FORMAT_VERSION):
        raise InputError(f"{where}: format_version is {found}, and this Stocktake reads {FORMAT_VERSION}; upgrade it")
    content.pop("version", None)
    try:
        rules = _adapter().validate_python(content)
        for rule in rules.rules:
            CompiledRule(rule)
    except ValidationError as error:
        first = error.errors()[0]
        problem = "unknown key" if first["type"] == "unexpected_keyword_argument" else first["msg"]
        raise InputError(f"{where}: {'.'.join(map(str, first['loc']))}: {problem}") from error
    except InputError as error:
        raise InputError(f"{where}: {error}") from error
    return rules


def rules_version(rules: RuleSet) -> str:
    """A short digest of all that decides what the rules extract."""
    deciding = _plain(dataclasses.replace(rules, learnt_from={}))
    return hashlib.sha256(json.dumps(deciding, sort_keys=True).encode()).hexdigest()[:12]


@cache
def _adapter() -> TypeAdapter[RuleSet]:
    from pydantic import TypeAdapter

    return TypeAdapter(RuleSet)


def _plain(value: Any) -> Any:
    """JSON data, without the keys that hold their default."""
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if not dataclasses.is_dataclass(value):
        return value
    return {
        field.name: _plain(held)
        for field in dataclasses.fields(value)
        if (held := getattr(value, field.name)) != field.default and held != {}
    }
