"""How often each field is right on shops that the element classifier was mostly not trained on.

alone   judge every page by itself, without a browser
rules   induce field rules from a few rendered pages, and apply them to all
"""

from __future__ import annotations

import json
import random
import re
import tarfile
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from benchmarks.real_sites import chosen_sites, site_arguments
from stocktake.annotate.fields.judge import judge_fields
from stocktake.browser.render import Renderer, Stylesheets
from stocktake.extract.product import Extractor
from stocktake.extract.readers.image import picture_key
from stocktake.html.document import Document
from stocktake.html.page import Page
from stocktake.induce.field_rules import induce_field_rules
from stocktake.record import Record
from stocktake.rules.model import RuleSet
from stocktake.text.availability import UNAVAILABLE

MIRROR = "atsurgical"
_HOST = "http://shop.example"
_RENDERED, _POOL = 4, 40

Gold = dict[str, Any]


class Tally:
    def __init__(self, labelled: Iterable[tuple[Gold, Record]] = ()) -> None:
        self.right: Counter[str] = Counter()
        self.labelled: Counter[str] = Counter()
        self.faults: list[str] = []
        for gold, record in labelled:
            for field, wanted in gold.items():
                self._add(record, field, wanted)

    def _add(self, record: Record, field: str, wanted: Any) -> None:
        found = _compared(field, getattr(record, field))
        self.labelled[field] += 1
        if found == _compared(field, wanted):
            self.right[field] += 1
        else:
            self.faults.append(f"{record.source} {field}: {getattr(record, field)} is not {wanted}")

    def share(self, field: str) -> float:
        return self.right[field] / self.labelled[field]

    def __str__(self) -> str:
        return "  ".join(f"{field} {self.right[field]}/{count}" for field, count in self.labelled.items())


def _compared(field: str, value: Any) -> Any:
    if not value or field == "breadcrumbs":
        return value or None
    if field == "price":
        return Decimal(value) or None
    if field == "images":
        return picture_key(value[0])
    return value in UNAVAILABLE if field == "availability" else re.sub(r"[\s,;|]", "", value).casefold()


def site_gold(row: dict[str, Any]) -> Gold:
    """Some public labels are cut short, and a missing price means that none was labelled."""
    return {field: row[field] for field in ("name", "price") if row.get(field) and not row[field].endswith("...")}


def read_mirror(shops: Path) -> tuple[list[tuple[Gold, Page]], Stylesheets]:
    """Stock and picture are labelled by the classes that WooCommerce gives its product box and its gallery."""
    with tarfile.open(shops / f"{MIRROR}.tar.xz") as archive:
        wanted = (member for member in archive if member.isfile() and re.search(r"/product/|\.css", member.name))
        files = {member.name.removeprefix(MIRROR): archive.extractfile(member).read() for member in wanted}
    labelled = []
    for row in map(json.loads, (shops / f"{MIRROR}.gold.jsonl").read_text("utf-8").splitlines()):
        body = files[f"{row['path']}index.html"]
        gold = {"name": row["name"], "price": row["price"], "sku": row["sku"], "breadcrumbs": row["crumbs"]}
        state = re.search(rb'<div id="product-\d+" class="[^"]*?\b(instock|outofstock)\b', body)
        if state and row["price"]:
            gold["availability"] = "InStock" if state[1] == b"instock" else "OutOfStock"
        picture = re.search(rb'data-large_image="([^"]+)', body)
        gold["images"] = [_HOST + picture[1].decode()] if picture and b"placeholder" not in picture[1] else []
        labelled.append((gold, Page(row["path"], _HOST + row["path"], body)))
    return labelled, lambda url: files.get(unquote(urlsplit(url).path))


def alone(labelled: Sequence[tuple[Gold, Page]]) -> Tally:
    return Tally((gold, judge_fields(Document(page))) for gold, page in labelled)


def by_rules(labelled: Sequence[tuple[Gold, Page]], sheets: Stylesheets, renderer: Renderer, seed: int = 0) -> Tally:
    chosen = [Document(page) for _, page in random.Random(seed).sample(labelled, min(_POOL, len(labelled)))]
    for document in chosen[:_RENDERED]:
        renderer.render(document, sheets)
    extractor = Extractor(RuleSet(tuple(induce_field_rules(chosen[:_RENDERED], chosen))))
    return Tally((gold, extractor.extract(page)) for gold, page in labelled)


def main() -> None:
    parser = site_arguments(__doc__)
    parser.add_argument("way", choices=("alone", "rules"))
    parser.add_argument("--step", type=int, default=1, help="alone: judge only every so many pages")
    parser.add_argument("--seed", type=int, default=0, help="rules: chooses the pages to learn from")
    parser.add_argument("--errors", action="store_true")
    options = parser.parse_args()
    shops = {
        site.name: (list(zip(map(site_gold, site.gold), site.pages, strict=True)), site.pages.stylesheet)
        for site in chosen_sites(options)
    }
    if not options.only or MIRROR in options.only:
        shops[MIRROR] = read_mirror(options.data.parent / "shops")
    with Renderer() as renderer:
        for name, (labelled, sheets) in shops.items():
            is_alone = options.way == "alone"
            tally = alone(labelled[:: options.step]) if is_alone else by_rules(labelled, sheets, renderer, options.seed)
            print(f"{name:16} {tally}", *(tally.faults if options.errors else []), sep="\n    ", flush=True)


if __name__ == "__main__":
    main()
