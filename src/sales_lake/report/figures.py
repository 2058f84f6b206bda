"""Everything that the report shows, read from the marts and packed to fit the page."""

import gzip
import json
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

import duckdb

from sales_lake.report.cuts import FIGURES, list_cuts, name_queries, read_dimensions
from sales_lake.report.periods import read_periods
from sales_lake.report.sheets import pack_sheets

# Compressed. As base64, and with the page's code, this stays under 5 MB.
MAX_BYTES = 3_600_000
MAX_LIST_ROWS, MAX_LIST_BYTES = 20_000, 150_000

FACTS = """
    select
        (select min(day) from daily_sales) as first_day,
        (select max(day) from daily_sales) as last_day,
        (select count(gross_margin) > 0 from monthly_totals) as has_gross_margin,
        (select count(units) > 0 from monthly_totals) as has_units,
        (select bool_or(discount_rate_sum != 0) from monthly_totals) as has_avg_discount,
        (select round(sum(net_revenue_change), 2) from restatements) as restated_net_revenue,
        count(*) as files, epoch_ms(max(modified_at)) as newest_file_at,
        sum(rows_read) as rows_read, sum(rows_rejected) as rows_rejected, sum(rows_waiting) as rows_waiting
    from lake_files where status = 'current'
"""
SETTINGS = "select settings from build_runs order by status = 'success' desc, started_at desc limit 1"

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
    "customers": """
        select
            month, active_customers, new_customers, returning_customers,
            round(new_net_revenue, 2) as new_net_revenue, round(returning_net_revenue, 2) as returning_net_revenue,
            month in (select month from monthly_totals where is_partial_month) as is_partial
        from monthly_customers where new_customers is not null order by month desc
    """,
    "cohorts": """
        select cohort_month, month, months_since, active_customers, retention
        from customer_cohorts where months_since <= 12 order by cohort_month desc, month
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
    "restatements": """
        select
            day, epoch_ms(restated_at) as restated_at, round(old_net_revenue, 2) as old_net_revenue,
            round(new_net_revenue, 2) as new_net_revenue, round(net_revenue_change, 2) as change, causes,
            files_added[:2] as added, len(files_added) as added_count,
            files_removed[:2] as removed, len(files_removed) as removed_count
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
            tests_passed, tests_failed, failed_nodes
        from build_runs order by started_at desc limit 50
    """,
}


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


def pack_figures(connection: duckdb.DuckDBPyConnection) -> bytes:
    """The page's data, as gzipped JSON of at most MAX_BYTES."""
    relation = connection.sql(FACTS)
    facts = dict(zip(relation.columns, relation.fetchall()[0], strict=True))
    settings = json.loads(connection.sql(SETTINGS).fetchall()[0][0])
    periods = read_periods(connection, is_made_of_weeks=(settings.get("sales_calendar") or "months") != "months")
    dimensions = read_dimensions(connection)
    lists = {name: read_list(connection, sql) for name, sql in LISTS.items()}
    shown = ("currency", "timezone", "window_days", "as_of", "freeze_before", "max_days_late")
    data = {
        "written_at": datetime.now(UTC).timestamp() * 1000,
        "facts": facts,
        "settings": {name: settings.get(f"sales_{name}") for name in shown},
        "periods": [vars(period) for period in reversed(periods)],
        "dimensions": dimensions,
        "lists": lists,
    }
    cuts = list_cuts(
        figures=tuple(figure for figure in FIGURES if facts.get(f"has_{figure}", True)),
        dimensions=dimensions,
        rows_are_lines=settings.get("sales_row_is") == "line",
        has_groups=lists["parents"]["total"] > 0,
    )
    # The names that the sheets use take room too, and how much is known only afterwards.
    room = (MAX_BYTES - len(compress(data))) * 0.95
    while True:
        packed = compress(data | pack_sheets(connection, cuts, periods, name_queries(dimensions), room))
        if len(packed) <= MAX_BYTES or room < 1:
            return packed
        room *= 0.9 * MAX_BYTES / len(packed)
