"""The page's plain lists, such as builds and cohorts."""

import gzip
import json
from contextlib import suppress
from decimal import Decimal
from typing import Any

import duckdb

from sales_lake.report.layout import Layout

MAX_LIST_ROWS = 20_000
MAX_LIST_BYTES = 150_000
MAX_FILES_NAMED = 50

# Each is in the order of its importance, since a long one loses its end.
LISTS = {
    "parents": """
        select distinct category, parent from category_rollup
        where category in (select parent from category_rollup) order by all
    """,
    "best_months": """
        with whole as (
            select month, total_lines, net_revenue from monthly_totals where level = 'all' and not is_partial_month
            intersect
            select month, sum(total_lines), sum(net_revenue) from sales_summary group by month
        )
        select
            revenue_rank, category, country, month, total_orders, round(gross_revenue, 2) as gross_revenue,
            round(net_revenue, 2) as net_revenue, month not in (select month from whole) as is_partial
        from sales_summary order by gross_revenue desc, category, country, month
    """,
    "targets": """
        select
            grain, first_day, level, name, round(target, 2) as target, round(net_revenue, 2) as net_revenue,
            round(variance, 2) as variance, round(attainment, 6) as attainment, is_partial,
            count(*) filter (level != 'all') over (partition by grain, first_day) as names_in_period
        from period_targets where first_day <= (select max(day) from daily_sales)
        order by
            level = 'all' desc, dense_rank() over (partition by grain order by first_day desc), grain, variance, name
    """,
    "bridges": """
        select
            month, against, level, name,
            round(columns(['revenue_before', 'price', 'volume', 'mix', 'assortment', 'net_revenue']), 2), is_partial
        from revenue_bridge order by level = 'all' desc, month desc, against, name
    """,
    "customers": """
        select
            month, active_customers, new_customers, returning_customers,
            round(new_net_revenue, 2) as new_net_revenue, round(returning_net_revenue, 2) as returning_net_revenue,
            month in (select month from monthly_totals where is_partial_month) as is_partial
        from monthly_customers where new_customers is not null order by month desc
    """,
    "cohorts": """
        select cohort_month, month, months_since, active_customers, retention
        from customer_cohorts where cohort_month is not null order by cohort_month desc, month
    """,
    "gaps": """
        select previous + 1 as first_day, day - 1 as last_day, day - previous - 1 as days, sum(days) over () as all_days
        from (select day, lag(day) over (order by day) as previous from (select distinct day from daily_sales))
        where days > 0 order by days desc, first_day desc
    """,
    "rejections": """
        select reason, sum(row_count) as row_count, count(*) as files, first(path order by row_count desc, path) as path
        from rejected_rows group by reason order by row_count desc, reason
    """,
    # The keys themselves stay out, since they may be customers' ids.
    "unmatched": """
        select lookup, sum(row_count) as row_count, count(*) as files, first(path order by row_count desc, path) as path
        from unmatched_keys group by lookup order by row_count desc, lookup
    """,
    "restated_days": """
        select
            day, count(*) as times, epoch_ms(max(restated_at)) as restated_at,
            round(arg_min(old_net_revenue, restatements.restated_at), 2) as old_net_revenue,
            round(arg_max(new_net_revenue, restatements.restated_at), 2) as new_net_revenue,
            round(sum(net_revenue_change), 2) as change
        from restatements group by day order by restated_at desc, abs(change) desc, day
    """,
    "restatements": f"""
        select
            day, epoch_ms(restated_at) as restated_at, round(old_net_revenue, 2) as old_net_revenue,
            round(new_net_revenue, 2) as new_net_revenue, round(net_revenue_change, 2) as change, causes,
            files_added[:{MAX_FILES_NAMED}] as added, len(files_added) as added_count,
            files_removed[:{MAX_FILES_NAMED}] as removed, len(files_removed) as removed_count
        from restatements order by restated_at desc, day desc
    """,
    "frozen": """
        select
            day, frozen_rows, lake_rows,
            round(frozen_net_revenue, 2) as frozen_net_revenue, round(lake_net_revenue, 2) as lake_net_revenue
        from frozen_changes order by day desc
    """,
    "builds": """
        select
            epoch_ms(started_at) as started_at, status, source = 'demo' as is_demo, files_read, rows_read, seconds,
            tests_passed, tests_failed, failed_nodes, len(warnings) as warnings
        from build_runs order by started_at desc limit 50
    """,
    "warnings": """
        select
            message, epoch_ms(max(started_at)) as warned_at,
            if(starts_with(found_by, 'test.'), split_part(found_by, '.', 3), null) as test
        from (select started_at, unnest(warnings, recursive := true) from build_runs)
        where is_standing group by message, test order by test nulls last, message
    """,
}
CAME_BACK = """
    select
        date_trunc('month', first_day)::date as cohort_month,
        if(count(last_day) = count(*), count(*) filter (last_day > last_day(first_day)), null) as customers
    from sales_customers where first_day is not null group by 1 order by 1 desc
"""
# A sale that is dated in the future must not hide that the others have stopped.
NEWEST_SALES = """
    select {source} as source, max(day) as last_day, epoch_ms(max(day)::timestamptz) as began_at
    from daily_breakdown where day <= current_date and total_lines > 0 group by 1 order by last_day desc, source
"""


def compress(data: object) -> bytes:
    def plain(value: object) -> float | str:
        return float(value) if isinstance(value, Decimal) else str(value)

    return gzip.compress(json.dumps(data, default=plain, separators=(",", ":")).encode(), compresslevel=6, mtime=0)


def read_list(connection: duckdb.DuckDBPyConnection, sql: str) -> dict[str, Any]:
    """The first rows, as many as fit, and how many there are in all."""
    relation = connection.sql(sql)
    rows = relation.limit(MAX_LIST_ROWS).fetchall()
    total = len(relation) if len(rows) == MAX_LIST_ROWS else len(rows)
    while len(compress(rows)) > MAX_LIST_BYTES:
        rows = rows[: len(rows) * 2 // 3]
    return {"columns": relation.columns, "rows": rows, "total": total}


def read_lists(connection: duckdb.DuckDBPyConnection, layout: Layout) -> dict[str, Any]:
    queries = LISTS | {"newest_sales": NEWEST_SALES.format(source="source" if layout.has_sources else "null")}
    lists = {name: read_list(connection, sql) for name, sql in queries.items()}
    # A project may disable sales_customers, which holds ids.
    with suppress(duckdb.CatalogException):
        lists["came_back"] = read_list(connection, CAME_BACK)
    return lists
