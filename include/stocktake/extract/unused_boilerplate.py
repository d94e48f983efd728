"""Which of a shop's repeated stretches no rule looks at."""

from __future__ import annotations

from collections.abc import Sequence

from stocktake.errors import PageError
from stocktake.html.boilerplate import Stretch, repeated_stretches
from stocktake.html.document import Document, FastPath
from stocktake.html.page import Page
from stocktake.rules.engine import CompiledRule, Match
from stocktake.rules.items import is_node
from stocktake.rules.model import RuleSet

_PAGES_TRIED = 2
_MOST_TRIALS = 24


def unused_stretches(rules: RuleSet, sample: Sequence[Page]) -> tuple[Stretch, ...]:
    """Every rule is tried, fallbacks too. A stretch is the same on each page, so what a rule finds in it is too."""
    sample = [page for page in sample if not page.error]
    if len(sample) <= _PAGES_TRIED:
        return ()
    compiled = [CompiledRule(rule) for rule in rules.rules]

    def selected(stretches: list[Stretch]) -> list[object]:
        documents = (Document(page, FastPath(rules.known_slips, tuple(stretches))) for page in sample[:_PAGES_TRIED])
        return [_shown(rule.matches(document), document) for document in documents for rule in compiled]

    unused: list[Stretch] = []
    try:
        untried = [repeated_stretches([page.body for page in sample], Document(sample[0]).html)]
        whole = selected([])
        for _ in range(_MOST_TRIALS):
            if not untried:
                break
            group = untried.pop()
            if selected(unused + group) == whole:
                unused += group
            elif len(group) > 1:
                untried += [group[len(group) // 2 :], group[: len(group) // 2]]
    except (PageError, RecursionError):
        return ()
    return tuple(unused)


def _shown(matches: list[Match], document: Document) -> list[object]:
    return [
        (
            document.tree.html(match.item) if is_node(match.item) else match.text(document),
            _shown(match.children, document),
        )
        for match in matches
    ]
