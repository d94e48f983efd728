"""A user's own price list, loaded as one more shop."""

from stocktake.catalog.price_list.load import RULES_VERSION, load_price_list
from stocktake.catalog.price_list.reader import PriceList

__all__ = ["RULES_VERSION", "PriceList", "load_price_list"]
