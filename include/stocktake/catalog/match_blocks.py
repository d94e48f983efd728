"""Cutting all products into blocks of possible matches, so that matching needs little memory and few repeats."""

from __future__ import annotations

from stocktake.catalog.engine import Connection, one

BATCH_PRODUCTS = 10_000  # A catalog up to this size is one block.

_LARGEST_BLOCK = 2_000  # A key on more products says nothing about them.
_WORDS_PER_PRODUCT = 2

_WORDS = r"list_distinct(regexp_extract_all(replace(lower(strip_accents(name)), '-', ''), '[\pL\pN]+'))"
_CODES = rf"""['gtin ' || ltrim(gtin, '0'), 'mpn ' || regexp_replace(lower(mpn), '[^\pL\pN]', '', 'g'),
    'name ' || array_to_string(list_sort({_WORDS}), ' ')]"""


def plan_batches(connection: Connection) -> int:
    """Forget the blocks whose products changed, and count the batches in which they are to be judged again.

    Leaves the temporary table `due(batch, block, site, product_id)`.
    """
    if one(connection, "SELECT count(*) FROM products") <= BATCH_PRODUCTS:
        members = "SELECT 0::UBIGINT AS block, site, product_id FROM products"
    else:
        members = f"""
            SELECT block, site, product_id FROM ({_shared(_CODES)})
            UNION ALL SELECT block, site, product_id FROM ({_shared(_WORDS)})
            QUALIFY row_number() OVER (PARTITION BY site, product_id ORDER BY size, block) <= {_WORDS_PER_PRODUCT}"""
    connection.execute(f"""
        CREATE TEMP TABLE members AS {members};
        CREATE TEMP TABLE present AS
            SELECT block, bit_xor(hash(hash(site, product_id, digest))) AS digest, min(hash(site, product_id)) AS leader
            FROM members JOIN internal.identities USING (site, product_id) GROUP BY block HAVING min(site) <> max(site);
        DELETE FROM internal.blocks b
            WHERE NOT EXISTS (FROM present p WHERE p.block = b.block AND p.digest = b.digest);
        DELETE FROM internal.links WHERE block NOT IN (SELECT block FROM internal.blocks);
        DELETE FROM present WHERE block IN (SELECT block FROM internal.blocks);
        INSERT INTO internal.blocks SELECT block, digest FROM present""")
    due = "FROM members JOIN present USING (block)"
    batches = -(-one(connection, f"SELECT count(*) {due}") // BATCH_PRODUCTS)
    # Blocks with the same products have the same leader, so they share a batch and are judged once.
    connection.execute(f"""
        CREATE TEMP TABLE due AS SELECT leader % {max(batches, 1)} AS batch, block, site, product_id {due};
        DROP TABLE members; DROP TABLE present""")
    return batches


def _shared(keys: str) -> str:
    """Each product with those of its keys that another shop has too, and how many products have the key."""
    return f"""
        WITH keyed AS NOT MATERIALIZED (
            SELECT site, product_id, hash(key) AS block
            FROM (SELECT site, product_id, unnest({keys}) AS key FROM products) WHERE key IS NOT NULL)
        FROM keyed JOIN (
            SELECT block, count(*) AS size FROM keyed GROUP BY block
            HAVING min(hash(site)) <> max(hash(site)) AND size <= {_LARGEST_BLOCK}) USING (block)"""
