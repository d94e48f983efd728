"""XPaths from a block to its pairs, and from each pair to its name, value and section."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, product
from typing import TypeVar

from lxml.html import HtmlElement

from stocktake.annotate.specs.blocks import Block
from stocktake.annotate.specs.features import some
from stocktake.html.pairs.cells import Cell
from stocktake.html.pairs.model import Pair
from stocktake.induce.xpaths import lineage, position, shared_steps, tag_of
from stocktake.rules.model import Rule, xpath

T = TypeVar("T")
Examples = Sequence[tuple[Block, Pair]]
Form = tuple[
    str, str, str
]  # To the pairs, and from one to its name and value. With no pairs, names and values in order.

_MOST_EXAMPLES, _MOST_GUESSES = 300, 16
_ONE_CELL_ROWS = ("preceding-sibling::tr[count(*)=1][1]", "(ancestor::table[1]//tr[count(*)=1])[1]")


def pair_readers(blocks: Sequence[Block]) -> Iterator[tuple[Rule, ...]]:
    """Guesses at the children of a rule that selects these blocks, the most lasting first."""
    examples = some([(block, pair) for block in blocks for pair in block.pairs], _MOST_EXAMPLES)
    usual = {"table": _table, "terms": _terms, "alternating": _alternating}
    forms = [*usual.get(_commonest(block.reading.layout for block, _ in examples), _rows)(examples)]
    if any(block.is_irregular for block in blocks):
        forms += _by_routes(examples)
    sections = list(_sections(examples)) if any(pair.section for _, pair in examples) else []
    for (pairs, name, value), section in islice(product(forms, [*sections, ""]), _MOST_GUESSES):
        parts = (_part("name", name), _part("value", value), *([_part("section", section)] if section else []))
        yield (Rule("pair", (xpath(pairs),), parts),) if pairs else parts


def section_reader(blocks: Sequence[Block]) -> tuple[Rule, ...]:
    """The way from each block to its heading, where pages have several blocks under different headings."""
    titles: dict[object, set[str]] = {}
    for block in blocks:
        titles.setdefault(block.page, set()).update(text for text, _ in block.headings[:1])
    if not titles or 5 * sum(len(found) > 1 for found in titles.values()) < len(titles):
        return ()
    headed = [(block.container.node, block.headings[0][1].node) for block in blocks if block.headings]
    tag = _commonest(heading.tag for _, heading in headed)
    headed = [(container, heading) for container, heading in headed if heading.tag == tag]
    step = next(shared_steps([heading for _, heading in headed], most=1))
    return (_part("section", _commonest(_way_to_heading(container, heading, step) for container, heading in headed)),)


def _way_to_heading(container: HtmlElement, heading: HtmlElement, step: str) -> str:
    if heading.getparent() is container:
        return tag_of(heading)
    levels = next(level for level, above in enumerate(container.iterancestors()) if above is heading.getparent())
    return "../" * levels + f"preceding-sibling::{step}[1]"


def _part(field: str, expression: str) -> Rule:
    return Rule(field, (xpath(expression),))


def _commonest(items: Iterable[T]) -> T:
    return Counter(items).most_common(1)[0][0]


def _steps(cells: Iterable[Cell], most: int = 3) -> Iterator[str]:
    return shared_steps([cell.node for cell in cells], most)


def _table(examples: Examples) -> Iterator[Form]:
    def column(cell_of: Callable[[Pair], Cell | None]) -> str:
        return _commonest(f"*[{position(cell.node)}]" if (cell := cell_of(pair)) else "" for _, pair in examples)

    name, value = column(lambda pair: pair.name_cell), column(lambda pair: next(iter(pair.value_cells), None))
    if name and value:
        yield f"(tr | */tr)[{value}]", name, value
        yield f"(tr | tbody/tr)[td][{value}]", name, value
    yield "(tr | */tr)/th", ".", "following-sibling::td[1]"


def _terms(examples: Examples) -> Iterator[Form]:
    yield ".//dt", ".", "following-sibling::dd[1]"
    yield ".//dt", ".", "../dd"
    yield ".//dd", "preceding-sibling::*[1][self::dt]", "."


def _alternating(examples: Examples) -> Iterator[Form]:
    for step in (*_steps(pair.name_cell for _, pair in examples if pair.name_cell), "*[position() mod 2 = 1]"):
        yield step, ".", "following-sibling::*[1]"


def _rows(examples: Examples) -> Iterator[Form]:
    rows = [pair.row for _, pair in examples if pair.row]
    if len(rows) < len(examples):
        return
    depth = max(len(lineage(block.container.node, pair.row.node)) for block, pair in examples if pair.row)
    names = [pair.name_cell for _, pair in examples if pair.name_cell and pair.name_cell.parent is pair.row]
    values = [cell for _, pair in examples for cell in pair.value_cells]
    for step in _steps(rows):
        row = f".//{step}" if step not in ("div", "span") else "*/" * (depth - 1) + step
        if len(names) == len(examples) and all(pair.value_cells for _, pair in examples):
            name_step, value_step = next(_steps(names), ""), next(_steps(values), "")
            if name_step and value_step and name_step != value_step and ("[" in name_step) == ("[" in value_step):
                yield from [(row, f".//{name_step}", f".//{value_step}")] * ("[" in name_step)
                yield row, name_step, value_step
            yield f"{row}[*[2]]", "*[1]", "*[position() > 1]"
        if all(pair.declared for _, pair in examples):
            yield f"{row}[contains(., ':')]", "substring-before(., ':')", "substring-after(., ':')"
        if len(names) == len(examples):
            yield row, "*[1]", "*[1]/following-sibling::node()"


def _sections(examples: Examples) -> Iterator[str]:
    block = next(block for block, pair in examples if pair.section)
    if block.reading.layout == "table":
        yield from _ONE_CELL_ROWS
        return
    titles = {pair.section for _, pair in examples}
    for step in _steps((cell for cell in block.container.children if cell.text.rstrip(": ") in titles), most=1):
        yield f"preceding-sibling::{step}[1]"


def _by_routes(examples: Examples) -> Iterator[Form]:
    """For any layout: the routes from the block to what a name and its value share, and on to each of them."""
    to_rows, to_names, to_values = [], [], []
    for block, pair in examples:
        if pair.name_cell and pair.value_cells:
            name, value = (lineage(block.container.node, cell.node) for cell in (pair.name_cell, pair.value_cells[0]))
            shared = sum(one is other for one, other in zip(name, value, strict=False))
            to_rows.append(name[:shared])
            to_names.append(name[shared:])
            to_values.append(value[shared:])
    if not to_rows:
        return
    rows = _route(to_rows, with_positions=False) if _commonest(map(bool, to_rows)) else ""
    if rows:  # The whole child that holds the value, else just the element of its first words.
        yield rows, _route(to_names), _route([route[:1] for route in to_values])
    yield rows, _route(to_names), _route(to_values)
    if not rows:
        for axis, turn in (("following", 1), ("preceding", 0)):
            for names in (_route(to_names), f"*[position() mod 2 = {turn}]"):
                yield names, ".", f"{axis}-sibling::*[1]"


def _route(routes: list[list[HtmlElement]], with_positions: bool = True) -> str:
    """One relative XPath for most of the routes. A step has a position only where all of them agree on it."""
    tags = _commonest(tuple(element.tag for element in route) for route in routes)
    steps = []
    for elements in zip(*(route for route in routes if tuple(each.tag for each in route) == tags), strict=True):
        step, tag = next(shared_steps(elements)), tag_of(elements[0])
        numbers = {position(element, tag) for element in elements}
        if with_positions and len(numbers) == 1 and len(elements[0].xpath(f"../{step}")) > 1:
            step = f"{tag}[{numbers.pop()}]"
        steps.append(f"descendant::{step}" if tag == "tr" else step)
    return "/".join(steps) or "text()[normalize-space()]"
