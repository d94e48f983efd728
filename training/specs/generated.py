"""Invented shops: every layout of the tests among look-alikes, and the situations that real labelled shops lack."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from functools import partial

from stocktake.browser.render import Renderer
from stocktake.knowledge.base import KnownProduct
from tests.induce.spec_retailers import RETAILERS
from tests.induce.spec_shops import EMBEDDED, LAYOUTS, STRANGE, TD, TH, Product, awkward, document, each, product
from training.specs.look_alikes import LOOK_ALIKES
from training.specs.shops import LabelledPage, Shop

Pairs = list[tuple[str, str]]
Situation = Callable[[Product], tuple[str, Pairs]]  # A product's markup, and the pairs that are right.

PAGES = 8
_PASTED = (
    ("<table>{}</table>", TD),
    ("<ul>{}</ul>", "<li>{n}: {v}</li>"),
    ("<div><p>{}</p></div>", "<b>{n}:</b> {v}<br>"),
)
_NAMES = ("Weight", "Length", "Width", "Height", "Voltage", "Power", "Capacity", "Pressure", "Diameter", "Lumens",
          "Torque", "Thread", "Gauge", "Pitch", "Rating", "Flow", "Noise", "Range", "Cycle", "Load", "Stroke", "Bore",
          "Reach")  # fmt: skip
_MARKED = ("woocommerce", "magento", "prestashop", "shopware", "tailwind", "dotted-leaders")


def generated_shops(renderer: Renderer) -> Iterator[tuple[str, Callable[[], Shop]]]:
    situations: dict[str, Situation] = {}
    for name, layout in (LAYOUTS | EMBEDDED).items():
        situations[name] = partial(_whole, layout)
    for name, layout in (
        RETAILERS | {name: LAYOUTS[name] for name in ("vtex", "several-blocks", "accordion-groups")}
    ).items():
        situations[f"{name} with short sections"] = lambda p, layout=layout: _whole(layout, awkward(p.number))
    for name in _MARKED:
        for situation in (
            _short,
            _rare,
            _with_more_lines,
            _rare_among_lines,
            _with_remarks,
            _with_second_template,
            _with_buy_box,
        ):
            situations[f"{name} {situation.__name__}"] = partial(situation, LAYOUTS[name])
    situations |= {
        "none": lambda p: ("", []),
        "pasted": _pasted,
        "tiles": _tiles,
        "buy box": partial(_with_buy_box, _bare),
    }
    for seed in range(6):
        situations[f"pasted by supplier {seed}"] = partial(_by_supplier, seed)
        situations[f"a panel for each section {seed}"] = partial(_in_panels, seed)
    for name, look_alike in LOOK_ALIKES.items():
        for beside in ("", "magento", "shopify-description"):
            situations[f"{name} beside {beside}"] = partial(_with_look_alike, look_alike, LAYOUTS.get(beside))
    for name, situation in situations.items():
        yield name, partial(_shop, name, situation, 20 if "rare" in name else PAGES)
    for name, layout in STRANGE.items():
        yield name, partial(_rendered_shop, name, layout, renderer)


def _shop(name: str, situation: Situation, count: int) -> Shop:
    made = ((p, *situation(p)) for p in map(product, range(count)))
    return Shop(name, [LabelledPage(document(p, html).page, pairs) for p, html, pairs in made], origin="invented")


def _rendered_shop(name: str, layout: Callable[[Product], str], renderer: Renderer) -> Shop:
    """Only where the browser draws the words makes them pairs, so only known products can be labelled."""
    pages = []
    for p in map(product, range(3)):
        page, known = document(p, layout(p)), KnownProduct(str(p.number), p.name, features=dict(p.pairs[::2]))
        pages.append(LabelledPage(page.page, p.pairs, [], known, renderer.snapshot(page, None, False)))
    return Shop(name, pages, origin="invented")


def _whole(layout: Callable[[Product], str], p: Product) -> tuple[str, Pairs]:
    return layout(p), p.pairs


def _bare(p: Product) -> str:
    return f"<h2>Data</h2><table class=sheet>{each(TH, p.pairs)}</table>"


def _short(layout: Callable[[Product], str], p: Product) -> tuple[str, Pairs]:
    p.groups = {"Body": p.pairs[: 1 + p.number % 2]}
    return _whole(layout, p)


def _remarks(p: Product, heading: str = "") -> str:
    lines = [("Gender", "Any"), ("Material", f"Alloy {p.number}"), ("Fits", f"{p.number + 2} cells")][
        : 2 + p.number % 2
    ]
    return (
        f'<div id="tab-description"><p>Bright and tough.</p>{heading}<ul>{each("<li>{n}: {v}</li>", lines)}</ul></div>'
    )


def _rare(layout: Callable[[Product], str], p: Product) -> tuple[str, Pairs]:
    """The template has a block, which the shop fills for few products."""
    p.groups = {"Body": [("Weight", "0.5 kg")]}
    return _whole(layout, p) if p.number % 9 == 4 else ("", [])


def _with_remarks(layout: Callable[[Product], str], p: Product) -> tuple[str, Pairs]:
    html, pairs = _whole(layout, p) if p.number % 2 else ("", [])
    return _remarks(p, "<h3>Specification:</h3>") + html, pairs


def _with_more_lines(layout: Callable[[Product], str], p: Product) -> tuple[str, Pairs]:
    """The template's block has a few pairs, and every product's description the rest."""
    pairs = [*p.pairs, ("Lens", f"{p.number + 20} mm"), ("Cells", f"{p.number + 1}")]
    p.groups = {"Body": pairs[:3]}
    return f'<div class="short-description">{each("<p>{n}: {v}</p>", pairs[3:])}</div>{layout(p)}', pairs


def _rare_among_lines(layout: Callable[[Product], str], p: Product) -> tuple[str, Pairs]:
    """Most is told in the description, and a third of the products have one pair in the template's block."""
    lines = p.pairs[1:]
    p.groups = {"Body": p.pairs[:1] * (p.number % 3 == 0)}
    block = layout(p) if p.pairs else ""
    return f'<div class="description">{each("<p>{n}: {v}</p>", lines)}</div>{block}', lines + p.pairs


