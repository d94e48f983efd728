"""Train the model that finds a page's heading, and score it with shops left out: python -m training.headings"""

from __future__ import annotations

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from random import Random

from stocktake.html.buy_controls import find_buy_controls
from stocktake.html.classes import HINT, any_of
from stocktake.html.document import Document
from stocktake.html.headings import MODEL_FILE, Heading, candidates, heading_features
from stocktake.html.outline import outline_of
from stocktake.html.page_names import PageNames
from stocktake.html.shared_texts import share_texts
from stocktake.html.tree import folded
from stocktake.model import Model
from training.export import save
from training.fitting import fit, folds_by_site
from training.headings.disguises import KINDS, disguised
from training.mirrors import mirror_samples, names_in
from training.pagetypes.examples import labelled_pages, site_of
from training.pagetypes.generated import MARK, generated_page

PAGES_OF_A_SHOP = 4
GENERATED_PAGES = 700
FOLDS = 5
WEIGHTS = {"shops": 0.5, "single pages": 1.0, "titled pages": 0.5, "generated": 0.25}
WRONG_KEPT = 30  # Of a page's wrong candidates, the headings and so many others.
# The pages are not rendered here, so this one weight is set rather than fitted.
FONT_SIZE_WEIGHT = 2.5

Labelled = tuple[str, str, Document, list[str]]  # Its origin, its shop, the page, and its right names if known.


@dataclass
class Example:
    origin: str
    site: str
    kind: str
    texts: list[str]
    rows: list[dict[str, float]]
    labels: list[bool | None]  # None for a copy of the heading, which is neither right nor wrong.
    name: str
    knows_shop: bool  # It has the texts that the shop's pages share, as pages have when rules are learnt.


def real_pages(data: Path) -> Iterator[Labelled]:
    shops = {shop: pages for shop, _, pages in mirror_samples(data, PAGES_OF_A_SHOP)}
    for gold in sorted(data.glob("**/sites/*/gold.jsonl")):
        pages = labelled_pages(gold.parent.parent, gold.parent.name)
        shops[gold.parent.name] = list(islice((p for p in pages if not p[0]["name"].endswith("...")), PAGES_OF_A_SHOP))
    for shop, sample in shops.items():
        share_texts([document for _, document in sample])
        yield from (("shops", shop, document, names_in(row or {})) for row, document in sample)
    for row, document in labelled_pages(data, "fields/fathom"):
        yield "single pages", site_of(row["url"]), document, names_in(row)
    for row, document in islice(labelled_pages(data, "pagetypes"), 0, None, 2):
        yield "titled pages", site_of(row["url"]), document, []


def marked(document: Document, names: list[str]) -> str | None:
    """Mark the element that best shows a right name, and give its text. With none given, an h1 that is the title."""
    outline = outline_of(document)
    found = candidates(outline, PageNames(outline))
    keys = {_key(name) for name in names}
    right = [h for h in found if (_key(h.text) in keys if names else h.hints & HINT["h1"] and h.likeness > 0.85)]
    best = max(right, key=_merit, default=None)
    if best is None or not _merit(best)[0]:
        return None
    best.inner.element.set(MARK, "")
    return best.text


def _merit(heading: Heading) -> tuple[bool, ...]:
    around = heading.hints | heading.part.inherited
    is_h1 = bool(around & HINT["h1"])
    may_be = is_h1 or not around & any_of("crumb", "link", "popup")
    return may_be, not heading.part.hidden, is_h1, bool(heading.hints & any_of("h2", "h3", "name"))


def _key(text: str) -> str:
    return folded(text).replace(" ", "")


def example_of(origin: str, site: str, kind: str, document: Document, name: str) -> Example:
    outline = outline_of(document)
    names = PageNames(outline)
    found = candidates(outline, names)
    rows = heading_features(found, outline, names, find_buy_controls(outline))
    labels: list[bool | None] = []
    for heading in found:
        is_marked = any(MARK in part.element.attrib for part in outline.inside(heading.part))
        is_same = _key(heading.text) == _key(name)
        labels.append(None if is_same and not is_marked and all(_merit(heading)[:2]) else is_same and is_marked)
    for row in rows:
        del row["font_size"]
    return Example(
        origin, site, kind, [heading.text for heading in found], rows, labels, name, bool(document.shared_texts)
    )


def all_examples(data: Path) -> Iterator[Example]:
    random = Random(0)
    for origin, site, document, names in real_pages(data):
        if name := marked(document, names):
            for kind in KINDS if origin != "titled pages" else (KINDS[0], random.choice(KINDS[1:])):
                yield example_of(origin, site, kind, disguised(document, kind, random), name)
        elif names:
            yield replace(example_of(origin, site, KINDS[0], document, names[0]), labels=[])
    for seed in range(GENERATED_PAGES):
        document = generated_page(seed)[0]
        for heading in document.root.xpath(f"//*[@{MARK}]"):
            kind = random.choice([KINDS[0], *KINDS])
            yield example_of("generated", f"generated {seed}", kind, disguised(document, kind, random), heading.text)


def train(examples: Sequence[Example]) -> Model:
    random, shown = Random(0), []
    for example in examples:
        known = [(row, label) for row, label in zip(example.rows, example.labels, strict=False) if label is not None]
        random.shuffle(known)
        known.sort(key=lambda pair: (not pair[1], not pair[0]["in_h1"], -round(pair[0]["title_likeness"])))
        shown += [(row, label, WEIGHTS[example.origin]) for row, label in known[:WRONG_KEPT]]
    rows, labels, weights = zip(*shown, strict=True)
    return fit(rows, labels, weights, strength=0.1, trees=150, feature_fraction=0.4, learning_rate=0.12)


def cross_validate(examples: Sequence[Example], errors: bool) -> None:
    placed = list(zip(examples, folds_by_site([example.site for example in examples], FOLDS), strict=True))
    hits: dict[tuple[str, bool], list[bool]] = defaultdict(list)
    for fold in range(FOLDS):
        model = train([example for example, its in placed if its != fold])
        for example in (each for each, its in placed if its == fold and each.origin in ("shops", "single pages")):
            odds = model.log_odds(example.rows)
            found = example.texts[odds.index(max(odds))] if odds else ""
            hits[example.kind, example.knows_shop].append(is_right := _key(found) == _key(example.name))
            if errors and not is_right:
                print(f"{example.site}, {example.kind}: {found[:50]!r}, not {example.name[:50]!r}")
    for kind in KINDS:
        alone, known = (f"{sum(hits[kind, knows])} of {len(hits[kind, knows])}" for knows in (False, True))
        print(f"{kind:20} alone {alone:10} with the shop's shared texts {known}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).resolve().parents[3] / "shared" / "data")
    parser.add_argument("--out", type=Path, default=MODEL_FILE)
    parser.add_argument("--errors", action="store_true", help="list the pages that cross-validation gets wrong")
    arguments = parser.parse_args()
    examples = list(all_examples(arguments.data))
    model = train(examples)
    save(arguments.out, heading=replace(model, weights=model.weights | {"font_size": FONT_SIZE_WEIGHT}))
    cross_validate(examples, arguments.errors)


if __name__ == "__main__":
    main()
