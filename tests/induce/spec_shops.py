"""Small invented shops: the same products in the markup of many shop platforms, among look-alike blocks."""

import json
import random
from dataclasses import dataclass
from html import escape

from stocktake.annotate.specs.blocks import SpecPage
from stocktake.extract.product import Extractor
from stocktake.html.document import Document
from stocktake.induce.spec_rules import induce_spec_rules
from stocktake.rules.model import RuleSet

ATTRIBUTES = {
    "Body": {
        "Weight": lambda r: f"{r.randint(200, 990)} g",
        "Colour": lambda r: r.choice(["Black", "Sand", "Moss green", "Navy"]),
        "Shell": lambda r: r.choice(["Steel", "Cork", "Ash wood"]),
        "Grip": lambda r: r.choice(["Knurled", "Smooth", "Ribbed"]),
    },
    "Light": {
        "Output": lambda r: f"{r.randint(10, 99)}0 lm",
        "Beam": lambda r: f"{r.randint(20, 170)}°",
        "Burn time": lambda r: f"{r.randint(2, 60)} h",
        "Dimmable": lambda r: r.choice(["Yes", "No"]),
    },
}


@dataclass
class Product:
    number: int
    name: str
    groups: dict  # section -> [(name, value)]

    @property
    def pairs(self):
        return [pair for pairs in self.groups.values() for pair in pairs]


def product(number):
    rng = random.Random(number)
    groups = {
        section: [
            (name, make(rng)) for place, (name, make) in enumerate(makers.items()) if place < 2 or rng.random() < 0.8
        ]
        for section, makers in ATTRIBUTES.items()
    }
    return Product(number, f"Lumo {rng.choice(['Trail', 'Camp', 'Dock'])} LX{100 + 7 * number} lantern", groups)


def each(template, pairs, between=""):
    return between.join(template.format(n=name, v=value, i=place) for place, (name, value) in enumerate(pairs))


def grouped(p, group, row):
    return "".join(group.format(s=section, rows=each(row, pairs)) for section, pairs in p.groups.items())


def in_twos(p, row, cell):
    return "".join(row.format(each(cell, p.pairs[start : start + 2])) for start in range(0, len(p.pairs), 2))


def with_icons(p, yes, no):
    return [(name, {"Yes": yes, "No": no}.get(value, value)) for name, value in p.pairs]


def spanned(p):
    return "".join(
        f"<tr>{f'<th rowspan={len(pairs)}>{section}</th>' if not place else ''}<td>{name}</td><td>{value}</td></tr>"
        for section, pairs in p.groups.items()
        for place, (name, value) in enumerate(pairs)
    )


def continued(p, first, more):
    return "".join(
        first.format(n=name, v=value.split()[0]) + "".join(more.format(v=word) for word in value.split()[1:])
        for name, value in p.pairs
    )


TD = "<tr><td>{n}</td><td>{v}</td></tr>"
TH = "<tr><th>{n}</th><td>{v}</td></tr>"
SHIPPING = (
    "<table>" + each(TD, [("Standard", "3-5 days"), ("Express", "1 day"), ("Collection", "Same day")]) + "</table>"
)

