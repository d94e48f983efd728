"""Candidate XPaths to a block of pairs: those to any element, and those by its heading, rows and names."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from stocktake.annotate.specs.blocks import Block
from stocktake.annotate.specs.vocabulary import cue_of, says_specifications
from stocktake.html.pairs.cells import Cell
from stocktake.html.tree import xpath_literal
from stocktake.induce.xpaths import (
    Cost,
    Path,
    paths_around,
    paths_to,
    paths_under,
    step_up,
    steps_to,
    tag_of,
    text_test,
)

_MOST_HOLDERS, _MOST_HEADINGS, _FEW_NAMES, _MOST_NAMES = 5, 3, 3, 8
# Taking the words of every element around the names would cost more time than all other rules together.
_INNERMOST = {"div": "[not(div/div)]", "td": "[not(table)]", "li": "[not(ul)]"}


def paths_to_block(block: Block) -> Iterator[Path]:
    element = block.container.node
    own = {step.basis for step in steps_to(element)}
    for path in paths_to(element, says_specifications):
        # Blocks come and go with the product, so what only stands around one says less than it does of a price.
        is_loose = path.basis not in own and not says_specifications(path.basis)
        yield path._replace(cost=path.cost + Cost.STATE * is_loose + Cost.STYLING * (path.basis == "position"))
    for heading, test, surcharge in _headings(block):
        for path in paths_under(heading.node, test, element, says_specifications):
            yield path._replace(cost=path.cost + surcharge)
    for cell in (cell for pair in block.pairs[:2] for cell in (pair.row, pair.name_cell)):
        if cell and block.container in cell.ancestors():
            for cost, step, name in steps_to(cell.node, says_specifications)[:2]:
                yield Path(cost + Cost.STATE, f"//{step}{step_up(cell.node, element)}", name)


def paths_to_holders(block: Block) -> Iterator[Path]:
    """To elements in which to read all blocks. That is slower than selecting them, and meets more by accident."""
    cells = (cell for cell in (block.container, *block.container.ancestors()) if cell.tag not in ("body", "html"))
    named = filter(None, (steps_to(cell.node, says_specifications) for cell in cells))
    for level, steps in enumerate(islice(named, _MOST_HOLDERS)):
        for cost, step, name in steps[:2]:
            cost = Cost.ANCESTOR_SHARE * cost + Cost.CONTENT + Cost.STATE * (not says_specifications(name))
            yield Path(cost + Cost.LEVEL * level, f"//{step}", name)
    for heading, test, surcharge in _headings(block):
        if block.container not in heading.ancestors():
            for path in paths_around(heading.node, test, block.container.node):
                yield path._replace(cost=path.cost + surcharge + Cost.NARROWING)


def _headings(block: Block) -> Iterator[tuple[Cell, str, float]]:
    """Each heading with a test of its words, and a surcharge."""
    headings = block.headings[:_MOST_HEADINGS]
    if (section := block.pairs[0].section) and says_specifications(section):
        inside = (cell for cell in block.container.descendants() if cell.text.startswith(section))
        headings += [(section, cell) for cell in islice(inside, 1)]
    for text, heading in headings:
        chain = list(heading.chain())
        title = next((cell for cell in chain if cell.tag[0] == "h" or cell.tag in ("summary", "caption")), chain[-1])
        surcharge = Cost.NARROWING * (1 if cue_of(text) > 0 else 2)
        yield title, text_test(title.node), surcharge
        words = text.split()
        phrases = (" ".join(words[start : start + size]) for size in (1, 2) for start in range(len(words)))
        # Such as "Specifications of the Acme Z5".
        if len(words) > 3 and title.tag[0] == "h" and (phrase := next(filter(says_specifications, phrases), None)):
            yield title, f"contains(., {xpath_literal(phrase)})", surcharge


def paths_by_names(blocks: Sequence[Block]) -> Iterator[Path]:
    """To the blocks that hold one of a few common names."""
    holders: dict[tuple[str, str], dict[str, set[Block]]] = defaultdict(lambda: defaultdict(set))
    for block in blocks:
        for pair in block.pairs[:40]:
            cell, starts = pair.name_cell or pair.row, f"starts-with(normalize-space(), {xpath_literal(pair.name)})"
            if cell is None:
                holders[tag_of(block.container.node), ""][f"text()[{starts}]"].add(block)
            elif block.container in cell.ancestors():
                test = text_test(cell.node) if pair.name_cell else starts
                holders[tag_of(cell.node), step_up(cell.node, block.container.node)][test].add(block)
    for (tag, up), tests in sorted(holders.items(), key=lambda entry: -len(entry[1]))[:2]:
        chosen = _covering(tests)
        # The more names the sample needs, the likelier it is that another page has none of them.
        cost = Cost.CONTENT + Cost.STYLING + Cost.VAGUE + Cost.PREFIX * max(0, len(chosen) - _FEW_NAMES)
        yield Path(cost, f"//{tag}{_INNERMOST.get(tag, '') * bool(up)}[{' or '.join(chosen)}]{up}", "content")


def _covering(tests: dict[str, set[Block]]) -> list[str]:
    """The commonest names, until each block has two: a page that we have not seen may lack one."""
    wanted = Counter({block: 2 for blocks in tests.values() for block in blocks})
    chosen: list[str] = []
    while tests and len(chosen) < _MOST_NAMES and +wanted:
        best = max(tests, key=lambda test: sum(max(0, wanted[block]) ** 2 for block in tests[test]))
        wanted.subtract(tests.pop(best))
        chosen.append(best)
    return chosen
