"""A wide, typed view for each category, with a column for each common feature."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from stocktake.catalog.comments import COLUMNS
from stocktake.catalog.engine import Connection, identifier, literal, text_list

MAX_CATEGORIES = 500
MAX_FEATURES = 40
TYPED_SHARE = 0.8  # With fewer values of one type and unit, the column is text.

_PRODUCT_COLUMNS = ("site", "product_id", "name", "brand", "price", "currency", "availability", "url")
_UNIT_WORDS = str.maketrans({"%": "percent", "°": "deg", "/": "_per_", "²": "2", "³": "3"})


class _Count(NamedTuple):
    feature: str
    type: str  # The column of `specs` that holds the value: number, boolean or value.
    unit: str | None
    pairs: int


def count_features(site: str) -> str:
    return f"""
        SELECT category, coalesce(canonical_name, name) AS feature, unit, count(*) AS pairs,
            CASE WHEN number IS NOT NULL THEN 'number' WHEN boolean IS NOT NULL THEN 'boolean' ELSE 'value' END AS type
        FROM specs WHERE site = {literal(site)} AND category IS NOT NULL GROUP BY ALL"""


def update_facets(connection: Connection) -> None:
    """Make the views whose definition has changed, and drop those whose category has gone."""
    held = dict(connection.execute("SELECT name, definition FROM internal.facet_views").fetchall())
    statements = []
    for name, categories in _largest_categories(connection).items():
        definition = _definition(name, categories, _counts(connection, categories))
        if held.pop(name, None) != definition:
            row = f"{literal(name)}, {literal(definition)}, {text_list(categories)}"
            statements += [_forget(name), definition, f"INSERT INTO internal.facet_views VALUES ({row})"]
    for name in held:
        statements += [_forget(name), f"DROP VIEW facets.{identifier(name)}"]
    for statement in ("BEGIN", *statements, "COMMIT"):
        connection.execute(statement)


def _forget(name: str) -> str:
    return f"DELETE FROM internal.facet_views WHERE name = {literal(name)}"


def _largest_categories(connection: Connection) -> dict[str, list[str]]:
    """Each view's name, with the spellings of its category."""
    result = connection.execute("SELECT category FROM categories")
    views: dict[str, list[str]] = defaultdict(list)
    while row := result.fetchone():
        if (name := _slug(row[0])) in views or len(views) < MAX_CATEGORIES:
            views[name].append(row[0])
    return {name: sorted(spellings) for name, spellings in views.items()}


def _counts(connection: Connection, categories: list[str]) -> list[_Count]:
    rows = connection.execute(f"""
        SELECT feature, type, unit, sum(pairs) AS total FROM internal.features WHERE {_among("category", categories)}
        GROUP BY ALL ORDER BY total DESC, feature, type, unit LIMIT {MAX_FEATURES * 50}""")
    return [_Count(*row) for row in rows.fetchall()]


def _definition(name: str, categories: list[str], counts: list[_Count]) -> str:
    features: dict[str, list[_Count]] = defaultdict(list)
    for count in counts:
        features[_slug(count.feature)].append(count)
    commonest = sorted(features, key=lambda key: -sum(count.pairs for count in features[key]))[:MAX_FEATURES]
    comments = {column: COLUMNS[column] for column in _PRODUCT_COLUMNS}
    selected = []
    for key in sorted(commonest):
        column, value, comment = _column(key, features[key])
        while column in comments:
            column += "_spec"
        comments[column] = comment
        selected.append(f", {value} AS {identifier(column)}")
    view, in_category = f"facets.{identifier(name)}", _among("category", categories)
    notes = "".join(f"; COMMENT ON COLUMN {view}.{identifier(c)} IS {literal(text)}" for c, text in comments.items())
    return f"""
        CREATE OR REPLACE VIEW {view} AS
        FROM (SELECT {", ".join(_PRODUCT_COLUMNS)} FROM main.products WHERE {in_category})
        LEFT JOIN (SELECT site, product_id{"".join(selected)} FROM main.specs s WHERE {in_category}
                   GROUP BY site, product_id) USING (site, product_id);
        COMMENT ON VIEW {view} IS {literal(f"a product now in {categories[0]}, with its features as columns")}{notes}"""


def _column(key: str, counts: list[_Count]) -> tuple[str, str, str]:
    """A feature's column name, expression and comment."""
    kinds: Counter[tuple[str, str | None]] = Counter()
    for count in counts:
        kinds[count.type, count.unit] += count.pairs
    [((kind, unit), pairs)] = kinds.most_common(1)
    if pairs < TYPED_SHARE * kinds.total():
        kind, unit = "value", None
    spellings = sorted({count.feature for count in counts})
    condition = _among("coalesce(s.canonical_name, s.name)", spellings)
    if kind == "number":
        condition += f" AND s.unit IS NOT DISTINCT FROM {literal(unit)}"
    column = _slug(f"{key} {unit.translate(_UNIT_WORDS)}") if unit else key
    comment = f"{spellings[0]}, in {unit}" if unit else spellings[0]
    return column, f"arg_min(s.{kind}, s.ordinal) FILTER (WHERE {condition})", comment


def _among(expression: str, values: list[str]) -> str:
    return f"{expression} IN ({', '.join(map(literal, values))})"


def _slug(text: str) -> str:
    """A name that needs no quotes in SQL, unless it is a keyword."""
    slug = re.sub(r"[\W_]+", "_", text.lower())[:60].strip("_") or "other"
    return f"_{slug}" if slug[0].isdigit() else slug
