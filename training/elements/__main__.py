"""Train the element classifier: python -m training.elements DATA [--cross-validate [--errors]] [--compare] [--crops]"""

from __future__ import annotations

import argparse
import gc
from collections import defaultdict
from pathlib import Path

import numpy as np

from stocktake.annotate.fields.elements import CLASSES
from stocktake.annotate.fields.evidence import Evidence
from stocktake.annotate.fields.judge import MODEL_FILE, record_of, weigh
from stocktake.browser.render import Renderer
from stocktake.html.document import Document
from stocktake.model import Model
from training.elements.corpus import Source, rendered, sources
from training.elements.crops import try_crops
from training.elements.learners import fit_net, fit_trees
from training.elements.scoring import Scores
from training.elements.tables import FOLDS, Table, fold_of, stacked, tables_of
from training.export import save

Judged = list[tuple[Source, Evidence]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of labelled sets")
    parser.add_argument("--cache", type=Path, default=Path(".cache/elements"), help="where renderings are kept")
    parser.add_argument("--out", type=Path, default=MODEL_FILE)
    parser.add_argument("--cross-validate", action="store_true", help="score whole records on shops held out")
    parser.add_argument("--compare", action="store_true", help="compare the trees with a neural net on shops held out")
    parser.add_argument("--errors", action="store_true", help="list what cross-validation gets wrong")
    parser.add_argument("--crops", action="store_true", help="only try crops of the screenshot as a further input")
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    gc.set_threshold(200_000, 50, 100)  # The pages' many small objects all stay alive.
    if arguments.crops:
        try_crops(arguments.data, arguments.cache)
        return
    tables, judged = read(arguments.data, arguments.cache)
    save(arguments.out, **train(tables))
    print(f"Wrote {arguments.out}")
    if arguments.cross_validate or arguments.compare:
        folds = [train([t for t in tables if fold_of(t.site) != fold]) for fold in range(FOLDS)]
        cross_validate(judged, folds, arguments.errors)
        if arguments.compare:
            compare(tables, folds)


def read(data: Path, cache: Path) -> tuple[list[Table], Judged]:
    """Every page twice, rendered and not, so that one model serves both."""
    tables, judged = [], []
    with Renderer(seconds=120) as renderer:
        for source in sources(data):
            for document in (rendered(source, renderer, cache), Document(source.page)):
                evidence = Evidence(document)
                tables += tables_of(source, evidence)
                if source.collection.startswith("fields/"):
                    judged.append((source, evidence))
    return tables, judged


def train(tables: list[Table]) -> dict[str, Model]:
    forests = {}
    for kind in CLASSES:
        own = [table for table in tables if table.kind == kind]
        forests[kind] = fit_trees(kind, own[0].names, *stacked(own))
    return forests


def cross_validate(judged: Judged, folds: list[dict[str, Model]], errors: bool) -> None:
    scores: defaultdict[tuple[str, str], Scores] = defaultdict(Scores)
    for source, evidence in judged:
        record = record_of(evidence.document, weigh(evidence, folds[fold_of(source.site)]))
        scores[source.collection, "rendered" if evidence.document.rendering else "not rendered"].add(
            record, source.gold
        )
    for (collection, way), score in scores.items():
        print(collection, way, score.f1())
        if errors:
            print(*score.faults, sep="\n")


def compare(tables: list[Table], folds: list[dict[str, Model]]) -> None:
    """The share of real, rendered pages on which the best-scored element is a right one."""
    for kind in CLASSES:
        own = [table for table in tables if table.kind == kind]
        hits: defaultdict[str, list[bool]] = defaultdict(list)
        for fold, trees in enumerate(folds):
            net = fit_net(*stacked([table for table in own if fold_of(table.site) != fold]))
            for table in own:
                if (
                    fold_of(table.site) == fold
                    and table.collection != "generated"
                    and table.is_rendered
                    and 1 in table.labels
                ):
                    rows = [dict(zip(table.names, row, strict=True)) for row in table.features]
                    for learner, odds in (("trees", trees[kind].log_odds(rows)), ("net", net(table.features))):
                        hits[learner].append(table.labels[np.argmax(odds)] != 0)
        print(
            kind, f"{len(hits['net'])} pages", {learner: round(float(np.mean(hit)), 3) for learner, hit in hits.items()}
        )


if __name__ == "__main__":
    main()
