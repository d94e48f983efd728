"""Long and tidy blocks of pairs that are no specification."""

from __future__ import annotations

import random
from collections.abc import Callable

from tests.induce.spec_shops import TD, TH, Product, each, product

_PLACES = [f"{start}{end}" for start in ("Nor", "Sud", "Wes", "Ost", "Mid") for end in ("land", "mark", "via", "gau")]
_PEOPLE = [f"{first} {last}." for first in ("Ana", "Bo", "Cem", "Dita", "Eli", "Finn") for last in "ABCDEFGH"]
_OPINIONS = ("Bright enough", "Would buy again", "Came late", "Just as shown", "A little heavy", "Good value")
_ZONES = [(place, f"{2 + number % 4}-{5 + number % 3} d") for number, place in enumerate(_PLACES)]
_GUIDE = [
    (f"{name} {size}", f"{40 + 3 * n + m} cm")
    for m, name in enumerate(("Width", "Length"))
    for n, size in enumerate("SML")
]


def _section(heading: str, pairs: list[tuple[str, str]], row: str = TH, name: str = "panel") -> str:
    return f'<div class="{name}">{f"<h2>{heading}</h2>" * bool(heading)}<table>{each(row, pairs)}</table></div>'


def _reviews(p: Product) -> list[tuple[str, str]]:
    rng = random.Random(p.number)
    return [(person, rng.choice(_OPINIONS)) for person in rng.sample(_PEOPLE, rng.randint(4, 16))]


def _seller(p: Product) -> list[tuple[str, str]]:
    rng = random.Random(p.number)
    names = ("Trading as", "Member since", "Response time", "Orders filled", "Followers", "Based in")
    return list(
        zip(
            names,
            (rng.choice(_PEOPLE), *(str(rng.randint(2, 2000)) for _ in range(4)), rng.choice(_PLACES)),
            strict=True,
        )
    )


LOOK_ALIKES: dict[str, Callable[[Product], str]] = {
    "zones": lambda p: _section("", _ZONES),
    "zones under a heading": lambda p: _section("Delivery", _ZONES, TD),
    "size guide": lambda p: _section("Size guide", _GUIDE),
    "size guide by class": lambda p: _section("", _GUIDE, TD, "size-chart"),
    "reviews": lambda p: _section("Reviews", _reviews(p)),
    "reviews by class": lambda p: f'<ul class="comments">{each("<li><b>{n}:</b> {v}</li>", _reviews(p))}</ul>',
    "seller": lambda p: _section("Seller", _seller(p), name="seller-box"),
    "another product": lambda p: _section("Compare with a similar item", product(p.number + 70).pairs, name="compare"),
    "instalments": lambda p: _section(
        "", [(f"{place} Card", f"€{p.number + 9 + n}.50") for n, place in enumerate(_PLACES)]
    ),
}
