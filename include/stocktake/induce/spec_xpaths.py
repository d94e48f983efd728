"""Candidate XPaths to the specification block, from ids, classes, headings, names and, last, position."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from stocktake.annotate.specs import steps
from stocktake.annotate.specs.runs import Run
from stocktake.annotate.specs.steps import lazy_path, path_between, steps_for, tag_of, text_test
from stocktake.annotate.specs.vocabulary import Cue, cue_of, says_specifications
from stocktake.html.pairs.cells import Cell
from stocktake.html.tree import xpath_literal

_ANCESTORS = 7
_FEW_NAMES, _MOST_NAMES = 3, 8
_NESTED = 0.6  # Reading all of a block is slower than reading its containers, and picks up more by accident.
_INNERMOST = {"div": "[not(div/div)]", "td": "[not(table)]", "li": "[not(ul)]"}
_FEW_ON_A_PAGE = ("table", "dl", "ul")


@dataclass(frozen=True)
class Anchor:
    xpath: str
    cost: float
    basis: str  # What it depends on. A fallback must depend on something else.
    nested: bool = False  # It selects a block around the containers, not the containers.


def anchors_for(runs: Sequence[Run], most: int) -> list[Anchor]:
    """The anchors that fit most pairs, cheapest first, with some of every basis."""
    support: Counter[Anchor] = Counter()
    for run in runs:
        for anchor in dict.fromkeys((*_by_marks(run), *_by_headings(run), *_by_rows(run), *_by_position(run))):
            support[anchor] += len(run.pairs)
    total = sum(len(run.pairs) for run in runs)
    ranked = sorted(support, key=lambda anchor: anchor.cost - 30 * min(1.0, support[anchor] / total))
    taken: Counter[str] = Counter()
    varied = [anchor for anchor in ranked if taken.update([anchor.basis]) or taken[anchor.basis] <= 5]
    last_resorts = [anchor for anchor in varied[most:] if anchor.basis in ("position", "heading")]
    return [*varied[:most], *last_resorts, *_by_names(runs)]


def _own_steps(container: Cell) -> list[tuple[str, float]]:
    return [(tag_of(container), 0.0), *sorted(steps_for(container), key=lambda step: step[1])[:2]]


def _by_marks(run: Run) -> Iterator[Anchor]:
    container = run.container
    for step, cost in steps_for(container):
        basis = "class" if "@class" in step else step
        yield Anchor(f"//{step}", cost, basis)
        yield Anchor(f"//{step}", cost + _NESTED, basis, nested=True)
    marked = (cell for cell in container.ancestors() if cell.tag not in ("body", "html") and steps_for(cell))
    for level, outer in enumerate(islice(marked, _ANCESTORS)):
        path = path_between(outer, container)
        for step, cost in steps_for(outer):
            cost += 0.3 + 0.25 * level + _breadth(outer, run)
            yield Anchor(f"//{step}", cost + _NESTED, step, nested=True)
            for own, own_cost in _own_steps(container):
                bare = own == "div" or own == "span"
                yield Anchor(f"//{step}//{own}", max(cost, own_cost) + 0.1 * (own != container.tag) + bare, step)
            yield Anchor(f"//{step}{lazy_path(path)}", max(cost, steps.PATH) + 0.1 * len(path), "path")


def _breadth(outer: Cell, run: Run) -> float:
    """A block that holds much else may hold other pairs on pages that we have not seen."""
    if run.area is not None and run.cue == Cue.STRONG and run.area in (outer, *outer.ancestors()):
        return 0.0
    return 1.5 if outer.size > 4 * run.container.size + 200 else 0.0


def _by_headings(run: Run) -> Iterator[Anchor]:
    container = run.container
    for text, heading in run.headings[:3]:
        chain = list(heading.chain())
        title = next((cell for cell in chain if cell.tag[0] == "h" or cell.tag in ("summary", "caption")), chain[-1])
        tag = tag_of(title)
        cost = steps.HEADING + (0 if cue_of(text) > 0 else 1)
        for test in _heading_tests(title, text):
            start = f"//{tag}[{test}]"
            if heading.parent is container:
                yield Anchor(f"{start}/ancestor::table[1]", cost, "heading")
                continue
            assert heading.parent
            reach = chain.index(title) + 3  # It leaves room for two new wrappers.
            up = "/.." * chain.index(title)
            yield Anchor(f"{start}{up}/..", cost + _NESTED + 1, "heading", nested=True)
            yield Anchor(f"{start}{up}/following-sibling::*[1]", cost + _NESTED + 3, "heading", nested=True)
            for own, own_cost in _own_steps(container):
                cost_here = max(cost, own_cost)
                if own in _FEW_ON_A_PAGE or "[" in own:
                    yield Anchor(
                        f"{start}/ancestor::*[position() <= {reach}][.//{own}][1]//{own}", cost_here + 0.1, "heading"
                    )
                    yield Anchor(f"//{own}[preceding::{tag}[1][{test}]]", cost_here + 0.2, "heading")
                    yield Anchor(f"{start}/following::{own}[1]", cost_here + 0.4, "heading")
                    after = f"{start}{up}/following-sibling::*/descendant-or-self::{own}"
                    yield Anchor(after, cost_here + 0.5, "heading")
                else:
                    yield Anchor(
                        f"{start}/ancestor::*[position() <= {reach}][.//{own}/{own}][1]",
                        cost + _NESTED + 0.5,
                        "heading",
                        nested=True,
                    )
    first = run.pairs[0].section
    if first and says_specifications(first):
        title_row = next((cell for cell in container.descendants() if cell.text.startswith(first)), None)
        if title_row is not None:
            yield _from_inside(list(title_row.chain())[-1], container, steps.HEADING, "heading")


def _from_inside(inner: Cell, container: Cell, cost: float, basis: str) -> Anchor:
    return Anchor(f"//{tag_of(inner)}[{text_test(inner)}]{_up_to(inner, container)}", cost, basis)


def _up_to(inner: Cell, container: Cell) -> str:
    between = path_between(container, inner)[:-1]
    return f"/ancestor::{tag_of(container)}[{1 + sum(cell.tag == container.tag for cell in between)}]"


def _heading_tests(title: Cell, text: str) -> Iterator[str]:
    yield text_test(title)
    words = text.split()
    if len(words) > 3 and title.tag[0] == "h":  # Such as "Specifications of the Acme Z5".
        for size in (1, 2):
            phrases = (" ".join(words[start : start + size]) for start in range(len(words)))
            if phrase := next(filter(says_specifications, phrases), None):
                yield f"contains(., {xpath_literal(phrase)})"
                return


def _by_rows(run: Run) -> Iterator[Anchor]:
    for pair in run.pairs[:2]:
        for cell in (pair.row, pair.name_cell):
            if cell is not None and run.container in cell.ancestors():
                for step, cost in steps_for(cell):
                    yield Anchor(f"//{step}{_up_to(cell, run.container)}", cost + 0.9, "rows")


def _by_position(run: Run) -> Iterator[Anchor]:
    container = run.container
    outer = next((cell for cell in container.ancestors() if cell.get("id") and cell.tag != "html"), None)
    if outer is not None:
        step, cost = min(steps_for(outer), key=lambda found: found[1])
        path = lazy_path(path_between(outer, container), positions=True)
        yield Anchor(f"//{step}{path}", max(cost, steps.POSITION), "position")
    from_root = [container, *container.ancestors()][::-1]
    yield Anchor(lazy_path(from_root), steps.POSITION - 1, "position")
    yield Anchor(lazy_path(from_root, positions=True), steps.POSITION + 1, "position")


def _by_names(runs: Sequence[Run]) -> Iterator[Anchor]:
    """The containers that hold one of a few common names."""
    holders: dict[tuple[str, str], dict[str, set[Run]]] = defaultdict(lambda: defaultdict(set))
    for run in runs:
        for pair in run.pairs[:40]:
            cell = pair.name_cell or pair.row
            if cell is None:
                test = f"text()[starts-with(normalize-space(), {xpath_literal(pair.name)})]"
                holders[tag_of(run.container), ""][test].add(run)
            elif run.container in cell.ancestors():
                test = (
                    text_test(cell) if pair.name_cell else f"starts-with(normalize-space(), {xpath_literal(pair.name)})"
                )
                holders[tag_of(cell), _up_to(cell, run.container)][test].add(run)
    for (tag, up), tests in sorted(holders.items(), key=lambda entry: -len(entry[1]))[:2]:
        # Taking the words of every block around the names would cost more than all other rules together.
        innermost = _INNERMOST.get(tag, "") if up else ""
        chosen = _covering(tests)
        # The more names the sample needs, the likelier it is that another page has none of them.
        cost = steps.CONTENT + max(0, len(chosen) - _FEW_NAMES)
        yield Anchor(f"//{tag}{innermost}[{' or '.join(chosen)}]{up}", cost, "names")


def _covering(tests: dict[str, set[Run]]) -> list[str]:
    """The commonest names, until each run has two: a page that we have not seen may lack one."""
    wanted = Counter({run: 2 for runs in tests.values() for run in runs})
    chosen: list[str] = []
    while tests and len(chosen) < _MOST_NAMES and +wanted:
        best = max(tests, key=lambda test: sum(max(0, wanted[run]) ** 2 for run in tests[test]))
        wanted.subtract(tests.pop(best))
        chosen.append(best)
    return chosen


def narrowed(anchor: Anchor, wanted: Sequence[Cell], unwanted: Sequence[Cell]) -> list[Anchor]:
    """Variants of an anchor that may leave out the unwanted containers."""
    innocent = {test for cell in wanted for test in _exclusions(cell)}
    counts = Counter(test for cell in unwanted for test in dict.fromkeys(_exclusions(cell)) if test not in innocent)
    variants = [f"{anchor.xpath}[not({test})]" for test, _ in counts.most_common(4) if not anchor.xpath.endswith("..")]
    variants += [whole for whole in [steps.whole_class_tests(anchor.xpath)] if whole != anchor.xpath]
    return [Anchor(xpath, anchor.cost + 0.7, anchor.basis, anchor.nested) for xpath in variants]


def _exclusions(container: Cell) -> Iterator[str]:
    for cell in (container, *islice(container.ancestors(), _ANCESTORS)):
        for step, cost in steps_for(cell):
            if cost < steps.STYLING:
                yield f"ancestor-or-self::{step}"
    for tag in ("h2", "h3", "h4", "summary"):
        for words in container.tree.select(container.node, f"normalize-space(preceding::{tag}[1])"):
            yield f"normalize-space(preceding::{tag}[1])={xpath_literal(str(words))}"
    first = next((cell for cell in container.descendants() if len(cell.items) == 1 and cell.size < 40), None)
    if first is not None:
        yield f"starts-with(normalize-space(), {xpath_literal(first.text)})"
