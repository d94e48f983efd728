"""Short lines of real pages, nearly all of which say nothing of an amount's role or of stock."""

from __future__ import annotations

import gzip
from collections.abc import Sequence
from pathlib import Path

from stocktake.html.tree import parse_lxml
from stocktake.text.availability import MAX_STATEMENT
from stocktake.text.decode import decode
from stocktake.text.prices import holds_price
from stocktake.text.subwords import split_words
from training.phrases.examples import CLASSES, Example, runs_of, word_sequences

_TEXT = "//body//text()[not(parent::script or parent::style)]"
_SETS, _PAGES = ("pagetypes", "fields/zyte", "fields/fathom"), 6
_CONTEXT = 3  # Words. A line with more than these around a listed word is taken to be about something else.


def lines_of(data: Path) -> list[str]:
    """Each distinct line of the sets that hold many shops, and of a few pages of each single shop."""
    pages = [page for name in _SETS for page in sorted(data.glob(f"{name}/pages/*.html.gz"))]
    pages += [page for shop in sorted(data.glob("sites/*")) for page in sorted(shop.glob("pages/*.html.gz"))[:_PAGES]]
    lines: dict[str, None] = {}
    for page in pages:
        texts = parse_lxml(decode(gzip.decompress(page.read_bytes()))).xpath(_TEXT)
        lines.update(dict.fromkeys(line for text in texts if len(line := " ".join(text.split())) <= MAX_STATEMENT))
    return [line for line in lines if any(map(str.isalpha, line))]


def unrelated(lines: Sequence[str], phrases: Sequence[Example]) -> dict[str, list[str]]:
    """For each head, the lines that hold none of its listed phrases, and so can be labelled "none" unseen."""
    listed = {head: word_sequences(phrases, head) for head in CLASSES}
    kept: dict[str, list[str]] = {head: [] for head in CLASSES}
    for line in lines:
        words = tuple(split_words(line))
        runs = set(runs_of(words, 1 if len(words) <= 1 + _CONTEXT else 2))
        if runs.isdisjoint(listed["line"]):
            kept["line"].append(line)
        if runs.isdisjoint(listed["role"]) and not holds_price(line):
            kept["role"].append(line)
    return kept
