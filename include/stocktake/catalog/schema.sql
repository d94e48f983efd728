-- Descriptions name their compression because the default is many times slower on long texts.

CREATE SCHEMA internal;

-- The present: each site's newest published day.

CREATE TABLE products (
    site VARCHAR, product_id VARCHAR, url VARCHAR, name VARCHAR, brand VARCHAR, sku VARCHAR, gtin VARCHAR, mpn VARCHAR,
    price DECIMAL(18, 4), regular_price DECIMAL(18, 4), currency VARCHAR, availability VARCHAR, category VARCHAR,
    breadcrumbs VARCHAR[], images VARCHAR[], description VARCHAR USING COMPRESSION zstd,
    custom MAP(VARCHAR, VARCHAR),
    provenance MAP(VARCHAR, STRUCT(origin VARCHAR, confidence DOUBLE)), stale_fields VARCHAR[],
    day DATE, seen BOOLEAN, observed_at TIMESTAMPTZ, first_day DATE,
    net_price DECIMAL(18, 4), unit_price DECIMAL(18, 4), unit_price_per VARCHAR, rating DOUBLE, review_count BIGINT,
    confirmed_fields VARCHAR[]);

CREATE TABLE specs (
    site VARCHAR, product_id VARCHAR, section VARCHAR, name VARCHAR, value VARCHAR, canonical_name VARCHAR,
    number DOUBLE, unit VARCHAR, boolean BOOLEAN, category VARCHAR, ordinal INTEGER);

CREATE TABLE attributes AS FROM specs;

CREATE TABLE variants (
    site VARCHAR, product_id VARCHAR, variant_id VARCHAR, options MAP(VARCHAR, VARCHAR), sku VARCHAR, gtin VARCHAR,
    price DECIMAL(18, 4), regular_price DECIMAL(18, 4), currency VARCHAR, availability VARCHAR, image VARCHAR,
    url VARCHAR, ordinal INTEGER, unit_price DECIMAL(18, 4), unit_price_per VARCHAR, confirmed_fields VARCHAR[]);

CREATE TABLE offers (
    site VARCHAR, product_id VARCHAR, variant_id VARCHAR, kind VARCHAR, seller VARCHAR, price DECIMAL(18, 4),
    currency VARCHAR, min_quantity BIGINT, shipping DECIMAL(18, 4), text VARCHAR);

CREATE TABLE costs (
    site VARCHAR, product_id VARCHAR, variant_id VARCHAR, cost DECIMAL(18, 4), currency VARCHAR,
    private MAP(VARCHAR, VARCHAR));

-- The past: versions that hold from first_day up to, and without, end_day.

CREATE TABLE published_days (site VARCHAR, day DATE, products BIGINT, rules_version VARCHAR);

CREATE TABLE internal.offers (
    site VARCHAR, product_id VARCHAR, variant_id VARCHAR, first_day DATE, end_day DATE, options MAP(VARCHAR, VARCHAR),
    sku VARCHAR, price DECIMAL(18, 4), regular_price DECIMAL(18, 4), currency VARCHAR, availability VARCHAR,
    seen BOOLEAN, stale_fields VARCHAR[], net_price DECIMAL(18, 4), unit_price DECIMAL(18, 4), unit_price_per VARCHAR,
    rating DOUBLE, review_count BIGINT);

CREATE TABLE internal.other_offers AS SELECT *, NULL::DATE AS first_day, NULL::DATE AS end_day FROM main.offers;

CREATE TABLE internal.contents (
    site VARCHAR, product_id VARCHAR, first_day DATE, end_day DATE, url VARCHAR, name VARCHAR, brand VARCHAR,
    sku VARCHAR, gtin VARCHAR, mpn VARCHAR, breadcrumbs VARCHAR[], images VARCHAR[],
    description VARCHAR USING COMPRESSION zstd,
    specs STRUCT(name VARCHAR, value VARCHAR, section VARCHAR, canonical_name VARCHAR, number DOUBLE, unit VARCHAR,
                 boolean BOOLEAN)[],
    custom MAP(VARCHAR, VARCHAR));

CREATE TABLE changes (
    site VARCHAR, day DATE, change VARCHAR, product_id VARCHAR, variant_id VARCHAR, name VARCHAR, feature VARCHAR,
    old_value VARCHAR, new_value VARCHAR, old_price DECIMAL(18, 4), new_price DECIMAL(18, 4), currency VARCHAR);

CREATE TABLE doubts (
    site VARCHAR, product_id VARCHAR, variant_id VARCHAR, day DATE, field VARCHAR, value VARCHAR, witness VARCHAR,
    witness_value VARCHAR, outcome VARCHAR);

