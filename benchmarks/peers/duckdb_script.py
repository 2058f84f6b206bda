"""The script that most people would write."""

import sys

import duckdb

lake, answer, zone = sys.argv[1:]
connection = duckdb.connect(config={"preserve_insertion_order": False, "enable_external_file_cache": False})
connection.execute("set timezone = ?", [zone])
connection.execute(
    """
    copy (
        select
            date_trunc('month', order_date::date)::date as month, category, country,
            count(*) filter (amount >= 0) as total_lines, sum(amount * (1 - discount_rate)) as net_revenue
        from read_parquet($1) group by all
    ) to $2 (format parquet)
    """,
    [f"{lake}/**/*.parquet", answer],
)