LAYOUTS = {
    "woocommerce": lambda p: (
        '<ul class="tabs"><li><a href="#tab-additional_information">Additional information</a></li>'
        '</ul><div id="tab-additional_information" style="display:none"><h2>Additional information</h2>'
        '<table class="woocommerce-product-attributes shop_attributes">'
        + each(
            '<tr class="item--{i}"><th class="label">{n}</th><td class="value"><p>'
            '<a href="/t/{i}">{v}</a></p></td></tr>',
            p.pairs,
        )
        + "</table></div>"
    ),
    "magento": lambda p: (
        '<div class="additional-attributes-wrapper"><table id="product-attribute-specs-table">'
        '<caption class="table-caption">More Information</caption><tbody>'
        + each(
            '<tr><th class="col label" scope="row">{n}</th><td class="col data" data-th="{n}">{v}</td></tr>', p.pairs
        )
        + "</tbody></table></div>"
    ),
    "prestashop": lambda p: (
        '<section class="product-features"><p class="h6">Data sheet</p><dl class="data-sheet">'
        + each('<dt class="name">{n}</dt><dd class="value">{v}</dd>', p.pairs)
        + "</dl></section>"
    ),
    "opencart": lambda p: (
        '<div class="tab-pane" id="tab-specification"><table class="table table-bordered">'
        + grouped(p, '<thead><tr><td colspan="2"><strong>{s}</strong></td></tr></thead><tbody>{rows}</tbody>', TD)
        + "</table></div>"
    ),
    "shopware": lambda p: (
        '<div class="product-detail-properties"><table class="table table-striped"><tbody>'
        + each(
            '<tr class="properties-row"><th class="properties-label">{n}:</th><td><span>{v}</span></td></tr>', p.pairs
        )
        + "</tbody></table></div>"
    ),
    "bitrix-hints": lambda p: (
        '<table class="props_list">'
        + each(
            '<tr><td class="char_name"><div class="props_item"><span>{n}</span><div class="hint">'
            '<span class="icon"><i>?</i>'
            '</span><div class="tooltip">As measured by the maker.</div></div></div></td>'
            '<td class="char_value">{v}</td></tr>',
            p.pairs,
        )
        + "</table>"
    ),
    "dotted-leaders": lambda p: (
        '<div class="properties">'
        + each(
            '<div class="properties__item"><div class="properties__title">{n}</div><div class="properties__hr">—</div>'
            '<div class="properties__value">{v}</div></div>',
            p.pairs,
        )
        + "</div>"
    ),
    "vtex": lambda p: (
        '<div id="caracteristicas">'
        + grouped(p, '<h4 class="group {s}">{s}</h4><table class="group {s}">{rows}</table>', TH)
        + "</div>"
    ),
    "bigcommerce": lambda p: (
        '<dl class="productView-info">'
        + each('<div class="line"><dt class="info-name">{n}:</dt><dd class="info-value">{v}</dd></div>', p.pairs)
        + "</dl>"
    ),
    "shopify-description": lambda p: (
        f'<div class="product__description rte"><p>Meet the {p.name}: bright and tough.</p>'
        "<p><strong>Specifications</strong></p><ul>" + each("<li>{n}: {v}</li>", p.pairs) + "</ul></div>"
    ),
    "shopify-accordion": lambda p: (
        f'<div class="product__accordion"><details id="Details-a{p.number}"><summary>'
        '<h2 class="accordion__title">Specifications</h2></summary><div class="accordion__content rte"><p>'
        + each("<strong>{n}:</strong> {v}", p.pairs, "<br>")
        + '</p></div></details></div><div class="product__accordion"><details><summary>'
        '<h2 class="accordion__title">Shipping'
        '</h2></summary><div class="accordion__content rte"><p><strong>UK:</strong> 2 days<br>'
        "<strong>EU:</strong> 5 days"
        "</p></div></details></div>"
    ),
    "marketplace-bullets": lambda p: (
        '<div id="detailBullets_feature_div"><h2>Product details</h2><ul class="a-list">'
        + each(
            '<li><span class="a-list-item">'
            '<span class="a-text-bold">{n} \u200f : \u200e</span> <span>{v}</span></span></li>',
            p.pairs,
        )
        + "</ul></div>"
    ),
    "tailwind": lambda p: (
        '<section class="mt-8"><h2 class="text-lg font-bold">Tech specs</h2><div class="divide-y">'
        + each(
            '<div class="flex justify-between py-2"><span class="text-gray-500">{n}</span><span>{v}</span></div>',
            p.pairs,
        )
        + '</div></section><section class="mt-8"><h2 class="text-lg font-bold">Delivery</h2><div class="divide-y">'
        + each(
            '<div class="flex justify-between py-2"><span class="text-gray-500">{n}</span><span>{v}</span></div>',
            [("Courier", f"{p.number % 3 + 1} days"), ("Locker", "2 days")],
        )
        + "</div></section>"
    ),
    "generated-classes": lambda p: (
        '<div class="css-1x9k2fq"><h3 class="css-8hd72k">Specifications</h3><div class="css-q7w3e1">'
        + each(
            '<div class="sc-bdVaJa kXqPzT"><p class="css-9a8s7d">{n}</p><p class="css-0o9i8u">{v}</p></div>', p.pairs
        )
        + "</div></div>"
    ),
    "css-modules": lambda p: (
        '<ul class="ProductFacts_list__3xK9a">'
        + each(
            '<li class="ProductFacts_row__a81Bc"><span class="ProductFacts_k__Zx81q">{n}</span><span>{v}</span></li>',
            p.pairs,
        )
        + "</ul>"
    ),
    "nested-tables": lambda p: (
        '<table width="100%"><tr><td width="150"><font size="1">Our shop is open all year.</font>'
        "</td><td><table>"
        + each(
            '<tr><td><table><tr><td width="200"><font><b>{n}</b></font></td><td><font>{v}</font>'
            "</td></tr></table></td></tr>",
            p.pairs,
        )
        + "</table></td></tr></table>"
    ),
    "spacer-cells": lambda p: (
        "<table><form>"
        + each(
            '<tr><td><img src="dot.gif"></td><td>{n}</td><td>:</td><td>{v}</td></tr><tr><td colspan=4><hr></td></tr>',
            p.pairs,
        )
        + "</form></table>"
    ),
    "bare-tables": lambda p: (
        f"<h3>At a glance</h3><table>{each(TD, p.pairs)}</table><h3>Getting it to you</h3>{SHIPPING}"
    ),
    "title-row": lambda p: f"<table><tr><td>Feature</td><td>Description</td></tr>{each(TD, p.pairs)}</table>",
    "two-pairs-a-row": lambda p: "<table>" + in_twos(p, "<tr>{}</tr>", "<th>{n}</th><td>{v}</td>") + "</table>",
    "two-plain-pairs-a-row": lambda p: "<table>" + in_twos(p, "<tr>{}</tr>", "<td>{n}</td><td>{v}</td>") + "</table>",
    "two-pairs-a-grid-row": lambda p: (
        '<div class="attrs">'
        + in_twos(
            p,
            '<div class="row">{}</div>',
            '<div class="col"><span class="k">{n}</span><span class="v">{v}</span></div>',
        )
        + "</div>"
    ),
    "four-cells-a-grid-row": lambda p: (
        '<div class="attrs">'
        + in_twos(p, '<div class="row">{}</div>', '<div class="k">{n}</div><div class="v">{v}</div>')
        + "</div>"
    ),
    "header-row": lambda p: (
        f"<table><thead><tr>{each('<th>{n}</th>', p.pairs)}</tr></thead>"
        f"<tbody><tr>{each('<td>{v}</td>', p.pairs)}</tr></tbody></table>"
    ),
    "row-spans": lambda p: f'<table class="sheet">{spanned(p)}</table>',
    "heading-rows": lambda p: "<table>" + grouped(p, '<tr><th colspan="2">{s}</th></tr>{rows}', TD) + "</table>",
    "nested-sections": lambda p: (
        "<table>" + grouped(p, "<tr><th>{s}</th><td><table>{rows}</table></td></tr>", TD) + "</table>"
    ),
    "several-blocks": lambda p: (
        "<div><h2>Specifications</h2>"
        + grouped(p, "<div><h3>{s}</h3><dl>{rows}</dl></div>", "<dt>{n}</dt><dd>{v}</dd>")
        + "</div>"
    ),
    "accordion-groups": lambda p: grouped(
        p,
        '<div class="fold"><button class="fold-head">{s}</button><div class="fold-body" hidden>'
        "<ul>{rows}</ul></div></div>",
        "<li><span>{n}</span><span>{v}</span></li>",
    ),
    "list-with-headings": lambda p: (
        '<ul class="facts">'
        + grouped(
            p, '<li class="group-title">{s}</li>{rows}', '<li><span class="k">{n}</span><span class="v">{v}</span></li>'
        )
        + "</ul>"
    ),
    "a-list-per-pair": lambda p: '<div id="more">' + each("<ul><li>{n}</li><li>{v}</li></ul>", p.pairs) + "</div>",
    "flat-grid": lambda p: (
        '<div class="grid">' + each('<div class="k">{n}</div><div class="v">{v}</div>', p.pairs) + "</div>"
    ),
    "flat-bare-grid": lambda p: '<div class="specs">' + each("<div>{n}</div><div>{v}</div>", p.pairs) + "</div>",
    "headings-as-names": lambda p: '<div class="specs">' + each("<h4>{n}</h4><p>{v}</p>", p.pairs) + "</div>",
    "parallel-columns": lambda p: (
        f'<div class="specs"><ul>{each("<li>{n}</li>", p.pairs)}</ul><ul>{each("<li>{v}</li>", p.pairs)}</ul></div>'
    ),
    "plain-lines": lambda p: (
        f'<div id="text">A lantern for every trip.<br><br>{each("{n}: {v}", p.pairs, "<br>")}</div>'
    ),
    "lines-in-the-source": lambda p: f'<pre class="text">{each("{n}: {v}", p.pairs, chr(10))}</pre>',
    "one-paragraph": lambda p: f'<p class="about">{each("{n}: {v}", p.pairs, "; ")}.</p>',
    "one-bold-paragraph": lambda p: f'<p class="about">{each("<b>{n}:</b> {v}", p.pairs, " ")}</p>',
    "paragraphs": lambda p: (
        '<div class="text">'
        + grouped(p, "<p><strong>{s}</strong></p>{rows}", "<p><span>{n}：</span>{v}</p>")
        + "</div>"
    ),
    "dashes": lambda p: (
        f'<div class="text"><h3>Specifications</h3><ul>{each("<li>{n} – {v}</li>", p.pairs)}</ul></div>'
    ),
    "bold-without-colon": lambda p: f'<ul class="specs">{each("<li><b>{n}</b> {v}</li>", p.pairs)}</ul>',
    "value-on-the-next-line": lambda p: f'<div class="text">{each("<b>{n}:</b><br>{v}<br><br>", p.pairs)}</div>',
    "font-icons": lambda p: (
        '<table class="specs">'
        + each(TH, with_icons(p, '<i class="fa fa-check"></i>', '<i class="fa fa-times"></i>'))
        + "</table>"
    ),
    "picture-icons": lambda p: (
        '<ul class="specs">'
        + each(
            "<li><span>{n}</span><span>{v}</span></li>",
            with_icons(p, '<img src="/i/tick.png">', '<svg><use href="#icon-cross"></use></svg>'),
        )
        + "</ul>"
    ),
    "continued-rows": lambda p: f"<table>{continued(p, TD, '<tr><td></td><td>{v}</td></tr>')}</table>",
    "several-definitions": lambda p: f"<dl>{continued(p, '<dt>{n}</dt><dd>{v}</dd>', '<dd>{v}</dd>')}</dl>",
    "multi-line-values": lambda p: "<table>" + each(TH, [(n, v.replace(" ", "<br>")) for n, v in p.pairs]) + "</table>",
    "desktop-and-mobile": lambda p: (
        f'<table class="specs wide">{each(TH, p.pairs)}</table>'
        f'<div class="narrow"><table class="specs">{each(TH, p.pairs)}</table></div>'
    ),
    "summary-and-sheet": lambda p: (
        f'<ul class="key-specs">{each("<li>{n}: {v}</li>", p.pairs[:3])}</ul>'
        f"<div><h2>All data</h2><table>{each(TH, p.pairs)}</table></div>"
    ),
}
WITH_SECTIONS = ("opencart", "vtex", "row-spans", "heading-rows", "nested-sections", "several-blocks",
                 "accordion-groups", "list-with-headings", "paragraphs")  # fmt: skip


