"""What selectors take and give."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from stocktake.html.document import Document
from stocktake.html.tree import Node
from stocktake.rules.model import Selector

Item = Any  # A Node, a str, a Span or a Data. Never None.
Select = Callable[[Item, Document], list[Item]]
Builder = Callable[[Selector], Select]  # Raises ValueError for an argument that it cannot use.


@dataclass(slots=True)
class Span:
    """Consecutive nodes and strings that no element encloses, such as one line between two `<br>`."""

    parts: list[Node | str]


@dataclass(slots=True)
class Data:
    """A JSON object or array."""

    value: Any


def is_node(item: Item) -> bool:
    return not isinstance(item, (str, Span, Data))


def text_of_item(item: Item, document: Document) -> str:
    if isinstance(item, str):
        return item
    if isinstance(item, Span):
        return document.tree.text_of_parts(item.parts)
    if isinstance(item, Data):
        return json.dumps(item.value, ensure_ascii=False)
    return document.tree.text(item)
