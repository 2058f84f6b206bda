"""Polars on its streaming engine, by someone who knows that an order lies in one day and one country."""

from pathlib import Path

import polars as pl
from polars import col

from benchmarks.peers.task import given_task

task = given_task()
CSV_TYPES = {
    "order_id": pl.Int64(),
    "order_date": pl.String(),
    "category": pl.String(),
    "country": pl.String(),
    "amount": pl.Decimal(10, 2),
    "discount_rate": pl.Decimal(3, 2),
}
TIME = col("order_date") if task.zone == "UTC" else col("order_date").dt.convert_time_zone(task.zone)
DAY = (col("date") if task.trusts_folders else TIME.dt.date()).alias("day")
SUMS_AGAIN = [pl.len().alias("orders"), col("lines", "gross", "discount").sum()]
NET = (col("gross") - col("discount")).sum()


def run(frame: pl.LazyFrame) -> pl.LazyFrame:
    return frame.collect(engine="streaming").lazy()


def scan(folder: str) -> pl.LazyFrame:
    return pl.scan_parquet(f"{folder}/date=*/*.parquet", hive_partitioning=True)


def sums(rows: pl.LazyFrame) -> list[pl.Expr]:
    # A product keeps the larger of the two scales, so a decimal amount needs room for four places.
    is_decimal = rows.collect_schema()["amount"].is_decimal()
    amount = col("amount").cast(pl.Decimal(18, 4)) if is_decimal else col("amount")
    return [
        (col("amount") >= 0).sum().alias("lines"),
        col("amount").sum().alias("gross"),
        (amount * col("discount_rate")).sum().alias("discount"),
    ]


def sum_days(rows: pl.LazyFrame, day: pl.Expr = DAY) -> pl.LazyFrame:
    return run(rows.group_by(day, "category", "country").agg(sums(rows))).with_columns(orders=col("lines"))


def orders() -> pl.LazyFrame:
    if task.lake.startswith("iceberg://"):
        from pyiceberg.catalog import load_catalog

        catalog, _, table = task.lake.removeprefix("iceberg://").partition("/")
        return sum_days(pl.scan_iceberg(load_catalog(catalog).load_table(table)))
    if Path(task.lake, "_delta_log").exists():
        return sum_days(pl.scan_delta(task.lake))
    return sum_days(pl.scan_parquet(f"{task.lake}/**/*.parquet"))


def csv() -> pl.LazyFrame:
    rows = pl.scan_csv(f"{task.lake}/*/*.csv", include_file_paths="day", schema=CSV_TYPES)
    return sum_days(rows, col("day")).with_columns(col("day").str.extract(r"date=([\d-]+)").str.to_date())


def feed() -> pl.LazyFrame:
    rows = scan(task.lake)
    newest = rows.group_by("order_id").agg(pl.len(), col("version").max().alias("newest")).filter(col("len") > 1)
    is_newest = col("newest").is_null() | (col("version") == col("newest"))
    return sum_days(rows.join(run(newest), on="order_id", how="left").filter(is_newest))


def lines() -> pl.LazyFrame:
    rows = scan(task.lake)
    parts = run(rows.group_by("order_id", DAY, "country", "category").agg(sums(rows)))
    run(parts.group_by("day", "country").agg(col("order_id").n_unique()))
    return run(parts.group_by("day", "country", "category").agg(SUMS_AGAIN))


def star() -> pl.LazyFrame:
    side = f"{task.lake}/_side"
    products = pl.scan_parquet(f"{side}/products.parquet").with_columns(col("category").cast(pl.Categorical))
    headers = scan(f"{side}/orders").drop("order_date").rename({"date": "day"})
    rows = scan(task.lake).drop("date").join(products, on="product_id")
    parts = run(
        rows.group_by("order_id", "category")
        .agg(sums(rows))
        .join(headers, on="order_id")
        .join(pl.scan_parquet(f"{side}/rates.parquet"), on=["day", "currency"], how="left")
        .with_columns(col("gross", "discount").cast(pl.Decimal(28, 8)) * col("rate").fill_null(1))
    )
    whole = run(parts.group_by("order_id").agg(col("day", "country", "customer_id").first(), NET.alias("net")))
    run(whole.group_by("day", "country").agg(pl.len()))
    count_customers(whole)
    return run(parts.group_by("day", "country", "category").agg(SUMS_AGAIN))


def count_customers(whole: pl.LazyFrame) -> None:
    month = col("day").dt.month_start().alias("month")
    days = [col("day").min().alias("first"), col("day").max().alias("last")]
    months = run(whole.group_by("customer_id", month).agg(*days, pl.len(), col("net").sum()))
    customers = run(months.group_by("customer_id").agg(col("first").min(), col("last").max(), col("len", "net").sum()))
    cohorts = customers.select("customer_id", cohort=col("first").dt.month_start())
    run(months.join(cohorts, on="customer_id").group_by("cohort", "month").agg(pl.len(), col("net").sum()))


(
    {"orders": orders, "csv": csv, "feed": feed, "lines": lines, "star": star}[task.kind]()
    .group_by(col("day").dt.month_start().alias("month"), col("category").cast(pl.String), "country")
    .agg(total_orders=col("orders").sum(), total_lines=col("lines").sum(), net_revenue=NET)
    .sink_parquet(f"{task.answer}/answer.parquet")
)
