"""Is the gate honest? Its estimates against the labels, on real sites, with rules that are damaged on purpose.

This is the gate's hardest case, a first night: there is no earlier run to show drift.

With --mistaken the rules are left whole, but the annotator prefers a wrong block, in induction and in the gate alike.

    python -m benchmarks.gate [--no-kb] [--mistaken] [--only SITE ...]
"""

from __future__ import annotations

import re
import tempfile
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.real_sites import RealSite, chosen_sites, site_arguments
from stocktake.annotate.specs.annotator import SpecAnnotator
from stocktake.catalog.records import Observation, RecordWriter
from stocktake.extract.product import Extractor
from stocktake.html.page import PageSet
from stocktake.induce.spec_rules import SpecPage, induce_spec_rules
from stocktake.knowledge.base import KnowledgeBase
from stocktake.quality.accuracy import Accuracy, pair_checks
from stocktake.quality.annotated import gather, parsed
from stocktake.quality.estimate import estimate_pairs
from stocktake.quality.sample import choose_products, pages_seen
from stocktake.record import Record
from stocktake.rules.model import Rule, RuleSet, xpath
from stocktake.sites.model import Quality

BAD_F1, GOOD_F1 = 0.8, 0.95
INDUCED_FROM = 12


@dataclass
class Trial:
    damage: str
    true_f1: float
    estimated_f1: float
    outcome: str


def damaged(rules: RuleSet) -> Iterator[tuple[str, RuleSet]]:
    specs = rules.of("specs")

    def with_specs(*changed: Rule) -> RuleSet:
        return replace(rules, rules=changed)

    def without_names(pattern: str) -> RuleSet:
        return with_specs(*specs, Rule("specs", mode="exclude", options={"matching": pattern}))

    def on_pages_where(condition: str) -> RuleSet:
        return with_specs(*(replace(r, selectors=(xpath(f"self::*[{condition}]", *r.selectors),)) for r in specs))

    links = (Rule("name", (xpath("."),)), Rule("value", (xpath("following::a[normalize-space()][1]"),)))
    pair = Rule("pair", (xpath("(.//a[normalize-space()])[position() < 12]"),), links)
    yield "none", with_specs(*specs)
    yield "a few rows", without_names("^[^:]{23}:")
    yield "wrong block", with_specs(Rule("specs", (xpath("//body"),), (pair,)))
    yield "half the rows", without_names("^(?:[^:]{2})+:")
    yield "swapped", with_specs(*map(_swapped, specs))
    yield "template lost", on_pages_where("string-length(//title) mod 2 = 0")


def trials(pages: PageSet, gold: list[dict], knowledge: KnowledgeBase, rules: RuleSet) -> Iterator[Trial]:
    """`gold` has the labels in the pages' order."""
    limits = Quality()
    with tempfile.TemporaryDirectory() as folder:
        extractor = Extractor(rules)
        with RecordWriter(path := Path(folder, "records.parquet")) as writer:
            for place, page in enumerate(pages):
                record = replace(extractor.extract(page), page_type="product")
                writer.add(Observation(str(place), record, datetime.now(UTC), True, ""))
        chosen = choose_products([path], knowledge, pages_seen(rules), "benchmark")
    sample = gather([(place, pages[int(place)], known) for place, known in chosen.items()], knowledge, rules.locale)
    documents = [parsed(page) for page in pages]
    for damage, tried in damaged(rules):
        extractor = Extractor(tried)
        records = [extractor.read(document) if document else Record("") for document in documents]
        pairs = estimate_pairs(sample, [records[int(page.product_id)] for page in sample], limits.min_evidence)
        accuracy = Accuracy(pairs, {}, {"specs": 1})
        checks = list(pair_checks(accuracy, limits))
        failed = any(check.value is not None and check.value < check.least for check in checks)
        outcome = "failed" if failed else "unknown" if any(check.value is None for check in checks) else "passed"
        yield Trial(damage, _true_f1(records, gold), accuracy.pairs.tally.f1, outcome)


@contextmanager
def preferring_a_wrong_block() -> Iterator[None]:
    """Of the blocks that share no pair with the right ones, that with the most pairs."""
    choose = SpecAnnotator.choose

    def mistaken(annotator: SpecAnnotator) -> list:
        right = {key for group in choose(annotator) for keys in group.keys.values() for key in keys}
        wrong = [group for group in annotator.groups if all(right.isdisjoint(keys) for keys in group.keys.values())]
        return sorted(wrong, key=lambda group: (len(group.by_page), sum(map(len, group.keys.values()))))[-1:]

    SpecAnnotator.choose = mistaken
    try:
        yield
    finally:
        SpecAnnotator.choose = choose


def mistaken_trials(site: RealSite, knowledge: KnowledgeBase) -> list[Trial]:
    with preferring_a_wrong_block():
        sample = [SpecPage(document, None) for place in range(INDUCED_FROM) if (document := parsed(site.pages[place]))]
        names = (Rule("name", (xpath("//h1"),)), Rule("name", (xpath("//title"),)))  # For finding the known product.
        rules = RuleSet((*names, *induce_spec_rules(sample, knowledge or None).rules))
        return [replace(next(trials(site.pages, site.gold, knowledge, rules)), damage="mistaken")]


def _swapped(rule: Rule) -> Rule:
    field = {"name": "value", "value": "name"}.get(rule.field, rule.field)
    return replace(rule, field=field, children=tuple(map(_swapped, rule.children)))


def _true_f1(records: list[Record], gold: list[dict]) -> float:
    right = total = 0
    for record, row in zip(records, gold, strict=True):
        expected = _keys(row["pairs"])
        found = _keys((spec.name, spec.value) for spec in record.specs) - (_keys(row.get("optional", [])) - expected)
        right += len(found & expected)
        total += len(found) + len(expected)
    return 2 * right / total


def _keys(pairs) -> set[tuple[str, ...]]:
    fold = unicodedata.normalize
    return {tuple(re.sub(r"[\s,;|•·:]+", "", fold("NFKC", text).casefold()) for text in pair) for pair in pairs}


def main() -> None:
    parser = site_arguments(__doc__)
    parser.add_argument("--no-kb", action="store_true")
    parser.add_argument("--mistaken", action="store_true")
    options = parser.parse_args()
    everything: list[Trial] = []
    for site in chosen_sites(options):
        knowledge = KnowledgeBase([]) if options.no_kb else site.knowledge
        if options.mistaken:
            found = mistaken_trials(site, knowledge)
        else:
            found = list(trials(site.pages, site.gold, knowledge, site.rules(options.rules, not options.no_kb)))
        if not everything:
            print("| Site | " + " | ".join(trial.damage for trial in found) + " |\n" + "|---" * (len(found) + 1) + "|")
        cells = (f"{trial.estimated_f1:.2f} / {trial.true_f1:.2f} {trial.outcome}" for trial in found)
        print(f"| {site.name} | " + " | ".join(cells) + " |", flush=True)
        everything += found
    bad = [trial.outcome != "passed" for trial in everything if trial.true_f1 < BAD_F1]
    good = [trial.outcome == "passed" for trial in everything if trial.true_f1 > GOOD_F1]
    print(f"\nEstimated / true F1. Did not pass {sum(bad)} of {len(bad)} runs under {BAD_F1}; ", end="")
    print(f"passed {sum(good)} of {len(good)} above {GOOD_F1}.")


if __name__ == "__main__":
    main()
