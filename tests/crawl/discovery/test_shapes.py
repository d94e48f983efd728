"""Every shape of shop gives every product once and nothing else, for few fetches."""

import pytest

from tests.crawl.discovery.simulated import RUSSIAN, Shop

FLAT = {"product": "/{slug}", "category": "/{slug}"}
QUERY = {"product": "/index.php?route=item&item_id={id}", "category": "/index.php?route=group&path={id}"}
PREFIXED = {"listed_as": "/category/{category}/product/{slug}"}
SHAPES = {
    "plain": {},
    "five products": {"size": 5, "categories": 2},
    "one product": {"size": 1, "categories": 1},
    "flat slugs": FLAT | {"posts": 200},
    "flat slugs in bare lists": FLAT | {"cards": False},
    "flat slugs with .html": {"product": "/{slug}.html", "category": "/{slug}.html", "page": "_p{n}"},
    "id in the slug": {"product": "/{slug}-p-{id}.html", "category": "/{slug}-c-{id}.html"},
    "id in a folder": {"product": "/p/{id}/{slug}", "page": "/page/{n}"},
    "id in the query": QUERY,
    "id in the homepage's query": {"product": "/?item={id}", "category": "/?group={id}"},
    "id and category in the query": QUERY | {"listed_as": QUERY["product"] + "&from={category}", "sku": False},
    "a category parameter that looks like an id": QUERY
    | {"listed_as": QUERY["product"] + "&from={category}", "tracking": "t", "categories": 18},
    "category prefixes": PREFIXED | {"canonical": "own"},
    "category prefixes, no canonical link or SKU": PREFIXED | {"sku": False},
    "category prefixes, canonical links that echo": PREFIXED | {"canonical": "echo"},
    "canonical links to the homepage": {"canonical": "home", "same_names": True},
    "products that share names": QUERY | {"same_names": True, "sku": False},
    "a known session id": {"session": "PHPSESSID"},
    "an unknown session id": QUERY | {"session": "visit"},
    "unknown tracking": {"tracking": "spot", "sku": False},
    "filters in the query": {"facets": "query"},
    "filters in the path": {"facets": "path"},
    "filters of query URLs": QUERY | {"facets": "query"},
    "a calendar": {"calendar": True},
    "pages without end": {"endless": True, "pager": "next"},
    "offsets": {"page": "?offset={offset}"},
    "buttons for pages": {"pager": "buttons", "categories": 2},
    "products that only products link to": {"unlisted": 15},
    "three levels of hubs": {"hubs": 3, "categories": 30},
    "many small categories": {"categories": 80, "size": 80},
    "a listing of everything": {"everything": 1, "categories": 30},
    "a listing of nearly everything": {"everything": 0.97, "categories": 30},
    "under a path": {"root": "/store"},
    "Russian": FLAT | {"words": RUSSIAN, "pager": "next", "page": "/page/{n}"},
    "translations": {"translated": True},
    "translations with no hreflang or SKU": {"translated": True, "hreflang": False, "sku": False},
    "review pages that look like the product": {"reviews": True},
    "dead links": {"missing": set(range(1000, 1090, 3))},
    "dead links that answer 200": {"soft_missing": set(range(1000, 1090, 9))},
    "variant pages": {"variants": 3},
    "links that choose a colour": {"swatches": 3},
    "all at once": FLAT | {"listed_as": "/{category}/{slug}", "session": "s", "tracking": "t", "facets": "query",
                           "calendar": True, "unlisted": 3, "root": "/de", "reviews": True},
}  # fmt: skip


@pytest.mark.parametrize("shape", SHAPES)
def test_every_product_is_found_once(shape):
    shop = Shop(**{"size": 36, "per_page": 3} | SHAPES[shape])
    found = shop.discover()
    assert shop.found(found) == shop.expected()
    # Products that no listing shows are a sign of more such, and a single product has nothing to confirm it.
    assert found.complete is (None if shop.unlisted or shop.size == 1 else True)
    assert len({product.product_id for product in found.products}) == len(found.products)
    listings = shop.categories + shop.size // shop.per_page + 3**shop.hubs * 3 // 2
    assert shop.overhead() <= listings + (260 if shop.unlisted else 90)
