"""Polars on its streaming engine."""

import sys

import polars as pl

lake, answer, zone = sys.argv[1:]
amount = pl.col("amount")
orders = pl.scan_parquet(f"{lake}/**/*.parquet")
if orders.collect_schema()["amount"].is_decimal():
    # A product keeps the larger of the two scales, so the amount needs room for four places.
    amount = amount.cast(pl.Decimal(18, 4))
time = pl.col("order_date") if zone == "UTC" else pl.col("order_date").dt.convert_time_zone(zone)
(
    orders.group_by(time.dt.date().alias("day"), "category", "country")
    .agg(total_lines=(pl.col("amount") >= 0).sum(), net_revenue=(amount * (1 - pl.col("discount_rate"))).sum())
    .group_by(pl.col("day").dt.month_start().alias("month"), "category", "country")
    .agg(pl.col("total_lines", "net_revenue").sum())
    .sink_parquet(answer, engine="streaming")
)
