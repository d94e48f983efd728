"""How much a family of runs looks like the specification. Each source of evidence adds to its log-odds."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache
from itertools import islice, takewhile
from typing import TYPE_CHECKING

from stocktake.annotate.specs.families import Family
from stocktake.annotate.specs.runs import Run, SpecPage
from stocktake.annotate.specs.vocabulary import Cue, fold, holds_price, kind_of_name
from stocktake.html.pairs.cells import Cell
from stocktake.html.pairs.model import Pair
from stocktake.text.quantities import same_value

if TYPE_CHECKING:
    from stocktake.knowledge.base import KnownProduct

_PRIOR = -3.0
_CUES = {Cue.AGAINST: -5.0, Cue.NONE: 0.0, Cue.WEAK: 1.0, Cue.STRONG: 3.0}
_LAYOUTS = {"table": 1.5, "terms": 1.5, "aligned": 1.5, "rows": 0.5, "json": 0.5, "phrases": -1.0}
_FEWEST_TO_TELL_REPETITION = 3
_SENTENCE = re.compile(r"\{\{|\$\{|[!。！]|[a-z]{3}\. [A-Z]|[a-z]{5}\.$")
_SAME_PAGE = re.compile("$|#|javascript:")
_PICKER_CLASS = re.compile(
    r"picker|swatch|chooser|selector|selected|selectable|\bradio|(size|colou?r|sku)[-_]*select", re.I
)
_CHOICE_ATTRIBUTE = re.compile(r"for|onclick|tabindex|data-\w*(value|option|variant|sku|size|colou?r)[\w-]*")
_MOST_CHOICES = 8
_NUMBER = re.compile(r"\d[\d.,]*")
_COUNT = re.compile(r"[(\[]\s*\d+\s*[)\]]|\d{1,3}")
_MOST_PAIRS_WEIGHED, _MOST_RUNS_WEIGHED = 600, 20
_LARGEST_CARD = 600  # In characters.


def weigh(family: Family, pages: Sequence[SpecPage], known_names: Collection[str]) -> None:
    """`known_names` are the knowledge base's, folded."""
    pairs = [pair for run in family.runs for pair in run.pairs]
    pairs = pairs[:: 1 + len(pairs) // _MOST_PAIRS_WEIGHED]
    family.evidence = {
        "prior": _PRIOR,
        "structure": _structure(family, pairs),
        "headings": _CUES[family.cue],
        "names": _names(family, pairs),
        "repetition": _repetition(family, pages),
        "knowledge": _knowledge(family, pairs, known_names),
    }


def _share(pairs: Sequence[Pair], test: Callable[[Pair], object]) -> float:
    return sum(1 for pair in pairs if test(pair)) / len(pairs)


def _structure(family: Family, pairs: list[Pair]) -> float:
    runs = family.runs
    some = runs[:: 1 + len(runs) // _MOST_RUNS_WEIGHED]
    count = sum(len(run.pairs) for run in runs)
    distinct = sum(len(family.keys_on(page)) for page in family.by_page)
    layout = sum(_LAYOUTS.get(run.reading.layout, 0.0) * len(run.pairs) for run in runs) / count
    strays = sum(run.reading.strays for run in runs)
    wide = sum(len(run.pairs) for run in runs if run.reading.wide) / count
    cards = sum(_is_in_a_card(run.container) and _has_namesake(run) for run in some)
    # Reviews and related products say the same names again and again on one page.
    restated = 1 - sum(family.names.values()) / distinct
    return (
        0.8 * math.log2(min(distinct / len(family.by_page), 40))
        + layout
        + 0.25 * _share(pairs, lambda pair: pair.declared)
        + 0.25 * _share(pairs, lambda pair: pair.declared and pair.name_cell)
        - 1.5 * strays / (strays + count)
        - 2 * wide
        - 6 * max(0.0, restated - 0.15)
        - (2 if family.cue == Cue.STRONG else 6) * max(0.0, _echoed(family) - 0.4)
        - 3 * cards / len(some)
        - 3 * sum(map(_is_uniform, some)) / len(some)
        - 6 * _share(pairs, _is_implausible)
        - 1.5 * _share(pairs, _has_linked_name)
        - 2 * _share(pairs, lambda pair: len(pair.value) > 150)
    )


def _echoed(family: Family) -> float:
    """The share of names that another run of the page has too, as the cards of other products do."""
    echoed = total = 0
    for runs in family.by_page.values():
        counts = Counter(name for keys in {run.keys for run in runs} for name in {name for name, _ in keys})
        echoed += sum(count for count in counts.values() if count > 1)
        total += counts.total()
    return echoed / total


def _is_in_a_card(container: Cell) -> bool:
    """It stands in one of several small like blocks, under a link to another page."""
    for card in container.ancestors():
        if card.size > _LARGEST_CARD or card.parent is None:
            break
        if sum(isinstance(item, Cell) and item.look == card.look for item in card.parent.items[:10]) > 1:
            before = takewhile(lambda cell: cell is not container, card.descendants())
            if any(cell.tag == "a" and not _SAME_PAGE.match(cell.get("href")) for cell in before):
                return True
    return False


def _has_namesake(run: Run) -> bool:
    return any(other is not run and other.pairs[0].name == run.pairs[0].name for other in run.page.runs)


def _is_implausible(pair: Pair) -> bool:
    if _is_no_name(pair.name) or (len(pair.value) < 60 and holds_price(pair.value)):
        return True
    row = pair.row if pair.row and pair.row.tag != "tr" else pair.name_cell
    if (row is not None and row.control) or any(cell.control or _is_picker(cell) for cell in pair.value_cells):
        return True
    return _has_linked_name(pair) and not _is_glossary_entry(pair)


def _has_linked_name(pair: Pair) -> bool:
    return not pair.declared and _leads_away(pair.name_cell or pair.row)


def _is_glossary_entry(pair: Pair) -> bool:
    """A short name that links to its explanation, as against a menu, a filter with its count or another product."""
    plain = bool(pair.value_cells) and not _leads_away(pair.value_cells[0])
    return plain and pair.name.count(" ") < 4 and not _COUNT.fullmatch(pair.value)


@lru_cache(maxsize=50_000)
def _is_no_name(name: str) -> bool:
    digits = sum(character.isdigit() for character in name)
    wordy = len(name) > 60 or name.count(" ") > 8 or _SENTENCE.search(name) is not None
    return wordy or 3 * digits > len(name) or (name[0].isdigit() and " " in name[:3]) or holds_price(name)


def _leads_away(cell: Cell | None) -> bool:
    if cell is None:
        return False
    around = [*cell.chain(), *[parent for parent, _ in zip(cell.ancestors(), range(3), strict=False)]]
    return any(inner.tag in ("a", "button") for inner in around)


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


def _is_uniform(run: Run) -> bool:
    """Numbers of one form under names of no attribute, as in ratings and the stock of each branch."""
    forms = {_NUMBER.sub("0", pair.value) for pair in run.pairs}
    if len(run.pairs) < 3 or len(forms) > 1 or "0" not in min(forms):
        return False
    return 2 * sum(kind_of_name(pair.name) == "attribute" for pair in run.pairs) < len(run.pairs)


def _names(family: Family, pairs: list[Pair]) -> float:
    kinds = Counter(kind_of_name(pair.name) for pair in pairs)
    attributes, offer, foreign = (kinds[kind] / len(pairs) for kind in ("attribute", "offer", "foreign"))
    short = sum(len(pair.value) < 80 for pair in pairs) / len(pairs)
    on_a_page = family.pairs_a_page * attributes * short
    return (
        2 * min(1.0, 2 * attributes)
        + 0.6 * min(on_a_page, 2.5)
        - 8 * max(0.0, offer - 0.25)
        - 7 * max(0.0, foreign - 0.1)
    )


def _repetition(family: Family, pages: Sequence[SpecPage]) -> float:
    """Names repeat across pages while values vary."""
    if family.constant:
        return -4.0
    if len(pages) < _FEWEST_TO_TELL_REPETITION:
        return 0.5
    present = len(family.by_page)
    if present == 1:
        return -1.0
    repeated = sum(count for count in family.names.values() if count > 1) / family.names.total()
    copies = Counter(key for page in family.by_page for key in family.keys_on(page))
    fixed = sum(count for count in copies.values() if count >= max(3, 0.8 * present)) / copies.total()
    terse = sum(count for (_, value), count in copies.items() if len(value) < 80) / copies.total()
    sheet_like = repeated * (1 - fixed) * terse * min(1.0, (copies.total() / present - 1) / 4)
    return 3 * repeated - 1.5 + 2.5 * sheet_like - 6 * max(0.0, fixed - 0.5)


def _knowledge(family: Family, pairs: list[Pair], known_names: Collection[str]) -> float:
    named = _share(pairs, lambda pair: fold(pair.name) in known_names)
    agreeing = total = 0
    for page, runs in family.by_page.items():
        if page.product and len(pairs) > 1:
            agreeing += agreement([pair for run in runs for pair in run.pairs], page.product)
            total += max(3, len(page.product.features))
    return 1.5 * min(1.0, 2 * named) + (3 * min(1.0, 2 * agreeing / total) if total else 0.0)


def agreement(pairs: Iterable[Pair], product: KnownProduct) -> int:
    """How many of the product's known values are among the pairs."""
    values = {pair.value for pair in pairs if len(pair.value) < 200}
    folded = set(map(fold, values))
    quantities = [value for value in values if len(value) < 30 and value[:1].isdigit()]
    return sum(
        fold(known) in folded or (known[:1].isdigit() and any(same_value(known, value) for value in quantities))
        for known in product.features.values()
    )
