-- Across shops. matching.py fills the tables, and conversions.py the rates.

-- What each product is now, and what it was when its links were scored.
CREATE TABLE internal.identities (site VARCHAR, product_id VARCHAR, digest UBIGINT);

CREATE TABLE internal.linked AS FROM internal.identities;

CREATE TABLE internal.links (
    site VARCHAR, product_id VARCHAR, other_site VARCHAR, other_product_id VARCHAR, link VARCHAR);

CREATE TABLE matches (
    site VARCHAR, product_id VARCHAR, other_site VARCHAR, other_product_id VARCHAR, score DOUBLE, matched_by VARCHAR,
    evidence VARCHAR, pack_size BIGINT, other_pack_size BIGINT);

CREATE TABLE internal.unsure AS SELECT site, product_id, other_site, other_product_id, score, evidence FROM matches;

-- What may be compared, both ways round. `kind` is `variant` for the same variant, `pack` for another pack size of it,
-- and `product` for the two products as wholes, where either has variants.
CREATE TABLE internal.pairs (
    site VARCHAR, product_id VARCHAR, variant_id VARCHAR, other_site VARCHAR, other_product_id VARCHAR,
    other_variant_id VARCHAR, kind VARCHAR, score DOUBLE, pack_size BIGINT, other_pack_size BIGINT);

-- One unit of other_currency is `rate` units of currency.
CREATE TABLE internal.conversions (day DATE, currency VARCHAR, other_currency VARCHAR, rate DOUBLE, rate_day DATE);

-- The prices of paired products that were read on their site's newest day, and are not held. A product with variants is
-- here itself only if they all cost the same. Where none has a price, each borrows the product's.
CREATE VIEW internal.prices AS
WITH paired AS (FROM main.products SEMI JOIN internal.pairs USING (site, product_id) WHERE seen),
spread AS (
    SELECT site, product_id, count(DISTINCT price) AS prices, count(*) AS variants
    FROM main.variants SEMI JOIN internal.pairs USING (site, product_id) GROUP BY ALL),
sold AS (
    SELECT p.site, p.product_id, NULL::VARCHAR AS variant_id, p.price, p.currency, p.availability, p.url, p.unit_price,
        p.unit_price_per, p.name, NULL::MAP(VARCHAR, VARCHAR) AS options, p.brand, p.category, p.day, true AS is_own,
        false AS is_borrowed
    FROM paired p LEFT JOIN spread s USING (site, product_id)
    WHERE coalesce(s.prices, 0) <= 1 AND NOT list_has_any(p.stale_fields, ['price', 'currency'])
    UNION ALL
    SELECT p.site, p.product_id, v.variant_id, if(s.prices = 0, p.price, v.price), v.currency,
        coalesce(v.availability, p.availability), coalesce(v.url, p.url), v.unit_price, v.unit_price_per, p.name,
        v.options, p.brand, p.category, p.day, s.prices = 0, s.prices = 0 AND s.variants > 1
    FROM main.variants v JOIN spread s USING (site, product_id) JOIN paired p USING (site, product_id)
    WHERE NOT list_has_any(p.stale_fields, ['variants', 'currency', if(s.prices = 0, 'price', '')]))
SELECT * EXCLUDE (is_own) FROM sold s
WHERE price IS NOT NULL AND NOT EXISTS (
    FROM main.doubts d
    WHERE d.site = s.site AND d.product_id = s.product_id AND d.day = s.day AND d.outcome = 'held'
        AND d.field IN ('price', 'currency') AND (d.variant_id = s.variant_id OR (d.variant_id IS NULL AND s.is_own)));

-- A borrowed price may be the lowest of a range, so it counts only where the other shop asks one price for several of
-- the variants. `is_first` marks the cheapest variant that both sell, or else the products as wholes.
CREATE VIEW internal.comparing AS
WITH prices AS MATERIALIZED (FROM internal.prices),
priced AS (
    SELECT m.*, a.name, a.options, a.brand, a.category, a.price, a.currency, a.availability, a.url, a.unit_price,
        a.unit_price_per, b.name AS other_name, b.options AS other_options, b.availability AS other_availability,
        b.url AS other_url, b.price AS other_original_price, b.currency AS other_currency, c.rate, c.rate_day,
        b.unit_price AS other_unit_price, b.unit_price_per AS other_unit_price_per,
        if(c.rate IS NULL, b.price, TRY_CAST(b.price * c.rate AS DECIMAL(18, 4))) AS other_price
    FROM internal.pairs m
    JOIN prices a ON a.site = m.site AND a.product_id = m.product_id AND a.variant_id IS NOT DISTINCT FROM m.variant_id
    JOIN prices b ON b.site = m.other_site AND b.product_id = m.other_product_id
        AND b.variant_id IS NOT DISTINCT FROM m.other_variant_id
    LEFT JOIN internal.conversions c
        ON c.day = greatest(a.day, b.day) AND c.currency = a.currency AND c.other_currency = b.currency
    WHERE (a.currency = b.currency OR c.rate IS NOT NULL) AND NOT (a.is_borrowed AND b.is_borrowed)
    WINDOW ours AS (PARTITION BY m.site, m.product_id, m.other_site, m.kind),
        theirs AS (PARTITION BY m.other_site, m.other_product_id, m.site, m.kind)
    QUALIFY CASE
        WHEN a.is_borrowed THEN m.kind = 'variant' AND count(*) OVER ours > 1
            AND min(b.price) OVER ours = max(b.price) OVER ours
        WHEN b.is_borrowed THEN m.kind = 'variant' AND count(*) OVER theirs > 1
            AND min(a.price) OVER theirs = max(a.price) OVER theirs
        ELSE true END)
