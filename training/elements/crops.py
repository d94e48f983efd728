"""Whether a crop of the screenshot, as a further input, makes the trees choose better."""

from __future__ import annotations

import io
from collections import Counter
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
from PIL import Image

from stocktake.annotate.fields.evidence import Evidence
from stocktake.browser.render import Renderer
from stocktake.html.layout import Box
from training.elements.corpus import generated_sources, real_sources, rendered
from training.elements.learners import fit_trees
from training.elements.tables import FOLDS, Table, fold_of, stacked, tables_of

_KINDS = ("price", "image")
_GRID = (8, 3)
_MARGIN = 8  # Pixels, so that the crop shows what the element stands on.
_GENERATED_PAGES = 80
_NAMES = [f"crop_{number}" for number in range(_GRID[0] * _GRID[1] + 6)]


def try_crops(data: Path, cache: Path) -> None:
    """On one page of each shop that people labelled, and some generated pages, since screenshots are slow."""
    plain: list[Table] = []
    cropped: list[Table] = []
    seen: Counter[str] = Counter()
    with Renderer(seconds=120) as renderer:
        for source in chain(real_sources(data), generated_sources()):
            seen.update([source.site, source.collection])
            is_generated = source.collection == "generated" and seen["generated"] <= _GENERATED_PAGES
            if is_generated or (source.collection.startswith("fields/") and seen[source.site] == 1):
                evidence = Evidence(rendered(source, renderer, cache, screenshot=True))
                tables = tables_of(source, evidence, _KINDS)
                plain += tables
                cropped += _with_crops(tables, evidence)
    for kind in _KINDS:
        print(kind, "without crops:", _hits(kind, plain), "with crops:", _hits(kind, cropped))


def _with_crops(tables: list[Table], evidence: Evidence) -> list[Table]:
    rendering = evidence.document.rendering
    assert rendering and rendering.snapshot.screenshot
    screenshot = Image.open(io.BytesIO(rendering.snapshot.screenshot)).convert("RGB")
    wider = []
    for table in tables:
        crops = [_crop(screenshot, found.part.box) for found in evidence.elements.candidates(table.kind)]
        wider.append(replace(table, names=table.names + _NAMES, features=np.hstack([table.features, crops])))
    return wider


def _crop(screenshot: Image.Image, box: Box | None) -> np.ndarray:
    """A grid of greys, then the mean and spread of each colour."""
    if not box or not (0 <= box.x < screenshot.width and 0 <= box.y < screenshot.height):
        return np.full(len(_NAMES), np.nan)
    right, bottom = (
        min(box.x + box.width + _MARGIN, screenshot.width),
        min(box.y + box.height + _MARGIN, screenshot.height),
    )
    crop = screenshot.crop((max(0, box.x - _MARGIN), max(0, box.y - _MARGIN), right, bottom))
    colours = np.asarray(crop).reshape(-1, 3)
    return np.concatenate([np.asarray(crop.convert("L").resize(_GRID)).ravel(), colours.mean(0), colours.std(0)])


def _hits(kind: str, tables: list[Table]) -> str:
    """On how many real pages of shops held out the best-scored element is a right one."""
    own, hits = [table for table in tables if table.kind == kind], []
    used: set[str] = set()
    for fold in range(FOLDS):
        forest = fit_trees(kind, own[0].names, *stacked([table for table in own if fold_of(table.site) != fold]))
        used.update(forest.features)
        for table in own:
            if fold_of(table.site) == fold and table.collection != "generated" and 1 in table.labels:
                rows = [dict(zip(table.names, row, strict=True)) for row in table.features]
                hits.append(table.labels[np.argmax(forest.log_odds(rows))] != 0)
    return f"{sum(hits)} of {len(hits)} ({len(used & set(_NAMES))} crop inputs used)"
