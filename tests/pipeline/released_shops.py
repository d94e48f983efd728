"""The two demo shops of `released_home.tar.xz`. Its archive holds their addresses, so the ports are fixed.

Version 0.1 wrote the home in two nights, with the first product's price changed to 12.34 between them. Never write it
anew. It lacks only catalog.duckdb, which is made again, the Data Docs, and the paths of the site files.
"""

from stocktake.demo.shop import DemoShop

PORTS = {"marked": 18411, "plain": 18412}


def released_shop(name):
    """`marked` has markup and variants, and `plain` has neither."""
    shop = DemoShop(16, port=PORTS[name])
    if name == "plain":
        shop.markup = False
        for product in shop.products:
            product.variants = []
    return shop
