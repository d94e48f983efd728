"""Selector kinds. Each module here offers its own in a `KINDS` dictionary."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Sequence
from functools import cache

from stocktake.errors import InputError
from stocktake.html.document import Document
from stocktake.rules.items import Builder, Item, Select
from stocktake.rules.model import Selector


@cache
def kinds() -> dict[str, Builder]:
    modules = [importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)]
    return {kind: builder for module in modules for kind, builder in module.KINDS.items()}


def compile_selectors(selectors: Sequence[Selector]) -> Select:
    compiled = [_compile(selector) for selector in selectors]
    if len(compiled) == 1:
        return compiled[0]
    return lambda item, document: [found for select in compiled for found in select(item, document)]


def _compile(selector: Selector) -> Select:
    if selector.kind not in kinds():
        raise InputError(f"unknown selector kind {selector.kind!r}; the kinds are {', '.join(sorted(kinds()))}")
    try:
        select = kinds()[selector.kind](selector)
    except (ValueError, TypeError) as error:
        raise InputError(f"invalid {selector.kind} selector {selector.value!r}: {error}") from error
    if not selector.then:
        return select
    rest = compile_selectors(selector.then)

    def piped(item: Item, document: Document) -> list[Item]:
        return [final for found in select(item, document) for final in rest(found, document)]

    return piped
