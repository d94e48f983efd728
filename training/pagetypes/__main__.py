"""Train the page-type classifier, and cross-validate it by site: python -m training.pagetypes"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from stocktake.annotate.pagetype.classify import MODEL_FILE, verdict_of
from stocktake.model import Model
from training.export import save
from training.fitting import fit, folds_by_site, scores
from training.pagetypes.examples import Example, all_examples, without

# Each real page is also shown with some evidence taken away, so that the model needs none of it.
DISGUISES = [
    (),
    ("markup",),
    ("markup", "url"),
    ("markup", "word"),
    ("markup", "name"),
    ("markup", "word", "name", "url"),
]
WEIGHTS = {
    "pagetypes": 0.5,
    "fields/zyte": 0.25,
    "fields/fathom": 0.35,
    "pagination": 0.1,
    "mirrors": 0.2,
    "generated": 0.25,
}
PRIOR_SHIFT = -0.25  # Two of the real sets hold nothing but products.
FOLDS = 5


def train(examples: Sequence[Example]) -> dict[str, Model]:
    shown = [
        (without(example.features, *disguise), example.page_type, WEIGHTS[example.origin])
        for example in examples
        for disguise in (DISGUISES if example.origin != "generated" else [(), ("url",)])
    ]
    rest = [row for row in shown if row[1] in {"listing", "other"}]
    product = _fit(shown, "product", trees=250)
    return {
        "product": replace(product, bias=round(product.bias + PRIOR_SHIFT, 4)),
        "listing": _fit(rest, "listing", trees=100),
    }


def _fit(rows: Sequence[tuple[dict[str, float], str, float]], wanted: str, trees: int) -> Model:
    features, types, weights = zip(*rows, strict=True)
    return fit(features, [found == wanted for found in types], weights, strength=0.05, trees=trees)


def cross_validate(examples: Sequence[Example], seed: int) -> None:
    folds = folds_by_site([example.site for example in examples], FOLDS, seed)
    placed = list(zip(examples, folds, strict=True))
    models = [train([example for example, its in placed if its != fold]) for fold in range(FOLDS)]
    mirrored = [(example, models[fold]) for example, fold in placed if example.origin == "mirrors"]
    said = [verdict_of(example.features, model).page_type == "product" for example, model in mirrored]
    print(
        f"{f'product, {len(said)} pages of mirrors':42}", scores([e.page_type == "product" for e, _ in mirrored], said)
    )
    for (example, _), is_product in zip(mirrored, said, strict=True):
        if is_product != (example.page_type == "product"):
            print("  wrong" if is_product else "  missed", example.site, example.source)
    tested = [(example, models[fold]) for example, fold in placed if example.origin == "pagetypes"]
    for disguise in DISGUISES:
        found = [verdict_of(without(example.features, *disguise), model).page_type for example, model in tested]
        for kind in ("product",) if disguise else ("product", "listing", "other"):
            truth = [example.page_type == kind for example, _ in tested]
            label = f"{kind}, without {' '.join(disguise)}" if disguise else kind
            print(f"{label:42}", scores(truth, [each == kind for each in found]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).resolve().parents[3] / "shared" / "data")
    parser.add_argument("--out", type=Path, default=MODEL_FILE)
    parser.add_argument("--splits", type=int, default=3, help="how many different splits to cross-validate")
    arguments = parser.parse_args()
    examples = all_examples(arguments.data)
    for seed in range(arguments.splits):
        print(f"Split {seed + 1}, {FOLDS} folds by site")
        cross_validate(examples, seed)
    save(arguments.out, **train(examples))
    print(f"Wrote {arguments.out} from {len(examples)} pages")


if __name__ == "__main__":
    main()
