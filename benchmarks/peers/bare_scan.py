"""Decodes the five columns and does nothing with them: the floor for any engine. It gives no answer."""

import sys

import duckdb

connection = duckdb.connect(config={"enable_external_file_cache": False})
connection.read_parquet(f"{sys.argv[1]}/**/*.parquet").aggregate(
    "bit_xor(epoch_us(order_date)), sum(strlen(category)), sum(strlen(country)), sum(amount), sum(discount_rate)"
).fetchall()
