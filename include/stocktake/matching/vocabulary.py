"""The lexicon's words that tell one product from its neighbours, as sets and tables."""

from __future__ import annotations

import re

from stocktake.text import lexicon
from stocktake.text.quantities_units import unaccented
from stocktake.text.spreadsheets import column_key


def _words(*concepts: str) -> frozenset[str]:
    """The words, also without accents where that leaves them long enough to be recognised."""
    written = [word.casefold() for word in lexicon.entries(*concepts)]
    return frozenset([*written, *(unaccented(word) for word in written if len(word) > 3)])


def _meanings(prefix: str) -> dict[str, str]:
    """Each word of the concepts with this prefix, and the rest of its concept's name."""
    names = [concept for concept in lexicon.concepts() if concept.startswith(prefix)]
    return {word: name.removeprefix(prefix).replace("_", " ") for name in names for word in _words(name)}


def _keys(*concepts: str) -> frozenset[str]:
    return frozenset(map(column_key, _words(*concepts)))


def any_of(concept: str) -> str:
    """A regular expression for the concept's entries, with no word boundaries."""
    return "|".join(map(re.escape, sorted(lexicon.entries(concept), key=len, reverse=True)))


# Makers' colour names. Before a plain colour, as in "Midnight Black", they are only ornament.
FANCY_COLOURS = _words("title_fancy_colour")
COLOURS = _meanings("title_colour_") | {word: word for word in _words("title_other_colour") | FANCY_COLOURS}
SHADES = _meanings("title_shade_")
SHADES_AFTER = _words("title_trailing_shade")  # These follow their colour.
NO_COLOUR = _words("title_no_colour")

# A model with one of these is another model than the one without, unless the next word shows that it names a feature.
EDITIONS = _words("title_edition")
FEATURE_AFTER_EDITION = _words("title_feature_after_edition")
GENERATION = lexicon.words("title_generation")
SIZES = _words("title_size")
ALL_SIZES = SIZES | _words("title_letter_size")
OPTION_SIZES = _meanings("option_size_")
BUNDLES = _words("title_bundle")
CONDITIONS = _words("title_condition")

# Things sold for a product, under its name. Parts also turn up in lists of the product's own features.
IN_ENGLISH = _meanings("title_accessory_") | _meanings("title_part_")
ACCESSORIES = _words("title_other_accessory").union(_meanings("title_accessory_").values())
PARTS = _words("title_other_part").union(_meanings("title_part_").values())
# After a "+". Memory cards are thrown in, but a card can as well be the product itself.
EXTRAS = ACCESSORIES | PARTS | _words("title_extra")
# What shops put beside a model's name to say what kind of thing it is. Two shops seldom choose alike.
KINDS = _words("title_kind")

FOR = _words("title_for")
WITH = _words("title_with")
FILLERS = _words("title_filler")
SHORT_WORDS = _words("title_short_word")
NO_BRAND = _words("title_no_brand")
COMPANY_FORMS = _words("title_company_form")
NO_CODE = _keys("title_no_code")

COLOUR_FEATURES = _keys("feature_colour")
PACK_FEATURES = _keys("pack_feature")
CONTENT_FEATURES = _keys("pack_content_feature")
