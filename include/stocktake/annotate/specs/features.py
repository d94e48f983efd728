"""What a group of blocks shows by itself, as features for the model. Most are shares from 0 to 1."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache
from itertools import islice, takewhile
from typing import TYPE_CHECKING, TypeVar

from stocktake.annotate.specs.blocks import Block
from stocktake.annotate.specs.groups import BlockGroup, is_price
from stocktake.annotate.specs.vocabulary import Cue, fold, kind_of_name
from stocktake.html.pairs.cells import Cell
from stocktake.html.pairs.model import Pair
from stocktake.text.lexicon import words
from stocktake.text.quantities import parse_value, same_value

if TYPE_CHECKING:
    from stocktake.knowledge.base import KnownProduct

T = TypeVar("T")
Features = dict[str, float]

_SENTENCE = re.compile(r"\{\{|\$\{|[!。！]|[a-z]{3}\. [A-Z]|[a-z]{5}\.$")
_SAME_PAGE = re.compile("$|#|javascript:")
_PICKER_CLASS = re.compile(
    r"picker|swatch|chooser|selector|selected|selectable|\bradio|(size|colou?r|sku)[-_]*select", re.I
)
_CHOICE_ATTRIBUTE = re.compile(r"for|onclick|tabindex|data-\w*(value|option|variant|sku|size|colou?r)[\w-]*")
_IDENTIFIER = re.compile(r"[a-z]+[A-Z][A-Za-z\d]*|[A-Za-z\d]*_\w+|data-[\w-]+")
_NUMBER = re.compile(r"\d[\d.,]*")
_COUNT = re.compile(r"[(\[]\s*\d+\s*[)\]]|\d{1,3}")
_MOST_PAIRS, _MOST_BLOCKS, _MOST_CHOICES = 300, 20, 8  # That are looked at.
_SHORT, _LARGEST_CARD = 80, 600  # In characters.
_FULL_SHEET = 32  # Pairs.


def features_of(group: BlockGroup, page_count: int, known_names: Collection[str]) -> Features:
    """`known_names` are the knowledge base's, folded."""
    pairs = some([pair for block in group.blocks for pair in block.pairs], _MOST_PAIRS)
    return (
        _of_blocks(group, some(group.blocks))
        | _of_pairs(group, pairs)
        | _repetition(group, page_count)
        | _knowledge(group, pairs, known_names)
    )


