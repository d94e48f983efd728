"""More markup for the invented products: the habits of large retailers, page builders and old table layouts."""

from tests.induce.spec_shops import TD, TH, each, grouped


def halves(p):
    middle = (len(p.pairs) + 1) // 2
    return p.pairs[:middle], p.pairs[middle:]


def striped(p, odd, even):
    return "".join((odd, even)[place % 2].format(n=name, v=value) for place, (name, value) in enumerate(p.pairs))


def picker(name, *choices):
    items = "".join(f'<li data-value="{place}">{choice}</li>' for place, choice in enumerate(choices))
    return f"<div><div>{name}:</div><ul>{items}</ul></div>"


def bordered(rows):
    return f'<table cellpadding="0"><tr><td bgcolor="#ccc"><table cellspacing="1">{rows}</table></td></tr></table>'


RETAILERS = {
    "groups-of-rows": lambda p: (
        '<section class="facts"><h2>Technical details</h2>'
        + grouped(
            p,
            '<div class="group"><h3>{s}</h3>{rows}</div>',
            '<div class="fact"><div class="key">{n}</div><div class="text">{v}</div></div>',
        )
        + "</section>"
    ),
    "groups-of-lists": lambda p: (
        '<div id="sheet">'
        + grouped(
            p,
            '<div class="part"><div class="part-name">{s}</div><ul>{rows}</ul></div>',
            '<li><div class="k">{n}</div><div class="v">{v}</div></li>',
        )
        + "</div>"
    ),
    "groups-in-two-columns": lambda p: (
        '<div class="specifications">'
        + grouped(
            p,
            '<div class="row"><div class="col-3"><h4>{s}</h4></div><div class="col-9">{rows}</div></div>',
            '<div class="row line"><div class="col-6 b">{n}</div><div class="col-6">{v}</div></div>',
        )
        + "</div>"
    ),
    "fieldsets": lambda p: (
        '<div id="Specs">'
        + grouped(p, "<fieldset><h3>{s}</h3>{rows}</fieldset>", "<dl><dt>{n}</dt><dd>{v}</dd></dl>")
        + "</div>"
    ),
    "a-table-per-group": lambda p: (
        '<div class="tab-pane">' + grouped(p, "<table><caption>{s}</caption>{rows}</table>", TH) + "</div>"
    ),
    "a-block-per-group": lambda p: "".join(
        f'<div id="block-{section.lower()}" class="panel"><h3>{section}</h3><table>{each(TD, pairs)}</table></div>'
        for section, pairs in p.groups.items()
    ),
    "details-per-group": lambda p: grouped(
        p,
        "<details><summary>{s}</summary><div><dl>{rows}</dl></div></details>",
        "<div><dt>{n}</dt><dd>{v}</dd></div>",
    ),
    "two-tables-side-by-side": lambda p: (
        '<h2>Product information</h2><div class="cols"><div class="col1"><h3>Technical details</h3>'
        '<table id="tech" class="keyvalue">{}</table></div><div class="col2"><h3>Other</h3>'
        '<table id="bullets" class="keyvalue">{}</table></div></div>'.format(*(each(TH, half) for half in halves(p)))
    ),
    "two-lists-side-by-side": lambda p: (
        '<div class="biblio"><ul class="left">{}</ul><ul class="right">{}</ul></div>'.format(
            *(each("<li><label>{n}</label> <span>{v}</span></li>", half) for half in halves(p))
        )
    ),
    "a-short-second-column": lambda p: (
        '<div class="biblio"><ul class="one">{}</ul><ul class="two">{}</ul></div>'.format(
            *(each("<li>{n}: {v}</li>", part) for part in (p.pairs[:-1], p.pairs[-1:]))
        )
    ),
    "folded-rest": lambda p: (
        '<div class="data"><ul>{}</ul><div class="more" hidden><ul>{}</ul></div><button>Show all</button></div>'.format(
            *(each("<li><span>{n}</span><b>{v}</b></li>", half) for half in halves(p))
        )
    ),
    "lines-in-two-cells": lambda p: (
        "<table><tr><td valign=top><font>{}</font></td><td valign=top><font>{}</font></td></tr></table>".format(
            *(each("<b>{n}:</b> {v}<br>", half) for half in halves(p))
        )
    ),
    "a-line-per-row": lambda p: "<table>" + each("<tr><td><b>{n}:</b> {v}</td></tr>", p.pairs) + "</table>",
    "a-plain-line-per-row": lambda p: (
        '<table class="info">' + each('<tr><td><img src="dot.gif"></td><td>{n}: {v}</td></tr>', p.pairs) + "</table>"
    ),
    "bulleted-rows": lambda p: (
        "<table>" + each("<tr><td>&bull;</td><td>{n}:</td><td>{v}</td></tr>", p.pairs) + "</table>"
    ),
    "bordered-table": lambda p: bordered(
        grouped(
            p,
            '<tr><td colspan="2" bgcolor="#036"><font color="#fff"><b>{s}</b></font></td></tr>{rows}',
            '<tr><td bgcolor="#eee"><font>{n}</font></td><td><font>{v}&nbsp;</font></td></tr>',
        )
    ),
    "rows-of-the-page-table": lambda p: (
        '<table><tr><td colspan="2">A fine thing, which ships in a plain box. We think that you will like it.</td></tr>'
        f'<tr><td colspan="2" class="head">Specifications</td></tr>{each(TD, p.pairs)}</table>'
    ),
    "titled-groups": lambda p: (
        '<table class="spec">'
        + grouped(p, '<tr class="head"><td><b>{s}</b></td><td>&nbsp;</td></tr>{rows}', TD)
        + "</table>"
    ),
    "striped-grid": lambda p: (
        '<div id="tab2">'
        + striped(
            p,
            '<div class="dark"><div class="l1">{n}</div><div class="r1">{v}</div><div class="clear"></div></div>',
            '<div class="pale"><div class="l2">{n}</div><div class="r2">{v}</div><div class="clear"></div></div>',
        )
        + "</div>"
    ),
    "striped-flat-grid": lambda p: (
        '<div id="tab2">'
        + striped(
            p,
            '<div class="k shade">{n}</div><div class="v shade">{v}</div><br clear="all">',
            '<div class="k">{n}</div><div class="v">{v}</div><br clear="all">',
        )
        + "</div>"
    ),
    "a-class-per-name": lambda p: (
        '<ul class="info">'
        + "".join(
            f'<li class="f-{slug}"><span class="f-{slug}-k">{name}</span><span class="f-{slug}-v">{value}</span></li>'
            for name, value in p.pairs
            for slug in [name.encode().hex()[:12].translate(str.maketrans("0123456789", "ghijklmnop"))]
        )
        + "</ul>"
    ),
    "field-wrappers": lambda p: (
        '<div class="content">'
        + each(
            '<div class="field field-{i} inline"><div class="field-label">{n}:&nbsp;</div><div class="field-items">'
            '<div class="field-item even">{v}</div></div></div>',
            p.pairs,
        )
        + "</div>"
    ),
    "label-and-link": lambda p: (
        '<div id="about">' + each('<span class="lbl">{n}:</span> <a href="/s?q={i}">{v}</a><br>', p.pairs) + "</div>"
    ),
    "linked-names": lambda p: (
        '<table class="chart">'
        + each('<tr><td><a href="/glossary#{i}">{n}</a></td><td>{v}</td></tr>', p.pairs)
        + "</table>"
    ),
    "linked-names-in-a-list": lambda p: (
        '<ul class="parameter">'
        + each('<li><span><a href="/glossary#{i}">{n}</a></span><div>{v}</div></li>', p.pairs)
        + "</ul>"
    ),
    "help-buttons": lambda p: (
        '<ul class="specs">'
        + each(
            '<li><div class="k">{n}<button class="info"><span class="sr-only">Info</span></button></div>'
            '<div class="v">{v}</div></li>',
            p.pairs,
        )
        + "</ul>"
    ),
    "filter-boxes": lambda p: (
        '<form><table class="params">'
        + each('<tr><td>{n}</td><td>{v}</td><td><input type="checkbox" name="f{i}"></td></tr>', p.pairs)
        + "</table><button>Find the like</button></form>"
    ),
    "icon-tiles": lambda p: (
        '<div class="tiles">'
        + each('<div class="tile"><img src="/{i}.svg"><div><h6>{n}</h6><p>{v}</p></div></div>', p.pairs)
        + "</div>"
    ),
    "aria-table": lambda p: (
        '<div role="table">'
        + each('<div role="row"><div role="rowheader">{n}</div><div role="cell">{v}</div></div>', p.pairs)
        + "</div>"
    ),
    "custom-elements": lambda p: (
        "<x-sheet>" + each("<x-row><x-key>{n}</x-key><x-val>{v}</x-val></x-row>", p.pairs) + "</x-sheet>"
    ),
    "terms-with-titles": lambda p: (
        '<div class="tech">' + grouped(p, "<p><b>{s}</b></p><dl>{rows}</dl>", "<dt>{n}:</dt><dd>{v}</dd>") + "</div>"
    ),
    "pasted-from-a-word-processor": lambda p: (
        '<div class="std">'
        + each(
            '<p class="MsoNormal"><span style="font-size:10pt">- {n}</span><span style="font-size:10pt">: </span>'
            '<span style="font-size:10pt">{v}</span></p>',
            p.pairs,
        )
        + "</div>"
    ),
    "plain-lines-under-titles": lambda p: (
        '<div class="content_tab">'
        + grouped(p, "<p><strong>{s}:</strong></p>{rows}<p>&nbsp;</p>", "<p>- {n}: {v}</p>")
        + "</div>"
    ),
    "nested-lists": lambda p: (
        '<ul class="tech">' + grouped(p, "<li><b>{s}</b><ul>{rows}</ul></li>", "<li>{n}: {v}</li>") + "</ul>"
    ),
    "values-in-lists": lambda p: (
        '<div class="tech">' + each("<div><h5>{n}</h5><ul><li>{v}</li></ul></div>", p.pairs) + "</div>"
    ),
    "oddly-titled-groups": lambda p: (
        '<div class="sheet">'
        + "".join(
            f'<div class="group"><h3>{title}</h3><table>{each(TD, p.pairs[start:end])}</table></div>'
            for title, start, end in (("General", 0, 1), ("Power", 1, 2), ("Accessories", 2, 3), ("Navigation", 3, 99))
        )
        + "</div>"
    ),
    "omitted-end-tags": lambda p: "<table>" + each("<tr><td><b>{n}</b><td>{v}", p.pairs) + "</table>",
    "inside-a-carousel": lambda p: (
        '<div class="tabs-menu-content"><div class="cart-tabs"><h2>Specifications</h2>'
        f"<table>{each(TH, p.pairs)}</table></div></div>"
    ),
    "beside-the-reviews": lambda p: (
        '<div id="details-and-reviews"><ul class="nav"><li><a href="#t1">Details</a></li><li><a href="#t2">Reviews</a>'
        f'</li></ul><div id="t1"><table>{each(TH, p.pairs)}</table></div><div id="t2">None yet.</div></div>'
    ),
    "under-related-information": lambda p: (
        f'<div class="info-related"><div id="specs">{each("<b>{n}:</b> {v}", p.pairs, "<br>")}</div></div>'
    ),
    "under-a-tab-bar": lambda p: (
        '<div class="description"><div class="titles"><div class="tab">Info</div><div class="tab">Delivery</div></div>'
        f"<div><ul>{each('<li class=fact>{n}: {v}</li>', p.pairs)}</ul></div></div>"
    ),
    "after-option-pickers": lambda p: (
        f'<div class="props">{picker("Colour", dict(p.pairs)["Colour"], "Red")}{picker("Size", "M", p.number)}</div>'
        f'<div class="text"><ul>{each("<li>{n}: {v}</li>", p.pairs)}</ul></div>'
    ),
    "after-the-stock-of-branches": lambda p: (
        '<table class="properties">'
        + each(TD, [(town, f"{p.number * len(town) % 7} pcs") for town in ("Leeds", "York", "Bristol", "Exeter")])
        + f'</table><div class="text"><ul>{each("<li>{n}: {v}</li>", p.pairs)}</ul></div>'
    ),
    "after-a-shipping-note": lambda p: f"<div><h4>Free shipping</h4><table>{each(TH, p.pairs)}</table></div>",
}