# No layout reader knows these: only where the browser draws the words makes them pairs.
STRANGE = {
    "absolute-columns": lambda p: (
        '<div id="x" style="position:relative;height:300px">'
        + each('<div class="a" style="position:absolute;left:0;top:calc({i}*30px)">{n}</div>', p.pairs)
        + each('<div class="b" style="position:absolute;left:300px;top:calc({i}*30px)">{v}</div>', p.pairs)
        + "</div>"
    ),
    "value-first": lambda p: (
        '<div id="x">'
        + each('<div><div style="float:right;width:70%">{v}</div><div>{n}</div></div>', p.pairs)
        + "</div>"
    ),
    "a-remark-between": lambda p: (
        '<div id="x">'
        + each(
            '<div style="display:flex"><p style="width:9em">{n}</p><p style="order:2">as tested</p><p>{v}</p></div>',
            p.pairs,
        )
        + "</div>"
    ),
}


def entries(pairs, name="name", value="value"):
    return [{name: n, value: v} for n, v in pairs]


def next_data(content):
    return (
        f'<script id="__NEXT_DATA__" type="application/json">{json.dumps({"props": {"pageProps": content}})}</script>'
    )


EMBEDDED = {
    "json-ld": lambda p: '<script type="application/ld+json">'
    + json.dumps({"@type": "Product", "additionalProperty": entries(p.pairs)})
    + "</script>",
    "groups": lambda p: next_data({
        "product": {"specifications": [{"title": s, "items": entries(rows, "label")} for s, rows in p.groups.items()]},
        "related": [{"specifications": entries(product(p.number + 9).pairs)}],
        "options": [{"name": "Strap", "values": ["Short", "Long"]}],
    }),
    "map": lambda p: next_data({"products": {f"id{1000 + p.number}": {"attributes": dict(p.pairs)}}}),
    "assigned": lambda p: "<script>var a = 1; window.__STATE__ = "
    + json.dumps({"item": {"properties": [{"name": n, "values": [{"id": 1, "name": v}]} for n, v in p.pairs]}})
    + "; start();</script>",
    "attribute": lambda p: f'<div data-page="{escape(json.dumps({"specs": [list(pair) for pair in p.pairs]}))}"></div>',
}  # fmt: skip


