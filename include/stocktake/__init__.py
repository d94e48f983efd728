"""Stocktake: a shop's whole catalog in DuckDB, by extraction rules that teach and repair themselves."""

__version__ = "0.1.0"
