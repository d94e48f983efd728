"""Train the role model and the element classifier: python -m training.elements DATA [--cross-validate [--errors]]"""

from __future__ import annotations

import argparse
import gc
from collections import defaultdict
from itertools import chain
from pathlib import Path

import numpy as np

from stocktake.annotate.fields.elements import CLASSES
from stocktake.annotate.fields.evidence import MODEL_FILE, Evidence
from stocktake.annotate.fields.judge import record_of, weigh
from stocktake.browser.render import Renderer
from stocktake.extract.readers import amount_roles
from stocktake.html.document import Document
from stocktake.model import Model, load_models
from training.elements.corpus import Source, generated_sources, real_sources, rendered
from training.elements.crops import try_crops
from training.elements.learners import fit_net, fit_trees
from training.elements.roles import fit_roles, score_roles
from training.elements.scoring import Scores
from training.elements.tables import FOLDS, Table, fold_of, stacked, tables_of
from training.export import save

KINDS = (*CLASSES, "stock", "sku")
_OFFER_KINDS = ("price", "stock", "sku")  # Only these learn from the generated pages that are not rendered.

Judged = list[tuple[Source, Evidence]]
Models = dict[str, Model]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of labelled sets")
    parser.add_argument("--cache", type=Path, default=Path(".cache/elements"), help="where renderings are kept")
    parser.add_argument("--only", nargs="+", choices=("roles", *KINDS), help="keep the other models as they are")
    parser.add_argument("--cross-validate", action="store_true", help="score whole records on shops held out")
    parser.add_argument("--compare", action="store_true", help="compare the trees with a neural net on shops held out")
    parser.add_argument("--errors", action="store_true", help="list what cross-validation gets wrong")
    parser.add_argument("--crops", action="store_true", help="only try crops of the screenshot as a further input")
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    gc.set_threshold(200_000, 50, 100)  # The pages' many small objects all stay alive.
    wanted = arguments.only or ["roles", *KINDS]
    if arguments.crops:
        try_crops(arguments.data, arguments.cache)
        return
    if "roles" in wanted:
        train_roles()
    if kinds := [kind for kind in wanted if kind != "roles"]:
        train_classifier(arguments, kinds)


def train_roles() -> None:
    save(amount_roles.MODEL_FILE, **(models := fit_roles()))
    print(f"Wrote {amount_roles.MODEL_FILE}")
    print("with the lexicon's phrases:", score_roles(models, 1))
    print("with nonsense for words:   ", score_roles(models, 0))


def train_classifier(arguments: argparse.Namespace, kinds: list[str]) -> None:
    tables, judged = read(arguments.data, arguments.cache, kinds)
    shipped = {kind: model for kind, model in load_models(MODEL_FILE).items() if kind in KINDS}
    save(MODEL_FILE, **shipped | train(tables))
    print(f"Wrote {MODEL_FILE}")
    if arguments.cross_validate or arguments.compare:
        folds = [shipped | train([table for table in tables if not _is_held_out(table, fold)]) for fold in range(FOLDS)]
        cross_validate(judged, folds, arguments.errors)
        if arguments.compare:
            compare(tables, folds)


def read(data: Path, cache: Path, kinds: list[str]) -> tuple[list[Table], Judged]:
    """Most pages twice, rendered and not, so that one model serves both."""
    tables, judged = [], []
    with Renderer(seconds=120) as renderer:
        for source in chain(real_sources(data), generated_sources()):
            documents = [Document(source.page), *([rendered(source, renderer, cache)] if source.is_rendered else [])]
            for evidence in map(Evidence, documents):
                tables += tables_of(source, evidence, [k for k in kinds if source.is_rendered or k in _OFFER_KINDS])
                if source.collection.startswith(("fields/", "mirrors")):
                    judged.append((source, evidence))
    return tables, judged


def train(tables: list[Table]) -> Models:
    forests = {}
    for kind in dict.fromkeys(table.kind for table in tables):
        own = [table for table in tables if table.kind == kind]
        forests[kind] = fit_trees(kind, own[0].names, *stacked(own))
    return forests


def _is_held_out(table: Table, fold: int) -> bool:
    return table.collection != "generated" and fold_of(table.site) == fold


def cross_validate(judged: Judged, folds: list[Models], errors: bool) -> None:
    scores: defaultdict[tuple[str, str], Scores] = defaultdict(Scores)
    for source, evidence in judged:
        evidence.models = folds[fold_of(source.site)]
        way = "rendered" if evidence.document.rendering else "not rendered"
        scores[source.collection, way].add(record_of(evidence.document, weigh(evidence)), source.gold)
    for (collection, way), score in scores.items():
        print(collection, way, score.f1())
        if errors:
            print(*score.faults, sep="\n")


def compare(tables: list[Table], folds: list[Models]) -> None:
    """The share of real, rendered pages on which the best-scored element is a right one."""
    for kind in dict.fromkeys(table.kind for table in tables):
        own = [table for table in tables if table.kind == kind]
        hits: defaultdict[str, list[bool]] = defaultdict(list)
        for fold, trees in enumerate(folds):
            net = fit_net(*stacked([table for table in own if not _is_held_out(table, fold)]))
            for table in own:
                if _is_held_out(table, fold) and table.is_rendered and 1 in table.labels:
                    rows = [dict(zip(table.names, row, strict=True)) for row in table.features]
                    for learner, odds in (("trees", trees[kind].log_odds(rows)), ("net", net(table.features))):
                        hits[learner].append(table.labels[np.argmax(odds)] != 0)
        shares = {learner: round(float(np.mean(hit)), 3) for learner, hit in hits.items()}
        print(kind, f"{len(hits['net'])} pages", shares)


if __name__ == "__main__":
    main()