def _with_second_template(layout: Callable[[Product], str], p: Product) -> tuple[str, Pairs]:
    return _whole(layout if p.number % 4 else LAYOUTS["bigcommerce"], p)


def _with_buy_box(layout: Callable[[Product], str], p: Product) -> tuple[str, Pairs]:
    """Item number, price, points and stock, in a language that the lexicon lacks."""
    values = f"G-{p.number}", f"€{p.number + 40}.00", f"{p.number + 4}pt", ["ken", "nek"][p.number % 2]
    box = each(TH, zip(("Vorunumer", "Verd", "Punktar", "Birgdir"), values, strict=True))
    return f"<table class=deal>{box}</table><button>OK</button>{layout(p)}", p.pairs


def _with_look_alike(
    look_alike: Callable[[Product], str], layout: Callable[[Product], str] | None, p: Product
) -> tuple[str, Pairs]:
    return (layout(p) + look_alike(p), p.pairs) if layout else (look_alike(p), [])


def _pasted(p: Product) -> tuple[str, Pairs]:
    outer, row = _PASTED[p.number % 3]
    return f'<div id="story"><p>Bright and tough.</p>{outer.format(each(row, p.pairs))}</div>', p.pairs


def _by_supplier(seed: int, p: Product) -> tuple[str, Pairs]:
    """Each supplier's sheet is pasted in its own markup, with its own names."""
    rng = random.Random(f"{seed} {p.number % 4}")
    pairs = [(name, f"{p.number + len(name)} u") for name in rng.sample(_NAMES, rng.randint(4, 9))]
    outer, row = _PASTED[rng.choice((0, 0, 1))]
    heading = rng.choice(("", "<h3>Specifications</h3>"))
    block = f'<div class="from-{"abcd"[p.number % 4]}">{heading}{outer.format(each(row, pairs))}</div>'
    return f'<div class="story">{block}</div>', pairs


def _in_panels(seed: int, p: Product) -> tuple[str, Pairs]:
    """A sheet with no heading of its own, whose short sections each have an id."""
    rng = random.Random(seed)
    names = iter(rng.sample(_NAMES, len(_NAMES)))
    sections = [[next(names) for _ in range(size)] for size in (6, 3, 2, 1, 1)]
    sheet = [[(name, f"{(p.number + len(name)) % 3 + 1} {name[:2].lower()}") for name in names] for names in sections]
    row = rng.choice((TD, TH))
    panel = '<div id="{0}" class="part"><h3>Part {0}</h3><table>{1}</table></div>'
    html = "".join(panel.format(key, each(row, pairs)) for key, pairs in zip("ABCDE", sheet, strict=True))
    return html, [pair for pairs in sheet for pair in pairs]


def _tiles(p: Product) -> tuple[str, Pairs]:
    rng = random.Random(p.number)
    pairs = [
        (name, f"{rng.randint(2, 900)} {unit}") for name, unit in (("Weight", "g"), ("Power", "W"), ("Depth", "mm"))
    ]
    return f'<div class="specs">{each("<div><b>{v}</b><p>{n}</p></div>", pairs)}</div>', pairs