def awkward(number):
    """With sections of one and two pairs."""
    p = product(number)
    p.groups["Service"] = [("Warranty", f"{number % 3 + 1} years")]
    p.groups["Origin"] = [("Made in", ("Peru", "Laos")[number % 2]), ("Workshop", f"No. {number}")]
    return p


def look_alikes(p):
    """Blocks of pairs that are no specification."""
    rng = random.Random(p.number)
    others = [product(p.number + step) for step in (50, 51, 52)]
    reviews = "".join(
        f'<div class="review"><p>'
        f"<b>By:</b> {rng.choice(['Ann', 'Bo', 'Cy'])} {rng.randint(1, 99)}</p><dl><dt>Quality</dt>"
        f"<dd>{rng.randint(1, 5)}/5</dd><dt>Size</dt><dd>{rng.choice(['Small', 'Right'])}</dd></dl></div>"
        for _ in range(rng.randint(0, 4))
    )
    related = "".join(
        f'<div class="card"><a href="/p/{o.number}">{o.name}</a><ul>{each("<li>{n}: {v}</li>", o.pairs[:3])}</ul></div>'
        for o in others
    )
    compared = "".join(
        f"<tr><th>{name}</th>{''.join(f'<td>{dict(o.pairs).get(name, o.number)}</td>' for o in (p, *others))}</tr>"
        for name in ("Weight", "Colour", "Output", "Beam")
    )
    sizes = "".join(f"<tr><td>{size}</td><td>{90 + n}</td><td>{70 + n}</td></tr>" for n, size in enumerate("SML"))
    return (
        f"<div><h2>Shipping</h2>{SHIPPING}</div>"
        f"<div><table><tr><th>Size</th><th>Chest</th><th>Waist</th></tr>{sizes}</table></div>"
        f"<div><table><tr><td></td>{''.join(f'<th>{o.name}</th>' for o in (p, *others))}</tr>{compared}</table></div>"
        f"<div><table>{each(TD, [(f'{n}+ pieces', f'${p.number + 40 - n}.00') for n in (2, 5, 10)])}</table></div>"
        f'<section><h2>What owners say</h2>{reviews}</section><div class="cards"><h2>Popular now</h2>{related}</div>'
    )