CREATE VIEW latest_changes AS
SELECT c.* FROM changes c SEMI JOIN (SELECT site, max(day) AS day FROM published_days GROUP BY site) USING (site, day);

CREATE VIEW price_history AS
SELECT o.site, o.product_id, o.variant_id, d.day,
    CASE WHEN o.variant_id IS NOT NULL OR NOT list_contains(o.stale_fields, 'price') THEN o.price END AS price,
    CASE WHEN o.variant_id IS NOT NULL OR NOT list_contains(o.stale_fields, 'regular_price')
        THEN o.regular_price END AS regular_price,
    o.currency,
    CASE WHEN o.variant_id IS NOT NULL OR NOT list_contains(o.stale_fields, 'availability')
        THEN o.availability END AS availability,
    o.options, o.stale_fields,
    CASE WHEN NOT list_contains(o.stale_fields, 'price') THEN o.net_price END AS net_price,
    CASE WHEN NOT list_contains(o.stale_fields, 'price') THEN o.unit_price END AS unit_price,
    o.unit_price_per, o.rating, o.review_count
FROM internal.offers o JOIN published_days d ON d.site = o.site AND d.day >= o.first_day AND d.day < o.end_day
WHERE o.seen AND (o.variant_id IS NULL OR NOT list_contains(o.stale_fields, 'variants'));

CREATE VIEW offer_history AS
SELECT o.site, o.product_id, d.day, o.* EXCLUDE (site, product_id, first_day, end_day)
FROM internal.other_offers o JOIN published_days d ON d.site = o.site AND d.day >= o.first_day AND d.day < o.end_day;

CREATE VIEW internal.calendar AS
SELECT unnest(generate_series(min(day), max(day), INTERVAL 1 DAY))::DATE AS day FROM main.published_days;

CREATE VIEW products_by_day AS
SELECT d.day, o.site, o.product_id, c.url, c.name, c.brand, c.sku, c.gtin, c.mpn, o.price, o.regular_price, o.currency,
    o.availability, c.breadcrumbs, c.images, c.description, c.specs, c.custom, o.stale_fields
FROM internal.calendar d
JOIN internal.offers o ON d.day >= o.first_day AND d.day < o.end_day AND o.variant_id IS NULL
JOIN internal.contents c
    ON c.site = o.site AND c.product_id = o.product_id AND d.day >= c.first_day AND d.day < c.end_day;

CREATE VIEW variants_by_day AS
SELECT d.day, o.site, o.product_id, o.variant_id, o.options, o.sku, o.price, o.regular_price, o.currency, o.availability
FROM internal.calendar d
JOIN internal.offers o ON d.day >= o.first_day AND d.day < o.end_day AND o.variant_id IS NOT NULL;

CREATE TABLE internal.runs (
    key VARCHAR, site VARCHAR, day DATE, status VARCHAR, rules_version VARCHAR, run_id VARCHAR, started_at TIMESTAMPTZ,
    finished_at TIMESTAMPTZ, reason VARCHAR, products BIGINT, precision DOUBLE, recall DOUBLE, coverage DOUBLE,
    evidence BIGINT, stale_fields VARCHAR[], repairs INTEGER, details JSON, agreement DOUBLE,
    shares MAP(VARCHAR, STRUCT(confirmed DOUBLE, unconfirmed DOUBLE, held DOUBLE)), complete BOOLEAN,
    completeness DOUBLE);

CREATE VIEW runs AS SELECT * EXCLUDE (key) FROM internal.runs ORDER BY site, day, finished_at, started_at;

CREATE TABLE alerts (
    alert VARCHAR, day DATE, site VARCHAR, product_id VARCHAR, variant_id VARCHAR, other_site VARCHAR, message VARCHAR,
    fired_at TIMESTAMPTZ);

-- Facets: facets.py makes a view for each category from these counts.

CREATE SCHEMA facets;

CREATE TABLE internal.features (
    site VARCHAR, category VARCHAR, feature VARCHAR, type VARCHAR, unit VARCHAR, pairs BIGINT);

CREATE TABLE internal.facet_views (name VARCHAR, definition VARCHAR, categories VARCHAR[]);

CREATE VIEW categories AS
SELECT p.category, p.products, p.sites, 'facets.' || v.name AS facet_view
FROM (SELECT category, count(*) AS products, count(DISTINCT site) AS sites FROM products GROUP BY category) p
LEFT JOIN (SELECT name, unnest(categories) AS category FROM internal.facet_views) v USING (category)
WHERE p.category IS NOT NULL ORDER BY p.products DESC, p.category;

-- What a product lacks. comparisons.sql, which is run after this file, has the rest that spans shops.

CREATE TABLE internal.known (site VARCHAR, product_id VARCHAR, feature VARCHAR, value VARCHAR);
