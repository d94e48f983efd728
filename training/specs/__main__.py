"""Fit the model of specification blocks, and score it with whole shops left out: python -m training.specs"""

from __future__ import annotations

import argparse
import pickle
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from benchmarks.spec_scores import Tally
from stocktake.annotate.specs.choice import MODEL_FILE, THRESHOLD, probabilities
from stocktake.browser.render import Renderer
from stocktake.model import Model
from training.export import save
from training.specs.fitting import fit
from training.specs.generated import generated_shops
from training.specs.samples import KNOWLEDGE, WORDS, Sample, samples_of
from training.specs.shops import real_shops

T = TypeVar("T")

FOLDS = 8
SMALLER_SAMPLES = {"shop": (3, 1, 1), "open set": (), "invented": (1,)}
VIEWS: dict[str, Callable[[Sample], Sample]] = {
    "With a knowledge base": lambda sample: sample,
    "With none": lambda sample: sample.without(KNOWLEDGE),
    "And no word understood": lambda sample: sample.in_unknown_language().without(KNOWLEDGE),
}
ABLATIONS = {
    "words of names and headings": (*WORDS, "cue_strong", "cue_against", "class_strong", "long_but_against"),
    "repetition": ("constant", "new_names", "fixed_pairs", "varying_sheet"),
    "other products' cards": ("in_card", "echoed", "restated"),
    "prices, controls and links": ("has_price", "prices", "controls", "links"),
}


def cached(file: Path, make: Callable[[], T]) -> T:
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps(make()))
    return pickle.loads(file.read_bytes())


def all_samples(data: Path, cache: Path) -> Iterator[Sample]:
    with Renderer() as renderer:
        for name, load in (*real_shops(data, renderer), *generated_shops(renderer)):

            def sample(name: str = name, load: Callable = load) -> list[Sample]:
                shop = cached(cache / "pages" / name, load)
                return list(samples_of(shop, SMALLER_SAMPLES[shop.origin]))

            yield from cached(cache / "features" / name, sample)


def score(sample: Sample, models: Mapping[str, Model], errors: bool = False) -> Tally:
    found = probabilities([group.features for group in sample.groups], sample.relation, models)
    chosen = (group for group, probability in zip(sample.groups, found, strict=True) if probability >= THRESHOLD)
    pairs = frozenset().union(*(group.found for group in chosen)) - sample.optional
    for group, probability in zip(sample.groups, found, strict=True):
        is_lost = group.label and probability < THRESHOLD and 2 * len(group.found - pairs) > len(group.found)
        if errors and (is_lost or (group.label is False and probability >= THRESHOLD)):
            where = f"{sample.shop}, {sample.pages} pages"
            print(
                f"{where}: {'missed' if is_lost else 'wrong'} {len(group.found)} at {probability:.2f}: {group.example}"
            )
    return Tally(len(pairs & sample.wanted), len(pairs - sample.wanted), len(sample.wanted - pairs))


def left_out(samples: Sequence[Sample]) -> dict[str, dict[str, Model]]:
    """For each real shop, models that were fitted without it."""
    retailers = {sample.shop: sample.shop.partition(" ")[0] for sample in samples if sample.origin != "invented"}
    fold_of_retailer = {name: place % FOLDS for place, name in enumerate(dict.fromkeys(retailers.values()))}
    fold_of = {shop: fold_of_retailer[retailer] for shop, retailer in retailers.items()}
    fitted = [fit([sample for sample in samples if fold_of.get(sample.shop) != fold]) for fold in range(FOLDS)]
    return {shop: fitted[fold] for shop, fold in fold_of.items()}


def report(title: str, samples: Sequence[Sample], models: Mapping[str, Mapping[str, Model]], errors: bool) -> None:
    tallies: dict[str, Tally] = {}
    for sample in samples:
        tallies[sample.shop] = tallies.get(sample.shop, Tally()) + score(sample, models[sample.shop], errors)
    poor = [f"{shop} {tally.f1:.2f}" for shop, tally in tallies.items() if tally.f1 < 0.95 and tally != Tally()]
    print(f"| {title} | {sum(tallies.values(), Tally())} | {len(poor)} of {len(tallies)} | {', '.join(poor)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--cache", type=Path, help="keep pages and features here; delete features/ after a change")
    parser.add_argument("--errors", action="store_true", help="list the groups that were misjudged")
    parser.add_argument("--ablate", action="store_true", help="also fit and score without each kind of feature")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        samples = list(all_samples(options.data, options.cache or Path(folder)))
    labelled = {sample.shop for sample in samples if sample.wanted}
    whole = [sample for sample in samples if sample.origin == "shop" and sample.pages > 3 and sample.shop in labelled]
    models = left_out(samples)
    print("| Shops left out | Precision / recall | Under 0.95 F1 | Which |\n|---|---|---|---|")
    for title, view in VIEWS.items():
        report(title, [view(sample) for sample in whole], models, options.errors and title == "With none")
    for size in (3, 1):
        report(
            f"From {size} of the pages",
            [s for s in samples if s.origin == "shop" and s.pages == size and s.shop in labelled],
            models,
            False,
        )
    report("Open sets", [sample for sample in samples if sample.origin == "open set"], models, options.errors)
    for title, names in ABLATIONS.items() if options.ablate else ():
        fitted = left_out([sample.without(names) for sample in samples])
        report(f"Without {title}", [sample.without((*names, *KNOWLEDGE)) for sample in whole], fitted, False)
    final = fit(samples)
    shipped = dict.fromkeys((sample.shop for sample in samples), final)
    report("Not left out: real shops", [sample.without(KNOWLEDGE) for sample in whole], shipped, options.errors)
    report(
        "Not left out: invented shops",
        [s for s in samples if s.origin == "invented" and s.pages > 1],
        shipped,
        options.errors,
    )
    save(MODEL_FILE, **final)


if __name__ == "__main__":
    main()