def some(items: Sequence[T], most: int = _MOST_BLOCKS) -> Sequence[T]:
    return items[:: 1 + len(items) // (most + 1)]


def share(items: Collection[T], test: Callable[[T], object]) -> float:
    return sum(1 for item in items if test(item)) / len(items) if items else 0.0


def _size(pairs: float) -> float:
    return math.log(1 + min(pairs, _FULL_SHEET), 1 + _FULL_SHEET)


def _of_blocks(group: BlockGroup, blocks: Sequence[Block]) -> Features:
    layout, first = blocks[0].reading.layout, blocks[0]
    around = (first.container, *first.container.ancestors(), first.pairs[0].row)
    is_marked = any(cell and first.page.mark_cue(cell) == group.cue for cell in around)
    return {
        "size": _size(group.pairs_a_page),
        "table": layout in ("table", "terms") or first.is_irregular,
        "json": layout == "json",
        "scattered": (1 - len(group.by_page) / len(group.blocks)) * share(blocks, lambda block: len(block.pairs) < 3),
        "prose": group.is_prose,
        "wide": share(blocks, lambda block: block.reading.wide),
        "in_card": share(blocks, lambda block: _is_in_a_card(block.container) and _has_namesake(block)),
        "uniform": share(blocks, _is_uniform),
        "has_price": share(blocks, lambda block: any(is_price(pair.value) for pair in block.pairs)),
        "cue_strong": group.cue == Cue.STRONG,
        "cue_against": group.cue == Cue.AGAINST,
        "long_but_against": (group.cue == Cue.AGAINST) * _size(group.pairs_a_page),
        "class_strong": is_marked and group.cue == Cue.STRONG,
        "class_against": is_marked and group.cue == Cue.AGAINST,
    }


def _of_pairs(group: BlockGroup, pairs: Sequence[Pair]) -> Features:
    kinds = Counter(kind_of_name(pair.name) for pair in pairs)
    plain = [pair for pair in pairs if len(pair.value) < _SHORT and not _is_no_name(pair.name)]
    attributes = sum(kind_of_name(pair.name) == "attribute" for pair in plain) / len(pairs)
    quantities = sum(bool((typed := parse_value(pair.value)) and typed.unit) for pair in plain) / len(pairs)
    return {
        "declared": share(pairs, lambda pair: pair.declared),
        "odd_names": share(pairs, lambda pair: _is_no_name(pair.name)),
        "wordy_names": share(pairs, lambda pair: pair.name.count(" ") > 4),
        "code_names": share(pairs, lambda pair: _IDENTIFIER.fullmatch(pair.name)),
        "quantities": quantities,
        "quantity_count": _size(quantities * group.pairs_a_page),
        "prices": share(pairs, lambda pair: is_price(pair.value)),
        "lead_times": share(pairs, lambda pair: len(pair.value) < _SHORT and words("measure_day").search(pair.value)),
        "controls": share(pairs, _has_control),
        "links": share(pairs, _is_link),
        "long_values": share(pairs, lambda pair: len(pair.value) > _SHORT),
        "attributes": attributes,
        "attribute_count": _size(attributes * group.pairs_a_page),
        "offer_names": kinds["offer"] / len(pairs),
        "unrelated_names": kinds["unrelated"] / len(pairs),
    }


def _repetition(group: BlockGroup, page_count: int) -> Features:
    """In a specification, names repeat across pages while values vary. In reviews and cards they repeat on one page."""
    present = len(group.by_page)
    copies = Counter(key for keys in group.keys.values() for key in keys)
    repeated = sum(count for count in group.names.values() if count > 1) / group.names.total()
    fixed = sum(count for count in copies.values() if count >= max(2, 0.8 * present)) / copies.total()
    return {
        "constant": group.is_constant,
        "absent": 1 - present / page_count,
        "only_page": page_count == 1,
        "new_names": (1 - repeated) * (present > 1),
        "fixed_pairs": fixed,
        "varying_sheet": _size(group.pairs_a_page * repeated * (1 - fixed)),
        "restated": 1 - group.names.total() / copies.total(),
        "echoed": _echoed(group),
    }


def _echoed(group: BlockGroup) -> float:
    """The share of names that another block of the page has too, as the cards of other products do."""
    echoed = total = 0
    for blocks in group.by_page.values():
        counts = Counter(name for keys in {block.keys for block in blocks} for name in {name for name, _ in keys})
        echoed += sum(count for count in counts.values() if count > 1)
        total += counts.total()
    return echoed / total


def _knowledge(group: BlockGroup, pairs: Sequence[Pair], known_names: Collection[str]) -> Features:
    agreeing = total = 0
    for page, blocks in group.by_page.items():
        if page.product:
            agreeing += _known_values([pair for block in blocks for pair in block.pairs], page.product)
            total += max(3, len(page.product.features))
    named = share(pairs, lambda pair: fold(pair.name) in known_names)
    return {"known_names": named, "known_values": agreeing / total if total else 0.0}


def _known_values(pairs: Iterable[Pair], product: KnownProduct) -> int:
    """How many of the product's known values are among the pairs."""
    values = {pair.value for pair in pairs if len(pair.value) < 200}
    folded = set(map(fold, values))
    quantities = [value for value in values if len(value) < 30 and value[:1].isdigit()]
    return sum(
        fold(known) in folded or (known[:1].isdigit() and any(same_value(known, value) for value in quantities))
        for known in product.features.values()
    )


def _is_in_a_card(container: Cell) -> bool:
    """It stands in one of several small like elements, under a link to another page."""
    for card in container.ancestors():
        if card.size > _LARGEST_CARD or card.parent is None:
            break
        if sum(isinstance(item, Cell) and item.look == card.look for item in card.parent.items[:10]) > 1:
            before = takewhile(lambda cell: cell is not container, card.descendants())
            if any(cell.tag == "a" and not _SAME_PAGE.match(cell.get("href")) for cell in before):
                return True
    return False


def _has_namesake(block: Block) -> bool:
    return any(other is not block and other.pairs[0].name == block.pairs[0].name for other in block.page.blocks)


def _is_uniform(block: Block) -> bool:
    """Numbers of one form under names of no attribute, as in ratings and the stock of each branch."""
    forms = {_NUMBER.sub("0", pair.value) for pair in block.pairs}
    if len(block.pairs) < 3 or len(forms) > 1 or "0" not in min(forms):
        return False
    return share(block.pairs, lambda pair: kind_of_name(pair.name) == "attribute") < 0.5


@lru_cache(maxsize=50_000)
def _is_no_name(name: str) -> bool:
    digits = sum(character.isdigit() for character in name)
    wordy = len(name) > 60 or name.count(" ") > 8 or _SENTENCE.search(name) is not None
    return wordy or 3 * digits > len(name) or (name[0].isdigit() and " " in name[:3]) or is_price(name)


def _is_link(pair: Pair) -> bool:
    """An entry of a menu, a filter with its count or another product; not a name that links to its explanation."""
    if pair.declared or not _leads_away(pair.name_cell or pair.row):
        return False
    is_plain = bool(pair.value_cells) and not _leads_away(pair.value_cells[0])
    return not is_plain or pair.name.count(" ") > 3 or bool(_COUNT.fullmatch(pair.value))


def _leads_away(cell: Cell | None) -> bool:
    around = (*cell.chain(), *islice(cell.ancestors(), 3)) if cell else ()
    return any(each.tag in ("a", "button") for each in around)


def _has_control(pair: Pair) -> bool:
    row = pair.row if pair.row and pair.row.tag != "tr" else pair.name_cell
    return (row is not None and row.control) or any(cell.control or _is_picker(cell) for cell in pair.value_cells)


def _is_picker(cell: Cell) -> bool:
    """Sizes or colours to choose from, which shops build from any element."""
    choices = [cell, *islice(cell.descendants(), _MOST_CHOICES)]
    if cell.tag == "button" or sum(inner.tag == "button" for inner in choices) > 1:
        return True
    return any(
        _PICKER_CLASS.search(inner.get("class"))
        or inner.get("role") in ("radio", "radiogroup", "option", "listbox")
        or (inner.tag in ("li", "label") and any(_CHOICE_ATTRIBUTE.fullmatch(name) for name in inner.node.attrib))
        for inner in choices
    )
