"""Rules for a site's embedded variants."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from stocktake.errors import PageError
from stocktake.extract.variants import schema_org
from stocktake.extract.variants.read import FORMATS, find_format
from stocktake.html.document import Document
from stocktake.rules.model import Rule, xpath

_PAGES_FOR_SIGNS = 5


def induce_variant_rules(pool: Sequence[Document]) -> list[Rule]:
    """A rule for each format that gave some page's variants, and for the platform's even if no page here has any."""
    paths: dict[str, set[str]] = {}
    readable = []
    for document in pool:
        try:
            name, path, _ = find_format(document)
        except PageError:
            continue
        readable.append(document)
        if name:
            paths.setdefault(name, set()).add(path)
    sample = readable[:_PAGES_FOR_SIGNS]
    signs = Counter(
        name for name, form in FORMATS.items() for page in sample if form.SIGN and form.SIGN.search(page.html)
    )
    for name, count in signs.items():
        if 2 * count > len(sample):
            paths.setdefault(name, {FORMATS[name].XPATH})
    if "schema.org" in paths and not any("itemtype" in document.html for document in readable):
        paths["schema.org"] = {schema_org.JSON_LD}
    elif not paths and any("ld+json" in document.html for document in sample):
        paths["schema.org"] = {f"{schema_org.JSON_LD}[contains(., 'hasVariant')]"}
    return [
        Rule("variants", (xpath(max(paths[name], key=len)),), options={"format": name})
        for name in FORMATS
        if name in paths
    ]
