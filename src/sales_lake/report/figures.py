"""Everything that the report shows, read from the marts."""

from typing import Any

import duckdb

Rows = list[dict[str, Any]]

# What the page may hold, so that it stays small however large the marts are.
MAX_CELLS, MAX_CHOICES, MAX_DAYS = 30_000, 60, 1_100

QUERIES = {
    "headline": """
        select
            sum(net_revenue) as net_revenue, sum(total_orders) as total_orders,
            sum(gross_revenue) as gross_revenue, sum(returned_amount) as returned_amount,
            sum(gross_revenue - discount_amount) / nullif(sum(total_orders), 0) as avg_order_value,
            sum(discount_rate_sum) / nullif(sum(total_lines), 0) as avg_discount,
            (select min(day) from daily_sales) as first_day, (select max(day) from daily_sales) as last_day,
            (select count(distinct category) from monthly_sales) as categories,
            (select count(distinct country) from monthly_sales) as countries
        from monthly_totals where level = 'all'
    """,
    "months": """
        select *, lead(is_partial_month, 1, false) over (order by month desc) as follows_partial_month,
            month - interval 1 year in (select month from monthly_totals where is_partial_month)
                as year_after_partial_month
        from monthly_totals where level = 'all' order by month desc
    """,
    "days": f"""
        select day, sum(net_revenue) as net_revenue from daily_sales group by day order by day desc limit {MAX_DAYS}
    """,
    "groups": """
        select category as name, sum(net_revenue) as net_revenue from category_rollup
        where category not in (select category from monthly_sales) group by all order by 2 desc, 1 limit 12
    """,
    "regions": """
        select region as name, sum(net_revenue) as net_revenue from region_rollup
        group by all order by 2 desc, 1 limit 12
    """,
    "lake": """
        select count(*) as files, max(modified_at) as newest_file_at,
            sum(rows_read) as rows_read, sum(rows_rejected) as rows_rejected
        from lake_files where status = 'current'
    """,
    "gaps": """
        select previous + 1 as first_day, day - 1 as last_day, day - previous - 1 as days,
            count(*) over () as gaps, sum(day - previous - 1) over () as all_days
        from (select day, lag(day) over (order by day) as previous from (select distinct day from daily_sales))
        where day - previous > 1 order by days desc, first_day desc limit 5
    """,
    "rejections": """
        select reason, sum(row_count) as row_count, count(*) as files, arg_max(path, row_count) as path
        from rejected_rows group by reason order by row_count desc
    """,
    "restatements": """
        select restated_at, day, old_net_revenue, new_net_revenue, net_revenue_change,
            (files_added || files_removed)[1] as path, len(list_distinct(files_added || files_removed)) as files,
            count(*) over () as total
        from restatements order by restated_at desc, abs(net_revenue_change) desc, day limit 6
    """,
    "frozen": "select count(*) as days from frozen_changes",
    "builds": "select * from build_runs order by started_at desc limit 6",
    "success": "select * from build_runs where status = 'success' order by started_at desc limit 1",
}

# The largest categories and countries by name, and the rest of each as one, numbered from 0.
CHOICES = """
    create or replace temp table {0}_choices as
    select {0}, least(row_number() over (order by sum(gross_revenue) desc, {0}) - 1, {1}) as choice
    from monthly_sales group by {0}
"""
NAMES = """
    select if(choice = $limit and count(*) > 1, 'The other ' || count(*), min({0})) as name
    from {0}_choices group by choice order by choice
"""
CHOSEN = "inner join category_choices using (category) inner join country_choices using (country)"
CELLS = f"""
    select month, category_choices.choice as category, country_choices.choice as country,
        sum(net_revenue) as net_revenue
    from monthly_sales {CHOSEN} group by all order by all
"""
RANKED = f"""
    select sales_summary.*, category_choices.choice as category_choice, country_choices.choice as country_choice
    from sales_summary {CHOSEN}
    where category_choice < $limit
    qualify row_number() over (partition by category order by revenue_rank, month, country) <= 600 // (
        select least(count(*), $limit) from category_choices
    )
    order by revenue_rank, gross_revenue desc, category, country, month
"""


def fetch(connection: duckdb.DuckDBPyConnection, sql: str, **parameters: int) -> Rows:
    result = connection.execute(sql, parameters)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def read_figures(connection: duckdb.DuckDBPyConnection) -> dict[str, Any]:
    connection.execute("set timezone = 'UTC'")
    figures: dict[str, Any] = {name: fetch(connection, sql) for name, sql in QUERIES.items()}
    for limit in (MAX_CHOICES, 45, 30, 20, 15, 10, 5):
        for dimension in ("category", "country"):
            connection.execute(CHOICES.format(dimension, limit))
        figures["cells"] = fetch(connection, CELLS)
        if len(figures["cells"]) <= MAX_CELLS:
            break
    figures["ranked"] = fetch(connection, RANKED, limit=limit)
    figures["choices"] = {}
    for dimension in ("category", "country"):
        rows = fetch(connection, NAMES.format(dimension), limit=limit)
        figures["choices"][dimension] = [row["name"] for row in rows]
    return figures
