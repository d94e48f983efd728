"""Telling a shop whose scripts draw the specification from one that has none."""

from __future__ import annotations

import re
from collections.abc import Sequence

from stocktake.annotate.specs.runs import SpecPage
from stocktake.annotate.specs.vocabulary import fold, says_specifications

_SHELL_TEXT = 250  # Characters outside links.
_MOUNT_POINTS = (
    "//*[@id='root' or @id='app' or @id='__next' or @id='__nuxt' or @id='___gatsby' or self::app-root or self::main]"
)
_BINDING = re.compile(r"(v-|x-|ng-|:|hx-|data-(bind|ng-|url|src|remote|endpoint|ajax|load|fetch)|aria-busy)")
_PLACEHOLDER = re.compile(r"\{\{|\$\{|loading|cargando|carregando|chargement|laden|загрузка|đang tải|加载", re.I)
_FEWEST_VALUES = 3


def are_built_by_scripts(pages: Sequence[SpecPage]) -> bool:
    """For pages in whose HTML and JSON no specification was found."""
    known = [page for page in pages if page.product]
    if known and 2 * sum(map(_values_only_in_scripts, known)) > len(known):
        return True
    some = pages[:20]
    return 2 * sum(_has_scripts(page) and (_is_shell(page) or _awaits_specifications(page)) for page in some) > len(
        some
    )


def _has_scripts(page: SpecPage) -> bool:
    return any("json" not in script.get("type", "") for script in page.document.root.iter("script"))


def _is_shell(page: SpecPage) -> bool:
    has_title = any(cell.tag == "h1" for cell in page.cells.values())
    if any(node not in page.cells for node in page.document.root.xpath(_MOUNT_POINTS)):
        return not has_title or page.root.size - page.root.linked < _SHELL_TEXT
    return not has_title and page.root.size - page.root.linked < _SHELL_TEXT


def _awaits_specifications(page: SpecPage) -> bool:
    """An element named for specifications is empty, and something shows that a script will fill it."""
    root = page.document.root
    for element in root.iter("div", "section", "table", "tbody", "dl", "ul"):
        name = element.get("id", "")
        if not says_specifications(f"{name} {element.get('class', '')}"):
            continue
        cell = page.cells.get(element)
        if cell is not None and cell.size < 200 and _PLACEHOLDER.search(cell.text):
            return True
        if cell is None or (cell.size < 40 and says_specifications(cell.text)):
            bound = any(_BINDING.match(key) for inner in element.iter("*") for key in inner.attrib)
            if bound or (name and any(name in (script.text or "") for script in root.iter("script"))):
                return True
    return False


def _values_only_in_scripts(page: SpecPage) -> bool:
    assert page.product
    shown = fold(page.root.text)
    scripts = " ".join(script.text or "" for script in page.document.root.iter("script"))
    hidden = [value for value in page.product.features.values() if len(value) > 3 and fold(value) not in shown]
    return sum(value in scripts for value in hidden) >= _FEWEST_VALUES
