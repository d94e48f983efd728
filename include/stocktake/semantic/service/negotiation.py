"""Content negotiation."""

from __future__ import annotations

import re
from collections.abc import Sequence

from fastapi import HTTPException

from stocktake.semantic.rdf import formats

_FORMAT_OF_TYPE = {media_type: syntax for syntax in formats.ALL for media_type in syntax.media_types}


def best_type(accept: str | None, offered: Sequence[str]) -> str | None:
    """By RFC 9110: the most specific range sets a type's weight. Ties go to the more specific, then the first named."""
    ranges = {}
    for position, part in enumerate((accept or "").lower().split(",") if accept and accept.strip() else ["*/*"]):
        weight = re.search(r";\s*q\s*=\s*(\d*\.?\d+)", part)
        ranges[part.partition(";")[0].strip()] = float(weight[1]) if weight else 1.0, -position

    def rank(media_type: str) -> tuple[float, int, int]:
        for vagueness, name in enumerate((media_type, media_type.partition("/")[0] + "/*", "*/*")):
            if name in ranges:
                return ranges[name][0], -vagueness, ranges[name][1]
        return 0, 0, 0

    best = max(offered, key=rank)
    return best if rank(best)[0] > 0 else None


def choose_format(accept: str | None, name: str | None = None) -> formats.Format:
    """A name wins over the Accept header."""
    if name:
        if syntax := formats.format_named(name):
            return syntax
        raise HTTPException(400, f"no format is named {name!r}; use {', '.join(each.name for each in formats.ALL)}")
    main_types = [syntax.media_types[0] for syntax in formats.ALL]
    # Other spellings count only if no main type is acceptable, so that a browser's application/xml does not mean RDF.
    refused = [syntax for syntax in formats.ALL if syntax.media_types[0] in (accept or "").lower()]
    others = [name for name, syntax in _FORMAT_OF_TYPE.items() if syntax not in refused]
    if chosen := best_type(accept, main_types) or (others and best_type(accept, others)):
        return _FORMAT_OF_TYPE[chosen]
    raise HTTPException(406, f"none of the accepted types is offered; accept one of {', '.join(main_types)}")
