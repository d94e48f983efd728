"""The variant options that feeds have an attribute of their own for."""

from __future__ import annotations

from stocktake.text import lexicon

_CONCEPTS = {
    "color": "feature_colour",
    "size": "feature_size",
    "material": "feature_material",
    "pattern": "feature_pattern",
}
_STANDARD = {name.casefold(): standard for standard, concept in _CONCEPTS.items() for name in lexicon.entries(concept)}


def standard_options(options: dict[str, str | None]) -> dict[str, str]:
    return {_STANDARD[key]: value for name, value in options.items() if value and (key := name.casefold()) in _STANDARD}
