"""The catalog: published days in Parquet, and the DuckDB file that is built from them."""
