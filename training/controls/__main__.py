"""Train the classifier of variant controls, and cross-validate it by site: python -m training.controls

labels.tsv is model-labelled. It lists the variant controls of real product pages, and those left out as unsure.
"""

from __future__ import annotations

import argparse
import csv
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from stocktake.crawl.clicks.candidates import Control
from stocktake.crawl.clicks.controls import MODEL_FILE, own_buy_control, safe_candidates
from stocktake.crawl.clicks.features import control_features
from stocktake.html.document import Document
from stocktake.html.landmarks import landmarks_of
from stocktake.model import Model
from training.controls.generated import MARK, generated_page
from training.export import save
from training.fitting import fit, folds_by_site, scores
from training.pagetypes.examples import labelled_pages, site_of

OPEN_SETS = ("pagetypes", "fields/fathom", "fields/zyte")
GENERATED_PAGES = 400
FOLDS = 5


@dataclass
class Example:
    site: str
    is_real: bool
    is_variant: bool
    features: dict[str, float]
    about: str


def described_controls(document: Document) -> Iterator[tuple[Control, dict[str, float]]]:
    marks = landmarks_of(document)
    buy = own_buy_control(marks)
    for control in safe_candidates(marks):
        yield control, control_features(control, marks, buy)


def all_examples(data: Path) -> Iterator[Example]:
    with Path(__file__).with_name("labels.tsv").open(encoding="utf-8") as lines:
        labels = {tuple(row[:3]): row[3] for row in csv.reader(lines, delimiter="\t")}
    for name in OPEN_SETS:
        for row, document in labelled_pages(data, name):
            for control, features in described_controls(document) if row.get("type", "product") == "product" else ():
                digest = hashlib.sha256(control.choices[-1].label.encode()).hexdigest()[:8]
                if (label := labels.get((name, row["id"], digest))) != "unsure":
                    about = f"{row['id'][:8]} {control.name} {[choice.label[:20] for choice in control.choices[:3]]}"
                    yield Example(site_of(row["url"]), True, label == "variant", features, about)
    for seed in range(GENERATED_PAGES):
        for control, features in described_controls(generated_page(seed)):
            yield Example(f"generated {seed}", False, MARK in control.choices[0].element.attrib, features, "")


def train(examples: Sequence[Example]) -> Model:
    rows, labels = [example.features for example in examples], [example.is_variant for example in examples]
    weights = [(4 if example.is_variant else 1) if example.is_real else 0.7 for example in examples]
    return fit(rows, labels, weights, strength=0.1, trees=150)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).resolve().parents[3] / "shared" / "data")
    parser.add_argument("--out", type=Path, default=MODEL_FILE)
    parser.add_argument("--errors", action="store_true", help="list the controls that cross-validation gets wrong")
    arguments = parser.parse_args()
    examples = list(all_examples(arguments.data))
    placed = list(zip(examples, folds_by_site([example.site for example in examples], FOLDS), strict=True))
    models = [train([example for example, its in placed if its != fold]) for fold in range(FOLDS)]
    tested = [(each, models[fold].probability(each.features) >= 0.5) for each, fold in placed if each.is_real]
    for example, found in tested if arguments.errors else ():
        if found != example.is_variant:
            print("wrong " if found else "missed", example.about)
    truth = [example.is_variant for example, _ in tested]
    print(
        f"{sum(truth)} variant controls among {len(truth)} on real pages:",
        scores(truth, [found for _, found in tested]),
    )
    save(arguments.out, variant=train(examples))


if __name__ == "__main__":
    main()