SELECT *, kind <> 'pack' AND 1 = row_number() OVER (
    PARTITION BY site, product_id, other_site, other_product_id
    ORDER BY kind = 'pack', kind = 'product', price + other_price, if(site < other_site, variant_id, other_variant_id)
) AS is_first
FROM priced QUALIFY is_first OR kind <> 'product';

CREATE VIEW internal.reviewing AS
SELECT u.site, u.product_id, a.name, a.url, u.other_site, u.other_product_id, b.name AS other_name, b.url AS other_url,
    u.score, u.evidence
FROM main.products a JOIN internal.unsure u ON a.site = u.site AND a.product_id = u.product_id
JOIN (FROM main.products p SEMI JOIN internal.unsure ON p.site = other_site AND p.product_id = other_product_id) b
    ON b.site = u.other_site AND b.product_id = u.other_product_id
ORDER BY u.score DESC, u.site, u.product_id, u.other_site, u.other_product_id;

-- Each build stores these two, so that no query has to join the products again.
CREATE TABLE internal.compared AS FROM internal.comparing;

CREATE TABLE match_review AS FROM internal.reviewing;

CREATE VIEW variant_comparison AS
SELECT site, product_id, variant_id, name, options, price, other_site, other_product_id, other_variant_id, other_name,
    other_options, other_price, currency, (price - other_price)::DECIMAL(18, 4) AS difference,
    round(price / nullif(other_price, 0), 4) AS ratio, availability, other_availability, score, url, other_url,
    other_original_price, other_currency, rate, rate_day
FROM internal.compared WHERE kind = 'variant';

CREATE VIEW price_comparison AS
SELECT site, product_id, name, price, other_site, other_product_id, other_name, other_price, currency,
    (price - other_price)::DECIMAL(18, 4) AS difference, round(price / nullif(other_price, 0), 4) AS ratio,
    availability, other_availability, pack_size, score, url, other_url, variant_id, other_variant_id,
    other_original_price, other_currency, rate, rate_day
FROM internal.compared WHERE is_first;

-- Beside a pack of several, an offer that states no contents is one piece.
CREATE VIEW unit_price_comparison AS
WITH priced AS (
    SELECT * EXCLUDE (unit_price, other_unit_price), coalesce(unit_price_per, other_unit_price_per) AS per,
        coalesce(unit_price, if(per = 'piece' AND coalesce(pack_size, 1) = 1, price, NULL)) AS unit_price,
        TRY_CAST(coalesce(rate, 1) * coalesce(
            other_unit_price, if(per = 'piece' AND coalesce(other_pack_size, 1) = 1, other_original_price, NULL)
        ) AS DECIMAL(18, 4)) AS other_unit_price
    FROM internal.compared WHERE coalesce(unit_price_per = other_unit_price_per, true))
SELECT site, product_id, variant_id, name, price, unit_price, other_site, other_product_id, other_variant_id,
    other_name, other_price, other_unit_price, per AS unit_price_per, currency,
    round(unit_price / nullif(other_unit_price, 0), 4) AS ratio, kind <> 'pack' AS same_pack, availability,
    other_availability, score, url, other_url, other_original_price, other_currency, rate, rate_day
FROM priced WHERE unit_price IS NOT NULL AND other_unit_price IS NOT NULL;

-- Ready answers, from the offers of the same variant that a customer could order.

CREATE VIEW internal.rivals AS
FROM internal.compared
WHERE kind = 'variant' AND price > 0 AND other_price > 0
    AND coalesce(other_availability, '') NOT IN ('OutOfStock', 'SoldOut', 'Discontinued');

CREATE VIEW price_index AS
SELECT site, other_site, ['brand and category', 'brand', 'category', 'all'][grouping(brand, category) + 1] AS level,
    brand, category, count(*) AS variants, round(100 * geomean(price / other_price), 1) AS price_index,
    count(*) FILTER (price < other_price) AS cheaper, count(*) FILTER (price > other_price) AS dearer
FROM internal.rivals GROUP BY site, other_site, CUBE (brand, category)
ORDER BY site, other_site, grouping(brand, category) DESC, variants DESC, brand, category;

CREATE VIEW cheapest AS
WITH ranked AS (
    SELECT *, count(DISTINCT other_site) OVER same + 1 AS shops,
        count(DISTINCT other_site) FILTER (other_price < price) OVER same + 1 AS rank
    FROM internal.rivals WINDOW same AS (PARTITION BY site, product_id, variant_id)
    QUALIFY row_number() OVER (same ORDER BY other_price, other_site, other_product_id) = 1)
SELECT site, product_id, variant_id, name, options, brand, category, price, currency, availability, rank, shops,
    if(rank = 1, site, other_site) AS cheapest_site, least(price, other_price) AS cheapest_price,
    other_site, other_product_id, other_variant_id, other_price, other_url
FROM ranked;

CREATE VIEW missing_features AS
SELECT site, product_id, feature, value, 'knowledge base' AS source FROM internal.known
UNION ALL
SELECT m.site, m.product_id, coalesce(s.canonical_name, s.name), s.value, m.other_site
FROM matches m JOIN specs s ON s.site = m.other_site AND s.product_id = m.other_product_id
ANTI JOIN specs own ON own.site = m.site AND own.product_id = m.product_id
    AND (lower(own.name) IN (lower(s.name), lower(s.canonical_name))
        OR lower(own.canonical_name) IN (lower(s.name), lower(s.canonical_name)));
