"""Three-part XPath rules: the block, its pairs, and each pair's name and value."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, product

from stocktake.annotate.specs import steps
from stocktake.annotate.specs.runs import Run
from stocktake.annotate.specs.steps import path_between, position, tag_of, tests_for
from stocktake.html.pairs.cells import Cell
from stocktake.html.pairs.model import Pair
from stocktake.rules.model import Rule, xpath

_MOST_CLASSES = 3
_ONE_CELL_ROWS = ("preceding-sibling::tr[count(*)=1][1]", "(ancestor::table[1]//tr[count(*)=1])[1]")


def part(field: str, *expressions: str) -> Rule:
    return Rule(field, tuple(map(xpath, expressions)))


def plain_pair_rules(runs: Sequence[Run]) -> Iterator[Rule]:
    """Guesses, the most lasting first. The caller keeps one that reads exactly what the layout reader does."""
    examples = [(run, pair) for run in runs for pair in run.pairs]
    layout = Counter(run.reading.layout for run, _ in examples).most_common(1)[0][0]
    forms = {"table": _table, "terms": _terms, "alternating": _alternating}.get(layout, _rows)(examples)
    sections = list(_sections(examples)) if any(pair.section for _, pair in examples) else [""]
    for (pairs, name, value), section in islice(product(forms, sections), 16):
        children = (part("name", name), part("value", value), *([part("section", section)] if section else []))
        yield Rule("pair", (xpath(pairs),), children)


Examples = list[tuple[Run, Pair]]
Form = tuple[str, str, str]


def _commonest(examples: Examples, describe: Callable[[Run, Pair], str | None]) -> str | None:
    return Counter(describe(run, pair) for run, pair in examples[:300]).most_common(1)[0][0]


def _table(examples: Examples) -> Iterator[Form]:
    name = _commonest(examples, lambda _, pair: f"*[{position(pair.name_cell, True)}]" if pair.name_cell else None)
    value = _commonest(
        examples, lambda _, pair: f"*[{position(pair.value_cells[0], True)}]" if pair.value_cells else None
    )
    if name and value:
        yield f"(tr | */tr)[{value}]", name, value
        yield f"(tr | tbody/tr)[td][{value}]", name, value
    yield "(tr | */tr)/th", ".", "following-sibling::td[1]"


def _terms(examples: Examples) -> Iterator[Form]:
    yield ".//dt", ".", "following-sibling::dd[1]"
    yield ".//dt", ".", "../dd"
    yield ".//dd", "preceding-sibling::*[1][self::dt]", "."


def _alternating(examples: Examples) -> Iterator[Form]:
    names = [pair.name_cell for _, pair in examples if pair.name_cell]
    for step in shared_steps(names):
        yield step, ".", "following-sibling::*[1]"
    yield "*[position() mod 2 = 1]", ".", "following-sibling::*[1]"


def _rows(examples: Examples) -> Iterator[Form]:
    rows = [pair.row for _, pair in examples if pair.row]
    if len(rows) < len(examples):
        return
    depths = {len(path_between(run.container, pair.row)) for run, pair in examples if pair.row}
    names = [pair.name_cell for _, pair in examples if pair.name_cell and pair.name_cell.parent is pair.row]
    values = [cell for _, pair in examples for cell in pair.value_cells]
    for step in shared_steps(rows):
        row = f".//{step}" if step not in ("div", "span") else "*/" * (max(depths) - 1) + step
        if len(names) == len(examples) and all(pair.value_cells for _, pair in examples):
            name_step, value_step = next(shared_steps(names), ""), next(shared_steps(values), "")
            if name_step and value_step and name_step != value_step and ("[" in name_step) == ("[" in value_step):
                yield row, name_step, value_step
            yield f"{row}[*[2]]", "*[1]", "*[position() > 1]"
        if all(pair.declared for _, pair in examples):
            yield f"{row}[contains(., ':')]", "substring-before(., ':')", "substring-after(., ':')"
        if len(names) == len(examples):
            yield row, "*[1]", "*[1]/following-sibling::node()"


def shared_steps(cells: Sequence[Cell], most: int = _MOST_CLASSES) -> Iterator[str]:
    """Steps that select all of these elements: by a class, by a disjunction of classes, and by the tag alone."""
    tags = {tag_of(cell) for cell in cells}
    if len(tags) != 1:
        return
    tag = tags.pop()
    left = [{test: cost for test, cost in tests_for(cell) if cost < steps.STYLING} for cell in cells[:300]]
    chosen: list[str] = []
    while left and all(left) and len(chosen) < most:
        counts = Counter(test for tests in left for test in tests)
        chosen.append(max(counts, key=lambda test: (counts[test], -len(test))))
        left = [tests for tests in left if chosen[-1] not in tests]
    if not left:
        yield f"{tag}[{' or '.join(chosen)}]"
    yield tag


def _sections(examples: Examples) -> Iterator[str]:
    run = next(run for run, pair in examples if pair.section)
    if run.reading.layout == "table":
        yield from _ONE_CELL_ROWS
        return
    titles = {pair.section for _, pair in examples}
    for step in shared_steps([cell for cell in run.container.children if cell.text.rstrip(": ") in titles], most=1):
        yield f"preceding-sibling::{step}[1]"


def block_section_rule(runs: Sequence[Run]) -> Rule | None:
    """The way from each container to its heading, where pages have several containers under different headings."""
    titles: dict[object, set[str]] = {}
    for run in runs:
        titles.setdefault(run.page, set()).update(text for text, _ in run.headings[:1])
    if 5 * sum(len(found) > 1 for found in titles.values()) < len(titles):
        return None
    headed = [run for run in runs if run.headings]
    tag = Counter(run.headings[0][1].tag for run in headed).most_common(1)[0][0]
    headed = [run for run in headed if run.headings[0][1].tag == tag]
    step = next(shared_steps([run.headings[0][1] for run in headed], most=1))
    ways = Counter(_way_to_heading(run, step) for run in headed)
    return part("section", ways.most_common(1)[0][0])


def _way_to_heading(run: Run, step: str) -> str:
    heading = run.headings[0][1]
    if heading.parent is None or heading.parent is run.container:
        return tag_of(heading)
    levels = len(path_between(heading.parent, run.container))
    return "../" * (levels - 1) + f"preceding-sibling::{step}[1]"
