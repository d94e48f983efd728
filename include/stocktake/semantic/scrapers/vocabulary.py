"""How the rule model's names correspond to the scraping ontology's."""

from __future__ import annotations

from stocktake.rules.selectors.visual import MEASURES
from stocktake.semantic.rdf.terms import SC, SCHEMA, ST

FORMAT_VERSION = 1

# The kind that a class means, unless the selector names another with st:kind.
KIND_OF_CLASS = {
    SC.CssSelector: "scrappy_css",
    SC.XPathSelector: "scrappy_xpath",
    SC.SliceSelector: "scrappy_slice",
    SC.RootSelector: "root",
    SC.SectionSelector: "section",
    SC.UriSelector: "uri",
    SC.UriPatternSelector: "uri_pattern",
    SC.BaseUriSelector: "base_uri",
    SC.NewUriSelector: "new_uri",
    SC.VisualSelector: "visual",
    ST.RegexSelector: "scrappy_regex",
    ST.ConstantSelector: "constant",
    ST.JsonPathSelector: "json",
}
CLASS_OF_KIND = {kind: name for name, kind in KIND_OF_CLASS.items()} | {
    "css": SC.CssSelector,
    "xpath": SC.XPathSelector,
    "slice": SC.SliceSelector,
    "regex": ST.RegexSelector,
}

# Options that are properties in Scrappy's namespace. Any other is an st:option with a name and a value.
REPEATABLE_OPTIONS = frozenset({"attribute", "keyword", "tag", "font_family", "color", "background"})
SELECTOR_OPTIONS = REPEATABLE_OPTIONS | {
    "index", "format", "nonempty", "boolean", "normalize_min", "normalize_max", "debug",
    "prefix", "suffix", "downcase", "sequence", "follow",
    *(f"{bound}_{measure}" for bound in ("min", "max") for measure in MEASURES),
}  # fmt: skip
PRESENTATION = REPEATABLE_OPTIONS | {"text", *MEASURES}

# The property that a product field ends up in, so that a query can ask who extracts it.
RELATION_OF_FIELD = {
    **{name: SCHEMA[name] for name in ("name", "brand", "sku", "gtin", "mpn", "price", "availability", "description")},
    "regular_price": SCHEMA.priceSpecification,
    "currency": SCHEMA.priceCurrency,
    "images": SCHEMA.image,
    "breadcrumbs": SCHEMA.category,
    "specs": SCHEMA.additionalProperty,
    "variants": SCHEMA.hasVariant,
}
