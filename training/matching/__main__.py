"""Train the matcher and write its model file.

python -m training.matching [--data DIR] [--left-out]

It prints cross-validated scores. With --left-out it also trains without each public set, and scores that set.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from benchmarks import matching as benchmark
from stocktake.matching.crossmatch import Match, assign
from stocktake.matching.links import Link, scored
from stocktake.matching.scoring import MODEL_FILE, Models
from training.export import save
from training.matching.examples import Example, examples
from training.matching.fitting import fit_models

_BANDS = (0.15, 0.4, 0.6, 0.8, 0.95, 1.001)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=benchmark.DATA)
    parser.add_argument("--left-out", action="store_true")
    arguments = parser.parse_args()
    every = list(examples(arguments.data))
    models, links = fit_models(every)
    save(MODEL_FILE, **models)
    public = [place for place, each in enumerate(every) if (arguments.data / "matching" / each.source).is_dir()]
    for place in public:
        report("cross-validated", every[place], links[place], models)
    for place in public if arguments.left_out else ():
        others, _ = fit_models(every[:place] + every[place + 1 :])
        report("left out", every[place], list(scored(every[place].pairs, others)), others)


def report(how: str, example: Example, links: Sequence[Link], models: Models) -> None:
    matches = list(assign(links, example.sizes, models))
    print(f"{example.source}, {how}: {benchmark.score(benchmark.same_pairs(matches), example.labelled)}")
    print("  scores, and the share that is right:", ", ".join(_calibration(matches, example.labelled)))
    halved, absent = benchmark.halved(example.labelled)
    matches = list(
        assign([link for link in links if absent.isdisjoint(benchmark.link_pair(link))], example.sizes, models)
    )
    print(f"  with half of the partners taken away: {benchmark.score(benchmark.same_pairs(matches), halved)}")


def _calibration(matches: Iterable[Match], labelled: benchmark.Labelled) -> Iterable[str]:
    judged = [
        (each.score, labelled.verdict(benchmark.link_pair(each.link)))
        for each in matches
        if each.verdict != "other pack"
    ]
    scores, right = np.array([each for each in judged if each[1] is not None], float).T
    bands = np.digitize(scores, _BANDS)
    return (
        f"{scores[bands == b].mean():.2f} {right[bands == b].mean():.2f} ({sum(bands == b)})" for b in np.unique(bands)
    )


if __name__ == "__main__":
    main()
