"""A picture of a page with the extracted elements outlined. None of the page's scripts runs."""

from __future__ import annotations

from collections.abc import Sequence

from lxml.html import HtmlElement, builder

from stocktake.browser.render import Renderer, Stylesheets
from stocktake.html.document import Document
from stocktake.report.explain import Finding

_COLOURS = ("#d7263d", "#1b6ef3", "#0a8f4e", "#e07b00", "#8e3fd1", "#008b9a", "#c2188b", "#6b7a00", "#7a4a21",
            "#14307a", "#b39500", "#444444")  # fmt: skip
_UNSEEN_TAGS = {"script", "meta", "link", "title"}
_LEGEND = "position:relative;z-index:2147483647;background:#fff;padding:8px;font:14px sans-serif;text-align:left"


def outlined(
    document: Document, findings: Sequence[Finding], renderer: Renderer, stylesheets: Stylesheets | None
) -> bytes:
    """A PNG, with a legend at the top. Hidden tabs that hold an extracted element are opened."""
    shown = renderer.render(document, stylesheets)
    copy = Document(document.page)
    twins = dict(zip(shown.elements, copy.root.iter("*"), strict=True))
    legend = builder.DIV(style=_LEGEND)
    for number, (field, elements) in enumerate(_elements_by_field(findings).items()):
        colour = _COLOURS[number % len(_COLOURS)]
        legend.append(builder.SPAN(field, style=f"color:#fff;background:{colour};padding:2px 8px;margin-right:6px"))
        for element in elements:
            _add_style(twins[element], f"outline:3px solid {colour}!important;outline-offset:-1px!important")
            for holder in (element, *element.iterancestors()):
                if shown.box(holder) is None:
                    twins[holder].attrib.pop("hidden", None)
                    _add_style(twins[holder], "display:revert!important")
                if holder.tag == "details":
                    twins[holder].set("open", "")
    body = copy.root.find("body")
    (copy.root if body is None else body).insert(0, legend)
    picture = renderer.render(copy, stylesheets, screenshot=True).snapshot.screenshot
    assert picture
    return picture


def _elements_by_field(findings: Sequence[Finding]) -> dict[str, list[HtmlElement]]:
    """An element that gives two fields, such as price and currency, is drawn for the first."""
    fields: dict[HtmlElement, str] = {}
    for finding in findings:
        for element in finding.elements:
            if element.tag not in _UNSEEN_TAGS and finding.field != "page_type":
                fields.setdefault(element, finding.field)
    return {field: [element for element in fields if fields[element] == field] for field in fields.values()}


def _add_style(element: HtmlElement, style: str) -> None:
    element.set("style", f"{element.get('style', '')};{style}")