def page_html(p, block, head=""):
    facets = each('<li><a href="/f/{i}">{n}</a> <span>({v})</span></li>', [("Black", 12), ("Sand", p.number)])
    return f"""<!doctype html><html lang="en"><head><title>{p.name} | Glow</title>{head}</head><body>
    <header><nav><a href="/">Home</a> <a href="/lanterns">Lanterns</a></nav></header><aside><ul>{facets}</ul></aside>
    <main><div class="buy"><h1>{p.name}</h1><p class="price">${p.number + 40}.00</p>
    <ul class="meta"><li>SKU: G-{p.number}</li><li>Availability: In stock</li><li>Category: Lanterns</li></ul>
    <form><div><label>Strap:</label><select><option>Short</option><option>Long</option></select></div>
    <div><label>Quantity:</label><input value="1"></div><button>Add to cart</button></form></div>
    {block}{look_alikes(p)}</main>
    <div class="bottom"><dl><dt>Phone</dt><dd>555 0100</dd><dt>Monday</dt><dd>9:00-17:00</dd></dl></div>
    </body></html>"""


def document(p, block, head=""):
    return Document.from_html(page_html(p, block, head), f"https://glow.example/p/{p.number}")


def learn(documents, knowledge=None):
    return induce_spec_rules([SpecPage(each_one) for each_one in documents], knowledge)


def extract(rules, page):
    return Extractor(RuleSet(tuple(rules))).read(page).specs


def pairs_of(specs):
    return [(spec.name, spec.value) for spec in specs]
