"""URL clustering: URLs of one rank form a tree, in which each component is literal or general.

The published tree has a leaf for each of the 2^n ways to generalise n components, and takes the most frequent leaf with
the fewest generalisations. This one grows only the branches that enough URLs take, so a URL costs time in proportion
to its length, and `/products/x` stays apart from `/pages/y` although the wholly general leaf is more frequent.
"""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from stocktake.crawl.urls.normal import split_url
from stocktake.crawl.urls.shapes import ANY, NUMBER, literal, marks_of, names_a_kind, split_extension

_MOST_SEGMENTS = 10  # Any further ones count as part of the last.
_MOST_PARAMETERS = 5
_SAMPLE = 5000  # URLs kept of each rank.
_REGROW = 1.25  # A tree is grown again once its rank has this many times the URLs.
_LITERAL_SHARE = 0.3  # Of the URLs that no commoner literal has taken.
_LITERAL_COUNT = 100  # So many URLs are worth a cluster whatever their share.
_SMALLEST = 4  # A cluster is tagged from three URLs, so a smaller one saves nothing.
_DISTINCT_IDS = 0.7  # Numbers that repeat more than this allows are sizes or counts, not ids.

Rank = tuple[str, int, int, str]  # Host, path segments, parameters, extension.
Components = tuple[str, ...]


@dataclass(slots=True)
class _Node:
    literals: dict[str, _Node] = field(default_factory=dict)
    shapes: dict[str, _Node] = field(default_factory=dict)


@dataclass(slots=True)
class _Group:
    sample: list[Components] = field(default_factory=list)
    count: int = 0
    grown_at: int = 0
    tree: _Node = field(default_factory=_Node)


class UrlClusters:
    """Add URLs at any time; `pattern` answers from those added so far. Memory is bounded for each rank."""

    def __init__(self) -> None:
        self._groups: dict[Rank, _Group] = defaultdict(_Group)
        self._random = random.Random(0)

    def add(self, url: str) -> None:
        rank, components = _decompose(url)
        group = self._groups[rank]
        group.count += 1
        if len(group.sample) < _SAMPLE:
            group.sample.append(components)
        elif (slot := self._random.randrange(group.count)) < _SAMPLE:
            group.sample[slot] = components

    def pattern(self, url: str) -> str:
        rank, components = _decompose(url)
        group = self._groups[rank]
        if group.count > _REGROW * group.grown_at:
            group.tree, group.grown_at = _grow(group.sample, 0), group.count
        node, steps = group.tree, []
        for component in components:
            step, node = _descend(node, component)
            steps.append(step)
        return _spell(rank, steps)


def _decompose(url: str) -> tuple[Rank, Components]:
    parts = split_url(url)
    segments, extension = parts.segments, ""
    if len(segments) > _MOST_SEGMENTS:
        segments[_MOST_SEGMENTS - 1 :] = ["%2F".join(segments[_MOST_SEGMENTS - 1 :])]
    if segments:
        segments[-1], extension = split_extension(segments[-1])
    pairs = sorted(parts.query)[:_MOST_PARAMETERS]
    names, values = [pair.partition("=")[0] for pair in pairs], [pair.partition("=")[2] for pair in pairs]
    host = parts.origin.rpartition("://")[2].removeprefix("www.")
    return (host, len(segments), len(pairs), extension), (*segments, *names, *values)


def _spell(rank: Rank, steps: list[str]) -> str:
    host, depth, parameters, extension = rank
    names, values = steps[depth : depth + parameters], steps[depth + parameters :]
    query = "&".join(f"{name}={value}" for name, value in zip(names, values, strict=True)).replace(ANY, "[^&]*")
    return f"{literal(host)}/{'/'.join(steps[:depth])}{literal(extension)}" + (rf"\?{query}" if query else "")


def _descend(node: _Node, component: str) -> tuple[str, _Node]:
    if component in node.literals:
        return literal(component), node.literals[component]
    if len(node.shapes) > (ANY in node.shapes):
        for shape in marks_of(component):
            if shape.regex in node.shapes:
                return shape.regex, node.shapes[shape.regex]
    return ANY, node.shapes.get(ANY) or _Node()


def _grow(urls: list[Components], position: int) -> _Node:
    if not urls or position == len(urls[0]):
        return _Node()
    literals = _frequent_literals(Counter(url[position] for url in urls))
    shapes = _frequent_shapes([url[position] for url in urls if url[position] not in literals])
    by_literal, by_shape = defaultdict(list), defaultdict(list)
    for url in urls:
        if url[position] in literals:
            by_literal[url[position]].append(url)
        else:
            by_shape[shapes.get(url[position], ANY)].append(url)
    return _Node(
        {text: _grow(members, position + 1) for text, members in by_literal.items()},
        {regex: _grow(members, position + 1) for regex, members in by_shape.items()},
    )


def _frequent_literals(counts: Counter[str]) -> set[str]:
    kept = {text for text, count in counts.items() if count >= _SMALLEST and names_a_kind(text)}
    left = counts.total()
    for text, count in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
        frequent = count >= _LITERAL_COUNT or (count >= _SMALLEST and count >= _LITERAL_SHARE * left)
        if not frequent and count < left:
            break
        if not text.isdigit() and (frequent or len(counts) == 1):
            kept.add(text)
            left -= count
    return kept


def _frequent_shapes(components: list[str]) -> dict[str, str]:
    """The expression for each component that has an id where many others have theirs."""
    fitting = {component: marks_of(component) for component in components}
    chosen: dict[str, str] = {}
    while True:
        ids: dict[str, dict[str, str]] = defaultdict(dict)
        for component, shapes in fitting.items():
            for shape in shapes:
                ids[shape.regex][component] = shape.id
        sound = [regex for regex, found in ids.items() if _is_convention(regex, found, len(fitting), len(components))]
        if not sound:
            return chosen
        # A marker, as in `-p-12` and `-c-3`, says more than the bare `-12` that both also fit.
        best = max(sound, key=lambda regex: (len(ids[regex]) * (4 if _has_marker(regex) else 1), regex))
        for component in ids[best]:
            chosen[component] = best
            del fitting[component]


def _is_convention(regex: str, ids: dict[str, str], left: int, total: int) -> bool:
    if regex == NUMBER:
        return True
    if len(set(ids.values())) < _DISTINCT_IDS * len(ids):
        return False
    if len(ids) == left:
        return left > 1 or total == 1
    return len(ids) >= _SMALLEST and len(ids) >= (0.05 if _has_marker(regex) else 0.25) * left


def _has_marker(regex: str) -> bool:
    return any(character.isalpha() for character in regex.replace(NUMBER, ""))
