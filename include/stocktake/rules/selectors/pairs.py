"""Selectors for pairs in layouts that XPath 1.0 cannot take apart, such as lines between `<br>` and spanned rows."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from stocktake.html.document import Document
from stocktake.html.pairs.cells import Cell
from stocktake.html.pairs.model import LAYOUTS, Pair
from stocktake.html.pairs.reader import containers, headings_before, read
from stocktake.rules.items import Builder, Data, Item, Select, Span, is_node
from stocktake.rules.model import Selector

_PARTS = ("name", "value", "section")


@dataclass(slots=True)
class PairItem(Span):
    name: str
    value: str
    section: str | None


def pairs_in(block: Cell, layouts: Collection[str], nested: bool) -> list[tuple[Pair, str | None]]:
    """A block's pairs, each with its section."""
    if not nested:
        reading = read(block)
        return [(pair, pair.section) for pair in reading.pairs] if reading and reading.layout in layouts else []
    found = []
    for container in containers(block, layouts):
        reading = read(container)
        assert reading
        heading = next((text for text, _ in headings_before(container, block)), None)
        found += [(pair, pair.section or heading) for pair in reading.pairs]
    return found


def _pairs(selector: Selector) -> Select:
    """The pairs of a block in the layouts named, or in any; or the members of a JSON object.

    With the option `nested`, the pairs of the block's descendants too.
    """
    layouts = frozenset(selector.value.split() or LAYOUTS)
    if unknown := layouts.difference(LAYOUTS):
        raise ValueError(f"{min(unknown)!r} is no layout; the layouts are {', '.join(LAYOUTS)}")
    nested = bool(selector.options.get("nested"))

    def select(item: Item, document: Document) -> list[Item]:
        if isinstance(item, Data) and isinstance(item.value, dict):
            entries = ((name, _json_text(value)) for name, value in item.value.items())
            return [PairItem([f"{name}: {value}"], name, value, None) for name, value in entries]
        if not is_node(item):
            return []
        block = Cell(document.tree, item)
        found = [
            PairItem([pair.row.node] if pair.row else [f"{pair.name}: {pair.value}"], pair.name, pair.value, section)
            for pair, section in pairs_in(block, layouts, nested)
        ]
        block.release()
        return found

    return select


def _json_text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(filter(None, map(_json_text, value)))
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None or isinstance(value, dict) else str(value)


def _part(selector: Selector) -> Select:
    """The name, value or section of what a `pairs` selector found."""
    part = selector.value
    if part not in _PARTS:
        raise ValueError(f"a pair's parts are {', '.join(_PARTS)}")

    def select(item: Item, document: Document) -> list[Item]:
        text = getattr(item, part) if isinstance(item, PairItem) else None
        return [text] if text else []

    return select


KINDS: dict[str, Builder] = {"pairs": _pairs, "part": _part}
