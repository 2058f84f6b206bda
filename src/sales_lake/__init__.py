"""Exact, incremental sales marts from a Parquet lake, with dbt and DuckDB."""
