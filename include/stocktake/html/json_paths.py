"""JSON values that remember the way to them, and the writing of that way as JSONPath."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

_MAX_DEPTH = 24
_PLAIN_KEY = re.compile(r"[A-Za-z_]\w*", re.ASCII)


class OfType(NamedTuple):
    """The members of an array that have this `@type`."""

    name: str


Step = str | int | OfType | None  # A key, an index, a filter, or every member.


def json_path(steps: Iterable[Step]) -> str:
    return "$" + "".join(map(_written, steps))


def _written(step: Step) -> str:
    if isinstance(step, str):
        return f".{step}" if _PLAIN_KEY.fullmatch(step) else f"[{_quoted(step)}]"
    if isinstance(step, OfType):
        return f"[?@['@type']=={_quoted(step.name)}]"
    return "[*]" if step is None else f"[{step}]"


def _quoted(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


@dataclass(slots=True, eq=False)
class Located:
    value: Any
    holder: str = ""  # The XPath of the script or attribute that holds the JSON.
    after: str = ""  # What the JSON follows in that text.
    steps: tuple[Step, ...] = ()

    @property
    def path(self) -> str:
        return json_path(self.steps)

    def get(self, key: str) -> Located:
        return Located(self.value[key], self.holder, self.after, (*self.steps, key))

    def members(self) -> list[Located]:
        """The members of an array and of the arrays in it, or else the value itself.

        Their paths go by type rather than by position, since the order may change.
        """
        if not isinstance(self.value, list) or len(self.steps) > _MAX_DEPTH:
            return [self]
        kinds = [member.get("@type") if isinstance(member, dict) else None for member in self.value]
        alike = all(kind == kinds[0] for kind in kinds)
        found = []
        for place, (member, kind) in enumerate(zip(self.value, kinds, strict=True)):
            step = None if alike else OfType(kind) if isinstance(kind, str) else place
            found += Located(member, self.holder, self.after, (*self.steps, step)).members()
        return found

    def objects(self) -> Iterator[Located]:
        """Every object in the value, outer ones first."""
        pending = [self]
        while pending:
            found = pending.pop()
            if len(found.steps) > _MAX_DEPTH:
                continue
            if isinstance(found.value, dict):
                yield found
                pending += [found.get(key) for key, value in found.value.items() if type(value) in (dict, list)][::-1]
            elif isinstance(found.value, list):
                pending += found.members()[::-1]
