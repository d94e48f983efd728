"""What `catalog.duckdb` says about itself."""

from __future__ import annotations

from stocktake.catalog.engine import Connection, identifier, literal

RELATIONS = {
    "products": "a product now",
    "specs": "a specification of a product now",
    "attributes": "a feature found in a product's description, and so less sure than a specification",
    "variants": "a variant now",
    "price_history": "a product or variant on a day that it was seen",
    "changes": "a difference between a published day and the one before it",
    "latest_changes": "a change on its site's newest published day",
    "products_by_day": "a product as it stood on a calendar day",
    "variants_by_day": "a variant as it stood on a calendar day",
    "published_days": "a day that a site published",
    "runs": "a run of a site",
    "matches": "a product and the same product in another shop; each pair is here both ways round",
    "price_comparison": "a match whose prices are fresh, in one currency and for one pack size",
    "missing_features": "a feature that a product lacks, and the knowledge base or another shop has",
    "categories": "a category, with the name of its wide view",
}

# By the column's name, or by `relation.column` where it means something else there.
COLUMNS = {
    "site": "The shop's name in its site file",
    "product_id": "The product's key within its site, the same from night to night",
    "variant_id": "The variant's key within its product: its SKU, or else its options. Null for the product itself",
    "url": "The address of the page",
    "name": "The product's name",
    "brand": "The brand, as the shop writes it",
    "sku": "The shop's own code",
    "gtin": "The EAN, UPC or ISBN, with a valid check digit",
    "mpn": "The manufacturer's part number",
    "price": "What one unit costs; the lowest of a range",
    "regular_price": "The price before a discount; null if there is none",
    "currency": "An ISO 4217 code",
    "availability": "A schema.org name, such as InStock or OutOfStock",
    "category": "The last breadcrumb that is not the product's name",
    "breadcrumbs": "The category path, widest first",
    "images": "Image addresses, the main one first",
    "image": "The address of the variant's image",
    "description": "The description, as plain text",
    "custom": "The site's custom fields, by name",
    "provenance": "By field: what gave the value, and with what confidence",
    "stale_fields": "Fields that failed their check on this day, and show their last good value",
    "day": "The published day, in UTC",
    "seen": "False if the page was not read on this day, so that the values are from observed_at",
    "observed_at": "When the page was last read",
    "first_day": "The first published day that has the product",
    "section": "The heading that the pair stands under",
    "specs.name": "The feature, in the page's words",
    "attributes.name": "The feature",
    "value": "The value, in its source's words",
    "canonical_name": "The knowledge base's name for the feature, where one was learnt",
    "number": "The value in `unit`, if it is one quantity",
    "unit": "The base unit of the quantity, such as g or mm; null for a plain count",
    "boolean": "The value, if it says yes or no",
    "ordinal": "The position on the page, from 1",
    "options": "What sets the variant apart, such as Colour=Black; a null value stands for any",
    "specs": "The specifications, in page order",
    "price_history.stale_fields": "Fields that failed their check on this day, and so are null",
    "products_by_day.day": "Any day from the first published one to the newest, in UTC",
    "variants_by_day.day": "Any day from the first published one to the newest, in UTC",
    "change": "new, withdrawn, price, availability or specification",
    "feature": "The specification's name",
    "old_value": "The price, availability or specification before, as text",
    "new_value": "The price, availability or specification after, as text",
    "old_price": "The price before; null for a change of specification",
    "new_price": "The price after; null for a change of specification",
    "products": "How many products",
    "rules_version": "The version of the rules that extracted the day",
    "runs.day": "The day that the run was for, in UTC",
    "status": "passed, unknown (published on thin evidence), failed or skipped",
    "run_id": "Tells apart the runs of one site and day",
    "started_at": "When the run began",
    "finished_at": "When the run ended",
    "reason": "Why the run has its status",
    "precision": "The estimated share of extracted pairs that are right",
    "recall": "The estimated share of the pages' pairs that were extracted",
    "coverage": "The estimated share of the shop's products that were found",
    "evidence": "How many pages the estimates rest on",
    "repairs": "How often the rules were induced anew",
    "details": "Everything else that the run measured",
    "other_site": "The other shop",
    "other_product_id": "The product's key in the other shop",
    "other_name": "The product's name in the other shop",
    "other_url": "The address of the other shop's page",
    "other_price": "The other shop's price",
    "other_availability": "The other shop's availability",
    "score": "How sure the match is, from 0 to 1",
    "matched_by": "gtin, mpn, name, or user for a confirmed match",
    "matches.evidence": "What the match rests on",
    "pack_size": "Units in the pack, as the name states them",
    "other_pack_size": "Units in the other shop's pack",
    "difference": "price - other_price: above zero, this shop is the dearer",
    "ratio": "price / other_price",
    "source": "The other shop's name, or 'knowledge base'",
    "sites": "How many sites",
    "facet_view": "The view with the category's features as typed columns",
}


def add_comments(connection: Connection) -> None:
    views = {name for (name,) in connection.execute("SELECT view_name FROM duckdb_views WHERE NOT internal").fetchall()}
    statements = []
    for relation, comment in RELATIONS.items():
        statements.append(f"COMMENT ON {'VIEW' if relation in views else 'TABLE'} {relation} IS {literal(comment)}")
        for column, *_ in connection.execute(f"FROM {relation} LIMIT 0").description:
            text = COLUMNS.get(f"{relation}.{column}") or COLUMNS[column]
            statements.append(f"COMMENT ON COLUMN {relation}.{identifier(column)} IS {literal(text)}")
    connection.execute("; ".join(statements))
