"""JSON values that remember the selector which leads to them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from stocktake.annotate.markup.claims import Described, Place
from stocktake.rules.items import Data
from stocktake.rules.model import Option, Selector, xpath

_MAX_DEPTH = 14


@dataclass(slots=True)
class Located:
    value: Any
    path: str
    script: str  # The XPath of the script or attribute that holds the JSON.
    after: str = ""

    def get(self, key: str) -> Located:
        step = f".{key}" if re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII) else f"[{_quoted(key)}]"
        return replace(self, value=self.value[key], path=self.path + step)

    def members(self) -> list[Located]:
        """An array's members, or the value itself. They are told apart by type, since their order may change."""
        if not isinstance(self.value, list):
            return [self]
        kinds = [member.get("@type") if isinstance(member, dict) else None for member in self.value]
        alike = all(kind == kinds[0] for kind in kinds)
        return [
            replace(self, value=member, path=self.path + _member_step(kind, place, alike))
            for place, (member, kind) in enumerate(zip(self.value, kinds, strict=True))
        ]

    def objects(self, depth: int = 0) -> Iterator[Located]:
        """Every object in the value, outer ones first."""
        if isinstance(self.value, dict):
            yield self
            inner = [self.get(key) for key, value in self.value.items() if isinstance(value, (dict, list))]
        else:
            inner = self.members() if isinstance(self.value, list) else []
        for located in inner if depth < _MAX_DEPTH else []:
            yield from located.objects(depth + 1)

    def claim(self, product: Described, field: str, options: dict[str, Option] | None = None) -> None:
        if self.value is None:
            return
        item = Data(self.value) if isinstance(self.value, (dict, list)) else str(self.value)
        query = Selector("json", self.path, {"after": self.after} if self.after else {})
        product.claim(field, [item], Place(selector=xpath(self.script, query), options=options or {}))


def _member_step(kind: Any, place: int, alike: bool) -> str:
    if alike:
        return "[*]"
    return f"[?@['@type']=={_quoted(kind)}]" if isinstance(kind, str) else f"[{place}]"


def _quoted(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
