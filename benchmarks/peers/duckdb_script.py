"""The script that most people would write."""

import sys

import duckdb

lake, answer, zone = sys.argv[1:]
connection = duckdb.connect(config={"preserve_insertion_order": False, "enable_external_file_cache": False})
connection.execute("set timezone = ?", [zone])
connection.read_parquet(f"{lake}/**/*.parquet").query(
    "orders",
    """
    select
        date_trunc('month', order_date::date)::date as month, category, country,
        count(*) filter (amount >= 0) as total_lines, sum(amount * (1 - discount_rate)) as net_revenue
    from orders group by all
    """,
).write_parquet(answer)
